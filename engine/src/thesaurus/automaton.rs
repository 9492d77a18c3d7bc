//! An Aho-Corasick automaton over the text terms: slow to build, and the fastest way through a long text.

use std::ops::Range;

use aho_corasick::{AhoCorasick, Input, MatchKind};

use super::index::{Kind, Terms};

pub struct Automaton {
    searcher: AhoCorasick,
    records: Vec<u64>,
}

impl Automaton {
    /// Whether building one pays off over walking the index from each word of `text_length` bytes.
    pub fn pays_off(terms: &Terms<'_>, text_length: usize) -> bool {
        const BYTES_PER_TERM: usize = 64;
        const LEAST_BYTES: usize = 4096;
        text_length > LEAST_BYTES + terms.len() * BYTES_PER_TERM
    }

    pub fn build(terms: &Terms<'_>) -> Option<Self> {
        let (patterns, records): (Vec<_>, _) = terms.all(Kind::Text).into_iter().unzip();
        let searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(patterns).ok()?;
        Some(Automaton { searcher, records })
    }

    /// The leftmost and then longest term in `range`, whole word or not.
    pub fn find(&self, folded: &[u8], range: Range<usize>) -> Option<(Range<usize>, u64)> {
        self.searcher.find(Input::new(folded).range(range)).map(|found| (found.range(), self.records[found.pattern()]))
    }
}
