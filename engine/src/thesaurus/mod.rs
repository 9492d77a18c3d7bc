//! Replaces terms in prose, in commit messages and in shell commands.
//!
//! A match is case-blind, made of whole words, the longest at the leftmost place, and never
//! overlaps another. Replaced text is not searched again.

mod code;
mod command;
mod commit;
mod concept;
mod documents;
mod drops;
mod edit;
#[cfg(feature = "binary")]
mod files;
mod fold;
mod graph;
mod index;
mod layout;
mod markup;
mod mentions;
mod message;
mod message_files;
mod passages;
mod programs;
mod protected;
mod requirement;
mod scan;
mod searcher;
mod splice;
mod stream;
mod style;
mod wording;

use std::sync::OnceLock;

pub use concept::{Concept, Scope};
pub use graph::Graph;
use index::Index;
pub use splice::Rewrite;
pub use style::Style;
#[cfg(feature = "binary")]
pub use {
    commit::significant_lines,
    edit::{Advice, Edit, Preference, edited},
    files::{Leeway, NewText},
    markup::is_document,
};

/// A [`Graph`] compiled for matching.
pub struct Thesaurus {
    index: Index,
    searcher: OnceLock<Option<searcher::Searcher>>,
}

/// Text after replacement. Bytes that were not replaced are as they were, valid UTF-8 or not.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replaced {
    /// The new text.
    pub text: Vec<u8>,
    /// How many terms were replaced or lines dropped.
    pub count: usize,
}

impl Thesaurus {
    /// Compiles `graph`. Where two concepts claim a synonym, the one added later has it.
    pub fn new(graph: &Graph) -> Self {
        Thesaurus { index: Index::build(&graph.concepts), searcher: OnceLock::new() }
    }

    /// The compiled form, which only the same build can read.
    #[cfg(feature = "binary")]
    pub fn as_bytes(&self) -> &[u8] {
        self.index.bytes()
    }

    /// Opens a compiled form without checking it. Damaged bytes give wrong results or a panic.
    #[cfg(feature = "binary")]
    pub fn from_bytes(bytes: Box<dyn AsRef<[u8]> + Send + Sync>) -> Self {
        Thesaurus { index: Index::from_bytes(bytes), searcher: OnceLock::new() }
    }

    /// Replaces terms in prose.
    pub fn replace(&self, text: &[u8]) -> Replaced {
        let mut replaced = Replaced::default();
        let output = |piece: &[u8]| replaced.text.extend_from_slice(piece);
        replaced.count = self.replace_window(text, 0..text.len(), text.len(), Style::Plain, output).1;
        replaced
    }
}
