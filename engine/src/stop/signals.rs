//! The phrases in `rules/stop/signals.toml`, and where they stand in a piece of text.

use std::collections::BTreeMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use serde::Deserialize;

use super::words::{BREAK, normalised};

/// A list in the file, which says what each is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Signal {
    Urge,
    Intent,
    Need,
    Advice,
    Ongoing,
    Onward,
    Lead,
    Adverb,
    Action,
    /// The -ing form of an action.
    #[serde(skip)]
    Acting,
    Editing,
    Object,
    Talk,
    Relative,
    Condition,
    Inspect,
    Modal,
    Finite,
    Later,
    Result,
    Invitation,
    Background,
    Addressed,
    Seeking,
    Request,
    Permission,
    Pleasantry,
    Choice,
    Irreversible,
    Guarded,
    Handover,
    Instructions,
    Run,
    Routine,
    Obstacle,
    Report,
    Sharing,
    GivingUp,
    Blocker,
    Dangling,
    ClientText,
    Wait,
    Negation,
    Prohibition,
    HandsOff,
    Standing,
    Yet,
    WantsWords,
    HowTo,
    Courtesy,
    TestsPass,
    Hedge,
    Failure,
    Denial,
    AllDone,
    Remaining,
    TestRunner,
    MayTest,
    Viewer,
    ScriptRunner,
    GoalRunner,
    PrintedFailure,
    PrintedError,
    PrintedPass,
    PrintedBuild,
    BadStatus,
    GoodStatus,
}

pub struct Signals {
    matcher: AhoCorasick,
    by_pattern: Vec<Signal>,
}

/// A phrase that was found, from its first word to the one after its last. Breaks count as words.
#[derive(Clone, Copy)]
pub struct Hit {
    pub signal: Signal,
    pub start: usize,
    pub end: usize,
}

/// A piece of text as words, with the phrases in it.
pub struct Marked {
    pub words: Vec<String>,
    hits: Vec<Hit>,
}

/// Every phrase that an entry such as `if/once you` stands for.
fn spelled_out(entry: &str) -> Vec<String> {
    entry.split_whitespace().fold(vec![String::new()], |starts, word| {
        let choices = if matches!(word, "^" | "$") { BREAK } else { word }.split('/');
        choices.flat_map(|choice| starts.iter().map(move |start| format!("{start} {choice}"))).collect()
    })
}

/// The -ing forms that a verb could have. The ones that are not English never match anything.
fn gerunds(phrase: &str) -> [String; 2] {
    let (verb, rest) = phrase.split_at(phrase[1..].find(' ').map_or(phrase.len(), |at| at + 1));
    let doubled = verb.chars().last().unwrap_or_default();
    [format!("{}ing{rest}", verb.strip_suffix('e').unwrap_or(verb)), format!("{verb}{doubled}ing{rest}")]
}

impl Signals {
    pub fn built_in() -> Signals {
        let lists: BTreeMap<Signal, String> =
            toml::from_str(include_str!("../../rules/stop/signals.toml")).expect("every test of the judge reads it");
        let mut phrases = Vec::new();
        for (signal, list) in lists {
            for phrase in list.split(',').flat_map(spelled_out) {
                if signal == Signal::Action {
                    let again = format!(" re{}", &phrase[1..]);
                    let forms = gerunds(&phrase).into_iter().chain(gerunds(&again));
                    phrases.extend(forms.map(|form| (Signal::Acting, form)));
                    phrases.push((signal, again));
                }
                phrases.push((signal, phrase));
            }
        }
        // Any faster kind takes longer to build than all of the searching does.
        let matcher = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .prefilter(false)
            .build(phrases.iter().map(|(_, phrase)| format!("{phrase} ")))
            .expect("the phrases are few");
        Signals { matcher, by_pattern: phrases.iter().map(|(signal, _)| *signal).collect() }
    }

    pub fn mark(&self, text: &str) -> Marked {
        let words = normalised(text);
        let (mut line, mut spaces) = (String::new(), Vec::new());
        for word in words.iter().map(String::as_str).chain([""]) {
            spaces.push(line.len());
            line.extend([" ", word]);
        }
        let word_at = |space| spaces.partition_point(|other| *other < space);
        let hit = |found: aho_corasick::Match| Hit {
            signal: self.by_pattern[found.pattern()],
            start: word_at(found.start()),
            end: word_at(found.end() - 1),
        };
        Marked { hits: self.matcher.find_overlapping_iter(&line).map(hit).collect(), words }
    }
}

impl Marked {
    pub fn all(&self, signal: Signal) -> impl Iterator<Item = Hit> {
        self.hits.iter().copied().filter(move |hit| hit.signal == signal)
    }

    pub fn has(&self, signal: Signal) -> bool {
        self.all(signal).next().is_some()
    }

    /// The word after the longest phrase that starts at word `at`.
    pub fn after(&self, signal: Signal, at: usize) -> Option<usize> {
        self.all(signal).filter(|hit| hit.start == at).map(|hit| hit.end).max()
    }

    pub fn starts_at(&self, signal: Signal, at: usize) -> bool {
        self.after(signal, at).is_some()
    }

    pub fn ends_at(&self, signal: Signal, at: usize) -> bool {
        self.all(signal).any(|hit| hit.end == at)
    }

    /// The first word from `at` on that starts no such phrase.
    pub fn past(&self, signal: Signal, mut at: usize) -> usize {
        while let Some(next) = self.after(signal, at) {
            at = next;
        }
        at
    }

    pub fn is_break(&self, at: usize) -> bool {
        self.words.get(at).is_none_or(|word| word == BREAK)
    }

    pub fn opens_clause(&self, at: usize) -> bool {
        self.is_break(at.saturating_sub(1)) || self.ends_at(Signal::Lead, at)
    }

    /// "If it fails, I'll revert."
    pub fn is_conditional(&self, phrase: &Hit) -> bool {
        self.all(Signal::Condition)
            .any(|condition| condition.start < phrase.start && self.opens_clause(condition.start))
    }

    /// The break that ends the clause of word `at`.
    pub fn clause_end(&self, at: usize) -> usize {
        (at..).find(|next| self.is_break(*next)).unwrap_or(at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A phrase with a capital, a hyphen or a digit in it could never match.
    #[test]
    fn every_phrase_is_written_as_text_is_read() {
        let lists: BTreeMap<Signal, String> = toml::from_str(include_str!("../../rules/stop/signals.toml")).unwrap();
        for phrase in lists.values().flat_map(|list| list.split(',')).flat_map(spelled_out) {
            assert!(!phrase.is_empty());
            for word in phrase.split_whitespace().filter(|word| ![BREAK, "#", "§"].contains(word)) {
                assert_eq!(normalised(word)[1], word, "in `{phrase}`");
            }
        }
    }
}
