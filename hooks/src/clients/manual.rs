//! The tables in `docs/clients.md` that follow from the registry. `UPDATE_DOCS=1 cargo test docs` writes them anew.

use std::fs;
use std::path::Path;

use super::ALL;
use super::client::Client;
use super::event::EventKind;
use super::tools::ToolKind;

type Column = (&'static str, fn(&Client) -> String);

const ABILITIES: &[Column] = &[
    ("Tested", |it| it.tested_version.map_or("**Not run**: documented events only".into(), |it| format!("Run: {it}"))),
    ("A rule that asks", |it| either(it.can.ask, "Asks you", "Denies")),
    ("[Rewriting](thesaurus.md)", |it| either(it.can.rewrite, "Yes", "Denies, and names the command")),
    ("The model hears of warnings, rewrites and saves", |it| either(it.can.add_context, "Yes", "After the call")),
    ("[Notes](gates.md) for a prompt", |it| either(it.can.add_to_prompt, "Yes", "After the next call")),
    ("[Checkpoints](undo.md)", |it| either(it.can.report_prompts, "Each prompt", "The start, and reported prompts")),
    ("[Pushes](stop.md), gates and [loops](loop.md)", |it| either(it.can.push, "Yes", "No")),
    ("Gates at a sub-agent's stop", |it| either(it.reports(EventKind::SubagentEnd), "Yes", "No")),
    ("[API failures](stop.md#failures)", |it| either(it.reports(EventKind::Failure), "Recorded", "No")),
];

const TOOLS: &[Column] = &[
    ("Shell tools, [guarded](guard.md)", |it| tools(it, |kind| matches!(kind, ToolKind::Shell | ToolKind::Worktree))),
    ("File tools, guarded", |it| tools(it, ToolKind::changes_files)),
    ("Others that [your rules](rules.md#conditions) see", |it| tools(it, ToolKind::is_watched)),
];

const EVENTS: &[Column] = &[("Events", events)];

fn either(is_first: bool, first: &str, second: &str) -> String {
    if is_first { first } else { second }.to_owned()
}

fn code<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

fn events(client: &Client) -> String {
    let mut names: Vec<_> = client.protocol.events.iter().map(|(_, name)| *name).collect();
    names.dedup();
    code(names.into_iter())
}

fn tools(client: &Client, is_wanted: fn(ToolKind) -> bool) -> String {
    let wanted = client.hooked_tools().filter(|tool| is_wanted(tool.kind));
    let (mcp, named): (Vec<_>, Vec<_>) = wanted.partition(|tool| matches!(tool.kind, ToolKind::Mcp(_)));
    code(named.iter().map(|tool| tool.name)) + if mcp.is_empty() { "" } else { ", MCP" }
}

fn table(columns: &[Column]) -> String {
    let row = |first: &str, cells: Vec<String>| format!("| {first} | {} |\n", cells.join(" | "));
    let head = row("Client", columns.iter().map(|(title, _)| title.to_string()).collect());
    let clients = ALL.iter().filter(|client| client.reports(EventKind::ToolCall));
    let rows = clients.map(|client| row(client.title, columns.iter().map(|(_, cell)| cell(client)).collect()));
    format!("{head}|---|{}\n{}", "---|".repeat(columns.len()), rows.collect::<String>())
}

fn in_checkout(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

#[test]
fn the_tables_in_the_docs_are_current() {
    let path = in_checkout("docs/clients.md");
    let found = fs::read_to_string(&path).unwrap();
    let mut page = found.clone();
    for (name, columns) in [("abilities", ABILITIES), ("tools", TOOLS), ("events", EVENTS)] {
        let mark = format!("<!-- generated: {name} -->\n");
        let start = page.find(&mark).unwrap() + mark.len();
        let length: usize =
            page[start..].split_inclusive('\n').take_while(|it| it.starts_with('|')).map(str::len).sum();
        page.replace_range(start..start + length, &table(columns));
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    } else {
        assert!(found == page, "run `UPDATE_DOCS=1 cargo test docs`");
    }
}

#[test]
fn a_tested_version_is_one_that_ci_installs() {
    let files =
        [".ci/clients", ".ci/more-clients", "tests/clients/npm/package.json", "tests/clients/npm-more/package.json"];
    let pins = files.map(|file| fs::read_to_string(in_checkout(file)).unwrap()).concat();
    for version in ALL.iter().filter_map(|client| client.tested_version) {
        assert!(pins.contains(version), "{version}");
    }
}
