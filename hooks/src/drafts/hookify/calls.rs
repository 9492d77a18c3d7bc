//! A hookify rule about tool calls, as a rule of ours, or as a gate if it also asks about the transcript.

use serde_json::{Value, json};

use super::clause::{self, Clause, Key};
use super::differences::Differences;
use super::rule::{Condition, Event, Field, HookifyRule};
use super::{patterns, tools, turns};
use crate::drafts::entry::merged;

/// What the shell and file tools take besides a command, a path and texts.
const MINOR_ARGUMENTS: [&str; 7] =
    ["description", "timeout", "run_in_background", "dangerouslyDisableSandbox", "replace_all", "offset", "limit"];

/// Kinds of tool that have the same fields.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    Shell,
    Change,
    Read,
    Other,
}

fn family(tool: &str) -> Family {
    match tool {
        "shell" => Family::Shell,
        "write" | "edit" => Family::Change,
        "read" => Family::Read,
        _ => Family::Other,
    }
}

pub fn entry(rule: &HookifyRule, event: Event, differences: &mut Differences) -> Result<(&'static str, Value), String> {
    let of_call = |condition: &&Condition| !matches!(condition.field, Field::Transcript | Field::ToolName);
    let conditions: Vec<&Condition> = rule.conditions.iter().filter(of_call).collect();
    let tools = tool_kinds(rule, event, &conditions, differences)?;
    if rule.conditions.is_empty() {
        if tools.is_empty() || tools.iter().any(|tool| family(tool) != Family::Other) {
            return Err("it has no pattern and no conditions".to_owned());
        }
        differences.add("without a condition, hookify's rule never fires; this one is about every call of the tool");
    }
    let mut tables = Vec::new();
    for wanted in [Family::Shell, Family::Change, Family::Read, Family::Other] {
        let own: Vec<String> = tools.iter().filter(|tool| family(tool) == wanted).cloned().collect();
        let applies = !own.is_empty() || (tools.is_empty() && wanted == Family::Other);
        if applies {
            tables.extend(self::tables(rule, &conditions, wanted, &own, differences)?);
        }
    }
    let head = json!({ "level": rule.level, "reason": rule.message });
    if rule.conditions.iter().any(|condition| condition.field == Field::Transcript) {
        let needs = turns::transcript_keys(rule, differences)?.ok_or("a rule cannot ask what the transcript holds")?;
        return Ok(("gate", merged([head, json!({ "before": tables }), needs])));
    }
    let conditions = if let [only] = &tables[..] { only.clone() } else { json!({ "when": tables }) };
    Ok(("rule", merged([head, conditions])))
}

/// Empty for any tool that has the arguments that are asked about.
fn tool_kinds(
    rule: &HookifyRule,
    event: Event,
    conditions: &[&Condition],
    differences: &mut Differences,
) -> Result<Vec<String>, String> {
    let by_field = rule.conditions.iter().find(|condition| condition.field == Field::ToolName);
    if by_field.is_some_and(|condition| condition.is_negated) {
        return Err("it is about all tools but some".to_owned());
    }
    if let Some(matcher) = by_field.map(|condition| &condition.pattern).or(rule.tools.as_ref()) {
        return tools::kinds(matcher, differences);
    }
    let has = |field: Field| conditions.iter().any(|condition| condition.field == field);
    let all_are = |field: Field| has(field.clone()) && conditions.iter().all(|condition| condition.field == field);
    let kinds: &[&str] = match event {
        Event::File if all_are(Field::Command) => {
            differences.add("no file tool has a `command`, so hookify's rule never fires; this one is about commands");
            &["shell"]
        }
        Event::Shell if has(Field::Path) && !has(Field::Command) && !has(Field::Main) => {
            differences.add("no command has a `file_path`, so hookify's rule never fires; this one is about files");
            &["write", "edit"]
        }
        Event::Shell => &["shell"],
        Event::File => {
            if all_are(Field::Path) {
                differences.add("hookify also applies it to reads; add \"read\" to `tool` if you want that");
            }
            &["write", "edit"]
        }
        Event::Read => &["read"],
        _ if has(Field::Command) => &["shell"],
        _ if all_are(Field::Path) => &["write", "edit", "read"],
        _ if has(Field::Path) || has(Field::NewText) || has(Field::OldText) => &["write", "edit"],
        _ if has(Field::Input("url".to_owned())) => &["fetch", "mcp"],
        _ if has(Field::Main) => {
            differences
                .add("hookify tries `pattern` only on what is written to a file; it is tried on other calls too");
            &["shell", "write", "edit", "mcp"]
        }
        _ => &[],
    };
    Ok(kinds.iter().map(|kind| kind.to_string()).collect())
}

/// The tables of which any one makes the rule fire for `tools`, which are of one family.
fn tables(
    rule: &HookifyRule,
    conditions: &[&Condition],
    family: Family,
    tools: &[String],
    differences: &mut Differences,
) -> Result<Vec<Value>, String> {
    let mut clauses = vec![Clause::default()];
    for condition in conditions.iter().filter(|condition| !patterns::always_holds(condition)) {
        let key = key(rule, condition, family, differences)?;
        let mut branches = patterns::branches(condition, differences)?;
        if family == Family::Change && key == Key::Named("text") && patterns::is_about_lines(condition, &branches) {
            differences.add("`^` and `$` hold at each line of the new text, and in hookify only at its ends");
            branches = branches.into_iter().map(|branch| branch.with_flags("m")).collect();
        }
        clauses = clause::and(&clauses, &key, branches, condition.is_negated)?;
    }
    // Only with a path does a rule on the text that is written also apply to commits.
    let is_about_text = |clause: &Clause| clause.required.iter().any(|(key, _)| *key == Key::Named("text"));
    let table = |clause: &Clause| {
        let path = (family == Family::Change && is_about_text(clause)).then_some("**");
        merged([json!({ "tool": tools, "path": path }), clause.to_table(tools)])
    };
    let mut tables: Vec<Value> = clauses.iter().map(table).collect();
    // What looks for `mcp__…` in a call is about the tool's name.
    if let ([only], Family::Other) = (conditions, family)
        && only.field == Field::Main
        && only.pattern.contains("mcp__")
    {
        tables.push(json!({ "tool": tools::kinds(&only.pattern, &mut Differences::default()).unwrap_or_default() }));
    }
    Ok(tables)
}

fn key(
    rule: &HookifyRule,
    condition: &Condition,
    family: Family,
    differences: &mut Differences,
) -> Result<Key, String> {
    let Condition { field, pattern, .. } = condition;
    Ok(Key::Named(match (field, family) {
        (Field::Input(name), _) if family == Family::Other || MINOR_ARGUMENTS.contains(&name.as_str()) => {
            return Ok(Key::Input(name.clone()));
        }
        (Field::Input(name), _) => return Err(format!("its tools have no field `{name}`")),
        (Field::Prompt | Field::FinalMessage, _) => return Err("a call has no prompt or final message".to_owned()),
        (Field::Main | Field::Command, Family::Shell) => "line",
        (_, Family::Shell) => {
            differences.add("a command has no file's fields, so hookify's rule never fires on one; its text is tried");
            "line"
        }
        // Our paths start at the project, so one that starts above it is looked for in the tool's own argument.
        (Field::Path, _)
            if family == Family::Other || patterns::reaches_above_project(pattern, rule.project_name.as_deref()) =>
        {
            return Ok(Key::Input("*[pP]ath".to_owned()));
        }
        (Field::Path, _) | (Field::Main, Family::Read) => {
            if pattern.starts_with('^') && !pattern.starts_with("^(?") && !pattern.starts_with("^.") {
                differences.add("hookify sees absolute paths, so `^` never matches; it stands for the project's root");
            }
            "path"
        }
        (Field::Main, Family::Change) if patterns::looks_like_path(pattern) => {
            differences.add(
                "hookify tries `pattern` on the new text, but it looks like a path and is tried on that; \
                 if you meant the text, rename `path` to `text`",
            );
            "path"
        }
        (Field::OldText, Family::Change) => {
            differences.add("it fires when a match is removed, and in hookify also when an edit only passes over one");
            "removes"
        }
        (Field::Main, Family::Change) => {
            if pattern.ends_with('/') && !pattern.ends_with("//") {
                differences
                    .add("as in hookify, `pattern` is tried on the new text; if you meant the path, move it to `path`");
            }
            differences.add("it also applies when a whole file is written, which hookify's `pattern` misses");
            "text"
        }
        _ => "text",
    }))
}
