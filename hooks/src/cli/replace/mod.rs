//! `checkrein replace`

mod arguments;
mod binaries;
mod check;
mod commit_file;
mod filter;
mod utf16;

use std::io;
use std::process::ExitCode;

use super::common::USAGE_ERROR;
use crate::sys::terminal::warn;
pub use arguments::Arguments;
use arguments::{Format, Mode};

pub fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    if arguments.format != Format::Plain && arguments.mode != Mode::Text {
        warn("--format applies only to --mode text");
        return Ok(USAGE_ERROR.into());
    }
    if arguments.check { check::run(arguments) } else { filter::run(arguments) }
}
