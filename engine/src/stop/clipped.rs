//! Narration without a subject: "Running the tests now.", "Now for the docs.", "Changelog next."

use super::prose::{Prose, Sentence};
use super::signals::{Marked, Signal};

pub fn announces(sentence: &Sentence<'_>, message: &Prose<'_>) -> bool {
    let sentences = message.sentences.len();
    // After "Fixed.", a bare -ing clause tells how or why.
    let is_narration = sentences <= 3 && !message.has(Signal::Verdict);
    let (text, trails_off) = (&sentence.marked, matches!(sentence.ending, ':' | '…'));
    let mut clauses = (1..text.words.len()).filter(|start| text.is_break(start - 1));
    let acts = clauses.any(|start| acts(text, start, trails_off, is_narration));
    (acts && !text.has(Signal::Condition))
        || (sentences <= 2 && orders_itself(text))
        || moves_on(text, trails_off)
        || names_next(text)
}

/// The clause from `start` is about an action in progress.
fn acts(text: &Marked, start: usize, trails_off: bool, is_narration: bool) -> bool {
    const MOST_WORDS_AND_BREAKS: usize = 11;
    let verb = text.past(Signal::Lead, start);
    let Some(object) = text.after(Signal::Acting, verb) else { return false };
    let has_object = text.starts_at(Signal::Object, object);
    let is_immediate = says_now(text, start) || (has_object && is_to_find_out(text, verb));
    // After a comma, "adding the flag" only says how something was done.
    let is_main_clause = start == 1 || text.past(Signal::Lead, 1) + 1 == start || is_immediate;
    let is_terse = text.words.len() <= MOST_WORDS_AND_BREAKS
        && !text.has(Signal::Finite)
        && !text.words.iter().any(|word| word == "only");
    let is_announcement = is_immediate || (is_narration && (is_terse || has_object));
    let is_statement = is_report(text, verb) || is_subject(text, object);
    is_main_clause && !text.starts_at(Signal::Talk, verb) && (trails_off || (is_announcement && !is_statement))
}

/// Whether a verb of its own follows the -ing form and its `object`, as in "Removing it eliminates the warning". No list
/// holds every verb, so one is known by its ending and by what stands around it.
fn is_subject(text: &Marked, object: usize) -> bool {
    let mut clause = (object + 1..text.clause_end(object)).take_while(|at| !text.starts_at(Signal::Joint, *at));
    clause.any(|at| {
        let word = &text.words[at];
        let is_inflected = word.ends_with("ed") || (word.ends_with('s') && !word.ends_with("ss"));
        let follows_pronoun = matches!(&*text.words[at - 1], "it" | "them");
        let takes_object = !text.is_break(at + 1)
            && !text.starts_at(Signal::Adjunct, at + 1)
            && !text.starts_at(Signal::Joint, at + 1);
        let is_noun_phrase = text.ends_at(Signal::Determiner, at) && !text.starts_at(Signal::Determiner, at + 1);
        is_inflected && !is_noun_phrase && !text.starts_at(Signal::Adjunct, at) && (follows_pronoun || takes_object)
    })
}

/// "Rerunning the build to confirm", but not after "I checked it,".
fn is_to_find_out(text: &Marked, verb: usize) -> bool {
    let purpose = |at: usize| text.words[at] == "to" && text.starts_at(Signal::Inspect, at + 1);
    (verb..text.clause_end(verb)).any(purpose) && !text.words[..verb].iter().any(|word| word == "i" || word == "i've")
}

/// "Now add the helper."
fn orders_itself(text: &Marked) -> bool {
    let verb = text.past(Signal::Lead, 1);
    verb > 1 && says_now(text, 0) && text.starts_at(Signal::Editing, verb)
}

/// "Now the docs." moves on, and "Now the build works." reports.
fn moves_on(text: &Marked, trails_off: bool) -> bool {
    text.all(Signal::Onward).any(|hit| {
        let is_description =
            text.words[hit.end.saturating_sub(2)..hit.end] == ["now", "the"] && text.clause_end(hit.end) > hit.end + 1;
        let has_subject = hit.end - hit.start > 2 && !text.is_break(hit.start);
        (has_subject || !is_report(text, hit.start + 1))
            && !text.is_conditional(&hit)
            && (trails_off || !is_description)
    })
}

/// "Changelog next."
fn names_next(text: &Marked) -> bool {
    let end = text.clause_end(1);
    (3..=5).contains(&end)
        && text.words[end - 1] == "next"
        && (text.is_break(end + 1) || text.starts_at(Signal::Lead, end + 1))
        && !is_report(text, 1)
        && !text.has(Signal::Relative)
}

fn says_now(text: &Marked, from: usize) -> bool {
    text.words[from..].iter().any(|word| word == "now" || word == "next")
}

/// The clause from `from` is a statement, or a result follows.
fn is_report(text: &Marked, from: usize) -> bool {
    let clause = from..text.clause_end(from);
    text.all(Signal::Finite).any(|hit| clause.contains(&hit.start))
        || text.all(Signal::Result).any(|hit| hit.start >= from)
        || (clause.len() <= 5 && text.words[clause.end - 1].ends_with("ed"))
}
