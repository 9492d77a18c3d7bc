//! Whether a piece of prose speaks of something that the guard would stop.
//!
//! The guard still judges whatever the agent then runs. This keeps it from believing that the person agreed.

use checkrein_engine::binary::stop::{excerpt, mentions_guarded};
use checkrein_engine::{Command, Level};

use crate::policy::Policy;
use crate::sys::machine::Machine;

/// Of the text's end, where its question is.
const LONGEST: usize = 8000;
const LONGEST_COMMAND: usize = 24;

/// The thing that it speaks of. A command may stand in running text, so any word is tried as the start of one.
pub fn guarded(text: &str, policy: &mut Policy, machine: &Machine) -> Option<String> {
    let text = &text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST))..];
    let guard = policy.guard();
    let stopped = |command: &str| {
        let verdict = guard.judge(&Command::new(command, machine));
        let finding = verdict.findings().iter().find(|finding| finding.level >= Level::Ask)?;
        Some(format!("`{}` (rule {})", excerpt(command), finding.rule))
    };
    let in_piece = |piece: &str| {
        let words: Vec<&str> = piece.split_whitespace().map(bare).collect();
        let from = |start: usize| stopped(&words[start..words.len().min(start + LONGEST_COMMAND)].join(" "));
        stopped(piece).or_else(|| (0..words.len()).find_map(from))
    };
    let by_rule = text.split(['`', '\n']).flat_map(|piece| piece.split(", ")).find_map(in_piece);
    by_rule.or_else(|| mentions_guarded(text).then(|| "skipping a check or destroying work".to_owned()))
}

/// A word without the marks of the sentence around it. A lone `.` or `..` is a path.
fn bare(word: &str) -> &str {
    let word = word.trim_matches(['"', '\'', '“', '”', '(', ')', '?', '!']);
    let word = if word.contains('\'') { word.split('\'').next().unwrap_or(word) } else { word };
    word.strip_suffix('.').filter(|rest| rest.ends_with(char::is_alphanumeric)).unwrap_or(word)
}
