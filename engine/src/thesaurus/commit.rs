//! Commit message files, of which only the author's own words may change.

use bstr::ByteSlice;

use super::{Replaced, Thesaurus};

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
        let is_comment = |line: &[u8]| !comment.is_empty() && line.starts_with(comment.as_bytes());
        let mut replaced = Replaced::default();
        let (mut prose_start, mut at) = (0, 0);
        for line in message.lines_with_terminator() {
            if is_scissors(line) || is_comment(line) || (at == 0 && is_reference(line)) {
                self.replace_into(&message[prose_start..at], &mut replaced);
                prose_start = if is_scissors(line) { message.len() } else { at + line.len() };
                replaced.text.extend_from_slice(&message[at..prose_start]);
                if is_scissors(line) {
                    break;
                }
            }
            at += line.len();
        }
        self.replace_into(&message[prose_start..], &mut replaced);
        // Git refuses an empty message, and a filter must never cost the commit.
        let has_text = replaced
            .text
            .lines()
            .take_while(|line| !is_scissors(line))
            .any(|line| !line.trim_ascii().is_empty() && !is_comment(line));
        if has_text { replaced } else { Replaced { text: message.to_vec(), count: 0 } }
    }
}
