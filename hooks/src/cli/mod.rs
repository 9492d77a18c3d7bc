//! The command line: one file for each subcommand.

mod allow;
mod check;
mod common;
mod completions;
mod doctor;
mod explain;
mod guard;
pub mod hook;
mod init;
mod install;
mod judge;
mod kg;
mod log;
mod looping;
mod reflect;
mod replace;
mod rules;
mod trust;
mod undo;
mod upkeep;

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::sys::terminal::warn;
use common::exit_code;

/// Guards and rewrites the shell commands of coding agents, and holds them to their work.
#[derive(Parser)]
#[command(name = "checkrein", version, after_help = "Start with `checkrein install`, then `checkrein doctor`.")]
enum Cli {
    /// Register the hook with a client, or the commit message filter with git
    Install(install::Arguments),
    /// Remove what `install` added
    Uninstall(install::Arguments),
    /// Check that the hook is installed and working
    Doctor,
    /// Draft this project's first rules from what the repository shows
    Init(init::Arguments),
    /// Hold commits, or what is staged, to the rules: exit 1 on a finding
    Check(check::Arguments),
    /// Show what a command would run, the rules that it breaks, and its rewrite
    Explain(explain::Arguments),
    /// Judge one command: exit 0 if it passes, 1 if it is stopped
    Guard(guard::Arguments),
    /// Replace terms in text, a command or a commit message
    Replace(replace::Arguments),
    /// Bring back files and commits that a call destroyed
    Undo(undo::Arguments),
    /// Show recent decisions
    Log(log::Arguments),
    /// Let a recently stopped command through once
    Allow(allow::Arguments),
    /// Review and accept what this project's .checkrein folder loosens or rewrites
    Trust(trust::Arguments),
    /// List, show, test and import rules
    #[command(subcommand)]
    Rules(rules::Subcommand),
    /// List and check knowledge graphs
    #[command(subcommand)]
    Kg(kg::Subcommand),
    /// Classify the stops in transcripts or JSONL records, and score them against any labels
    Judge(judge::Arguments),
    /// Keep an agent on a goal while you are away
    #[command(subcommand)]
    Loop(looping::Subcommand),
    /// Find the corrections in your history, and try rules against it
    Reflect(reflect::Arguments),
    /// Print a completion script for a shell
    Completions(completions::Arguments),
    /// Print the manual page
    Man,
    /// List the names of the concepts, as Terraphim does
    #[command(hide = true)]
    Graph(kg::Names),
    /// Prune the store of saves
    #[command(hide = true)]
    Upkeep(upkeep::Arguments),
    /// Answer one event from a client on standard input
    Hook(hook::Arguments),
}

pub fn run(arguments: Vec<OsString>) -> ExitCode {
    let result = match Cli::parse_from(arguments) {
        Cli::Install(arguments) => install::install(&arguments),
        Cli::Uninstall(arguments) => install::uninstall(&arguments),
        Cli::Doctor => doctor::run(),
        Cli::Init(arguments) => init::run(&arguments),
        Cli::Check(arguments) => check::run(&arguments),
        Cli::Explain(arguments) => explain::run(&arguments),
        Cli::Guard(arguments) => guard::run(arguments),
        Cli::Replace(arguments) => replace::run(&arguments),
        Cli::Undo(arguments) => undo::run(&arguments),
        Cli::Upkeep(arguments) => upkeep::run(&arguments),
        Cli::Log(arguments) => log::run(&arguments),
        Cli::Allow(arguments) => allow::run(&arguments),
        Cli::Trust(arguments) => trust::run(&arguments),
        Cli::Rules(action) => rules::run(&action),
        Cli::Kg(action) => kg::run(&action),
        Cli::Judge(arguments) => judge::run(&arguments),
        Cli::Loop(action) => looping::run(&action),
        Cli::Reflect(arguments) => reflect::run(&arguments),
        Cli::Completions(arguments) => completions::run(&arguments, Cli::command()),
        Cli::Man => completions::man_page(Cli::command()),
        Cli::Graph(arguments) => kg::names(&arguments),
        Cli::Hook(_) => unreachable!("main runs the hook, and leaves only its --help to clap"),
    };
    result.unwrap_or_else(|error| {
        // A reader that has seen enough, such as `head`, is no failure.
        let is_failure = error.kind() != io::ErrorKind::BrokenPipe;
        if is_failure {
            warn(error);
        }
        exit_code(!is_failure)
    })
}
