//! The message that an invocation takes, as `git commit` or `gh pr create` does.

use super::commit::is_reference;
use super::edit::Edit;
use super::scan::Scanner;
use crate::shell::{Invocation, Value};

pub fn message_files(run: &Invocation) -> impl Iterator<Item = &Value> {
    let files = run.arguments.values(run.arguments.grammar.message_file);
    files.filter(|file| !run.remote && !matches!(&*file.text, "-" | "/dev/stdin"))
}

/// The edits to `text`, which is a part of the `whole` message that `invocation` takes.
pub fn in_message<'a>(
    scanner: &Scanner<'a>,
    invocation: &Invocation,
    text: &str,
    whole: &str,
    is_first: bool,
) -> Vec<Edit<'a>> {
    let mut edits: Vec<Edit<'a>> = Vec::new();
    for edit in scanner.edits(text.as_bytes()) {
        match edits.last_mut() {
            Some(last) if last.range.end == edit.range.start && last.is_drop() && edit.is_drop() => {
                last.range.end = edit.range.end
            }
            _ => edits.push(edit),
        }
    }
    // A last line has no newline of its own to take, so it takes the one before it.
    if let Some(last) = edits.last_mut().filter(|last| last.is_drop() && last.range.end == text.len())
        && !text.ends_with(['\n', '\r'])
    {
        last.range.start = last.range.start.saturating_sub(1);
    }
    let subject = text.split(['\n', '\r']).next().unwrap_or_default();
    let kept = if invocation.program == "git" && is_reference(subject.as_bytes()) { subject.len() } else { 0 };
    let empties_subject = |edit: &Edit<'_>| is_first && edit.is_drop() && edit.range.len() == text.len();
    edits.retain(|edit| edit.range.start >= kept && !empties_subject(edit));
    scanner.keep_unmentioned(&mut edits, text.as_bytes(), whole.as_bytes());
    edits
}
