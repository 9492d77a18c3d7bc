//! The commands in a text that bash would refuse: a sentence, code in another language, or a script that is cut short.

use crate::shell::written::{LITERAL, Step};
use crate::shell::{Quoting, Span, Value};

/// Brackets and commas part words as spaces do, so that `["mysql", "-p…"]` reads as a command.
pub fn steps(text: &str) -> Vec<Step> {
    let bytes = text.as_bytes();
    let (mut steps, mut step, mut word, mut at) = (Vec::new(), Step::default(), Value::default(), 0);
    while at <= bytes.len() {
        let byte = bytes.get(at).copied().unwrap_or(b'\n');
        let is_special = |byte: &u8| b" \t\r\n;|&`()[],'\"".contains(byte);
        let mut push = |start: usize, end: usize| {
            word.push_typed(&text[start..end], LITERAL, Span::new(start, end), Quoting::Bare)
        };
        if let Some(end) = closing_quote(bytes, at) {
            push(at + 1, end);
            at = end + 1;
        } else if bytes[at..].starts_with(b"\\\n") {
            at += 2;
        } else if !is_special(&byte) {
            let end = at + bytes[at..].iter().take_while(|byte| !is_special(byte)).count();
            push(at, end);
            at = end;
        } else {
            step.words.extend(Some(std::mem::take(&mut word)).filter(|word| !word.text.is_empty()));
            at += 1;
            if b"\n;|&`".contains(&byte) {
                let upstream = if byte == b'|' { Span::new(step.start, at) } else { Span::default() };
                steps.push(std::mem::replace(&mut step, Step { start: at, upstream, ..Step::default() }));
            }
        }
    }
    steps
}

/// An apostrophe in a word opens nothing, but one after an option such as `-p` does.
fn closing_quote(bytes: &[u8], at: usize) -> Option<usize> {
    const LONGEST: usize = 4096;
    let quote = *bytes.get(at).filter(|byte| matches!(byte, b'"' | b'\''))?;
    if quote == b'\'' && matches!(bytes[..at], [.., before, last] if last.is_ascii_alphabetic() && before != b'-') {
        return None;
    }
    let rest = &bytes[at + 1..bytes.len().min(at + LONGEST)];
    Some(at + 1 + memchr::memchr(quote, rest)?)
}
