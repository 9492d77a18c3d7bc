//! `checkrein allow`

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use jiff::{SignedDuration, Timestamp};

use super::common::exit_code;
use crate::state::grants;
use crate::state::log::{self, Decision, LogRecord};
use crate::sys::terminal::{confirm, escape_block, escape_controls, say};

const RECENT: SignedDuration = SignedDuration::from_hours(1);

#[derive(clap::Args)]
pub struct Arguments {
    /// Which stopped command, counting back from the latest
    #[arg(default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    number: u32,
    /// List the commands stopped in the last hour
    #[arg(long)]
    list: bool,
}

pub fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    if !arguments.list && !io::stdin().is_terminal() {
        return Err(io::Error::other("`allow` is for the person: run it in a terminal"));
    }
    let since = Timestamp::now() - RECENT;
    let mut stopped: Vec<LogRecord> = Vec::new();
    let is_stopped = |record: &LogRecord| record.is(Decision::Deny) || record.is(Decision::Ask);
    for record in log::read()?.into_iter().rev().filter(|record| is_stopped(record) && record.time() >= since) {
        if !record.digest.is_empty() && stopped.iter().all(|later| later.digest != record.digest) {
            stopped.push(record);
        }
    }
    if stopped.is_empty() {
        return Err(io::Error::other("the hook has stopped no command in the last hour"));
    }
    if arguments.list {
        for (number, record) in (1..).zip(&stopped) {
            let line = format!("{number:3}  {}  [{}] in {}", record.command, record.rule, record.cwd);
            say!("{}", escape_controls(&line));
        }
        return Ok(ExitCode::SUCCESS);
    }
    let record = stopped
        .get(arguments.number as usize - 1)
        .ok_or_else(|| io::Error::other("there is no such command; see `checkrein allow --list`"))?;
    let shown = if record.content.is_empty() { &record.command } else { &record.content };
    say!("In {}:\n{}\n", escape_controls(&record.cwd), escape_block(shown, "  "));
    say!("{}\n", escape_block(&record.message, ""));
    if shown.contains("[redacted]") || shown.contains("[message]") {
        say!("[redacted] and [message] stand for a secret and a message's text, which are not recorded.");
    }
    if shown.ends_with('…') {
        say!("The command is longer than is shown here.");
    }
    let minutes = grants::LIFETIME.as_mins();
    let is_confirmed = confirm(&format!("Let exactly this through once, in that folder, within {minutes} minutes?"))?;
    if is_confirmed {
        grants::give(&record.digest)?;
        say!("Allowed. Ask the agent to run the same command again.");
    } else {
        say!("Nothing was allowed.");
    }
    Ok(exit_code(is_confirmed))
}
