//! C-style backslash escapes, as `$'…'`, `printf`, `echo -e` and string literals read them.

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
