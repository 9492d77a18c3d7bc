//! `checkrein doctor`

use std::io;
use std::process::ExitCode;

use super::common::exit_code;
use crate::doctor;
use crate::doctor::check::Check;
use crate::sys::machine::Machine;
use crate::sys::terminal::{escape_controls, say};

pub fn run() -> io::Result<ExitCode> {
    let checks = doctor::checks(&Machine::at(None));
    for check in &checks {
        match check {
            Check::Fine(text) => say!("ok       {}", escape_controls(text)),
            Check::Note(text) => say!("note     {}", escape_controls(text)),
            Check::Problem { cause, fix } => {
                say!("PROBLEM  {}\n         fix: {}", escape_controls(cause), escape_controls(fix))
            }
        }
    }
    Ok(exit_code(!checks.iter().any(|check| matches!(check, Check::Problem { .. }))))
}
