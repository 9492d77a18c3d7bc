//! Terms in whole files, and in what a file tool would write.

use std::ops::Range;

use super::documents::Document;
use super::edit::{Advice, Edit, edited};
use super::markup::{Links, Markup};
use super::{Style, Thesaurus};
use crate::call::{FileOperation, Replacement};
use crate::host::Host;
use crate::paths;

/// A text that a call would put into a file, and what it is to put there instead.
pub struct NewText {
    /// As the call has it.
    pub path: String,
    pub typed: String,
    pub replaced: String,
}

/// How far the call's input can change.
#[derive(Clone, Copy, PartialEq)]
pub enum Leeway {
    Any,
    /// A patch has a sign before each line, so each must stay one.
    WithinLines,
    None,
}

impl Thesaurus {
    /// The edits to the file at `path`, which is one of many if `is_one_of_many`.
    pub fn edits_to_file(&self, path: &str, text: &[u8], style: Style, is_one_of_many: bool) -> Vec<Edit<'_>> {
        let Some(scanner) = self.scanner(if is_one_of_many { usize::MAX } else { text.len() }) else {
            return Vec::new();
        };
        let markup = Markup::of(path);
        let mut scanner = scanner.for_markup(markup);
        scanner.style = style;
        let mut edits = scanner.edits(text);
        if let Some(markup) = markup.filter(|_| !edits.is_empty()) {
            // A stand-in for each byte that is not UTF-8 keeps the offsets.
            let chunks = text.utf8_chunks().map(|chunk| chunk.valid().to_owned() + &"x".repeat(chunk.invalid().len()));
            markup.keep_in_prose(&mut edits, &chunks.collect::<String>(), Links::Targets);
        }
        edits
    }

    /// The texts of a file tool's call that change, and what the agent should be told.
    pub fn rewrite_files(
        &self,
        operations: &[FileOperation],
        host: &dyn Host,
        leeway: Leeway,
    ) -> (Vec<NewText>, Advice) {
        let (mut texts, mut advice) = (Vec::new(), Advice::default());
        for (index, operation) in operations.iter().enumerate() {
            let (FileOperation::Write { path, .. } | FileOperation::Edit { path, .. }) = operation else { continue };
            let absolute = paths::absolute(host.folder(), path);
            let Some(document) = self.scanner(0).and_then(|scanner| scanner.document(&absolute, host)) else {
                continue;
            };
            let source = match operations[..index].last() {
                Some(FileOperation::Move { path: source, to }) if to == path => paths::absolute(host.folder(), source),
                _ => absolute,
            };
            let Some(before) = host.read_file(&source) else { continue };
            for (typed, mut edits) in insertions(&document, operation, &before) {
                for edit in &mut edits {
                    let moves_lines = typed[edit.range.clone()].contains('\n');
                    edit.only_suggests |= leeway == Leeway::None || (leeway == Leeway::WithinLines && moves_lines);
                    advice.note(edit, typed.as_bytes());
                }
                let replaced = String::from_utf8_lossy(&edited(typed.as_bytes(), &edits).text).into_owned();
                texts.extend((replaced != typed).then(|| NewText {
                    path: path.clone(),
                    typed: typed.into(),
                    replaced,
                }));
            }
        }
        (texts, advice)
    }
}

/// Each text that `operation` puts into the file, with its edits.
fn insertions<'o, 'a>(
    document: &Document<'a>,
    operation: &'o FileOperation,
    before: &str,
) -> Vec<(&'o str, Vec<Edit<'a>>)> {
    let replacements = match operation {
        FileOperation::Write { content, .. } => {
            return vec![(content, document.edits_to_insertion(before, 0..before.len(), content))];
        }
        FileOperation::Edit { replacements, .. } => replacements,
        _ => return Vec::new(),
    };
    // Clients match an edit whatever the file's line ends are.
    let has_returns = replacements.iter().any(|it| it.old.contains('\r'));
    let original = if has_returns { before.to_owned() } else { before.replace("\r\n", "\n") };
    let (mut text, mut all) = (original.clone(), Vec::new());
    for (index, replacement) in replacements.iter().enumerate() {
        let mut edits = edits_to_replacement(document, &text, replacement);
        let is_built_on = replacements[index + 1..].iter().any(|later| !original.contains(&later.old));
        edits.iter_mut().for_each(|edit| edit.only_suggests |= is_built_on);
        all.push((&*replacement.new, edits));
        text = match &*replacement.old {
            "" => text + &replacement.new,
            old => text.replacen(old, &replacement.new, 1),
        };
    }
    all
}

/// The edits that hold in every place where `old` stands.
fn edits_to_replacement<'a>(
    document: &Document<'a>,
    text: &str,
    Replacement { old, new }: &Replacement,
) -> Vec<Edit<'a>> {
    const MOST_PLACES: usize = 16;
    let places: Vec<Range<usize>> = match &**old {
        "" => std::iter::once(text.len()..text.len()).collect(),
        old => text.match_indices(old).take(MOST_PLACES + 1).map(|(at, _)| at..at + old.len()).collect(),
    };
    if places.is_empty() || places.len() > MOST_PLACES {
        // What stands around the text is not known, and may be code.
        let edits = document.edits_to_insertion(old, 0..old.len(), new).into_iter();
        return edits.map(|edit| Edit { only_suggests: true, ..edit }).collect();
    }
    let mut in_each = places.into_iter().map(|place| document.edits_to_insertion(text, place, new));
    let mut edits = in_each.next().unwrap_or_default();
    while !edits.is_empty()
        && let Some(others) = in_each.next()
    {
        for edit in &mut edits {
            let other = others.binary_search_by_key(&edit.range.start, |other| other.range.start);
            edit.only_suggests |= !other.is_ok_and(|index| others[index] == *edit);
        }
    }
    edits
}
