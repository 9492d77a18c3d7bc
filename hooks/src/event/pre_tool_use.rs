//! A tool call that is about to run.

use checkrein_engine::{Command, Host, Level, Rewrite};

use super::{Options, TRIAL_SESSION, notices};
use crate::client::{Event, EventKind, Outcome, Stop};
use crate::grants;
use crate::machine::Machine;
use crate::review::{self, Review};
use crate::setup::Setup;
use crate::setup::graphs::GraphName;

pub fn handle(event: Event, options: &Options) -> Outcome {
    let machine = Machine::at(event.folder.as_deref());
    let mut setup = Setup::load(machine.path(), &options.graphs);
    if options.for_terraphim && setup.graphs().is_empty() {
        setup.extra_graphs = GraphName::of_terraphim();
    }
    let (command, input) = match event.kind {
        EventKind::Shell { command, input, accepts_rewrite } => {
            (Command::new(&command, &machine), accepts_rewrite.then_some(input))
        }
        EventKind::FileChange { tool, path, edits } => {
            let paths: Vec<_> = [Some(path.clone()), machine.behind_links(&path)].into_iter().flatten().collect();
            (Command::file_change(&tool, &paths, &edits, &machine), None)
        }
        _ => return Outcome::default(),
    };
    let Review { verdict, rewrite, is_on_rewrite } = review::review(&command, &mut setup, input.is_some());
    let digest = (verdict.level() >= Some(Level::Ask)).then(|| grants::digest(machine.folder(), command.text()));
    let is_granted = digest.as_deref().is_some_and(grants::take);
    let mut message = review::message(&verdict);
    if let Some(rewrite) = rewrite.as_ref().filter(|_| is_on_rewrite) {
        message =
            format!("The user's thesaurus turns this command into: {}\n{message}", excerpt(rewrite.command.text()));
    }

    let mut outcome = Outcome::default();
    let decision = match verdict.level() {
        _ if is_granted => "allowed",
        Some(Level::Deny) => {
            outcome.stop = Some(Stop::Deny(message.clone()));
            "deny"
        }
        Some(Level::Warn) => {
            outcome.for_model.push(format!("Warning from {message}"));
            "warn"
        }
        Some(_) => {
            outcome.stop = Some(Stop::Ask(message.clone()));
            "ask"
        }
        None if rewrite.is_some() => "rewrite",
        None => "pass",
    };
    let rewrite = rewrite.filter(|_| verdict.level() != Some(Level::Deny));
    if let (Some(Rewrite { command: new, .. }), Some(mut input)) = (&rewrite, input)
        && let Ok(json) = serde_json::value::to_raw_value(new.text())
    {
        input.insert("command".to_owned(), json);
        outcome.new_input = Some(input);
        outcome.for_model.push(format!(
            "checkrein applied the user's preferred terms, so the command runs as: {}",
            excerpt(new.text())
        ));
    }
    outcome.for_user = notices::for_user(&setup, &event.session, outcome.stop.is_some());

    if event.session != TRIAL_SESSION {
        tracing::info!(
            event = "pre-tool-use",
            decision,
            rule = verdict.findings().first().map(|finding| &*finding.rule),
            command = command.text(),
            rewritten = rewrite.as_ref().map(|rewrite| rewrite.command.text()),
            message,
            problems = setup.problems.join("\n"),
            cwd = machine.folder(),
            session = event.session,
            digest,
        );
    }
    // The process is about to end, which unmaps and frees all of this faster than dropping it would.
    std::mem::forget((setup, command));
    outcome
}

/// The start and end of a long command, which is enough for the model to know it by.
fn excerpt(command: &str) -> String {
    const EACH_END: usize = 1000;
    if command.len() <= 2 * EACH_END {
        return command.to_owned();
    }
    format!(
        "{} […] {}",
        &command[..command.floor_char_boundary(EACH_END)],
        &command[command.ceil_char_boundary(command.len() - EACH_END)..]
    )
}
