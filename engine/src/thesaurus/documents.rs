//! Terms in what an agent adds to the documents that a concept names with `files::`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::Duration;

use similar::{DiffTag, TextDiff};

use super::drops::Drops;
use super::edit::Edit;
use super::index::{KEEP, Kind};
use super::markup::{Links, Markup, with_offsets};
use super::scan::Scanner;
use crate::guard::{Places, Target};
use crate::host::Host;
use crate::rules::format::Effect;

/// A file of prose that some concept's patterns cover.
pub struct Document<'a> {
    scanner: Scanner<'a>,
    markup: Markup,
    /// Each pattern of every concept, and whether it fits this file.
    patterns: BTreeMap<String, bool>,
}

impl<'a> Scanner<'a> {
    pub fn document(&self, path: &str, host: &dyn Host) -> Option<Document<'a>> {
        let markup = Markup::of(path)?;
        let (places, target) = (Places::new(host), Target::plain(Effect::Write, path.to_owned()));
        let fitted = |(pattern, _): (Vec<u8>, u64)| {
            let pattern = String::from_utf8_lossy(&pattern).into_owned();
            let fits = places.covers(pattern.trim_start_matches('!'), &target);
            (pattern, fits)
        };
        let patterns: BTreeMap<_, _> = self.terms.all(Kind::Files).into_iter().map(fitted).collect();
        let mut document = Document { scanner: self.for_markup(Some(markup)), markup, patterns };
        document.scanner.drops = Drops::of(&self.terms, |record| document.is_named_by(record));
        document.patterns.values().any(|fits| *fits).then_some(document)
    }

    pub fn for_markup(&self, markup: Option<Markup>) -> Self {
        Scanner { skips_indented: markup == Some(Markup::Plain), ..self.clone() }
    }
}

impl<'a> Document<'a> {
    /// As in `.gitignore`, the last pattern that fits decides, and `!` turns it round.
    fn is_named_by(&self, record: u64) -> bool {
        let files = self.scanner.terms.record(record).map(|concept| concept.files).unwrap_or_default();
        files.iter().rfind(|it| self.patterns.get(**it) == Some(&true)).is_some_and(|last| !last.starts_with('!'))
    }

    /// The edits to `inserted`, which takes the place of `replaced` in the text `before`.
    pub fn edits_to_insertion(&self, before: &str, replaced: Range<usize>, inserted: &str) -> Vec<Edit<'a>> {
        let after = [&before[..replaced.start], inserted, &before[replaced.end..]].concat();
        let insertion = replaced.start..replaced.start + inserted.len();
        let mut edits = self.scanner.edits(after.as_bytes());
        edits
            .retain(|edit| contains(&insertion, &edit.range) && (edit.record == KEEP || self.is_named_by(edit.record)));
        self.markup.keep_in_prose(&mut edits, &after, Links::Whole);
        if edits.is_empty() {
            return edits;
        }
        let moved = old_lines(before, &after);
        edits.retain(|edit| !is_in_one(&moved, edit.range.start..edit.range.start + 1));
        edits.retain(|edit| !is_in_one(&moved, edit.range.end - 1..edit.range.end));
        if edits.is_empty() {
            return edits;
        }
        let from_insertion = |range: &Range<usize>| range.start - insertion.start..range.end - insertion.start;
        for edit in &mut edits {
            // An article that is already in the file cannot change with this call.
            edit.only_suggests |= edit.article.take_if(|(article, _)| article.start < insertion.start).is_some();
            edit.range = from_insertion(&edit.range);
            edit.article = edit.article.take().map(|(range, article)| (from_insertion(&range), article));
        }
        let kept = kept_ranges(&before[replaced], inserted);
        edits.retain(|edit| !is_in_one(&kept, edit.range.clone()));
        edits
    }
}

fn contains(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// `ranges` are in order.
fn is_in_one(ranges: &[Range<usize>], inner: Range<usize>) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= inner.start)).is_some_and(|outer| contains(outer, &inner))
}

/// The lines of `after` that `before` has too, wherever that is.
fn old_lines(before: &str, after: &str) -> Vec<Range<usize>> {
    let old: BTreeSet<&str> = before.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).collect();
    let lines = with_offsets(after.split_inclusive(['\n', '\r']));
    lines.filter(|(_, line)| old.contains(line.trim())).map(|(range, _)| range).collect()
}

/// The parts of `new` that are words of `old` in their old order.
fn kept_ranges(old: &str, new: &str) -> Vec<Range<usize>> {
    const TIME_LIMIT: Duration = Duration::from_millis(200);
    let (old, new): (Vec<_>, Vec<_>) = (words(old).collect(), words(new).collect());
    let places: Vec<_> = with_offsets(new.iter().copied()).map(|(range, _)| range).collect();
    let diff = TextDiff::configure().timeout(TIME_LIMIT).diff_slices(&old, &new);
    let equal = diff.ops().iter().filter(|step| step.tag() == DiffTag::Equal).map(|step| step.new_range());
    equal.map(|words| places[words.start].start..places[words.end - 1].end).collect()
}

/// Each run of letters and digits, and each run of anything else.
fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let is_word = rest.chars().next()?.is_alphanumeric();
        let (word, after) = rest.split_at(rest.find(|it: char| it.is_alphanumeric() != is_word).unwrap_or(rest.len()));
        rest = after;
        Some(word)
    })
}
