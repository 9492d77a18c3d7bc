//! Finds the edits to make in a text.

use std::ops::Range;

use super::automaton::Automaton;
use super::drops::Drops;
use super::fold::Folded;
use super::index::{KEEP, Kind, Terms};
use super::protected::{is_boundary, is_protected};
use super::{Style, Thesaurus, code};

pub struct Edit<'a> {
    pub range: Range<usize>,
    /// Empty for dropped lines.
    pub replacement: &'a [u8],
    pub record: u64,
}

pub struct Scanner<'a> {
    pub terms: Terms<'a>,
    automaton: Option<&'a Automaton>,
    drops: Drops,
    /// A term that already reads as its replacement is reported too, to be made a link.
    links: bool,
}

impl Thesaurus {
    /// A scanner suited to `length` bytes of text.
    pub(super) fn scanner(&self, length: usize) -> Option<Scanner<'_>> {
        let terms = self.index.terms()?;
        let automaton =
            Automaton::pays_off(&terms, length).then(|| self.automaton.get_or_init(|| Automaton::build(&terms)));
        Some(Scanner { automaton: automaton.and_then(Option::as_ref), drops: Drops::of(&terms), links: false, terms })
    }

    /// Writes `window` of `text` to `output` with its terms replaced. The text around the window is
    /// context, and an edit may run into it. Returns where the next window starts, and the count.
    pub(super) fn replace_window(
        &self,
        text: &[u8],
        window: Range<usize>,
        total: usize,
        style: Style,
        output: &mut Vec<u8>,
    ) -> (usize, usize) {
        let (mut copied, mut count) = (window.start, 0);
        let end = self.scanner(total).map_or(window.end, |scanner| {
            let scanner = Scanner { links: style != Style::Plain, ..scanner };
            scanner.scan(text, window, true, |edit| {
                output.extend_from_slice(&text[copied..edit.range.start]);
                match (style != Style::Plain).then(|| scanner.terms.record(edit.record)).flatten() {
                    Some(record) => output.extend_from_slice(style.link(record.text, record.url).as_bytes()),
                    None => output.extend_from_slice(edit.replacement),
                }
                (copied, count) = (edit.range.end, count + 1);
            })
        });
        output.extend_from_slice(&text[copied..end]);
        (end, count)
    }
}

impl<'a> Scanner<'a> {
    /// Reports, in order, the edits that start in `window`, and returns how far the text is settled.
    pub fn scan(
        &self,
        text: &[u8],
        window: Range<usize>,
        drops_lines: bool,
        mut report: impl FnMut(Edit<'a>),
    ) -> usize {
        let folded = Folded::new(text);
        let mut at = window.start;
        let mut next_code = code::next_span(text, at);
        while at < window.end {
            if next_code.as_ref().is_some_and(|span| span.start < at) {
                next_code = code::next_span(text, at);
            }
            let prose_end = next_code.as_ref().map_or(text.len(), |span| span.start);
            let dropped = self.drops.next(text, at..prose_end.min(window.end)).filter(|_| drops_lines);
            let prose = at..dropped.as_ref().map_or(prose_end, |lines| lines.start);
            at = self.scan_prose(text, &folded, prose, window.end, &mut report);
            if let Some(range) = dropped {
                at = range.end;
                report(Edit { range, replacement: b"", record: KEEP });
            } else if let Some(span) = next_code.as_ref().filter(|span| span.start < window.end) {
                at = span.end;
            }
        }
        at
    }

    /// Reports the terms in `prose` that start before `limit`, and returns how far it got.
    fn scan_prose(
        &self,
        text: &[u8],
        folded: &Folded,
        prose: Range<usize>,
        limit: usize,
        report: &mut impl FnMut(Edit<'a>),
    ) -> usize {
        let haystack = &folded.bytes[..];
        let (mut at, end) = (folded.folded(prose.start), folded.folded(prose.end));
        let mut settled = prose.end.min(limit);
        while let Some((found, record)) = self.next_term(haystack, at..end) {
            let range = folded.original(found.start)..folded.original(found.end);
            if range.start >= limit {
                break;
            }
            (at, settled) = (found.end, settled.max(range.end));
            if !is_protected(haystack, &found)
                && let Some(replacement) = self.terms.text(record)
                && (self.links || *replacement != text[range.clone()])
            {
                report(Edit { range, replacement, record });
            }
        }
        settled
    }

    /// The leftmost term in `range` that starts on a word boundary, at its longest that ends on one.
    fn next_term(&self, haystack: &[u8], range: Range<usize>) -> Option<(Range<usize>, u64)> {
        let mut start = range.start;
        while start < range.end {
            if let Some(automaton) = self.automaton {
                let (found, record) = automaton.find(haystack, start..range.end)?;
                start = found.start;
                if is_boundary(haystack, start) && is_boundary(haystack, found.end) {
                    return Some((found, record));
                }
            }
            let is_continuation = haystack[start] & 0xc0 == 0x80;
            if haystack[start] != b' ' && !is_continuation && is_boundary(haystack, start) {
                let mut longest = None;
                self.terms.prefixes(Kind::Text, &haystack[start..range.end], |length, record| {
                    if is_boundary(haystack, start + length) {
                        longest = Some((start..start + length, record));
                    }
                });
                if longest.is_some() {
                    return longest;
                }
            }
            start += 1;
        }
        None
    }
}
