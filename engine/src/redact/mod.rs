//! The one secret scrubber, for everything that is logged or leaves the process.
//!
//! A secret is known by its place in a command, by the name beside it, by its shape, or by looking random. Each way
//! gives ranges of the text, which are masked at the end, so that none spoils the text for another.
//!
//! A scanner's rule set lost to this. Those know tokens that look random anyway and miss a weak password after `-p`,
//! and compiling their expressions takes longer than the rest of the hook.

mod commands;
mod data;
#[cfg(feature = "binary")]
pub mod json;
mod labels;
mod loose;
mod names;
mod programs;
#[cfg(feature = "binary")]
pub mod prose;
mod random;
mod shapes;
mod values;

use std::borrow::Cow;
use std::ops::Range;

use crate::shell::written::Written;

const MASK: &str = "[redacted]";
const MESSAGE_MASK: &str = "[message]";
/// How far past the end of what is kept a secret is followed, so that one across the cut is still recognised.
const OVERLAP: usize = 512;

/// A range of the text, and what takes its place.
type Cover = (Range<usize>, &'static str);

/// `text` with keys, tokens and passwords masked. Paths, hashes, UUIDs and counts stay.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut secrets = commands::find(text, &Written::read(text), text.len()).secrets;
    secrets.extend(in_any_text(text));
    let repeats = repeats(text, &distinctive(text, &secrets));
    masked(text, secrets.into_iter().chain(repeats).map(|range| (range, MASK)).collect())
}

/// Whether a name or a shape marks a secret in `text`. Looking random is not enough.
pub fn holds_named_secret(text: &str) -> bool {
    !labels::find(text).is_empty() || !shapes::find(text).is_empty()
}

/// Only the programs that `command` names, as in `cargo …; tail …`.
pub fn without_arguments(command: &str) -> String {
    let steps = Written::read(command).steps;
    let programs = steps.iter().filter_map(|step| {
        let name = crate::shell::readable(crate::paths::file_name(&step.words.first()?.text));
        Some(if step.words.len() > 1 { name + " …" } else { name })
    });
    let programs: Vec<_> = programs.collect();
    if programs.is_empty() { "…".to_owned() } else { programs.join("; ") }
}

/// A command as it may be recorded: without secrets, and without the text of commit messages and their like.
///
/// A person may approve the command from this, so no mask reaches past its own word or into a substitution.
#[derive(Default)]
pub struct RedactedCommand {
    /// Ends with an ellipsis if it is cut.
    pub text: String,
    pub is_cut: bool,
    secrets: Vec<String>,
}

impl RedactedCommand {
    /// Keeps at most `longest` bytes.
    pub fn new(command: &str, longest: usize) -> Self {
        let command = &command[..command.floor_char_boundary(crate::limits::COMMAND_BYTES)];
        let written = Written::read(command);
        // Masks make room for more of the command.
        let reach = command.floor_char_boundary(longest.saturating_mul(4));
        let head = &command[..command.floor_char_boundary(reach + OVERLAP)];
        let commands::Found { mut secrets, messages } = commands::find(command, &written, head.len());
        secrets.extend(in_any_text(head));
        let clip = |range: &mut Range<usize>| {
            let next = written.boundaries.get(written.boundaries.partition_point(|at| *at < range.start));
            range.end = range.end.min(next.copied().unwrap_or(usize::MAX));
        };
        secrets.iter_mut().for_each(clip);
        let known = distinctive(command, &secrets);
        secrets.extend(repeats(head, &known));
        let mut covers: Vec<Cover> = messages.into_iter().map(|range| (range, MESSAGE_MASK)).collect();
        covers.extend(secrets.into_iter().map(|range| (range, MASK)));
        covers.iter_mut().for_each(|(range, _)| clip(range));

        let whole = masked(&command[..reach], covers);
        let kept = &whole[..whole.floor_char_boundary(longest)];
        let is_cut = kept.len() < whole.len() || reach < command.len();
        let secrets = known.into_iter().map(str::to_owned).collect();
        RedactedCommand { text: [kept, if is_cut { "…" } else { "" }].concat(), is_cut, secrets }
    }

    /// Like [`redact`], for a text that may quote this command's secrets without what marks them.
    pub fn redact_beside(&self, text: &str) -> String {
        let text = self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK));
        redact(&text).into_owned()
    }
}

fn in_any_text(text: &str) -> impl Iterator<Item = Range<usize>> + use<> {
    [labels::find(text), shapes::find(text), random::find(text)].into_iter().flatten()
}

/// The secrets that are worth looking for elsewhere. One such as `postgres` is also an ordinary word.
fn distinctive<'t>(text: &'t str, secrets: &[Range<usize>]) -> Vec<&'t str> {
    const MOST: usize = 32;
    let all = secrets.iter().filter_map(|range| text.get(range.clone()));
    all.filter(|secret| values::looks_secret(secret)).take(MOST).collect()
}

fn repeats(text: &str, secrets: &[&str]) -> Vec<Range<usize>> {
    secrets.iter().flat_map(|secret| text.match_indices(secret)).map(|(at, secret)| at..at + secret.len()).collect()
}

/// Covers that overlap or touch become one.
fn masked(text: &str, mut covers: Vec<Cover>) -> Cow<'_, str> {
    covers.retain(|(range, _)| range.start < range.end.min(text.len()));
    if covers.is_empty() {
        return Cow::Borrowed(text);
    }
    covers.sort_by_key(|(range, _)| range.start);
    let (mut kept, mut done) = (String::with_capacity(text.len()), 0);
    for (range, mask) in covers {
        if range.start > done || kept.is_empty() {
            kept.extend([&text[done..text.floor_char_boundary(range.start).max(done)], mask]);
        }
        done = done.max(text.ceil_char_boundary(range.end));
    }
    Cow::Owned(kept + &text[done..])
}
