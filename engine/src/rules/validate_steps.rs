//! The mistakes in a gate, a check or a note that its types cannot catch.

use super::example_host::ExampleHost;
use super::format::{Body, CallPattern, CommandCheck, Gate, Many, Moment, Note, TextOr};
use super::pack::Fault;
use super::validate::{self, check_path, check_pattern, each};
use crate::command::Command;
use crate::shell::decides_exit;
use crate::wildcard::has_wildcard;

pub fn steps(body: &Body) -> Result<(), Fault> {
    match body {
        Body::Conditions(_) => Ok(()),
        Body::Gate(body) => gate(body),
        Body::Check(body) => check(body),
        Body::Note(body) => note(body),
    }
}

fn require(is_sound: bool, key: &'static str, message: &str) -> Result<(), Fault> {
    if is_sound { Ok(()) } else { Err((key, message.to_owned())) }
}

fn paths(key: &'static str, paths: &Many) -> Result<(), Fault> {
    each(key, paths.iter(), |path| check_path(path))
}

fn changes(changed: &Many, unless_changed: &Many) -> Result<(), Fault> {
    paths("changed", changed)?;
    paths("unless_changed", unless_changed)?;
    let is_left = changed.is_empty() || changed.iter().any(|path| !unless_changed.contains(path));
    require(is_left, "unless_changed", "`unless_changed` leaves out all of `changed`")
}

fn calls(key: &'static str, calls: &[CallPattern]) -> Result<(), Fault> {
    each(key, calls, |call| match call {
        TextOr::Text(text) if text.starts_with("mcp__") => validate::check_tool(text),
        TextOr::Text(text)
            if text.contains(['&', '|', ';', '(', '"', '\'']) || text.starts_with(char::is_uppercase) =>
        {
            Err(format!(
                "`{text}` is not the start of one command, or a kind of tool; for anything else, write conditions, \
                 such as {{ tool = \"edit\", path = \"src/**\" }}"
            ))
        }
        _ => validate::condition(&call.condition()).map_err(|(_, message)| message),
    })
}

fn gate(gate: &Gate) -> Result<(), Fault> {
    let Gate { changed, after, before, run, needs_call, .. } = gate;
    let is_armed = !changed.is_empty()
        || !after.is_empty()
        || !before.is_empty()
        || gate.is_about_words()
        || gate.is_about_prompt();
    require(is_armed, "", "a gate needs `changed`, the files that it covers, or else `after`, `before` or `says`")?;
    require(
        gate.needs_work() || gate.is_about_words() || (gate.is_about_prompt() && !before.is_empty()),
        "",
        "a gate needs `run`, its command, or else `needs_change` or `needs_call`; nothing could meet this gate",
    )?;
    require(before.is_empty() || !gate.is_about_words(), "before", "a call has no final message to match")?;
    let can_compare = !before.is_empty() && !needs_call.is_empty();
    require(!gate.same_file || can_compare, "same_file", "`same_file` needs both `before` and `needs_call`")?;
    require(!gate.whole_suite || !run.is_empty(), "whole_suite", "`whole_suite` needs `run`")?;
    require(
        gate.unless_prints.is_empty() || !needs_call.is_empty(),
        "unless_prints",
        "`unless_prints` needs `needs_call`",
    )?;
    require(
        !gate.subagents || before.is_empty(),
        "subagents",
        "a gate with `before` holds a sub-agent's calls already",
    )?;
    let is_plain = |path: &String| !has_wildcard(path) && !path.starts_with("re:") && !path.starts_with('~');
    require(
        gate.if_exists.iter().all(is_plain),
        "if_exists",
        "`if_exists` takes paths from the project's root, with no wildcard",
    )?;
    changes(changed, &gate.unless_changed)?;
    paths("needs_change", &gate.needs_change)?;
    for (key, patterns) in [
        ("says", &gate.says),
        ("unless_says", &gate.unless_says),
        ("prompt", &gate.prompt),
        ("unless_prompt", &gate.unless_prompt),
        ("unless_prints", &gate.unless_prints),
    ] {
        each(key, patterns.iter(), |pattern| check_pattern(pattern))?;
    }
    for (key, patterns) in [("after", after), ("before", before), ("needs_call", needs_call)] {
        calls(key, patterns)?;
    }
    each("run", run.iter(), |text| check_run(text))?;
    let is_held = |needed: &str| before.iter().any(|held| format!("{needed} ").starts_with(&format!("{held} ")));
    let all_held = |needs: Vec<String>| !needs.is_empty() && needs.iter().all(|needed| is_held(needed));
    let waits_for_itself = all_held(run.to_vec()) || all_held(needs_call.iter().map(ToString::to_string).collect());
    require(!waits_for_itself, "before", "nothing could meet this gate, since it holds the very call that it needs")
}

/// Why no run of `text` could ever be seen to pass.
fn check_run(text: &str) -> Result<(), String> {
    let host = ExampleHost::default();
    let command = Command::new(text, &host);
    let runs = &command.resolution.invocations;
    if text.starts_with("mcp__") || text.starts_with("mcp:") {
        Err(format!("`{text}` is a tool and no command; name it in `needs_call`"))
    } else if let Some((_, expected)) = command.syntax_error() {
        Err(format!("`{text}` is not a whole command: bash expects {expected}"))
    } else if runs.iter().all(|run| run.words.is_empty()) {
        Err(format!("`{text}` starts no program"))
    } else if text.starts_with("re:") || runs.iter().any(|run| run.program != "[" && has_wildcard(&run.program)) {
        Err(format!("`{text}` is a pattern, and `run` takes a command; put patterns in `needs_call`"))
    } else if runs.iter().any(|run| !run.is_wrapper && !decides_exit(&command.resolution, run.span)) {
        Err(format!("`{text}` can succeed although a part of it fails; join the parts with `&&`"))
    } else {
        Ok(())
    }
}

fn check(check: &CommandCheck) -> Result<(), Fault> {
    let CommandCheck { changed, after, at, run, timeout, .. } = check;
    require(!run.trim().is_empty(), "run", "a check needs `run`, its command")?;
    let is_due = !changed.is_empty() || !after.is_empty() || !at.is_empty();
    require(is_due, "", "a check needs `changed`, the files that it covers, or else `after` or `at`")?;
    require(!at.contains(&Moment::Compaction), "at", "a check runs at `start` or at `stop`")?;
    require(at.is_empty() || after.is_empty(), "at", "a check runs either `after` a call or `at` a moment")?;
    require(changed.is_empty() || !at.contains(&Moment::Start), "at", "nothing has `changed` at the start")?;
    require(!check.report || !at.contains(&Moment::Stop), "report", "at a stop, only a failure can reach the agent")?;
    let most = CommandCheck::LONGEST_TIMEOUT;
    let is_in_range = timeout.is_none_or(|seconds| (1..=most).contains(&seconds));
    require(is_in_range, "timeout", &format!("`timeout` is in seconds, from 1 to {most}"))?;
    require(!changed.is_empty() || !check.takes_file(), "run", "`{file}` needs `changed`")?;
    changes(changed, &check.unless_changed)?;
    calls("after", after)?;
    check.script().map(drop).map_err(|message| ("run", message))
}

fn note(note: &Note) -> Result<(), Fault> {
    require(!note.say.trim().is_empty(), "say", "a note needs `say`, its text")?;
    require(!note.at.contains(&Moment::Stop), "at", "a note is said at `start` or after `compaction`")?;
    each("prompt", note.prompt.iter(), |pattern| check_pattern(pattern))
}
