//! A patch is never read as shell. What it does to each file goes through the rules about files.

use checkrein_engine::{Command, FileKind, Host, Level, Run, Verdict};

use crate::history::patch;
use crate::policy::Policy;
use crate::sys::machine::Machine;

pub const TOOL: &str = "apply_patch";

pub struct Judged {
    /// On the file that fares worst.
    pub verdict: Verdict,
    /// Names every file that is stopped, so that `checkrein allow` covers no other. If none is, it names them all.
    pub subject: String,
}

pub fn judge(text: &str, machine: &Machine, policy: &mut Policy) -> Judged {
    let (mut worst, mut paths, mut stopped) = (Verdict::default(), Vec::new(), Vec::new());
    for mut change in patch::changes(text) {
        let is_there =
            machine.file_kind(&machine.path().join(&change.path).to_string_lossy()) != Some(FileKind::Missing);
        let is_removed = is_there && change.edits == [(None, String::new())];
        if change.edits.is_empty() {
            // A file is moved here unchanged. This edit fits no text, so the result counts as unknown.
            change.edits.push((Some("\0".to_owned()), String::new()));
        }
        let removal = is_removed.then(|| Command::new(&shell_words::join(["rm", "--", &change.path]), machine));
        let commands = [Some(machine.file_change(TOOL, &change.path, &change.edits)), removal];
        let verdicts = commands.iter().flatten().map(|command| policy.judge(command));
        let verdict = verdicts.max_by_key(Verdict::level).unwrap_or_default();
        if verdict.level() >= Some(Level::Ask) { &mut stopped } else { &mut paths }.push(change.path);
        if verdict.level() > worst.level() {
            worst = verdict;
        }
    }
    Judged {
        verdict: worst,
        subject: format!("{TOOL}({})", if stopped.is_empty() { paths } else { stopped }.join(", ")),
    }
}

/// Codex CLI also puts `apply_patch` on the shell's PATH. Gives each folder that it runs in, and the patch.
pub fn in_shell(command: &Command<'_>) -> Vec<(String, String)> {
    if !command.text().contains("Begin Patch") {
        return Vec::new();
    }
    let is_patcher = |word: &String| matches!(word.rsplit('/').next(), Some(TOOL | "applypatch"));
    let patchers = command.runs().zip(command.inputs()).filter(|(run, _)| run.words.first().is_some_and(is_patcher));
    let patch = |(run, input): (Run, Option<String>)| {
        (run.folder, run.words.into_iter().skip(1).chain(input).find(|text| text.contains("*** Begin Patch")))
    };
    let mut patches: Vec<_> = patchers.map(patch).collect();
    patches.sort();
    patches.dedup();
    // A patch that came by a way that we cannot follow may still stand in the command, line for line.
    patches.into_iter().map(|(folder, text)| (folder, text.unwrap_or_else(|| command.text().to_owned()))).collect()
}
