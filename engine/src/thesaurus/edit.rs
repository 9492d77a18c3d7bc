//! One change to a text.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

/// A term with its replacement, or lines to drop.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit<'a> {
    pub range: Range<usize>,
    /// Empty for dropped lines.
    pub replacement: Cow<'a, [u8]>,
    /// The "a" or "an" before the term, if that changes too.
    pub article: Option<(Range<usize>, &'static str)>,
    /// The concept only suggests its replacement.
    pub only_suggests: bool,
    pub(super) record: u64,
}

/// What the user prefers to something that was written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Preference {
    pub written: String,
    /// Empty for a line to leave out.
    pub preferred: String,
    /// Why a command was left as typed, if there is more to say than that.
    pub obstacle: Option<String>,
}

/// What the agent should be told about a call.
#[derive(Debug, Default)]
pub struct Advice {
    /// Changed in a file, where the agent would not see it.
    pub applied: BTreeSet<Preference>,
    /// Left as it was typed.
    pub left: BTreeSet<Preference>,
}

impl Advice {
    pub fn is_empty(&self) -> bool {
        self.applied.is_empty() && self.left.is_empty()
    }

    pub(super) fn note(&mut self, edit: &Edit<'_>, text: &[u8]) {
        let list = if edit.only_suggests { &mut self.left } else { &mut self.applied };
        list.insert(edit.preference(text));
    }
}

impl Edit<'_> {
    pub fn is_drop(&self) -> bool {
        self.replacement.is_empty()
    }

    /// Each range with its new text, in order.
    pub fn pieces(&self) -> impl Iterator<Item = (Range<usize>, &[u8])> {
        let article = self.article.iter().map(|(range, article)| (range.clone(), article.as_bytes()));
        article.chain([(self.range.clone(), &*self.replacement)])
    }

    /// `text` is the one that this edit is for.
    pub fn preference(&self, text: &[u8]) -> Preference {
        let on_one_line = |text: &[u8]| {
            let text = String::from_utf8_lossy(text);
            let lines = text.split(['\n', '\r']).map(|line| line.trim_start_matches([' ', '\t', '>']).trim_end());
            lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
        };
        let (written, preferred) = (on_one_line(&text[self.range.clone()]), on_one_line(&self.replacement));
        Preference { written, preferred, obstacle: None }
    }
}

/// `text` with those of the `edits` that do more than suggest. They are in order.
pub fn edited(text: &[u8], edits: &[Edit<'_>]) -> super::Replaced {
    let (mut replaced, mut copied) = (super::Replaced::default(), 0);
    for edit in edits.iter().filter(|edit| !edit.only_suggests) {
        for (range, new) in edit.pieces() {
            replaced.text.extend_from_slice(&text[copied..range.start]);
            replaced.text.extend_from_slice(new);
            copied = range.end;
        }
        replaced.count += 1;
    }
    replaced.text.extend_from_slice(&text[copied..]);
    replaced
}
