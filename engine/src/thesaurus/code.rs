//! Code spans and fenced blocks, which are never rewritten.

use std::ops::Range;

/// How far a closing mark is looked for. A bound lets a stream be read in pieces with the same result.
pub const LOOKAHEAD: usize = 64 << 10;

fn run_at(text: &[u8], start: usize) -> Range<usize> {
    start..start + text[start..].iter().take(LOOKAHEAD).take_while(|byte| **byte == text[start]).count()
}

fn starts_line(text: &[u8], at: usize) -> bool {
    const DEEPEST_INDENT: usize = 16;
    let indent = text[..at].iter().rev().take(DEEPEST_INDENT).take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    text[..at - indent].last().is_none_or(|byte| *byte == b'\n')
}

/// The first code from `from` on, marks included. A mark that nothing closes is a span of its own.
pub fn next_span(text: &[u8], mut from: usize) -> Option<Range<usize>> {
    loop {
        let opening = run_at(text, from + memchr::memchr2(b'`', b'~', &text[from..])?);
        let is_fence = opening.len() >= 3 && starts_line(text, opening.start);
        if is_fence || text[opening.start] == b'`' {
            return Some(opening.start..closing(text, &opening, is_fence).unwrap_or(opening.end));
        }
        from = opening.end;
    }
}

fn closing(text: &[u8], opening: &Range<usize>, is_fence: bool) -> Option<usize> {
    let text = &text[..text.len().min(opening.start + LOOKAHEAD)];
    let (mut from, mut on_first_line) = (opening.end, true);
    loop {
        let at = from + memchr::memchr2(text[opening.start], b'\n', &text[from..])?;
        if text[at] == b'\n' {
            let next = text[at + 1..].iter().find(|byte| !matches!(byte, b' ' | b'\t' | b'\r'));
            if !is_fence && next == Some(&b'\n') {
                return None;
            }
            (from, on_first_line) = (at + 1, false);
            continue;
        }
        let run = run_at(text, at);
        let closes = if is_fence && !on_first_line {
            run.len() >= opening.len() && starts_line(text, at)
        } else {
            run.len() == opening.len()
        };
        if closes {
            return Some(run.end);
        }
        from = run.end;
    }
}
