//! `checkrein explain`

use std::io;
use std::ops::Range;
use std::process::ExitCode;

use checkrein_engine::binary::saves::{FileState, Foresight, Item, LARGEST_FILE, Need, Stake, readable_size};
use checkrein_engine::{Action, Command, FileOperation, Finding, Host, Level, Run, ToolCall, Verdict};
use unicode_width::UnicodeWidthStr;

use super::common::{Graphs, report};
use crate::clients;
use crate::clients::tools::{Tool, ToolKind};
use crate::json::Object;
use crate::policy::leniency::Leniency;
use crate::policy::review::{Review, advice_lines, review};
use crate::state::saves::capture::{trees_to_checkpoint, worth_saving};
use crate::sys::machine::Machine;
use crate::sys::os_text;
use crate::sys::terminal::{counted, escape_block, escape_controls, say};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    graphs: Graphs,
    /// The command: in quotes as one argument, or as its words. Or a file tool's call, as in `Write(a.lock)`
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    command: Vec<String>,
}

pub fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    let (mut graphs, mut commands) = (Graphs { names: arguments.graphs.names.clone() }, arguments.command.clone());
    // No program's name has a space, so such a word is a whole command, and options after it are ours.
    if commands[0].contains(char::is_whitespace) {
        while let Some(at) = commands.windows(2).position(|pair| pair[0] == "--kg") {
            graphs.names.extend(commands.drain(at..at + 2).skip(1));
        }
    } else if commands.len() > 1 {
        commands = vec![typed(&commands)];
    }
    let machine = Machine::at(None);
    let mut policy = graphs.policy(&machine);
    policy.guard();
    let session = clients::current_session().unwrap_or_default();
    for (index, text) in commands.iter().enumerate() {
        if index > 0 {
            say!();
        }
        let call = parse(text);
        policy.leniency = policy.saves().then(|| Leniency::new(&session));
        if let Action::Shell { command, .. } = &call.action {
            let command = Command::written_in(call.syntax, command, &machine);
            show(&command, &review(&command, &mut policy, true), &machine)?;
        } else {
            let kind = if matches!(call.action, Action::Files(_)) { "file tool" } else { "tool" };
            say!("A {kind}'s call:\n  {}", escape_controls(text));
            show_verdict(&policy.judge_call(&call, &machine), text)?;
        }
        if policy.saves() {
            show_saves(worth_saving(Foresight::of_call(&call, &machine).stakes), &machine)?;
        }
    }
    report(&policy);
    Ok(ExitCode::SUCCESS)
}

/// Reads what the log writes. That has each client's own name for a file tool, and for a patch several paths.
fn parse(text: &str) -> ToolCall {
    let mut tools = clients::ALL.iter().flat_map(|client| client.tools);
    let is_mcp = |tool: &&Tool| matches!(tool.kind, ToolKind::Mcp(_)) && !tool.name.is_empty() && !text.contains(' ');
    if let Some(action) = tools.clone().filter(is_mcp).find_map(|tool| tool.action(text, &Object::default())?.ok()) {
        return ToolCall::new(text, action);
    }
    let mut as_logged = || {
        let (name, paths) = text.strip_suffix(')')?.split_once('(')?;
        let tool = tools.find(|tool| tool.name == name)?;
        let edit = |path: &str| FileOperation::Edit { path: path.to_owned(), replacements: Vec::new() };
        let operations = match tool.kind {
            ToolKind::Write => vec![FileOperation::Write { path: paths.to_owned(), content: String::new() }],
            ToolKind::Edit => vec![edit(paths)],
            ToolKind::Patch => paths.split(", ").map(edit).collect(),
            ToolKind::Read => vec![FileOperation::Read { path: paths.to_owned() }],
            ToolKind::Fetch if paths.contains("://") => return Some(ToolCall::parse(&format!("Fetch({paths})"))),
            ToolKind::Fetch => return Some(ToolCall::parse(&format!("WebSearch({paths})"))),
            ToolKind::Search => return Some(ToolCall::parse(&format!("Search({paths})"))),
            ToolKind::Skill => return Some(ToolCall::parse(&format!("Skill({paths})"))),
            ToolKind::Agent => return Some(ToolCall::parse(&format!("Agent({paths})"))),
            _ => return None,
        };
        Some(ToolCall::new(name, Action::Files(operations)))
    };
    as_logged().unwrap_or_else(|| ToolCall::parse(text))
}

/// Words as they would be typed, quoting only what needs it.
fn typed(words: &[String]) -> String {
    let is_plain = |word: &str| {
        !word.is_empty()
            && word.chars().all(|character| character.is_alphanumeric() || "-_./:=@%+,~*…".contains(character))
    };
    words
        .iter()
        .map(|word| if is_plain(word) { word.into() } else { shell_words::quote(word) })
        .collect::<Vec<_>>()
        .join(" ")
}

fn show(command: &Command<'_>, review: &Review<'_>, machine: &Machine) -> io::Result<()> {
    const MOST_RUNS: usize = 50;
    let mut runs: Vec<String> = command.runs().map(|run| described(&run, machine)).collect();
    runs.retain(|run| !run.is_empty());
    runs.dedup();
    say!("Would run:{}", if runs.is_empty() { " nothing" } else { "" });
    for run in runs.iter().take(MOST_RUNS) {
        say!("  {run}");
    }
    if runs.len() > MOST_RUNS {
        say!("  and {} more", runs.len() - MOST_RUNS);
    }
    if let Some((at, expected)) = command.syntax_error() {
        say!("\nSyntax error in bash, so this is read as another shell might. Expected: {expected}");
        underline(command.text(), at..at)?;
    }
    if let Some(rewrite) = &review.rewrite {
        say!("\nRewritten to:\n{}", escape_block(rewrite.command.text(), "  "));
    }
    for line in advice_lines(&review.advice) {
        say!("\nThe agent is told:\n{}", escape_block(&line, "  "));
    }
    let judged = review.rewrite.as_ref().filter(|_| review.is_on_rewrite).map_or(command, |rewrite| &rewrite.command);
    show_verdict(&review.verdict, judged.text())
}

fn show_verdict(verdict: &Verdict, judged: &str) -> io::Result<()> {
    for Finding { rule, level, reason, detail, instead, span, .. } in verdict.findings() {
        say!("\nRule {} ({level}):", escape_controls(rule));
        if !span.is_empty() {
            underline(judged, span.clone())?;
        }
        for text in [reason, detail, instead].into_iter().filter(|text| !text.is_empty()) {
            say!("{}", escape_block(text, "  "));
        }
    }
    say!("\nVerdict: {}", verdict.level().as_ref().map_or("pass".to_owned(), Level::to_string));
    Ok(())
}

fn show_saves(stakes: Vec<Stake>, machine: &Machine) -> io::Result<()> {
    const MOST: usize = 20;
    let project = format!("{}/", machine.real_path(machine.project()).unwrap_or_default());
    let short = |path: &str| os_text::shown(path.strip_prefix(&project).unwrap_or(path));
    let line = |stake: &Stake| match &stake.item {
        Item::File(file) if stake.need == Need::Nothing && (file.state == FileState::Committed || file.size == 0) => {
            None
        }
        Item::File(file) if file.size > LARGEST_FILE => Some(format!("not {}: too large", short(&file.path))),
        Item::File(file) => Some(format!("{} ({})", short(&file.path), readable_size(file.size))),
        Item::Staged(staged) => Some(format!("the staged version of {}", short(&staged.path))),
        Item::Commits(commits) => {
            Some(format!("{} of {}", counted(commits.listed.len(), "commit"), commits.holder.as_ref()?))
        }
        Item::Unknown(_) => None,
    };
    let project = machine.real_path(machine.project()).unwrap_or_default();
    let checkpoint = |tree: &str| format!("a checkpoint of {}", if tree == project { "the project" } else { tree });
    let checkpoints = trees_to_checkpoint(&stakes, &project).into_iter().map(checkpoint);
    let lines: Vec<_> = checkpoints.chain(stakes.iter().filter_map(line)).collect();
    if !lines.is_empty() {
        say!("\nSaved first, if it goes ahead:");
    }
    for line in lines.iter().take(MOST) {
        say!("  {}", escape_controls(line));
    }
    if lines.len() > MOST {
        say!("  and {} more", lines.len() - MOST);
    }
    Ok(())
}

fn described(run: &Run, machine: &Machine) -> String {
    let environment =
        run.environment.iter().map(|(name, value)| format!("{name}={}", typed(std::slice::from_ref(value))));
    let writes = run.writes.iter().map(|path| format!("> {path}"));
    let folder = (!run.folder.is_empty() && run.folder != machine.folder()).then(|| format!(" (in {})", run.folder));
    escape_controls(
        environment.chain([typed(&run.words)]).chain(writes).chain(folder).collect::<Vec<_>>().join(" ").trim(),
    )
}

/// Shows the line that `span` starts on, with marks under the span.
fn underline(text: &str, span: Range<usize>) -> io::Result<()> {
    let start = text.floor_char_boundary(span.start);
    let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
    let line_end = text[start..].find('\n').map_or(text.len(), |at| start + at);
    let shown = |range: Range<usize>| escape_block(&text[range], "");
    let marks = "^".repeat(shown(start..span.end.clamp(start, line_end)).width().max(1));
    say!("  {}\n  {}{marks}", shown(line_start..line_end), " ".repeat(shown(line_start..start).width()));
    Ok(())
}
