//! A project's first pack, from its package managers, its lock and generated files, and its check command.

mod check_command;
mod generated;
mod kinds;
mod project;

use std::path::Path;

use serde_json::{Value, json};

use super::entry::{Entry, commented};
use kinds::{Kinds, Manager};
use project::Project;

const HEADER: &str = "\
Rules for the coding agents in this project, drafted by `checkrein init`. Edit them freely, and commit this file.
`checkrein rules test` runs the examples, and `checkrein rules schema` describes every key.";

const SAMPLE: &str = r#"A rule of your own takes four lines:

[[rule]]
id = "project.no-stash"
program = "git"
subcommand = "stash""#;

pub struct Starter {
    pub text: String,
    /// Each rule's id, with what was seen that led to it.
    pub summary: Vec<String>,
}

pub fn draft(root: &Path) -> Starter {
    let kinds = Kinds::built_in();
    let project = Project::survey(root, &kinds);
    let mut entries: Vec<Entry> = project.managers.iter().filter_map(|it| manager_rule(it, &project, &kinds)).collect();
    entries.extend(lock_rule(&project));
    entries.extend(generated_rule(&project, &kinds));
    entries.extend(gate(&project, &kinds));
    entries.retain(|entry| entry.fault().is_none());

    let mut parts = vec![commented(HEADER) + "version = 1\n"];
    parts.extend(entries.iter().map(Entry::to_toml));
    parts.push(commented(SAMPLE));
    let summary = |entry: &Entry| format!("{}: {}", entry.keys["id"].as_str().unwrap_or(""), entry.comment);
    Starter { text: parts.join("\n"), summary: entries.iter().map(summary).collect() }
}

/// `None` for a manager without rivals, or one that shares the project with a rival.
fn manager_rule(manager: &Manager, project: &Project, kinds: &Kinds) -> Option<Entry> {
    let family = manager.family.as_deref()?;
    project.manager_of(family)?;
    let is_rival = |other: &&Manager| other.family == manager.family && other.name != manager.name;
    let rivals: Vec<&Manager> = kinds.managers.iter().filter(is_rival).collect();
    let mut when: Vec<Value> = Vec::new();
    for rival in &rivals {
        let programs: Vec<_> = [&rival.name].into_iter().chain(&rival.also).collect();
        when.push(json!({ "program": programs, "subcommand": rival.installs }));
        if rival.installs_when_bare {
            when.push(json!({ "program": programs, "unless_operand": "*", "unless_flags": ["--version", "-v"] }));
        }
    }
    let (name, last_rival) = (&manager.name, rivals.last()?);
    let keys = json!({
        "id": format!("project.use-{name}"),
        "reason": format!("This project's packages are managed with {name}, and another manager would ignore its lock file."),
        "instead": format!("Do the same with `{name}`."),
        "unless_flags": ["--global", "-g"],
        "match": format!("{} {}", last_rival.name, last_rival.installs.first()?),
        "not_match": manager.adds,
        "when": when,
    });
    Some(Entry { kind: "rule", comment: format!("The package manager is {name}."), keys })
}

fn lock_rule(project: &Project) -> Option<Entry> {
    let locks: Vec<&str> = project.managers.iter().flat_map(|manager| project.locks_of(manager)).collect();
    let locking = project.managers.iter().filter(|manager| project.locks_of(manager).next().is_some());
    let commands: Vec<String> = locking.map(|manager| format!("`{}`", manager.adds)).collect();
    let keys = json!({
        "id": "project.lock-files",
        "reason": "A lock file is written by the package manager, and an edit by hand puts it out of step.",
        "instead": format!("Change the manifest, and then run {}.", commands.join(" or ")),
        // A rule that names its tools leaves commits alone, in which these files do change.
        "tool": ["write", "edit", "shell"],
        "path": locks,
        "effect": ["write", "append", "edit"],
        "match": format!("Edit({})", locks.first()?),
        "not_match": format!("cat {}", locks.first()?),
    });
    Some(Entry { kind: "rule", comment: format!("The project keeps {}.", locks.join(" and ")), keys })
}

fn generated_rule(project: &Project, kinds: &Kinds) -> Option<Entry> {
    let files = generated::find(project, kinds);
    let keys = json!({
        "id": "project.generated",
        "reason": "This file is generated, so the next run of its generator would undo the change.",
        "instead": "Change what it is generated from, and run the generator.",
        "path": generated::patterns(&files, &project.files),
        "match": format!("Edit({})", files.first()?),
        "when": [{ "tool": ["write", "edit"] }, { "tool": "shell", "effect": "edit" }],
    });
    let comment =
        "Some files are marked as generated, at their top or in .gitattributes. A generator may still write them.";
    Some(Entry { kind: "rule", comment: comment.to_owned(), keys })
}

fn gate(project: &Project, kinds: &Kinds) -> Option<Entry> {
    let (file, commands) = check_command::find(project, kinds)?;
    let is_used = |ending: &&str| project.files.iter().any(|path| path.ends_with(&format!(".{ending}")));
    let endings: Vec<&str> = kinds.sources.split_whitespace().filter(is_used).collect();
    let changed: Vec<String> = endings.iter().map(|ending| format!("*.{ending}")).collect();
    let edit = format!("Edit(example.{})", endings.first().unwrap_or(&"txt"));
    let keys = json!({
        "id": "project.check",
        "changed": if changed.is_empty() { json!("**") } else { json!(changed) },
        "unless_changed": changed.is_empty().then_some("*.md"),
        "run": commands,
        "match": edit,
        "not_match": format!("{edit}\n{}", commands[0]),
    });
    let comment = format!("A turn that changes code ends only once `{}` has passed, going by {file}.", commands[0]);
    Some(Entry { kind: "gate", comment, keys })
}
