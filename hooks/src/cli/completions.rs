//! `checkrein completions`

use std::io;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: &Arguments) -> io::Result<ExitCode> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn man_page() -> io::Result<ExitCode> {
    Err(io::ErrorKind::Unsupported.into())
}
