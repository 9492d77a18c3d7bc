//! The one path that a command takes: guard, replace, guard the result.

use std::collections::BTreeSet;

use checkrein_engine::binary::graphs::{Advice, Preference};
use checkrein_engine::{Command, Level, Rewrite, Thesaurus, Verdict};

use crate::policy::{Policy, graphs};
use crate::state::log;
use crate::sys::panics;

pub struct Review<'h> {
    pub verdict: Verdict,
    pub rewrite: Option<Rewrite<'h>>,
    pub advice: Advice,
    /// The verdict is on the rewritten command, because that came out stricter.
    pub is_on_rewrite: bool,
}

pub fn review<'h>(command: &Command<'h>, policy: &mut Policy, may_rewrite: bool) -> Review<'h> {
    let verdict = policy.judge(command);
    let search = |thesaurus: &Thesaurus| {
        let (rewrite, advice) = thesaurus.rewrite_and_advise(command);
        (rewrite.is_some() || !advice.is_empty()).then_some((rewrite, advice))
    };
    let is_wanted = may_rewrite && verdict.level() != Some(Level::Deny);
    let (rewrite, advice) = is_wanted.then(|| consult(policy, search)).flatten().unwrap_or_default();
    match rewrite.as_ref().map(|rewrite| policy.judge(&rewrite.command)) {
        Some(second) if second.level() > verdict.level() => {
            Review { verdict: second, rewrite, advice, is_on_rewrite: true }
        }
        _ => Review { verdict, rewrite, advice, is_on_rewrite: false },
    }
}

/// A fault in the thesaurus costs the rewrite, and nothing else.
pub fn consult<T>(policy: &mut Policy, search: impl Fn(&Thesaurus) -> Option<T>) -> Option<T> {
    let names = Some(policy.graphs()).filter(|names| !names.is_empty())?;
    let searched = panics::caught(|| graphs::search(&names, search));
    let (found, trouble) = searched.map_err(|panic| log::fault("replace", &panic)).ok()?;
    policy.problems.extend(trouble.problems);
    found
}

/// What the agent is told of the terms that were replaced in a file, and of those that were left.
pub fn advice_lines(Advice { applied, left }: &Advice) -> Vec<String> {
    const MOST: usize = 10;
    let listed = |preferences: &BTreeSet<Preference>| {
        let described = |Preference { written, preferred, obstacle }: &Preference| match (&**preferred, obstacle) {
            ("", _) => format!("no line `{written}`"),
            (_, Some(obstacle)) => format!("`{preferred}` for `{written}` ({obstacle})"),
            (_, None) => format!("`{preferred}` for `{written}`"),
        };
        let more = (preferences.len() > MOST).then(|| format!("and {} more", preferences.len() - MOST));
        let items: Vec<_> = preferences.iter().take(MOST).map(described).chain(more).collect();
        (!items.is_empty()).then(|| items.join("; "))
    };
    let applied = listed(applied).map(|list| {
        format!("checkrein applied the user's preferred terms to the new text, so the file differs from what you sent: {list}.")
    });
    let left = listed(left).map(|list| format!("checkrein left this as you wrote it, but the user prefers {list}."));
    applied.into_iter().chain(left).collect()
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
