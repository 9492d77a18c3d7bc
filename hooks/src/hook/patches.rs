//! A patch is never read as shell. What it does to each file goes through the rules about files.

use checkrein_engine::{Action, Command, FileOperation, Run, ToolCall};

/// Each patch that `command` gives to one of `programs`, with the folder in which that runs.
pub fn in_shell(command: &Command<'_>, programs: &[&str]) -> Vec<(String, ToolCall)> {
    let Some(tool) = programs.first().filter(|_| command.text().contains("Begin Patch")) else { return Vec::new() };
    let is_patcher = |word: &String| word.rsplit('/').next().is_some_and(|name| programs.contains(&name));
    let patchers = command.runs().zip(command.inputs()).filter(|(run, _)| run.words.first().is_some_and(is_patcher));
    let patch = |(run, input): (Run, Option<String>)| {
        (run.folder, run.words.into_iter().skip(1).chain(input).find(|text| text.contains("*** Begin Patch")))
    };
    let mut patches: Vec<_> = patchers.map(patch).collect();
    patches.sort();
    patches.dedup();
    let call = |text: Option<String>| {
        // A patch that came by a way that we cannot follow may still stand in the command, line for line.
        let operations = FileOperation::from_patch(text.as_deref().unwrap_or(command.text()));
        ToolCall::new(*tool, Action::Files(operations))
    };
    patches.into_iter().map(|(folder, text)| (folder, call(text))).collect()
}
