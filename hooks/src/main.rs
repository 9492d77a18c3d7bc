//! The `checkrein` binary: all of the input and output around `checkrein-engine`.

#![cfg_attr(not(test), no_main)]

mod cache;
mod cli;
mod client;
mod dirs;
mod doctor;
mod emit;
mod ending;
mod event;
mod files;
mod git;
mod grants;
mod history;
mod http;
mod install;
mod log;
mod looping;
mod machine;
#[cfg(tuned_linking)]
mod math;
mod panics;
mod program;
mod reflect;
mod review;
mod setup;
mod shelf;
mod start;
mod terminal;

use std::ffi::OsString;
use std::process::ExitCode;

fn run(arguments: Vec<OsString>) -> ExitCode {
    log::start();
    // The hook bypasses clap, which costs start-up time and exits 2 on a bad flag. Clients read that as a denial.
    if let [_, subcommand, flags @ ..] = &arguments[..]
        && subcommand == "hook"
        && !matches!(flags, [only] if only == "--help" || only == "-h")
    {
        cli::hook::run(&flags.iter().map(|flag| flag.to_string_lossy().into_owned()).collect::<Vec<_>>());
        return ExitCode::SUCCESS;
    }
    cli::run(arguments)
}
