//! `checkrein doctor`

use std::io;
use std::process::ExitCode;

use crate::doctor::{self, Check};
use crate::machine::Machine;
use crate::terminal::{harmless, say};

pub fn run() -> io::Result<ExitCode> {
    let checks = doctor::checks(&Machine::at(None));
    for check in &checks {
        match check {
            Check::Fine(text) => say!("ok       {}", harmless(text)),
            Check::Note(text) => say!("note     {}", harmless(text)),
            Check::Problem { cause, fix } => say!("PROBLEM  {}\n         fix: {}", harmless(cause), harmless(fix)),
        }
    }
    Ok(super::exit_code(!checks.iter().any(|check| matches!(check, Check::Problem { .. }))))
}
