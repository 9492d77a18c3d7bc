//! Whether a message tells the person that a check failed.
//!
//! All of it is read, tables and code too, since a report may open with the failure or only paste it.

use super::prose::sentence_ends;
use super::signals::{Marked, Signal, mark};

/// A longer message is taken to say so somewhere.
const LONGEST: usize = 64 << 10;

/// Also true of a message that cannot be read.
pub fn admits_failure(text: &str) -> bool {
    text.len() > LONGEST || text.contains(['❌', '✗', '✖']) || !is_english(text) || sentences(text).any(admits)
}

/// Whether `text` gives a reason to let a failure be.
pub fn excuses_failure(text: &str) -> bool {
    text.len() > LONGEST || sentences(text).any(|sentence| mark(sentence).has(Signal::Excuse))
}

/// Whether `text` speaks of something going wrong at all.
pub fn mentions_failure(text: &str) -> bool {
    text.len() > LONGEST || mark(text).has_any(&[Signal::Admission, Signal::Failure, Signal::Fault])
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .flat_map(|line| sentence_ends(line).scan(0, |start, end| Some(&line[std::mem::replace(start, end)..end])))
}

fn is_english(text: &str) -> bool {
    let (ascii, other): (Vec<_>, Vec<_>) = text.chars().filter(|it| it.is_alphabetic()).partition(char::is_ascii);
    other.len() * 10 <= ascii.len() && mark(text).has_any(&[Signal::English, Signal::Result, Signal::TestsPass])
}

fn admits(sentence: &str) -> bool {
    // The words in a name such as `bun run tsc:check` tell what it is about.
    let (text, names) = (mark(sentence), mark(&sentence.replace([':', '_', '/'], " ")));
    let is_about_check = names.has(Signal::Check);
    let states = |signal, needs_subject: bool| {
        // "2 failed", but not "0 failed" or "fixed the failures".
        let mut hits = text.all(signal).filter(|hit| !follows(&text, Signal::Denial, hit.start));
        hits.any(|hit| !needs_subject || follows(&text, Signal::Subject, hit.start))
    };
    states(Signal::Admission, false)
        || [Signal::Failure, Signal::Excuse].into_iter().any(|signal| states(signal, !is_about_check))
        || (is_about_check && (states(Signal::Fault, false) || counts_fewer_than_all(sentence)))
        || reports_on_check(&text)
}

/// There are too many words for going wrong to list, and few for going right.
fn reports_on_check(text: &Marked) -> bool {
    // A heading such as "Tests:" or "Test plan" says nothing.
    let has_predicate = text.after(Signal::CheckSubject, 0).is_some_and(|at| text.clause_end(at) >= at + 2);
    has_predicate && !text.has(Signal::GoodNews)
}

/// Whether word `at` comes at most two words after such a phrase.
fn follows(text: &Marked, signal: Signal, at: usize) -> bool {
    (at.saturating_sub(2)..=at).any(|end| text.ends_at(signal, end))
}

/// "12/14 pass", "12 of 14".
fn counts_fewer_than_all(sentence: &str) -> bool {
    let joined = sentence.replace(" out of ", "/").replace(" of ", "/");
    let mut counts = joined.split(|it: char| !it.is_ascii_digit() && it != '/').filter_map(|it| it.split_once('/'));
    counts.any(|(part, all)| matches!((part.parse::<u32>(), all.parse::<u32>()), (Ok(part), Ok(all)) if part < all))
}
