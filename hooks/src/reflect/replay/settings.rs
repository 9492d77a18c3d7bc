//! Changes to a client's settings. The hook reads the file, and asks only if the hooks in it would change. A replay
//! does not have the file of that day, so the rule would ask about every change.

use checkrein_engine::binary::text::may_concern_hooks;
use checkrein_engine::{Action, FileOperation, Replacement, ToolCall};

use super::past_host::{Files, PastHost};
use super::report::RuleHit;
use crate::policy::Policy;

const RULE: &str = "self.client-hooks";

/// Takes the rule out of `hits` if the call shows no sign of changing a hook.
pub fn drop_needless_ask(hits: &mut Vec<RuleHit>, call: &ToolCall, host: &PastHost, policy: &mut Policy) {
    if hits.iter().all(|hit| hit.rule != RULE) {
        return;
    }
    let mut passes = |call: &ToolCall, files| {
        let verdict = host.assuming(files, || policy.guard().judge_call(call, host));
        verdict.findings().iter().all(|finding| finding.rule != RULE)
    };
    let is_needless = match edit(call) {
        Some((path, replacements)) => {
            // The rule protects some files whatever is written to them.
            let blank = FileOperation::Write { path: path.to_owned(), content: String::new() };
            let goes_by_content = passes(&ToolCall::new(&call.name, Action::Files(vec![blank])), Files::Empty);
            let is_plain = goes_by_content && !replacements.iter().any(may_change_hooks);
            is_plain || passes(call, Files::AsToday)
        }
        None => passes(call, Files::Empty) || passes(call, Files::AsToday),
    };
    host.take_was_asked_git();
    if is_needless {
        hits.retain(|hit| hit.rule != RULE);
    }
}

/// The file and the changes, if the call is an edit whose changes are known.
fn edit(call: &ToolCall) -> Option<(&str, &[Replacement])> {
    let Action::Files(operations) = &call.action else { return None };
    match &operations[..] {
        [FileOperation::Edit { path, replacements }] if !replacements.is_empty() => Some((path, replacements)),
        _ => None,
    }
}

/// Lines that only give the edit its place do not count, nor does the text of a permission such as `"Bash(type:*)"`.
fn may_change_hooks(Replacement { old, new }: &Replacement) -> bool {
    let (old, new) = (lines(old), lines(new));
    let changed = old.iter().chain(&new).filter(|line| !(old.contains(line) && new.contains(line)));
    let is_permission = |text: &str| text.ends_with(')') && text.starts_with(char::is_uppercase);
    changed.flat_map(|line| line.split('"')).any(|text| !is_permission(text) && may_concern_hooks(text))
}

fn lines(text: &str) -> Vec<&str> {
    text.lines().map(|line| line.trim().trim_end_matches(',')).collect()
}
