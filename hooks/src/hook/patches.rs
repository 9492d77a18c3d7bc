//! A patch is never read as shell. What it does to each file goes through the rules about files.

use checkrein_engine::{Action, Command, FileOperation, Run, ToolCall};

pub const TOOL: &str = "apply_patch";

pub fn call(patch: &str) -> ToolCall {
    ToolCall::new(TOOL, Action::Files(FileOperation::from_patch(patch)))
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
