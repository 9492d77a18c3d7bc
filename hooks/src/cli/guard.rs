//! `checkrein guard`

use std::io::{self, IsTerminal, Read, Write};
use std::process::ExitCode;

use checkrein_engine::{Command, Host, Level};
use serde_json::json;

use crate::machine::Machine;
use crate::review;
use crate::setup::Setup;
use crate::terminal::{harmless_block, warn};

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
    let text = match arguments.command {
        Some(command) => command,
        None if io::stdin().is_terminal() => {
            warn("give the command as an argument or on standard input");
            return Ok(super::USAGE_ERROR.into());
        }
        None => {
            let mut bytes = Vec::new();
            io::stdin().read_to_end(&mut bytes)?;
            String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim_end_matches('\n').to_owned()
        }
    };
    let machine = Machine::at(None);
    let mut setup = Setup::load(machine.path(), &[]);
    let verdict = setup.judge(&Command::new(&text, &machine));
    super::report(&setup);
    let (message, rule) = (review::message(&verdict), verdict.findings().first().map(|finding| &*finding.rule));
    let logged = verdict.level().map_or("pass".to_owned(), |level| level.to_string());
    tracing::info!(event = "guard", decision = logged, rule, command = text, message, cwd = machine.folder());

    let (decision, label) = match verdict.level() {
        Some(Level::Deny) => ("block", "BLOCKED"),
        Some(Level::Ask) => ("ask", "ASK"),
        _ => ("allow", "WARNING"),
    };
    // The exit code is the verdict, so a reader that went away must not change it.
    if arguments.json {
        _ = writeln!(
            io::stdout(),
            "{}",
            json!({ "decision": decision, "reason": rule.map(|_| &message), "rule": rule, "command": text })
        );
    } else if rule.is_some() {
        _ = writeln!(io::stderr(), "{label}: {}", harmless_block(&message, ""));
    }
    Ok(super::exit_code(decision == "allow" || arguments.fail_open))
}
