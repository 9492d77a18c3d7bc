//! Text as terms are matched in it: case folded, each line break a space, and with the way back to each byte.

use std::ops::Range;

use bstr::ByteSlice;

use super::layout::line_break;

pub struct Folded {
    pub bytes: Vec<u8>,
    /// A carriage return ends a line by itself.
    pub has_lone_return: bool,
    /// Offsets in the folded and the original text, just after each character or line break whose length changed.
    shifts: Vec<(usize, usize)>,
}

fn fold_character(character: char, folded: &mut Vec<u8>) {
    let mut push = |character: char| folded.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    // Going through upper case joins ß with ss and ς with σ, but would wrongly join ı with i.
    // Latin-1's small letters are common, and need no tables.
    if matches!(character, 'ı' | 'à'..='ÿ') || !character.is_alphabetic() {
        push(character);
    } else {
        character.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase).for_each(push);
    }
}

/// Eight bytes at a time, since a build for size vectorises no loop.
fn push_ascii(text: &[u8], folded: &mut Vec<u8>) {
    const ONES: u64 = u64::MAX / 0xff;
    // 1 in each byte that is `least` or more. No sum carries over, since the bytes are ASCII.
    let at_least = |bytes: u64, least: u8| ((bytes + ONES * u64::from(0x80 - least)) >> 7) & ONES;
    let start = folded.len();
    folded.extend_from_slice(text);
    let (chunks, rest) = folded[start..].as_chunks_mut::<8>();
    for chunk in chunks {
        let bytes = u64::from_ne_bytes(*chunk);
        let within = |first: u8, last: u8| at_least(bytes, first) - at_least(bytes, last + 1);
        let raised = within(b'A', b'Z') * u64::from(b'a' - b'A') + within(b'\n', b'\n') * u64::from(b' ' - b'\n');
        *chunk = (bytes + raised).to_ne_bytes();
    }
    rest.iter_mut().for_each(|byte| *byte = if *byte == b'\n' { b' ' } else { byte.to_ascii_lowercase() });
}

impl Folded {
    pub fn new(text: &[u8]) -> Self {
        let mut folded = Folded { bytes: Vec::with_capacity(text.len()), has_lone_return: false, shifts: Vec::new() };
        let mut copied = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', text).filter(|end| !text[*end..].starts_with(b"\r\n")) {
            let (gap, is_return) = (line_break(text, copied, end), text[end] == b'\r');
            folded.has_lone_return |= is_return;
            if gap.len() > 1 || is_return {
                folded.push(text, copied..gap.start);
                folded.bytes.push(b' ');
                folded.shifts.push((folded.bytes.len(), gap.end));
                copied = gap.end;
            }
        }
        folded.push(text, copied..text.len());
        folded
    }

    fn push(&mut self, text: &[u8], Range { start: mut at, end }: Range<usize>) {
        while at < end {
            let ascii = text[at..end].find_non_ascii_byte().unwrap_or(end - at);
            push_ascii(&text[at..at + ascii], &mut self.bytes);
            at += ascii;
            let (character, length) = bstr::decode_utf8(&text[at..end]);
            let before = self.bytes.len();
            match character {
                Some(character) => fold_character(character, &mut self.bytes),
                None => self.bytes.extend_from_slice(&text[at..at + length]),
            }
            at += length;
            if self.bytes.len() - before != length {
                self.shifts.push((self.bytes.len(), at));
            }
        }
    }

    pub fn original_range(&self, range: &Range<usize>) -> Range<usize> {
        self.original(range.start)..self.original(range.end)
    }

    /// The offset in the original of the character boundary at `offset` in the folded text.
    pub fn original(&self, offset: usize) -> usize {
        let before = self.shifts.partition_point(|(folded, _)| *folded <= offset);
        self.shifts[..before].last().map_or(offset, |(folded, original)| original + (offset - folded))
    }

    /// The inverse of [`original`](Self::original).
    pub fn folded(&self, offset: usize) -> usize {
        let before = self.shifts.partition_point(|(_, original)| *original <= offset);
        let shifted = self.shifts[..before].last().map_or(offset, |(folded, original)| folded + (offset - original));
        // An offset inside a line break goes to its end.
        self.shifts.get(before).map_or(shifted, |(next, _)| shifted.min(*next))
    }
}

#[test]
fn a_byte_folds_the_same_in_a_run_as_alone() {
    let all: Vec<u8> = (0..0x80).collect();
    let (mut together, mut alone) = (Vec::new(), Vec::new());
    push_ascii(&all, &mut together);
    all.iter().for_each(|byte| push_ascii(&[*byte], &mut alone));
    assert_eq!(together, alone);
}
