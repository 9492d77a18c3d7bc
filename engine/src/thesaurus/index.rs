//! A compiled graph: one finite-state transducer from terms to concepts, in one run of bytes.
//!
//! It is searched in place, so a short text costs the same with ten terms or a hundred thousand.

use std::collections::BTreeMap;

use fst::raw::{Builder, Fst, Output};
use fst::{IntoStreamer, Streamer};
use unicode_normalization::UnicodeNormalization;

use super::concept::{Concept, Scope};
use super::fold::Folded;
use super::wording::{self, Capitals};

/// The first byte of a key says what kind of term follows.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Kind {
    Command = b'c',
    DroppedLine = b'd',
    /// A pattern of `files::`.
    Files = b'f',
    Text = b't',
}

/// The record of a term that is to stay as it is.
pub const KEEP: u64 = 0;
/// The length of the transducer, which comes first. The records follow it.
const HEADER: usize = size_of::<u64>();

pub struct Index {
    bytes: Box<dyn AsRef<[u8]> + Send + Sync>,
}

/// Between the items of a list in a record, whose fields are separated by tabs.
const SEPARATOR: &str = "\x1f";

/// What the scanner's inner loop needs of a concept. It starts the record.
pub struct Prose<'a> {
    pub capitals: Capitals,
    pub takes_an: bool,
    pub only_suggests: bool,
    pub text: &'a [u8],
    pub folded: &'a [u8],
    exceptions: &'a [u8],
}

impl<'a> Prose<'a> {
    /// Folded.
    pub fn exceptions(&self) -> impl Iterator<Item = &'a [u8]> {
        self.exceptions.split(|byte| *byte == SEPARATOR.as_bytes()[0]).filter(|phrase| !phrase.is_empty())
    }
}

/// The rest of what is stored about a concept.
pub struct Record<'a> {
    pub command: &'a str,
    pub url: &'a str,
    pub needs_program: bool,
    pub unless_arguments: Vec<&'a str>,
    /// Empty if the concept does not list them.
    pub options: Vec<&'a str>,
    pub requirements: Vec<&'a str>,
    pub files: Vec<&'a str>,
}

/// Appends the record of `concept`, and returns its place.
fn write_record(records: &mut Vec<u8>, concept: &Concept, capitals: Capitals) -> u64 {
    let place = records.len() as u64;
    let folded = |text: &str| Folded::new(text.as_bytes()).bytes;
    let digit = |flag: bool| b'0' + u8::from(flag);
    let takes_an = concept.takes_an.unwrap_or_else(|| wording::takes_an(&concept.text));
    let exceptions = concept.exceptions.iter().flat_map(|phrase| spellings(phrase)).map(|phrase| folded(&phrase));
    let lists = [&concept.unless_arguments, &concept.options, &concept.requirements, &concept.files];
    let mut fields = vec![
        [&[capitals as u8, digit(takes_an), digit(concept.only_suggests)], concept.text.as_bytes()].concat(),
        folded(&concept.text),
        exceptions.collect::<Vec<_>>().join(SEPARATOR.as_bytes()),
        concept.command.clone().into(),
        concept.url.clone().into(),
        vec![digit(concept.scope == Scope::Unstated)],
    ];
    fields.extend(lists.map(|list| list.join(SEPARATOR).into()));
    records.extend(fields.join(&b'\t').into_iter().chain([b'\n']));
    place
}

/// An index opened for searching.
#[derive(Clone)]
pub struct Terms<'a> {
    transducer: Fst<&'a [u8]>,
    records: &'a [u8],
}

fn key(kind: Kind, term: &[u8]) -> Vec<u8> {
    [&[kind as u8], term].concat()
}

/// A text term is found whether its accents are composed or not, and its apostrophes straight or curly.
fn spellings(term: &str) -> Vec<String> {
    const APOSTROPHES: [char; 2] = ['\'', '’'];
    let mut forms = vec![term.to_owned()];
    forms.extend((!term.is_ascii()).then(|| term.nfd().collect()));
    if term.contains(APOSTROPHES) {
        let both = |form: &String| ["'", "’"].map(|apostrophe| form.replace(APOSTROPHES, apostrophe));
        forms.extend(forms.iter().flat_map(both).collect::<Vec<_>>());
    }
    forms
}

fn text_keys(term: &str) -> impl Iterator<Item = Vec<u8>> {
    spellings(term).into_iter().map(|form| key(Kind::Text, &Folded::new(form.as_bytes()).bytes))
}

impl Index {
    pub fn build(concepts: &[Concept]) -> Self {
        let (mut terms, mut records) = (BTreeMap::new(), vec![b'\n']);
        for concept in concepts {
            let mut write = |capitals| write_record(&mut records, concept, capitals);
            let (record, for_names) = if concept.follows_case {
                (write(Capitals::All), write(Capitals::OfSentence))
            } else {
                [write(Capitals::None); 2].into()
            };
            let folded_text = Folded::new(concept.text.as_bytes()).bytes;
            for synonym in &concept.synonyms {
                // A replacement that holds its own synonym is kept, or `VS Code` would grow a second `VS`.
                if concept.scope != Scope::Command {
                    for key in text_keys(synonym) {
                        if memchr::memmem::find(&folded_text, &key[1..]).is_some() {
                            text_keys(&concept.text).for_each(|own| _ = terms.entry(own).or_insert(KEEP));
                        }
                        terms.insert(key, if synonym.starts_with(char::is_uppercase) { for_names } else { record });
                    }
                }
                if concept.scope != Scope::Text {
                    terms.insert(key(Kind::Command, synonym.as_bytes()), record);
                    if concept.command.starts_with(synonym) {
                        terms.entry(key(Kind::Command, concept.command.as_bytes())).or_insert(KEEP);
                    }
                }
            }
            terms.extend(concept.files.iter().map(|pattern| (key(Kind::Files, pattern.as_bytes()), record)));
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

    /// The bytes from `record` on, or `None` for a term that is to stay as it is.
    fn from(&self, record: u64) -> Option<&'a [u8]> {
        self.records.get(usize::try_from(record).ok().filter(|_| record != KEEP)?..)
    }

    pub fn prose(&self, record: u64) -> Option<Prose<'a>> {
        let ([capitals, takes_an, only_suggests], rest) = self.from(record)?.split_first_chunk()?;
        let mut fields = rest.split(|byte| *byte == b'\t');
        Some(Prose {
            capitals: [Capitals::None, Capitals::All, Capitals::OfSentence]
                .into_iter()
                .find(|it| *it as u8 == *capitals)?,
            takes_an: *takes_an == b'1',
            only_suggests: *only_suggests == b'1',
            text: fields.next()?,
            folded: fields.next()?,
            exceptions: fields.next()?,
        })
    }

    pub fn record(&self, record: u64) -> Option<Record<'a>> {
        const PROSE_FIELDS: usize = 3;
        let rest = self.from(record)?;
        let mut fields =
            std::str::from_utf8(&rest[..memchr::memchr(b'\n', rest)?]).ok()?.split('\t').skip(PROSE_FIELDS);
        let mut next = || fields.next();
        let list = |field: &'a str| field.split_terminator(SEPARATOR).collect();
        Some(Record {
            command: next()?,
            url: next()?,
            needs_program: next()? == "1",
            unless_arguments: list(next()?),
            options: list(next()?),
            requirements: list(next()?),
            files: list(next()?),
        })
    }
}
