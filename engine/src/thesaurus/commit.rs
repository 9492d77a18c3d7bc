//! Commit message files, of which only the author's own words may change.

use std::ops::Range;

use bstr::ByteSlice;

use super::edit::edited;
use super::{Replaced, Thesaurus, layout};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Whether `subject` names a branch or another commit, which git and people look up by that name.
pub fn is_reference(subject: &[u8]) -> bool {
    const STARTS: [&str; 9] = [
        "fixup! ",
        "squash! ",
        "amend! ",
        "Revert \"",
        "Reapply \"",
        "Merge branch",
        "Merge remote-tracking branch",
        "Merge tag '",
        "Merge pull request #",
    ];
    STARTS.iter().any(|start| subject.starts_with(start.as_bytes()))
}

fn is_scissors(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(b" ------------------------ >8 ------------------------") && !line.starts_with(b" ")
}

impl Thesaurus {
    /// Replaces terms in a commit message file. Lines that start with `comment`, the scissors line
    /// with the diff below it, and subjects such as `fixup! …` are left alone.
    pub fn replace_commit_message(&self, message: &[u8], comment: &str) -> Replaced {
        if let Some(rest) = message.strip_prefix(BYTE_ORDER_MARK).filter(|rest| !rest.starts_with(BYTE_ORDER_MARK)) {
            let Replaced { text, count } = self.replace_commit_message(rest, comment);
            return Replaced { text: [BYTE_ORDER_MARK, &text].concat(), count };
        }
        let unchanged = || Replaced { text: message.to_vec(), count: 0 };
        let Some(scanner) = self.scanner(message.len()) else { return unchanged() };
        let parts = own_words(message, comment);
        let whole = parts.iter().map(|part| &message[part.clone()]).collect::<Vec<_>>().concat();
        let (mut replaced, mut copied) = (Replaced::default(), 0);
        for part in parts {
            let mut edits = scanner.edits(&message[part.clone()]);
            scanner.keep_unmentioned(&mut edits, &message[part.clone()], &whole);
            let Replaced { text, count } = edited(&message[part.clone()], &edits);
            replaced.text.extend([&message[copied..part.start], &text].concat());
            (copied, replaced.count) = (part.end, replaced.count + count);
        }
        replaced.text.extend_from_slice(&message[copied..]);
        // Git refuses an empty message, and a filter must never cost the commit.
        if says_something(&replaced.text, comment) { replaced } else { unchanged() }
    }
}

fn is_comment(line: &[u8], comment: &str) -> bool {
    !comment.is_empty() && line.starts_with(comment.as_bytes())
}

/// The runs of lines that the author wrote.
fn own_words(message: &[u8], comment: &str) -> Vec<Range<usize>> {
    let (mut parts, mut at) = (Vec::<Range<usize>>::new(), 0);
    for line in layout::with_line_feeds(message).lines_with_terminator().take_while(|line| !is_scissors(line)) {
        // After a merge git lists the files in conflict, whether or not it strips comments.
        let is_gits = (is_comment(line, comment) && !(at == 0 && is_issue_number(line))) || line.starts_with(b"#\t");
        match parts.last_mut() {
            _ if is_gits || (at == 0 && is_reference(line)) => {}
            Some(last) if last.end == at => last.end += line.len(),
            _ => parts.push(at..at + line.len()),
        }
        at += line.len();
    }
    parts
}

fn is_issue_number(subject: &[u8]) -> bool {
    matches!(subject, [b'#', b'0'..=b'9', ..])
}

fn says_something(message: &[u8], comment: &str) -> bool {
    is_issue_number(message) || !significant_lines(message, comment).is_empty()
}

/// The lines by which git tells whether a message is empty, or is still its template. Sign-offs do not count.
pub fn significant_lines(message: &[u8], comment: &str) -> Vec<Vec<u8>> {
    let counts = |line: &&[u8]| {
        !line.trim_ascii().is_empty() && !is_comment(line, comment) && !line.starts_with(b"Signed-off-by: ")
    };
    let fed = layout::with_line_feeds(message);
    fed.lines().take_while(|line| !is_scissors(line)).filter(counts).map(|line| line.trim_ascii_end().into()).collect()
}
