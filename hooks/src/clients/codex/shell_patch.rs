//! A patch that a transcript shows as given to `apply_patch` through the shell tool.

use std::path::Path;

use checkrein_engine::FileOperation;

use crate::sys::os_text;

pub struct ShellPatch<'a> {
    patch: &'a str,
    /// Where a leading `cd` went.
    folder: Option<&'a str>,
    pub is_alone: bool,
}

impl<'a> ShellPatch<'a> {
    pub fn find(command: &'a str) -> Option<Self> {
        let (before, rest) = command.split_at(command.find("*** Begin Patch")?);
        let (earlier, _) = before.rsplit_once("apply_patch").or_else(|| before.rsplit_once("applypatch"))?;
        let (patch, after) = rest.rsplit_once("*** End Patch").unwrap_or((rest, ""));
        let folder = earlier.trim().strip_prefix("cd ").and_then(|rest| rest.strip_suffix("&&"));
        let folder =
            folder.filter(|folder| !folder.contains(['&', ';', '\n'])).map(|it| it.trim().trim_matches(['\'', '"']));
        // All that may follow is the here-document's last line.
        let is_alone = (folder.is_some() || earlier.trim().is_empty()) && after.split_whitespace().count() <= 1;
        Some(ShellPatch { patch, folder, is_alone })
    }

    /// What it does, in a command that starts in `start`.
    pub fn operations(&self, start: &Path) -> Vec<FileOperation> {
        let folder = start.join(os_text::to_path(self.folder.unwrap_or("")));
        let mut operations = FileOperation::from_patch(self.patch);
        for path in operations.iter_mut().flat_map(FileOperation::paths_mut) {
            *path = os_text::from_os(folder.join(os_text::to_path(path)));
        }
        operations
    }
}
