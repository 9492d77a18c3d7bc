//! The `checkrein` binary: all of the input and output around `checkrein-engine`.

#![cfg_attr(not(test), no_main)]

mod checks;
mod cli;
mod clients;
mod commits;
mod doctor;
mod drafts;
mod ending;
mod hash;
mod history;
mod hook;
mod install;
mod json;
mod looping;
mod notices;
mod policy;
mod reflect;
mod state;
mod sys;

use std::ffi::OsString;
use std::process::ExitCode;

fn run(arguments: Vec<OsString>) -> ExitCode {
    state::log::start();
    // The hook bypasses clap, which costs start-up time and exits 2 on a bad flag. Clients read that as a denial.
    if let [program, subcommand, flags @ ..] = &arguments[..]
        && subcommand == "hook"
        && !matches!(flags, [only] if only == "--help" || only == "-h")
    {
        cli::hook::run(program, &flags.iter().map(|flag| flag.to_string_lossy().into_owned()).collect::<Vec<_>>());
        return ExitCode::SUCCESS;
    }
    cli::run(arguments)
}
