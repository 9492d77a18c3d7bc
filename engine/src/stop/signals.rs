//! Where the phrases in `rules/stop/` stand in a piece of text.

use fst::raw::{Fst, Node};

pub use super::signal::Signal;
use super::words::{BREAK, END_OF_PHRASE, normalised};

static PHRASES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/phrases.fst"));

/// A phrase that was found, from its first word to the one after its last. Breaks count as words.
#[derive(Clone, Copy)]
pub struct Hit {
    signal: u8,
    pub start: usize,
    pub end: usize,
}

/// A piece of text as words, with the phrases in it.
pub struct Marked {
    pub words: Vec<String>,
    hits: Vec<Hit>,
}

pub fn mark(text: &str) -> Marked {
    let phrases = Fst::new(PHRASES).expect("the build script wrote it");
    let follow = |node: Node<'_>, byte| Some(phrases.node(node.transition_addr(node.find_input(byte)?)));
    let (words, mut hits) = (normalised(text), Vec::new());
    for start in 0..words.len() {
        let mut node = phrases.root();
        for (word, end) in words[start..].iter().zip(start + 1..) {
            let Some(next) = word.bytes().chain([b' ']).try_fold(node, follow) else { break };
            if let Some(signals) = follow(next, END_OF_PHRASE) {
                hits.extend(signals.transitions().map(|signal| Hit { signal: signal.inp, start, end }));
            }
            node = next;
        }
    }
    Marked { words, hits }
}

impl Marked {
    pub fn all(&self, signal: Signal) -> impl Iterator<Item = Hit> {
        self.hits.iter().copied().filter(move |hit| hit.signal == signal as u8)
    }

    pub fn has(&self, signal: Signal) -> bool {
        self.all(signal).next().is_some()
    }

    pub fn has_any(&self, signals: &[Signal]) -> bool {
        signals.iter().any(|signal| self.has(*signal))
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
