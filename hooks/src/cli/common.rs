//! What several subcommands share.

use std::process::ExitCode;

use clap::Args;

use crate::policy::Policy;
use crate::sys::machine::Machine;
use crate::sys::terminal::warn;

#[derive(Args, Default)]
pub struct Graphs {
    /// A starter graph (bun, pnpm, uv, attribution), a folder of concepts or a thesaurus JSON file, on top of those configured
    #[arg(long = "kg", value_name = "G")]
    pub names: Vec<String>,
}

impl Graphs {
    pub fn policy(&self, machine: &Machine) -> Policy {
        Policy::load(machine.path(), &self.names)
    }
}

/// Tells the person about broken and untrusted files.
pub fn report(policy: &Policy) {
    policy.problems.iter().chain(&policy.awaiting_trust).for_each(warn);
}

pub fn exit_code(success: bool) -> ExitCode {
    if success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

pub const USAGE_ERROR: u8 = 2;
