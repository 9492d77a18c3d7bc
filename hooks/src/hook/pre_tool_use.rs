//! A tool call that is about to run.

use checkrein_engine::{Command, Host, Level, Verdict};

use super::{Options, TRIAL_SESSION, notices, patches};
use crate::clients::{Client, Event, EventKind, Outcome, Stop, ToolInput};
use crate::policy::Policy;
use crate::policy::graphs::GraphName;
use crate::policy::review::{self, Review};
use crate::state::grants;
use crate::sys::machine::Machine;

#[derive(Default)]
struct Call {
    /// The command, or the tool and its files.
    text: String,
    verdict: Verdict,
    rewrite: Option<String>,
    is_on_rewrite: bool,
    /// A shell tool's arguments, if they can be changed.
    input: Option<ToolInput>,
    /// The digests of the stopped patches in a command. Codex CLI asks about each again, as a call of its own.
    patches: Vec<String>,
}

pub fn handle(event: Event, options: &Options) -> Outcome {
    let machine = machine_for(&event);
    let mut policy = Policy::load(machine.path(), &options.graphs);
    if options.for_terraphim && policy.graphs().is_empty() {
        policy.extra_graphs = GraphName::of_terraphim();
    }
    let mut call = match event.kind {
        EventKind::Shell { command, input, accepts_rewrite, .. } => {
            shell(command, accepts_rewrite.then_some(input), event.client, &machine, &mut policy)
        }
        EventKind::Files(call) => {
            Call { text: call.to_string(), verdict: policy.judge_call(&call, &machine), ..Call::default() }
        }
        _ => return Outcome::default(),
    };
    let digest = (call.verdict.level() >= Some(Level::Ask)).then(|| grants::digest(machine.folder(), &call.text));
    let is_granted = digest.as_deref().is_some_and(grants::take);
    if is_granted {
        call.patches.iter().for_each(|patch| _ = grants::give(patch));
    }
    let (decision, message, mut outcome) = decide(&mut call, event.client, is_granted);
    if let Some(input) = call.input.filter(|_| decision != "deny") {
        let command = call.rewrite.as_deref().unwrap_or(&call.text);
        let with_session = with_session(command, event.client, &event.session, &machine);
        outcome.new_input = with_session.as_ref().or(call.rewrite.as_ref()).and_then(|new| with_command(input, new));
    }
    outcome.for_user = notices::for_user(&policy, &event.session, outcome.stop.is_some());

    if event.session != TRIAL_SESSION {
        tracing::info!(
            event = "pre-tool-use",
            decision,
            rule = call.verdict.findings().first().map(|finding| &*finding.rule),
            command = call.text,
            rewritten = call.rewrite,
            message,
            problems = policy.problems.join("\n"),
            cwd = machine.folder(),
            session = event.session,
            digest,
        );
    }
    // The process is about to end, which unmaps and frees all of this faster than dropping it would.
    std::mem::forget(policy);
    outcome
}

fn machine_for(event: &Event) -> Machine {
    let machine = Machine::at(event.folder.as_deref());
    match &event.kind {
        // Its event has the command's own folder. A live session, which has a transcript, starts the hook in its own.
        _ if event.client == Client::Codex && event.transcript.as_ref().is_some_and(|path| path.exists()) => {
            Machine::at(None).moved_to(machine.folder())
        }
        EventKind::Shell { workdir: Some(workdir), .. } => machine.moved_to(workdir),
        _ => machine,
    }
}

fn shell(text: String, input: Option<ToolInput>, client: Client, machine: &Machine, policy: &mut Policy) -> Call {
    let command = Command::new(&text, machine);
    let Review { verdict, rewrite, is_on_rewrite } = review::review(&command, policy, input.is_some());
    let rewrite = rewrite.map(|rewrite| rewrite.command.text().to_owned());
    let mut call = Call { text, verdict, rewrite, is_on_rewrite, input, patches: Vec::new() };
    for (folder, patch) in if client == Client::Codex { patches::in_shell(&command) } else { Vec::new() } {
        let patch = patches::call(&patch);
        let verdict = policy.judge_call(&patch, &machine.moved_to(&folder));
        if verdict.level() >= Some(Level::Ask) {
            call.patches.push(grants::digest(&folder, &patch.to_string()));
        }
        if verdict.level() > call.verdict.level() {
            (call.verdict, call.is_on_rewrite) = (verdict, false);
        }
    }
    std::mem::forget(command);
    call
}

/// The decision and the message for the log, and what the client is told.
fn decide(call: &mut Call, client: Client, is_granted: bool) -> (&'static str, String, Outcome) {
    let mut message = review::message(&call.verdict);
    if let Some(rewrite) = call.rewrite.as_ref().filter(|_| call.is_on_rewrite) {
        message = format!("The user's thesaurus turns this command into: {}\n{message}", excerpt(rewrite));
    }
    let mut outcome = Outcome::default();
    let decision = match call.verdict.level() {
        _ if is_granted => "allowed",
        Some(Level::Deny) => {
            outcome.stop = Some(Stop::Deny(message.clone()));
            "deny"
        }
        Some(Level::Warn) => {
            outcome.for_model.push(format!("Warning from {message}"));
            "warn"
        }
        Some(_) if client == Client::Claude => {
            outcome.stop = Some(Stop::Ask(message.clone()));
            "ask"
        }
        Some(_) => {
            outcome.stop = Some(Stop::Deny(format!(
                "{message}\nThis needs the user's approval, which a hook cannot ask for in {}. If they agree, they \
                 can run `checkrein allow` in a terminal of their own, and the same call then passes once.",
                client.title()
            )));
            "deny"
        }
        None if call.rewrite.is_some() => "rewrite",
        None => "pass",
    };
    call.rewrite.take_if(|_| decision == "deny" || call.verdict.level() == Some(Level::Deny));
    if let Some(rewrite) = &call.rewrite {
        let notice = "checkrein applied the user's preferred terms, so the command runs as";
        outcome.for_model.push(format!("{notice}: {}", excerpt(rewrite)));
    }
    (decision, message, outcome)
}

/// Gemini CLI tells hooks which session they are in, but not commands, and `checkrein loop` has to know.
fn with_session(command: &str, client: Client, session: &str, machine: &Machine) -> Option<String> {
    let is_loop =
        |words: &[String]| matches!(words, [program, first, ..] if program.ends_with("checkrein") && first == "loop");
    let is_needed = client == Client::Gemini
        && command.contains("checkrein loop")
        && Command::new(command, machine).runs().any(|run| is_loop(&run.words));
    is_needed.then(|| format!("export GEMINI_SESSION_ID={}; {command}", shell_words::quote(session)))
}

fn with_command(mut input: ToolInput, command: &str) -> Option<ToolInput> {
    input.insert("command".to_owned(), serde_json::value::to_raw_value(command).ok()?);
    Some(input)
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
