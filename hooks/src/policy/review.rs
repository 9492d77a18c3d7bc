//! The one path that a command takes: guard, replace, guard the result.

use checkrein_engine::{Command, Level, Rewrite, Verdict};

use crate::policy::{Policy, graphs};
use crate::state::log;
use crate::sys::panics;

pub struct Review<'h> {
    pub verdict: Verdict,
    pub rewrite: Option<Rewrite<'h>>,
    /// The verdict is on the rewritten command, because that came out stricter.
    pub is_on_rewrite: bool,
}

pub fn review<'h>(command: &Command<'h>, policy: &mut Policy, may_rewrite: bool) -> Review<'h> {
    let verdict = policy.judge(command);
    let rewrite = (may_rewrite && verdict.level() != Some(Level::Deny)).then(|| rewrite(command, policy)).flatten();
    match rewrite.as_ref().map(|rewrite| policy.judge(&rewrite.command)) {
        Some(second) if second.level() > verdict.level() => Review { verdict: second, rewrite, is_on_rewrite: true },
        _ => Review { verdict, rewrite, is_on_rewrite: false },
    }
}

/// A fault in the thesaurus costs the rewrite, and nothing else.
fn rewrite<'h>(command: &Command<'h>, policy: &mut Policy) -> Option<Rewrite<'h>> {
    let names = Some(policy.graphs()).filter(|names| !names.is_empty())?;
    let searched = panics::caught(|| graphs::search(&names, |thesaurus| thesaurus.rewrite(command)));
    let (rewrite, trouble) = searched.map_err(|panic| log::fault("replace", &panic)).ok()?;
    policy.problems.extend(trouble.problems);
    rewrite
}

/// The message for the agent: the findings at the strictest level, each rule once.
pub fn message(verdict: &Verdict) -> String {
    const MOST: usize = 3;
    let mut lines: Vec<String> = Vec::new();
    for finding in verdict.findings().iter().filter(|finding| Some(finding.level) == verdict.level()) {
        let line = finding.to_string();
        if lines.len() < MOST && !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines.join("\n")
}
