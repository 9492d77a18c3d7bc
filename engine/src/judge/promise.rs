//! Whether a message ends on a step that the agent says it is about to take.

use super::prose::{Block, Prose, Sentence};
use super::signals::{Hit, Marked, Signal};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// "I need to", "Running the tests:". In a report these are remarks, so they count only in narration.
    Hinted,
    /// "I'll", which may also look past the end of the turn.
    Intended,
    /// "Let me", "I'm running".
    Imminent,
}

/// The promise that `prose` ends on, if nothing after it is more than its explanation or its list of steps.
pub fn closing<'p, 't>(prose: &'p Prose<'t>) -> Option<(&'p Sentence<'t>, Strength)> {
    const MOST_EXPLAINING: usize = 2;
    let steps = prose.sentences.iter().rev().take_while(|sentence| sentence.block == Block::ListItem).count();
    let (spoken, steps) = prose.sentences.split_at(prose.sentences.len() - steps);
    let announces_steps = prose.is_brief
        && spoken.last()?.ending == ':'
        && !steps.iter().any(|step| step.has(Signal::Result))
        && steps.first().is_some_and(|step| step.marked.starts_at(Signal::Action, step.marked.past(Signal::Lead, 1)));
    if prose.ends_in_exhibit || !(steps.is_empty() || announces_steps) {
        return None;
    }
    // "The label now reads:" leads into words that are not the agent's.
    if let [.., lead, last] = spoken
        && lead.ending == ':'
        && lead.paragraph != last.paragraph
        && strength(lead, spoken.len()).is_none()
    {
        return None;
    }
    for sentence in spoken.iter().rev().take(1 + MOST_EXPLAINING) {
        let strength = strength(sentence, prose.sentences.len()).filter(|_| sentence.block == Block::Paragraph);
        if let Some(strength) = strength.filter(|strength| prose.is_brief || *strength > Strength::Hinted) {
            return Some((sentence, strength));
        }
        let only_explains = sentence.has(Signal::Modal)
            && ![Signal::Result, Signal::Invitation, Signal::Addressed].iter().any(|signal| sentence.has(*signal));
        if !prose.is_brief || !only_explains {
            break;
        }
    }
    None
}

fn strength(sentence: &Sentence<'_>, sentences: usize) -> Option<Strength> {
    if sentence.is_question() || sentence.has(Signal::Invitation) || sentence.has(Signal::Later) {
        return None;
    }
    let text = &sentence.marked;
    let leads_to = |opener: &Hit, verb| {
        let at = text.past(Signal::Adverb, opener.end);
        // "Try to" is an adverb, and "try" an action.
        (text.starts_at(verb, at) || text.starts_at(verb, opener.end)) && !text.starts_at(Signal::Talk, at)
    };
    let stands = |opener: &Hit| !is_reported(text, opener) && !is_conditional(text, opener);
    let urges = text.all(Signal::Urge).any(|opener| {
        let verb = text.past(Signal::Adverb, opener.end);
        opens_clause(text, opener.start)
            && !text.starts_at(Signal::Talk, verb)
            && !is_answered(text, verb)
            && text.words[1] != "if"
    });
    let is_under_way = !sentence.has(Signal::Background)
        && text.all(Signal::Ongoing).any(|opener| leads_to(&opener, Signal::Acting) && stands(&opener));
    if urges || is_under_way {
        return Some(Strength::Imminent);
    }
    let intends = |opener: Hit| {
        (leads_to(&opener, Signal::Action) || is_means(text, &opener))
            && stands(&opener)
            && !waits(text, &opener)
            && !follows_order(text, &opener)
    };
    if text.all(Signal::Intent).any(intends) {
        return Some(Strength::Intended);
    }
    let hints = text.all(Signal::Need).any(intends) || is_clipped(sentence, sentences);
    (hints && !sentence.has(Signal::Addressed)).then_some(Strength::Hinted)
}

/// "I'll use grep to find them."
fn is_means(text: &Marked, opener: &Hit) -> bool {
    let verb = text.past(Signal::Adverb, opener.end);
    text.words[verb] == "use"
        && (verb..text.clause_end(verb)).any(|at| text.words[at] == "to" && text.starts_at(Signal::Action, at + 1))
}

fn opens_clause(text: &Marked, at: usize) -> bool {
    text.is_break(at.saturating_sub(1)) || text.ends_at(Signal::Lead, at)
}

/// "Here is what I'll change."
fn is_reported(text: &Marked, opener: &Hit) -> bool {
    text.ends_at(Signal::Relative, opener.start)
        && !text.words[..opener.start].ends_with(&["after".into(), "that".into()])
}

/// "Let me check: the port is 8080."
fn is_answered(text: &Marked, verb: usize) -> bool {
    let rest = text.clause_end(verb) + 1;
    let goes_on =
        text.is_break(rest) || [Signal::Lead, Signal::Action].iter().any(|signal| text.starts_at(*signal, rest));
    let states = |signal| text.all(signal).any(|hit| hit.start >= rest);
    !goes_on && rest - verb <= 4 && (states(Signal::Result) || states(Signal::Finite)) && !states(Signal::Urge)
}

/// "If it fails, I'll revert."
fn is_conditional(text: &Marked, opener: &Hit) -> bool {
    text.all(Signal::Condition).any(|condition| condition.start < opener.start && opens_clause(text, condition.start))
}

/// "I'll merge once CI is green", but not "I'll check if it is", nor "I'll add a test that fails when it is".
fn waits(text: &Marked, opener: &Hit) -> bool {
    let relatives = text.all(Signal::Relative).map(|hit| hit.start).filter(|start| *start > opener.end + 1);
    let clause = opener.end..relatives.chain([text.clause_end(opener.end) + 2]).min().unwrap_or_default();
    text.all(Signal::Condition).any(|hit| clause.contains(&hit.start) && !text.ends_at(Signal::Inspect, hit.start))
}

/// "Restart it and I'll check the logs."
fn follows_order(text: &Marked, opener: &Hit) -> bool {
    let before = &text.words[..opener.start];
    let clause = (0..opener.start.saturating_sub(2)).rfind(|at| text.is_break(*at)).unwrap_or(0) + 1;
    before.last().is_some_and(|word| word == "and" || word == "then")
        && before.len() > 2
        && !before.iter().any(|word| word == "i" || word.starts_with("i'"))
        && (!text.has(Signal::Finite) || text.starts_at(Signal::Action, clause))
}

/// Narration without a subject: "Running the tests now.", "Now for the docs.", "Changelog next.", "Now add the helper."
fn is_clipped(sentence: &Sentence<'_>, sentences: usize) -> bool {
    /// Words and breaks.
    const TERSE: usize = 11;
    let text = &sentence.marked;
    let trails_off = matches!(sentence.ending, ':' | '…');
    let is_remark = |from: usize| {
        let clause = from..text.clause_end(from);
        [Signal::Finite, Signal::Result].iter().any(|signal| text.all(*signal).any(|hit| clause.contains(&hit.start)))
            || (clause.len() <= 5 && text.words[clause.end - 1].ends_with("ed"))
    };
    let reports_after = |from: usize| text.all(Signal::Result).any(|hit| hit.start > from);
    let says_now = |from: usize| text.words[from..].iter().any(|word| word == "now" || word == "next");
    let acts = (1..text.words.len()).filter(|start| text.is_break(start - 1)).any(|start| {
        let verb = text.past(Signal::Lead, start);
        let Some(object) = text.after(Signal::Acting, verb) else { return false };
        // After a comma, "adding the flag" only says how something was done.
        let is_main_clause = start == 1 || says_now(start) || text.past(Signal::Lead, 1) + 1 == start;
        let is_terse =
            text.words.len() <= TERSE && !text.has(Signal::Finite) && !text.words.iter().any(|word| word == "only");
        is_main_clause
            && !text.starts_at(Signal::Talk, verb)
            && (says_now(start)
                || trails_off
                || (sentences <= 3 && (is_terse || text.starts_at(Signal::Object, object))))
            && (trails_off || !(is_remark(verb) || reports_after(verb)))
            && !text.has(Signal::Condition)
    });
    let verb = text.past(Signal::Lead, 1);
    let orders_itself = verb > 1 && says_now(0) && sentences <= 2 && text.starts_at(Signal::Editing, verb);
    // "Now the docs." moves on, and "Now the build works." reports.
    let moves_on = text.all(Signal::Onward).any(|hit| {
        let is_description = text.words[hit.end - 1] == "the" && text.clause_end(hit.end) > hit.end + 1;
        let is_spelled_out = hit.end - hit.start > 2 && !text.is_break(hit.start);
        (is_spelled_out || !(is_remark(hit.start + 1) || reports_after(hit.start)))
            && !is_conditional(text, &hit)
            && (trails_off || !is_description)
    });
    let is_next = matches!(&text.words[..], [_, .., last, _, _] if last == "next")
        && (5..=7).contains(&text.words.len())
        && !is_remark(1)
        && !text.has(Signal::Relative);
    acts || orders_itself || moves_on || is_next
}
