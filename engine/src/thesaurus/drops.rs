//! Whole lines that a concept names for removal, such as a `Co-Authored-By` trailer.

use std::ops::Range;

use bstr::ByteSlice;

use super::fold::Folded;
use super::index::{Kind, Terms};

const LONGEST_LINE: usize = 1024;
const LONGEST_PARAGRAPH: usize = 32;

#[derive(Clone)]
pub struct Drops {
    patterns: Vec<Vec<u8>>,
}

/// Only `*` is special, because these lines are full of brackets.
fn matches(pattern: &[u8], line: &[u8]) -> bool {
    let mut pieces = pattern.split(|byte| *byte == b'*');
    let Some(rest) = pieces.next().and_then(|first| line.strip_prefix(first)) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    let rest = pieces.try_fold(rest, |rest, piece| Some(&rest[rest.find(piece)? + piece.len()..]));
    rest.is_some_and(|rest| rest.ends_with(last))
}

impl Drops {
    /// The lines of the concepts whose records are `wanted`.
    pub fn of(terms: &Terms<'_>, wanted: impl Fn(u64) -> bool) -> Self {
        let patterns = terms.all(Kind::DroppedLine).into_iter().filter(|(_, record)| wanted(*record));
        Drops { patterns: patterns.map(|(pattern, _)| pattern).collect() }
    }

    fn names(&self, line: &[u8]) -> bool {
        let line = if line.len() <= LONGEST_LINE { Folded::new(line.trim_ascii()).bytes } else { return false };
        self.patterns.iter().any(|pattern| matches(pattern, &line))
    }

    /// The first lines to drop that start in `range`. A paragraph that goes whole takes the blank
    /// line before it along.
    pub fn next(&self, text: &[u8], range: Range<usize>) -> Option<Range<usize>> {
        if self.patterns.is_empty() {
            return None;
        }
        let at_line_start = range.start == 0 || text[range.start - 1] == b'\n';
        let later = memchr::memchr_iter(b'\n', &text[range.clone()]).map(|at| range.start + at + 1);
        let starts = at_line_start.then_some(range.start).into_iter().chain(later);
        starts.take_while(|start| *start < range.end).find_map(|start| {
            let mut lines = text[start..].lines_with_terminator().peekable();
            let blank = lines.next_if(|line| line.len() <= LONGEST_LINE && line.trim_ascii().is_empty());
            let named = std::iter::from_fn(|| lines.next_if(|line| self.names(line)));
            let length: usize = named.take(LONGEST_PARAGRAPH).map(<[u8]>::len).sum();
            let ends_paragraph = lines.next().is_none_or(|line| line.trim_ascii().is_empty());
            (length > 0 && (blank.is_none() || ends_paragraph))
                .then(|| start..start + blank.map_or(0, <[u8]>::len) + length)
        })
    }
}
