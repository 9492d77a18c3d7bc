//! What `ExitWorktree` would remove. Its input names neither the worktree nor the branch.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::clients::event::{Equivalent, Origin};
use crate::history::lines::Lines;
use crate::json::Object;
use crate::sys::files::RealPath;
use crate::sys::git::Queries;
use crate::sys::{files, os_text};

const INSTEAD: &str = "With action \"keep\", it leaves the worktree and its branch in place.";

struct Worktree {
    path: PathBuf,
    /// The one that Claude Code made with it. It deletes no other, whichever is checked out by then.
    branch: Option<String>,
}

/// `None` if the call removes nothing. Otherwise `origin` moves to the main checkout, where the session goes on and
/// `undo` will be run.
pub fn removal(input: &Object, origin: &mut Origin) -> Option<Equivalent> {
    if input.word("action") != "remove" {
        return None;
    }
    let recorded = origin.transcript.as_deref().and_then(recorded).filter(|tree| tree.path.is_dir());
    let Worktree { path, branch } = recorded.or_else(|| around(Path::new(origin.folder.as_deref()?)))?;
    let tree = &*os_text::from_os(&path);
    let Some(repository) = repository_of(&path) else {
        // A hook of the user's made it, with something other than git.
        return Some(Equivalent { command: shell_words::join(["rm", "-r", tree]), instead: INSTEAD });
    };
    origin.folder = Some(os_text::from_os(repository).strip_suffix("/.git").unwrap_or(tree).to_owned());

    let has_branch = |name: &String| {
        let listing = Queries::default().ask(tree, &["for-each-ref", &format!("refs/heads/{name}")]);
        listing.is_none_or(|listing| !listing.is_empty())
    };
    let deletion = branch.filter(has_branch).map(|name| format!("; git branch -D {}", shell_words::quote(&name)));
    let force = if matches!(input.get("discard_changes").raw(), "true" | "\"true\"") { " --force" } else { "" };
    let command = format!("git worktree remove{force} {}{}", shell_words::quote(tree), deletion.unwrap_or_default());
    Some(Equivalent { command, instead: INSTEAD })
}

/// The session's worktree, by the last record of one in its transcript.
fn recorded(transcript: &Path) -> Option<Worktree> {
    let (mut lines, mut session) = (Lines::open(transcript).ok()?, Value::Null);
    while let Ok(Some(line)) = lines.next() {
        if line.starts_with(br#"{"type":"worktree-state""#) {
            session = serde_json::from_slice::<Value>(line).unwrap_or_default()["worktreeSession"].clone();
        }
    }
    let branch = session["worktreeBranch"].as_str().map(str::to_owned);
    Some(Worktree { path: session["worktreePath"].as_str()?.into(), branch })
}

/// For a session that keeps no transcript.
fn around(folder: &Path) -> Option<Worktree> {
    let path = folder.ancestors().find(|above| repository_of(above).is_some())?;
    Some(Worktree { path: path.to_owned(), branch: Some(format!("worktree-{}", path.file_name()?.to_str()?)) })
}

/// The git folder that `tree` shares with the main checkout, if it is a linked worktree.
fn repository_of(tree: &Path) -> Option<PathBuf> {
    let read = |path: PathBuf| files::read_text(&path, 64 << 10).ok();
    let own = tree.join(read(tree.join(".git"))?.strip_prefix("gitdir: ")?.trim_end());
    own.join(read(own.join("commondir"))?.trim_end()).real().ok()
}
