//! The patch text of Codex's and opencode's `apply_patch`.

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
