//! A hookify rule about a prompt or the end of a turn, as a note or a gate.

use serde_json::{Value, json};

use super::clause::{self, Clause, Key};
use super::differences::Differences;
use super::patterns;
use super::rule::{Condition, Field, HookifyRule};
use crate::drafts::entry::merged;

/// The last word of a command that checks the work.
const CHECKING_WORDS: [&str; 5] = ["test", "lint", "check", "build", "tsc"];

pub fn note(rule: &HookifyRule, differences: &mut Differences) -> Result<Value, String> {
    let conditions: Vec<&Condition> = rule.conditions.iter().collect();
    if conditions.iter().any(|it| matches!(it.field, Field::Command | Field::Path | Field::Transcript)) {
        return Err("a note can ask only about the prompt".to_owned());
    }
    let (prompt, exceptions) = prose_patterns(&conditions, differences)?;
    if !exceptions.is_empty() {
        differences.add("a note has no exceptions, so what must not match is left out");
    }
    if prompt.is_empty() {
        differences.add("it is said at the start of a session and after compaction, and not at every prompt");
    }
    if rule.level == "deny" {
        differences.add("no prompt is blocked, here or by hookify; the agent is given the message");
    }
    Ok(json!({ "prompt": prompt, "say": rule.message }))
}

pub fn at_stop(rule: &HookifyRule, differences: &mut Differences) -> Result<(&'static str, Value), String> {
    if rule.conditions.iter().any(|it| matches!(it.field, Field::Command | Field::Path | Field::ToolName)) {
        return Err("the end of a turn has no command, path or tool".to_owned());
    }
    let needs = transcript_keys(rule, differences)?;
    // With nothing to be done, what is looked for in the transcript can only be something that the agent says.
    let is_about_words = |it: &&Condition| it.field != Field::Transcript || (needs.is_none() && !is_about_edits(it));
    let wording: Vec<&Condition> = rule.conditions.iter().filter(is_about_words).collect();
    let (says, unless_says) = prose_patterns(&wording, differences)?;
    let is_worded = !says.is_empty() || !unless_says.is_empty();
    if is_worded {
        differences.add("the pattern is tried on the agent's final message, which hookify does not look at by itself");
    } else if needs.is_none() {
        differences.add(
            "it is a checklist that nothing could meet, so it becomes a note at the start of a session; \
             to enforce a command, write a gate with `run`",
        );
        return Ok(("note", json!({ "say": format!("Before you end a turn:\n\n{}", rule.message) })));
    }
    let mut needs = needs.unwrap_or_default();
    if !is_worded && needs["after"].is_null() {
        needs["changed"] = json!("**");
    }
    let head = json!({ "level": rule.level, "reason": rule.message, "says": says, "unless_says": unless_says });
    Ok(("gate", merged([head, needs])))
}

/// The keys of a gate, if the rule is about something that the transcript lacks.
pub fn transcript_keys(rule: &HookifyRule, differences: &mut Differences) -> Result<Option<Value>, String> {
    let conditions = rule.conditions.iter().filter(|condition| condition.field == Field::Transcript);
    let (edits, others): (Vec<&Condition>, Vec<&Condition>) = conditions.partition(|it| is_about_edits(it));
    let (present, missing) = prose_patterns(&others, differences)?;
    if missing.is_empty() {
        return Ok(None);
    }
    differences.add(
        "it is a gate, which asks for such a call since the last change, and not for words anywhere in the transcript",
    );
    let calls = |patterns: &[String]| json!([{ "line": patterns }, { "path": patterns }, { "tool": "agent", "text": patterns }]);
    let needs =
        match others.iter().filter(|it| it.is_negated).map(|it| checking_commands(it)).collect::<Option<Vec<_>>>() {
            Some(commands) if !commands.is_empty() => json!({ "run": commands.concat() }),
            _ => json!({ "needs_call": calls(&missing) }),
        };
    let arming = json!({
        "changed": (!edits.is_empty()).then_some("**"),
        "after": (!present.is_empty()).then(|| calls(&present)),
    });
    Ok(Some(merged([arming, needs])))
}

/// Whether it looks for the names of the tools that change files.
fn is_about_edits(condition: &Condition) -> bool {
    let mut words = condition.pattern.split(|it: char| !it.is_alphabetic());
    !condition.is_negated && words.any(|word| matches!(word, "Edit" | "Write" | "MultiEdit"))
}

/// The commands in a pattern such as `npm test|pytest`.
fn checking_commands(condition: &Condition) -> Option<Vec<String>> {
    let command = |text: &str| {
        let is_plain = text.chars().all(|it| it.is_ascii_lowercase() || " -:".contains(it));
        (is_plain && CHECKING_WORDS.iter().any(|word| text.ends_with(word))).then(|| text.to_owned())
    };
    condition.pattern.trim_matches(['(', ')']).split('|').map(command).collect()
}

/// Patterns of which one must match a text, and patterns of which none may. Gates and notes can say no more.
fn prose_patterns(
    conditions: &[&Condition],
    differences: &mut Differences,
) -> Result<(Vec<String>, Vec<String>), String> {
    let mut clauses = vec![Clause::default()];
    for condition in conditions.iter().filter(|condition| !patterns::always_holds(condition)) {
        let branches = patterns::branches(condition, differences)?;
        clauses = clause::and(&clauses, &Key::Named("text"), branches, condition.is_negated)?;
    }
    let (mut wanted, mut unwanted) = (Vec::new(), Vec::new());
    for clause in &clauses {
        wanted.extend(as_one_pattern(clause)?);
        for exception in &clause.unless {
            if !exception.unless.is_empty() {
                return Err("its exceptions have exceptions, which a gate or a note cannot say".to_owned());
            }
            unwanted.extend(as_one_pattern(exception)?);
        }
    }
    Ok((wanted, unwanted))
}

fn as_one_pattern(clause: &Clause) -> Result<Option<String>, String> {
    match &clause.required[..] {
        [] => Ok(None),
        [(_, only)] => Ok(Some(format!("re:{only}"))),
        [(_, one), (_, other)] => Ok(Some(format!("re:(?:{one})(?s:.*)(?:{other})|(?:{other})(?s:.*)(?:{one})"))),
        _ => Err("a gate or a note cannot ask for more than two patterns at once".to_owned()),
    }
}
