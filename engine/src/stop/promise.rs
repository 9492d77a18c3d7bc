//! Whether a message ends on a step that the agent says it is about to take.

use super::clipped;
use super::prose::{Block, Prose, Sentence};
use super::signals::{Hit, Marked, Signal};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// "We need to", "The next step is".
    Advised,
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
        && strength(lead, prose).is_none()
    {
        return None;
    }
    for sentence in spoken.iter().rev().take(1 + MOST_EXPLAINING) {
        let strength = strength(sentence, prose).filter(|_| sentence.block == Block::Paragraph);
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

fn strength(sentence: &Sentence<'_>, message: &Prose<'_>) -> Option<Strength> {
    if sentence.is_question() || sentence.has(Signal::Invitation) || sentence.has(Signal::Later) {
        return None;
    }
    let text = &sentence.marked;
    let leads_to = |opener: &Hit, verb| {
        let at = text.past(Signal::Adverb, opener.end);
        // "Try to" is an adverb, and "try" an action.
        (text.starts_at(verb, at) || text.starts_at(verb, opener.end)) && !text.starts_at(Signal::Talk, at)
    };
    let stands = |opener: &Hit| !is_reported(text, opener) && !text.is_conditional(opener);
    let urges = text.all(Signal::Urge).any(|opener| {
        let verb = text.past(Signal::Adverb, opener.end);
        text.opens_clause(opener.start)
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
    if sentence.has(Signal::Addressed) {
        None
    } else if text.all(Signal::Need).any(intends) || clipped::announces(sentence, message) {
        Some(Strength::Hinted)
    } else {
        text.all(Signal::Advice).any(intends).then_some(Strength::Advised)
    }
}

/// "I'll use grep to find them."
fn is_means(text: &Marked, opener: &Hit) -> bool {
    let verb = text.past(Signal::Adverb, opener.end);
    text.words[verb] == "use"
        && (verb..text.clause_end(verb)).any(|at| text.words[at] == "to" && text.starts_at(Signal::Action, at + 1))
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
