//! C-style backslash escapes, as `$'…'`, `printf`, `echo -e` and string literals read them.

use crate::stakes::FIRST_STAND_IN;

/// As [`decode`], for the shell, to which `\xe9` and `\351` are bytes. Several may make one character, and one that is
/// no part of any gives its stand-in, as in a name that is read from the disk.
pub fn decode_bytes(text: &[u8]) -> Option<(char, usize)> {
    let (mut bytes, mut ends) = (Vec::new(), vec![0]);
    while let rest @ [b'\\', b'x' | b'0'..=b'7', ..] = &text[ends[bytes.len()]..]
        && bytes.len() < 4
        && let Some((character @ '\u{80}'..='\u{ff}', length)) = decode(rest)
    {
        ends.push(ends[bytes.len()] + length);
        bytes.push(character as u8);
    }
    let Some(chunk) = bytes.utf8_chunks().next() else { return decode(text) };
    match chunk.valid().chars().next() {
        Some(character) => Some((character, ends[character.len_utf8()])),
        None => Some((char::from_u32(FIRST_STAND_IN + u32::from(bytes[0]))?, ends[1])),
    }
}

/// Decodes the escape whose backslash starts `text`, giving the character and the bytes used.
pub fn decode(text: &[u8]) -> Option<(char, usize)> {
    let simple = match *text.get(1)? {
        b'a' => '\x07',
        b'b' => '\x08',
        b'e' | b'E' => '\x1b',
        b'f' => '\x0c',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'v' => '\x0b',
        quoted @ (b'\\' | b'\'' | b'"' | b'?') => quoted.into(),
        b'0'..=b'7' => return number(text, 1, 8, 3),
        b'x' => return number(text, 2, 16, 2),
        b'u' => return number(text, 2, 16, 4),
        b'U' => return number(text, 2, 16, 8),
        b'c' => {
            let letter = text.get(2).filter(|byte| byte.is_ascii_alphabetic())?;
            return Some(((letter & 0x1f).into(), 3));
        }
        _ => return None,
    };
    Some((simple, 2))
}

fn number(text: &[u8], start: usize, radix: u32, most: usize) -> Option<(char, usize)> {
    let digits = text[start..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let (code, count) = digits.fold((0, 0), |(code, count), digit| (code * radix + digit, count + 1));
    char::from_u32(code).filter(|_| count > 0).map(|character| (character, start + count))
}
