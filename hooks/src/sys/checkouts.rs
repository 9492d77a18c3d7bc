//! Which checkouts belong to one repository. Git is not run, since its files say enough and the hook has no time.

use std::path::{Path, PathBuf};

use crate::sys::files;
use crate::sys::files::RealPath;

pub fn is_checkout(folder: &Path) -> bool {
    folder.join(".git").symlink_metadata().is_ok()
}

/// The root of the project around `start`.
pub fn marked_folder(start: &Path) -> Option<&Path> {
    let marked = |marker| start.ancestors().find(|folder| folder.join(marker).symlink_metadata().is_ok());
    marked(".git").or_else(|| marked(".checkrein"))
}

/// The real path of the git folder that all worktrees of `checkout`'s repository share.
pub fn repository(checkout: &Path) -> Option<PathBuf> {
    shared_by_worktree(checkout).or_else(|| checkout.join(".git").real().ok())
}

pub fn is_linked_worktree(checkout: &Path) -> bool {
    shared_by_worktree(checkout).is_some()
}

/// `None` unless `worktree` is a linked one, of a repository that is not bare.
pub fn main_checkout(worktree: &Path) -> Option<PathBuf> {
    shared_by_worktree(worktree).filter(|shared| shared.ends_with(".git"))?.parent().map(Path::to_owned)
}

/// Any folder can hold a `.git` file that claims a repository, so the repository has to name the worktree in turn.
fn shared_by_worktree(worktree: &Path) -> Option<PathBuf> {
    let read = |path: &Path| files::read_text(path, 64 << 10).ok();
    let link = worktree.join(".git");
    let record = worktree.join(read(&link)?.strip_prefix("gitdir: ")?.trim_end()).real().ok()?;
    let named_in = |file| record.join(read(&record.join(file))?.trim_end()).real().ok();
    let shared = named_in("commondir")?;
    let is_named_back = named_in("gitdir")? == worktree.real().ok()?.join(".git");
    (is_named_back && record.parent()? == shared.join("worktrees")).then_some(shared)
}
