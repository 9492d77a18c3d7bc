//! The process's entry point.
//!
//! On Linux, Rust's own reads `/proc/self/maps` to set up a stack overflow message, which takes as long as judging a
//! command.

#![expect(unsafe_code, reason = "the C runtime calls this directly")]

use std::ffi::{c_char, c_int};
use std::io::Write;
use std::process::ExitCode;

use crate::sys::os;

const PANICKED: c_int = 101;

#[cfg_attr(not(test), unsafe(no_mangle))]
#[cfg_attr(test, expect(dead_code, reason = "the test harness has its own"))]
extern "C" fn main(count: c_int, words: *const *const c_char) -> c_int {
    // SAFETY: the C runtime passes `count` pointers to strings that outlive the process's main function.
    let code = std::panic::catch_unwind(|| unsafe { os::start(count, words, crate::run) });
    _ = std::io::stdout().flush();
    code.map_or(PANICKED, |code| (0..=u8::MAX).find(|number| ExitCode::from(*number) == code).map_or(1, c_int::from))
}
