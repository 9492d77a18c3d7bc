//! A compiled graph: one finite-state transducer from terms to concepts, in one run of bytes.
//!
//! It is searched in place, so a short text costs the same with ten terms or a hundred thousand.

use std::collections::BTreeMap;

use fst::raw::{Builder, Fst, Output};
use fst::{IntoStreamer, Streamer};
use unicode_normalization::UnicodeNormalization;

use super::concept::{Concept, Scope};
use super::fold::Folded;

/// The first byte of a key says what kind of term follows.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Kind {
    Command = b'c',
    DroppedLine = b'd',
    Text = b't',
}

/// The record of a term that is to stay as it is.
pub const KEEP: u64 = 0;
/// The length of the transducer, which comes first. The records follow it.
const HEADER: usize = size_of::<u64>();

pub struct Index {
    bytes: Box<dyn AsRef<[u8]> + Send + Sync>,
}

/// What is stored about a concept.
pub struct Record<'a> {
    pub text: &'a str,
    pub command: &'a str,
    pub url: &'a str,
    /// Space-separated.
    pub unless_arguments: &'a str,
    pub needs_program: bool,
}

/// An index opened for searching.
pub struct Terms<'a> {
    transducer: Fst<&'a [u8]>,
    records: &'a [u8],
}

fn key(kind: Kind, term: &[u8]) -> Vec<u8> {
    [&[kind as u8], term].concat()
}

/// A text term is found whether its accents are composed or not, and its apostrophes straight or curly.
fn text_keys(term: &str) -> impl Iterator<Item = Vec<u8>> {
    const APOSTROPHES: [char; 2] = ['\'', '’'];
    let mut forms = vec![term.to_owned()];
    forms.extend((!term.is_ascii()).then(|| term.nfd().collect()));
    if term.contains(APOSTROPHES) {
        let spellings = |form: &String| ["'", "’"].map(|apostrophe| form.replace(APOSTROPHES, apostrophe));
        forms.extend(forms.iter().flat_map(spellings).collect::<Vec<_>>());
    }
    forms.into_iter().map(|form| key(Kind::Text, &Folded::new(form.as_bytes()).bytes))
}

impl Index {
    pub fn build(concepts: &[Concept]) -> Self {
        let (mut terms, mut records) = (BTreeMap::new(), vec![b'\n']);
        for concept in concepts {
            let record = records.len() as u64;
            let needs_program = if concept.scope == Scope::Unstated { "?" } else { "" };
            let fields =
                [&*concept.text, &concept.command, &concept.url, &concept.unless_arguments.join(" "), needs_program];
            records.extend(fields.join("\t").bytes().chain([b'\n']));
            let folded_text = Folded::new(concept.text.as_bytes()).bytes;
            for synonym in &concept.synonyms {
                // A replacement that holds its own synonym is kept, or `VS Code` would grow a second `VS`.
                if concept.scope != Scope::Command {
                    for key in text_keys(synonym) {
                        if memchr::memmem::find(&folded_text, &key[1..]).is_some() {
                            text_keys(&concept.text).for_each(|own| _ = terms.entry(own).or_insert(KEEP));
                        }
                        terms.insert(key, record);
                    }
                }
                if concept.scope != Scope::Text {
                    terms.insert(key(Kind::Command, synonym.as_bytes()), record);
                    if concept.command.starts_with(synonym) {
                        terms.entry(key(Kind::Command, concept.command.as_bytes())).or_insert(KEEP);
                    }
                }
            }
            terms.extend(
                concept
                    .dropped_lines
                    .iter()
                    .map(|line| (key(Kind::DroppedLine, &Folded::new(line.as_bytes()).bytes), record)),
            );
        }
        let mut builder = Builder::memory();
        terms
            .iter()
            .for_each(|(key, record)| builder.insert(key, *record).expect("a map's keys are sorted and distinct"));
        let transducer = builder.into_inner().expect("writing to memory cannot fail");
        Index { bytes: Box::new([&(transducer.len() as u64).to_le_bytes()[..], &transducer, &records].concat()) }
    }

    pub fn from_bytes(bytes: Box<dyn AsRef<[u8]> + Send + Sync>) -> Self {
        Index { bytes }
    }

    pub fn bytes(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    pub fn terms(&self) -> Option<Terms<'_>> {
        let (length, rest) = self.bytes().split_first_chunk::<HEADER>()?;
        let (transducer, records) = rest.split_at_checked(usize::try_from(u64::from_le_bytes(*length)).ok()?)?;
        Some(Terms { transducer: Fst::new(transducer).ok()?, records })
    }
}

impl<'a> Terms<'a> {
    pub fn len(&self) -> usize {
        self.transducer.len()
    }

    /// Calls `found` with the length and record of each term that `text` starts with, shortest first.
    pub fn prefixes(&self, kind: Kind, text: &[u8], mut found: impl FnMut(usize, u64)) {
        let (mut node, mut output) = (self.transducer.root(), Output::zero());
        for (length, byte) in std::iter::once(&(kind as u8)).chain(text).enumerate() {
            let Some(transition) = node.find_input(*byte).map(|index| node.transition(index)) else { return };
            (node, output) = (self.transducer.node(transition.addr), output.cat(transition.out));
            if node.is_final() {
                found(length, output.cat(node.final_output()).value());
            }
        }
    }

    /// Every term of one kind, with its record.
    pub fn all(&self, kind: Kind) -> Vec<(Vec<u8>, u64)> {
        let mut stream = self.transducer.range().ge([kind as u8]).lt([kind as u8 + 1]).into_stream();
        let mut terms = Vec::new();
        while let Some((key, record)) = stream.next() {
            terms.push((key[1..].to_vec(), record.value()));
        }
        terms
    }

    /// `None` for a term that is to stay as it is.
    pub fn record(&self, record: u64) -> Option<Record<'a>> {
        let rest = self.records.get(usize::try_from(record).ok().filter(|_| record != KEEP)?..)?;
        let mut fields = std::str::from_utf8(&rest[..memchr::memchr(b'\n', rest)?]).ok()?.split('\t');
        let mut next = || fields.next();
        Some(Record {
            text: next()?,
            command: next()?,
            url: next()?,
            unless_arguments: next()?,
            needs_program: next()? == "?",
        })
    }

    /// The replacement in prose alone, for the scanner's inner loop.
    pub fn text(&self, record: u64) -> Option<&'a [u8]> {
        let rest = self.records.get(usize::try_from(record).ok().filter(|_| record != KEEP)?..)?;
        Some(&rest[..rest.iter().position(|byte| *byte == b'\t')?])
    }
}
