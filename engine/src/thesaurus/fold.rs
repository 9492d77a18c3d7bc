//! Unicode case folding that remembers where each byte came from.

use bstr::ByteSlice;

pub struct Folded {
    pub bytes: Vec<u8>,
    /// Offsets in the folded and the original text, just after each character whose length changed.
    shifts: Vec<(usize, usize)>,
}

fn fold_character(character: char, folded: &mut Vec<u8>) {
    let mut push = |character: char| folded.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    // Going through upper case joins ß with ss and ς with σ, but would wrongly join ı with i.
    if character == 'ı' || !character.is_alphabetic() {
        push(character);
    } else {
        character.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase).for_each(push);
    }
}

impl Folded {
    pub fn new(text: &[u8]) -> Self {
        let mut folded = Folded { bytes: Vec::with_capacity(text.len()), shifts: Vec::new() };
        let mut at = 0;
        while at < text.len() {
            let ascii = text[at..].find_non_ascii_byte().unwrap_or(text.len() - at);
            folded.bytes.extend(text[at..at + ascii].iter().map(u8::to_ascii_lowercase));
            at += ascii;
            let (character, length) = bstr::decode_utf8(&text[at..]);
            let before = folded.bytes.len();
            match character {
                Some(character) => fold_character(character, &mut folded.bytes),
                None => folded.bytes.extend_from_slice(&text[at..at + length]),
            }
            at += length;
            if folded.bytes.len() - before != length {
                folded.shifts.push((folded.bytes.len(), at));
            }
        }
        folded
    }

    /// The offset in the original of the character boundary at `offset` in the folded text.
    pub fn original(&self, offset: usize) -> usize {
        let before = self.shifts.partition_point(|(folded, _)| *folded <= offset);
        self.shifts[..before].last().map_or(offset, |(folded, original)| original + (offset - folded))
    }

    /// The inverse of [`original`](Self::original).
    pub fn folded(&self, offset: usize) -> usize {
        let before = self.shifts.partition_point(|(_, original)| *original <= offset);
        self.shifts[..before].last().map_or(offset, |(folded, original)| folded + (offset - original))
    }
}
