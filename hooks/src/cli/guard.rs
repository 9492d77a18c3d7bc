//! `checkrein guard`

use std::io::{self, IsTerminal, Read, Write};
use std::process::ExitCode;

use checkrein_engine::binary::text::without_arguments;
use checkrein_engine::{Command, Host, Level};
use serde_json::json;

use super::common::{USAGE_ERROR, exit_code, report};
use crate::policy::Policy;
use crate::policy::review;
use crate::state::log;
use crate::sys::machine::Machine;
use crate::sys::terminal::{escape_block, warn, write_line};
use crate::sys::text;

#[derive(clap::Args)]
pub struct Arguments {
    /// The command, as one argument. Without it, standard input is read
    command: Option<String>,
    /// Print decision (allow, ask or block), reason, rule and command as JSON
    #[arg(long)]
    json: bool,
    /// Exit 0 whatever the decision
    #[arg(long)]
    fail_open: bool,
}

pub fn run(arguments: Arguments) -> io::Result<ExitCode> {
    let readings = match arguments.command {
        Some(command) => vec![command],
        None if io::stdin().is_terminal() => {
            warn("give the command as an argument or on standard input");
            return Ok(USAGE_ERROR.into());
        }
        None => piped_command()?,
    };
    let machine = Machine::at(None);
    let mut policy = Policy::load(machine.path(), &[]);
    let judged = readings.iter().map(|text| (text, policy.judge(&Command::new(text, &machine))));
    let (text, verdict) = judged.max_by_key(|(_, verdict)| verdict.level()).expect("there is a reading");
    report(&policy);
    let (message, rule) = (review::message(&verdict), verdict.findings().first().map(|finding| &*finding.rule));
    let logged = verdict.level().map_or("pass".to_owned(), |level| level.to_string());
    let with_arguments = verdict.level().is_some() || policy.records_arguments();
    tracing::info!(
        event = "guard",
        decision = logged,
        rule,
        other_rules = log::other_rules(&verdict),
        command = if with_arguments { text.clone() } else { without_arguments(text) },
        message = review::message(&verdict.without_subjects()),
        cwd = machine.folder(),
        project = policy.other_project,
    );

    let (decision, label) = match verdict.level() {
        Some(Level::Deny) => ("block", "BLOCKED"),
        Some(Level::Ask) => ("ask", "ASK"),
        _ => ("allow", "WARNING"),
    };
    // The exit code is the verdict, so a reader that went away must not change it.
    if arguments.json {
        let reply = json!({ "decision": decision, "reason": rule.map(|_| &message), "rule": rule, "command": text });
        _ = write_line(format_args!("{reply}"));
    } else if rule.is_some() {
        _ = writeln!(io::stderr(), "{label}: {}", escape_block(&message, ""));
    }
    Ok(exit_code(decision == "allow" || arguments.fail_open))
}

/// What bash would read, and then, if a byte order mark makes it differ, what was meant. Bash heeds no mark.
fn piped_command() -> io::Result<Vec<String>> {
    // Past the engine's size limit in any encoding, so a command that is cut here is denied.
    const MOST_READ: usize = 16 << 20;
    let mut bytes = Vec::new();
    let is_cut = io::stdin().take(MOST_READ as u64).read_to_end(&mut bytes)? == MOST_READ;
    let mut readings = Vec::from([String::from_utf8_lossy(&bytes), text::lossy(&bytes)].map(|text| {
        // Bash skips zero bytes in its input, so UTF-16 without a mark would run too.
        if is_cut { text.into_owned() } else { text.replace('\0', "").trim_end_matches(['\n', '\r']).to_owned() }
    }));
    readings.dedup();
    Ok(readings)
}
