//! The patch text of Codex's and opencode's `apply_patch`.

use std::mem;

use checkrein_engine::binary::stop::FileChange;

/// The files that a patch touches. A deleted file, and a moved one's old path, become empty as a whole.
pub fn changes(patch: &str) -> Vec<FileChange> {
    let mut changes: Vec<FileChange> = Vec::new();
    // Whether the next line belongs to the last edit.
    let mut is_in_edit = false;
    for line in patch.lines() {
        if let Some((verb, path)) = header(line) {
            let emptied = vec![(None, String::new())];
            let edits = match (verb, changes.last_mut()) {
                ("Move to", Some(source)) => mem::replace(&mut source.edits, emptied),
                ("Add File" | "Delete File", _) => emptied,
                _ => Vec::new(),
            };
            changes.push(FileChange { path: path.to_owned(), edits });
            is_in_edit = verb == "Add File";
        } else if line.trim() == "*** End Patch" || line.starts_with("@@") {
            is_in_edit = false;
        } else if let Some(change) = changes.last_mut().filter(|_| line.is_empty() || line.starts_with(['+', '-', ' ']))
        {
            if !mem::replace(&mut is_in_edit, true) {
                change.edits.push((Some(String::new()), String::new()));
            }
            let (sign, text) = line.split_at(line.len().min(1));
            let Some((old, new)) = change.edits.last_mut() else { continue };
            let sides = old.as_mut().filter(|_| sign != "+").into_iter().chain(Some(new).filter(|_| sign != "-"));
            sides.for_each(|side| side.extend([text, "\n"]));
        }
    }
    for change in &mut changes {
        // A blank line between files is no edit.
        change.edits.retain(|(old, new)| old.as_ref() != Some(new));
    }
    changes
}

/// The clients allow space around a header.
fn header(line: &str) -> Option<(&str, &str)> {
    let (verb, path) = line.trim().strip_prefix("*** ")?.split_once(':')?;
    let is_known = matches!(verb, "Add File" | "Update File" | "Delete File" | "Move to");
    Some((verb, path.trim())).filter(|(_, path)| is_known && !path.is_empty())
}

/// A patch that was given to `apply_patch` through the shell tool.
pub(super) struct InShell<'a> {
    pub patch: &'a str,
    /// Where a leading `cd` went.
    pub folder: Option<&'a str>,
    pub is_alone: bool,
}

pub(super) fn in_shell(command: &str) -> Option<InShell<'_>> {
    let start = command.find("*** Begin Patch")?;
    let (before, rest) = command.split_at(start);
    let (earlier, _) = before.rsplit_once("apply_patch").or_else(|| before.rsplit_once("applypatch"))?;
    let (patch, after) = rest.rsplit_once("*** End Patch").unwrap_or((rest, ""));
    let folder = earlier.trim().strip_prefix("cd ").and_then(|rest| rest.strip_suffix("&&"));
    let folder =
        folder.filter(|folder| !folder.contains(['&', ';', '\n'])).map(|it| it.trim().trim_matches(['\'', '"']));
    // All that may follow is the here-document's last line.
    let is_alone = (folder.is_some() || earlier.trim().is_empty()) && after.split_whitespace().count() <= 1;
    Some(InShell { patch, folder, is_alone })
}
