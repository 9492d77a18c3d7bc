//! The text terms in a form that is slow to build, and the fastest way through a long text.

use std::ops::Range;

use aho_corasick::{AhoCorasick, Input, MatchKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::index::{Kind, Terms};
use super::protected::next_boundary;

/// Up to this many, Aho-Corasick skips through the text with vector instructions. With more it looks at every byte.
const FEW_TERMS: usize = 64;

pub enum Searcher {
    Automaton {
        automaton: AhoCorasick,
        records: Vec<u64>,
    },
    /// Each term with its record, and each run of a term's first words.
    Words(Prefixes),
}

/// Most keys fit inside the table, which saves a cache miss on each lookup.
type Prefixes = FxHashMap<SmallVec<[u8; 16]>, Prefix>;

#[derive(Default)]
pub struct Prefix {
    record: Option<u64>,
    goes_on: bool,
}

impl Searcher {
    /// Whether building one pays off over walking the index from each word of `text_length` bytes.
    pub fn pays_off(terms: &Terms<'_>, text_length: usize) -> bool {
        const BYTES_PER_TERM: usize = 64;
        const LEAST_BYTES: usize = 4096;
        text_length > LEAST_BYTES + terms.len() * BYTES_PER_TERM
    }

    pub fn build(terms: &Terms<'_>) -> Option<Self> {
        let all = terms.all(Kind::Text);
        if all.len() <= FEW_TERMS {
            let (patterns, records): (Vec<_>, _) = all.into_iter().unzip();
            let automaton = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(patterns).ok()?;
            return Some(Searcher::Automaton { automaton, records });
        }
        let mut prefixes = Prefixes::default();
        for (term, record) in all {
            let mut end = next_boundary(&term, 0);
            while end < term.len() {
                prefixes.entry(term[..end].into()).or_default().goes_on = true;
                end = next_boundary(&term, end);
            }
            prefixes.entry(term[..].into()).or_default().record = Some(record);
        }
        Some(Searcher::Words(prefixes))
    }

    /// The leftmost and then longest term in `range`. It may be only a part of a word.
    pub fn find(&self, folded: &[u8], range: Range<usize>) -> Option<(Range<usize>, u64)> {
        match self {
            Searcher::Automaton { automaton, records } => {
                automaton.find(Input::new(folded).range(range)).map(|found| (found.range(), records[found.pattern()]))
            }
            Searcher::Words(prefixes) => find_by_words(prefixes, folded, range),
        }
    }
}

fn find_by_words(prefixes: &Prefixes, folded: &[u8], range: Range<usize>) -> Option<(Range<usize>, u64)> {
    let mut start = range.start;
    while start < range.end {
        if folded[start] == b' ' {
            start += 1;
            continue;
        }
        let word_end = next_boundary(folded, start);
        let (mut end, mut longest) = (word_end, None);
        while let Some(prefix) = prefixes.get(&folded[start..end]).filter(|_| end <= range.end) {
            longest = prefix.record.map(|record| (start..end, record)).or(longest);
            if !prefix.goes_on || end == range.end {
                break;
            }
            end = next_boundary(folded, end);
        }
        if longest.is_some() {
            return longest;
        }
        start = word_end;
    }
    None
}
