//! `checkrein reflect`

use std::io;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: &Arguments) -> io::Result<ExitCode> {
    Err(io::ErrorKind::Unsupported.into())
}
