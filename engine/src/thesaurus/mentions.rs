//! A text that already has a term's replacement speaks of both, as "rename X to Y" does, and is left alone.

use std::collections::BTreeMap;
use std::ops::Range;

use memchr::memmem;

use super::edit::Edit;
use super::fold::Folded;
use super::index::{KEEP, Prose};
use super::layout::{self, Line};
use super::protected::{is_boundary, is_protected};
use super::scan::{Scanner, Text};

/// How far from a term its replacement is looked for in the same paragraph.
const NEARBY: usize = 1024;

impl<'a> Scanner<'a> {
    pub fn paragraph_has_replacement(&self, text: &Text<'_>, found: &Range<usize>, concept: &Prose<'_>) -> bool {
        let haystack = &text.folded.bytes[..];
        let near = found.start.saturating_sub(NEARBY)..haystack.len().min(found.end + NEARBY);
        self.mentions(haystack, near, concept.folded).any(|mention| {
            let both = mention.start.min(found.start)..mention.end.max(found.end);
            !layout::has_blank_line(&text.lines[text.folded.original_range(&both)])
        })
    }

    /// Takes out the edits to `part` whose replacement is already in `message`, all of which is about one thing.
    pub fn keep_unmentioned(&self, edits: &mut Vec<Edit<'a>>, part: &[u8], message: &[u8]) {
        if edits.is_empty() {
            return;
        }
        let (part, message) = (layout::with_line_feeds(part), layout::with_line_feeds(message));
        let signs = |text: &[u8], at: usize| Line::at(text, at).is_some_and(|line| line.is_signature());
        let folded = Folded::new(&message);
        let mut is_mentioned = BTreeMap::new();
        edits.retain(|edit| {
            let Some(concept) = self.terms.prose(edit.record) else { return true };
            let is_mentioned = *is_mentioned.entry(edit.record).or_insert_with(|| {
                let mut mentions = self.mentions(&folded.bytes, 0..folded.bytes.len(), concept.folded);
                mentions.any(|mention| !signs(&message, folded.original(mention.start)))
            });
            let differs_only_in_case = || Folded::new(&part[edit.range.clone()]).bytes == concept.folded;
            !is_mentioned || differs_only_in_case() || signs(&part, edit.range.start)
        });
    }

    /// Where `replacement` stands in `range` as words of its own, and not as a part of a term that is to be replaced.
    fn mentions(&self, haystack: &[u8], range: Range<usize>, replacement: &[u8]) -> impl Iterator<Item = Range<usize>> {
        const LONGEST_TERM: usize = 64;
        let is_in_term = move |mention: &Range<usize>| {
            let around = mention.start.saturating_sub(LONGEST_TERM)..haystack.len().min(mention.end + LONGEST_TERM);
            let first = self.next_term(haystack, around.clone());
            let mut terms = std::iter::successors(first, |(last, _)| self.next_term(haystack, last.end..around.end));
            terms.any(|(term, other)| {
                let is_itself = term == *mention && self.terms.prose(other).is_some_and(|it| it.folded == replacement);
                other != KEEP && term.start <= mention.start && mention.end <= term.end && !is_itself
            })
        };
        let starts = memmem::find_iter(&haystack[range.clone()], replacement).map(move |at| range.start + at);
        starts.map(|start| start..start + replacement.len()).filter(move |mention| {
            let is_plural = haystack.get(mention.end) == Some(&b's');
            let words = mention.start..mention.end + usize::from(is_plural);
            let is_whole = is_boundary(haystack, words.start) && is_boundary(haystack, words.end);
            is_whole && !is_protected(haystack, &words) && !is_in_term(mention)
        })
    }
}
