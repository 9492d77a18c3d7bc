//! What the line around a term says about it: indented code, a person's name, a place where text may wrap.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;

/// How far the ends of a line are looked for. A bound lets a stream be read in pieces with the same result.
const LONGEST_LINE: usize = 1024;
const CODE_INDENT: usize = 4;

/// `text` with a line feed for each carriage return that ends a line by itself. Offsets stay the same.
pub fn with_line_feeds(text: &[u8]) -> Cow<'_, [u8]> {
    let mut fed = Cow::Borrowed(text);
    for at in memchr::memchr_iter(b'\r', text).filter(|at| text.get(at + 1) != Some(&b'\n')) {
        fed.to_mut()[at] = b'\n';
    }
    fed
}

fn line_start(text: &[u8], at: usize) -> Option<usize> {
    let from = at.saturating_sub(LONGEST_LINE);
    memchr::memrchr(b'\n', &text[from..at]).map(|end| from + end + 1).or((at < LONGEST_LINE).then_some(0))
}

/// A line, from its start to at least a given place in it.
pub struct Line<'t> {
    text: &'t [u8],
    start: usize,
}

impl<'t> Line<'t> {
    /// `None` far into a long line, which is prose.
    pub fn at(text: &'t [u8], at: usize) -> Option<Self> {
        Some(Line { text, start: line_start(text, at)? })
    }

    fn content(&self) -> &'t [u8] {
        let rest = &self.text[self.start..self.text.len().min(self.start + 2 * LONGEST_LINE)];
        &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())]
    }

    /// Whether it stands four columns deeper than the text above it, and after a blank line, a heading or a colon.
    pub fn is_indented_code(&self) -> bool {
        let own = indent(&self.text[self.start..self.text.len().min(self.start + LONGEST_LINE)]);
        if own < CODE_INDENT {
            return false;
        }
        let from = self.start.saturating_sub(2 * LONGEST_LINE);
        // The first line of a stretch that was cut may be only a part.
        let above = &self.text[from..self.start];
        let above = if from == 0 { above } else { above.split_once_str("\n").map_or(&[][..], |(_, whole)| whole) };
        let (mut depth, mut follows_blank, mut is_set_off) = (own, false, false);
        for line in above.lines().rev() {
            if line.trim_ascii().is_empty() {
                follows_blank = true;
                continue;
            }
            if let Some(content) = item_content(line).filter(|_| indent(line) < depth) {
                return depth >= content + CODE_INDENT && (follows_blank || is_set_off);
            }
            if indent(line) < CODE_INDENT {
                let opens_block = line.trim_ascii_end().ends_with(b":") && item_content(self.content()).is_none();
                let is_introduced = follows_blank || opens_block || line.starts_with(b"#");
                let is_in_item = indent(line) >= 2 && depth < indent(line) + CODE_INDENT;
                return (is_introduced || is_set_off) && !is_in_item;
            }
            is_set_off |= follows_blank;
            (depth, follows_blank) = (depth.min(indent(line)), false);
        }
        // With nothing above it, a mix of blanks is more likely stray than meant.
        from > 0 || !self.text[self.start..].starts_with(b"\t ")
    }

    /// Where the name is, if this is a trailer such as `Signed-off-by: Name <address>`.
    pub fn signer(&self) -> Option<Range<usize>> {
        let rest = &self.text[self.start..];
        let blanks = rest.iter().take(LONGEST_LINE).take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let is_in_key = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'-';
        let colon = blanks + rest[blanks..].iter().take(LONGEST_LINE).take_while(is_in_key).count();
        if rest.get(colon) != Some(&b':') {
            return None;
        }
        let (key, value) = (rest[blanks..colon].to_ascii_lowercase(), self.content().get(colon + 1..)?);
        let address = value.rfind_byte(b'<').filter(|at| value[*at..].contains(&b'@'));
        let is_personal = key.ends_with(b"-by") || key.ends_with(b"-to") || key.ends_with(b"author") || key == b"cc";
        if !is_personal && (address.is_none() || !value.trim_ascii_end().ends_with(b">")) {
            return None;
        }
        let name = value[..address.unwrap_or(value.len())].trim_end_with(|end| end.is_whitespace() || end == '"');
        let bare = name.trim_start_with(|start| start.is_whitespace() || start == '"');
        let end = self.start + colon + 1 + name.len();
        Some(end - bare.len()..end)
    }

    /// Whether it is a trailer such as `Fixes: 54a4f0239f2e ("subject")`.
    pub fn quotes_commit(&self) -> bool {
        let id = self.text[self.start..].strip_prefix(b"Fixes: ").and_then(|rest| rest.get(..7));
        id.is_some_and(|id| id.iter().all(u8::is_ascii_hexdigit))
    }

    /// Whether it signs a message, and so is no part of what the message speaks of.
    pub fn is_signature(&self) -> bool {
        let words = self.content().trim_start_with(|character| !character.is_alphanumeric());
        self.signer().is_some() || words.starts_with(b"Generated with ")
    }

    /// Whether its sentence can go on after `gap`, which holds its line end.
    pub fn wraps_over(&self, gap: &[u8]) -> bool {
        let content = self.content().trim_ascii_start();
        let opens_quotation = gap.contains(&b'>') && !content.starts_with(b">");
        !content.starts_with(b"#") && !opens_quotation && self.signer().is_none()
    }

    /// Goes by the commonest words of English, and of the languages in which "a" or "an" is no article.
    pub fn may_be_english(&self) -> bool {
        const FOREIGN: &str = "che com da das de dem der el en est et für Gracias gracias graças grazie il ist la las le les \
                               los mit não nicht para por pour que um uma un una und une wir y à é è";
        let line = self.content().to_str_lossy();
        let has_one_of = |list: &str| line.split([' ', ',']).any(|word| list.split(' ').any(|listed| listed == word));
        !has_one_of(FOREIGN) || has_one_of("and for is of the to with")
    }
}

fn indent(line: &[u8]) -> usize {
    let blanks = line.iter().take_while(|byte| matches!(byte, b' ' | b'\t'));
    blanks
        .fold(0, |column, blank| if *blank == b'\t' { column + CODE_INDENT - column % CODE_INDENT } else { column + 1 })
}

/// The column at which a list item's text starts.
fn item_content(line: &[u8]) -> Option<usize> {
    let item = line.trim_ascii_start();
    let digits = item.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let marks: &[u8] = if digits == 0 { b"-*+" } else { b".)" };
    let is_item = marks.contains(item.get(digits)?) && matches!(item.get(digits + 1), Some(b' ' | b'\t'));
    is_item.then(|| indent(line) + digits + 2)
}

pub fn has_blank_line(text: &[u8]) -> bool {
    let mut whole_lines = text.split_str("\n").skip(1).peekable();
    std::iter::from_fn(|| whole_lines.next().filter(|_| whole_lines.peek().is_some()))
        .any(|line| line.trim_ascii().is_empty())
}

/// The line end at `newline` with the blanks and quotation marks around it, none of them before `from`.
pub fn line_break(text: &[u8], from: usize, newline: usize) -> Range<usize> {
    let before = text[from..newline].iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
    let after = text[newline + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'>')).count();
    newline - before..newline + 1 + after
}
