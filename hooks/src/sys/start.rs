//! The process's entry point.
//!
//! Rust's own reads `/proc/self/maps` to set up a stack overflow message, which takes as long as
//! judging a command. This does the rest of its work: standard descriptors, SIGPIPE and the exit code.

#![expect(unsafe_code, reason = "the C runtime calls this directly")]

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::process::ExitCode;

const PANICKED: c_int = 101;

#[cfg_attr(not(test), unsafe(no_mangle))]
#[cfg_attr(test, expect(dead_code, reason = "the test harness has its own"))]
extern "C" fn main(count: c_int, words: *const *const c_char) -> c_int {
    // SAFETY: these calls pass no memory but a C string literal.
    unsafe {
        // A closed descriptor would be reused for the log, and the reply would be written into it.
        for descriptor in 0..3 {
            if libc::fcntl(descriptor, libc::F_GETFD) == -1 {
                libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
            }
        }
        // A closed pipe, or a file size limit on the log, is an error to handle and no reason to die.
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
    // SAFETY: the C runtime passes `count` pointers to strings that outlive the process's main function.
    let word = |index| OsStr::from_bytes(unsafe { CStr::from_ptr(*words.add(index)) }.to_bytes()).to_owned();
    let arguments = (0..usize::try_from(count).unwrap_or(0)).map(word).collect();
    let code = std::panic::catch_unwind(|| crate::run(arguments));
    _ = std::io::stdout().flush();
    code.map_or(PANICKED, |code| (0..=u8::MAX).find(|number| ExitCode::from(*number) == code).map_or(1, c_int::from))
}
