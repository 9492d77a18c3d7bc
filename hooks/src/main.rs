//! The `checkrein` binary: all of the input and output around `checkrein-engine`.

mod cache;
mod cli;
mod client;
mod dirs;
mod doctor;
mod emit;
mod event;
mod files;
mod git;
mod grants;
mod install;
mod log;
mod machine;
mod review;
mod setup;
mod terminal;

use std::process::ExitCode;

fn main() -> ExitCode {
    log::start();
    let mut arguments = std::env::args_os().skip(1);
    // The hook bypasses clap, which costs start-up time and exits 2 on a bad flag. Clients read that as a denial.
    if arguments.next().is_some_and(|subcommand| subcommand == "hook") {
        let flags: Vec<String> = arguments.map(|flag| flag.to_string_lossy().into_owned()).collect();
        if !matches!(&flags[..], [only] if only == "--help" || only == "-h") {
            cli::hook::run(&flags);
            return ExitCode::SUCCESS;
        }
    }
    cli::run()
}
