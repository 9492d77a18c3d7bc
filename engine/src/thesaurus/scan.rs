//! Finds the edits to make in a text.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;

use super::drops::Drops;
use super::edit::Edit;
use super::fold::Folded;
use super::index::{KEEP, Kind, Terms};
use super::layout::{self, Line};
use super::protected::{is_boundary, is_protected};
use super::searcher::Searcher;
use super::wording::{self, Capitals};
use super::{Style, Thesaurus, code};

/// More than any term, link or line that starts in a window can need after it.
const OVERHANG: usize = 8 << 10;

#[derive(Clone)]
pub struct Scanner<'a> {
    pub terms: Terms<'a>,
    pub searcher: Option<&'a Searcher>,
    pub drops: Drops,
    pub drops_lines: bool,
    /// Off for source files, where everything is indented, and where a parser has found the code.
    pub skips_indented: bool,
    /// As a link, a term that already reads as its replacement changes too.
    pub style: Style,
}

/// One text in the three forms that a scan needs.
pub struct Text<'t> {
    typed: &'t [u8],
    /// The same bytes, but every line ends in a line feed.
    pub lines: &'t [u8],
    pub folded: Folded,
}

impl Thesaurus {
    /// A scanner suited to `length` bytes of text.
    pub(super) fn scanner(&self, length: usize) -> Option<Scanner<'_>> {
        let terms = self.index.terms()?;
        let searcher =
            Searcher::pays_off(&terms, length).then(|| self.searcher.get_or_init(|| Searcher::build(&terms)));
        let (searcher, drops) = (searcher.and_then(Option::as_ref), Drops::of(&terms, |_| true));
        Some(Scanner { terms, searcher, drops, drops_lines: true, skips_indented: true, style: Style::Plain })
    }

    /// Writes `window` of `text` to `output` with its terms replaced. The text around the window is
    /// context, and an edit may run into it. Returns where the next window starts, and the count.
    pub(super) fn replace_window(
        &self,
        text: &[u8],
        window: Range<usize>,
        total: usize,
        style: Style,
        mut output: impl FnMut(&[u8]),
    ) -> (usize, usize) {
        let (mut copied, mut count) = (window.start, 0);
        let end = self.scanner(total).map_or(window.end, |scanner| {
            Scanner { style, ..scanner }.scan(text, window, |edit| {
                if edit.only_suggests {
                    return;
                }
                for (range, new) in edit.pieces() {
                    output(&text[copied..range.start]);
                    output(new);
                    copied = range.end;
                }
                count += 1;
            })
        });
        output(&text[copied..end]);
        (end, count)
    }
}

impl<'a> Scanner<'a> {
    pub fn edits(&self, text: &[u8]) -> Vec<Edit<'a>> {
        let mut edits = Vec::new();
        self.scan(text, 0..text.len(), |edit| edits.push(edit));
        edits
    }

    /// Reports, in order, the edits that start in `window`, and returns how far the text is settled.
    fn scan(&self, typed: &[u8], window: Range<usize>, mut report: impl FnMut(Edit<'a>)) -> usize {
        let reach = typed.len().min(window.end + OVERHANG);
        let folded = Folded::new(&typed[..reach]);
        let has_returns = folded.has_lone_return || memchr::memchr(b'\r', &typed[reach..]).is_some();
        let lines = &*if has_returns { layout::with_line_feeds(typed) } else { Cow::Borrowed(typed) };
        let text = Text { typed, lines, folded };
        let mut at = window.start;
        let mut next_code = code::next_span(lines, at);
        while at < window.end {
            if next_code.as_ref().is_some_and(|span| span.start < at) {
                next_code = code::next_span(lines, at);
            }
            let prose_end = next_code.as_ref().map_or(reach, |span| span.start.min(reach));
            let dropped = self.drops_lines.then(|| self.drops.next(lines, at..prose_end)).flatten();
            let prose = at..dropped.as_ref().map_or(prose_end, |lines| lines.start);
            at = self.scan_prose(&text, prose, window.end, &mut report);
            if let Some(range) = dropped.filter(|lines| lines.start < window.end) {
                at = range.end;
                report(Edit { range, replacement: Cow::default(), article: None, only_suggests: false, record: KEEP });
            } else if let Some(span) = next_code.as_ref().filter(|span| span.start < window.end) {
                at = span.end;
            }
        }
        at
    }

    /// Reports the terms in `prose` that start before `limit`, articles included, and returns how far it got.
    fn scan_prose(
        &self,
        text: &Text<'_>,
        prose: Range<usize>,
        limit: usize,
        report: &mut impl FnMut(Edit<'a>),
    ) -> usize {
        let folded = &text.folded;
        let (mut at, end) = (folded.folded(prose.start), folded.folded(prose.end));
        let mut settled = prose.end.min(limit);
        while let Some((found, record)) = self.next_unbroken_term(text, at..end) {
            let article = wording::article_at_end(&folded.bytes[..found.start]).filter(|article| article.start >= at);
            if folded.original(article.as_ref().unwrap_or(&found).start) >= limit {
                break;
            }
            (at, settled) = (found.end, settled.max(folded.original(found.end)));
            if let Some(edit) = self.edit(text, found, article, record) {
                report(edit);
            }
        }
        settled
    }

    /// What becomes of the term that is at `found` in the folded text.
    fn edit(
        &self,
        text: &Text<'_>,
        found: Range<usize>,
        article: Option<Range<usize>>,
        record: u64,
    ) -> Option<Edit<'a>> {
        let haystack = &text.folded.bytes[..];
        if is_protected(haystack, &found) {
            return None;
        }
        let (concept, range) = (self.terms.prose(record)?, text.folded.original_range(&found));
        let (term, line) = (&text.lines[range.clone()], Line::at(text.lines, range.start));
        let differs_only_in_case = haystack[found.clone()] == *concept.folded;
        if line.as_ref().is_some_and(|line| self.is_off_limits(line, &range))
            || concept.exceptions().any(|phrase| is_within_phrase(haystack, &found, phrase))
            || (!differs_only_in_case
                && self.paragraph_has_replacement(text, &found, &concept)
                && !line.as_ref().is_some_and(Line::is_signature))
        {
            return None;
        }
        let mut replacement = match concept.capitals {
            Capitals::None => Cow::Borrowed(concept.text),
            capitals => {
                let (term, before) = (term.to_str_lossy(), &text.lines[..range.start]);
                wording::in_case_of(&term, &concept.text.to_str_lossy(), capitals, before).into_bytes().into()
            }
        };
        if self.style != Style::Plain {
            let url = self.terms.record(record)?.url;
            replacement = self.style.link(&replacement.to_str_lossy(), url).into_bytes().into();
        } else if let Some(gap) = first_break(text.lines, &range) {
            replacement = wording::wrapped(&replacement, &text.lines[range.start..gap.start], &text.typed[gap]).into();
        }
        let article = article.filter(|_| !differs_only_in_case).and_then(|article| {
            let range = text.folded.original_range(&article);
            let new = wording::changed_article(
                &text.lines[range.clone()],
                concept.takes_an,
                &text.lines[..range.start],
                &replacement,
            )?;
            line.is_none_or(|line| line.may_be_english()).then_some((range, new))
        });
        let is_change = *replacement != text.typed[range.clone()];
        is_change.then_some(Edit { range, replacement, article, only_suggests: concept.only_suggests, record })
    }

    /// Whether the term at `range` is in indented code or a quoted subject, or is only a part of a person's name.
    fn is_off_limits(&self, line: &Line<'_>, range: &Range<usize>) -> bool {
        let splits = |name: Range<usize>| {
            range.start < name.end && name.start < range.end && (name.start < range.start || range.end < name.end)
        };
        (self.skips_indented && line.is_indented_code()) || line.quotes_commit() || line.signer().is_some_and(splits)
    }

    /// The next term, which runs over a line end only where a sentence can.
    fn next_unbroken_term(&self, text: &Text<'_>, mut range: Range<usize>) -> Option<(Range<usize>, u64)> {
        loop {
            let (found, record) = self.next_term(&text.folded.bytes, range.clone())?;
            let cannot_wrap = |gap: &Range<usize>| {
                Line::at(text.lines, gap.start).is_some_and(|line| !line.wraps_over(&text.lines[gap.clone()]))
            };
            let Some(gap) = first_break(text.lines, &text.folded.original_range(&found)).filter(cannot_wrap) else {
                return Some((found, record));
            };
            range.start = text.folded.folded(gap.start);
            if let Some(shorter) = self.next_term(&text.folded.bytes, found.start..range.start) {
                return Some(shorter);
            }
        }
    }

    /// The leftmost term in `range` that starts on a word boundary, at its longest that ends on one.
    pub fn next_term(&self, haystack: &[u8], range: Range<usize>) -> Option<(Range<usize>, u64)> {
        let mut start = range.start;
        while start < range.end {
            if let Some(searcher) = self.searcher {
                let (found, record) = searcher.find(haystack, start..range.end)?;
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

fn first_break(text: &[u8], term: &Range<usize>) -> Option<Range<usize>> {
    let newline = text[term.clone()].iter().position(|byte| *byte == b'\n')?;
    Some(layout::line_break(text, term.start, term.start + newline))
}

fn is_within_phrase(haystack: &[u8], found: &Range<usize>, phrase: &[u8]) -> bool {
    (found.end.saturating_sub(phrase.len())..=found.start).any(|start| {
        haystack[start..].starts_with(phrase)
            && is_boundary(haystack, start)
            && is_boundary(haystack, start + phrase.len())
    })
}
