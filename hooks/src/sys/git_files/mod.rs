//! Reading a repository's own files, where starting git would take longer than all the rest of a call.
//!
//! Only the usual layout is understood. `None` always means "not known here", and git is then asked.

mod filters;
mod hazards;
mod index;
mod layout;
mod objects;
mod pack;
mod refs;
#[cfg(all(test, unix))]
mod tests;

use std::env;
use std::path::{Path, PathBuf};

use crate::hash::hex;
pub use filters::has_no_filters;
pub use index::GitIndex;
use layout::{own_folder, small_file};
use objects::{Id, Objects};
use refs::Refs;

/// With any of these, git would look at other files than we do.
const REDIRECTING: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"];

pub struct GitFiles {
    root: PathBuf,
    refs: Refs,
    objects: Objects,
}

impl GitFiles {
    /// For the working tree whose top is `root`.
    pub fn of(root: &Path) -> Option<GitFiles> {
        let own = own_folder(root);
        let shared = own.join(small_file(&own.join("commondir"))?.unwrap_or_default());
        let config = small_file(&shared.join("config"))??.to_ascii_lowercase();
        let has_key = |key| config.lines().any(|line| line.trim_start().starts_with(key));
        // A submodule's names the tree that it is in anyway.
        let has_other_tree = has_key("worktree =") && own == root.join(".git");
        let is_unusual = has_key("objectformat") || has_key("refstorage") || has_other_tree;
        if is_unusual || REDIRECTING.iter().any(|name| env::var_os(name).is_some()) {
            return None;
        }
        let objects = Objects::in_folder(shared.join("objects"));
        Some(GitFiles { root: root.to_owned(), refs: Refs::new(own, shared), objects })
    }

    /// The full name of the branch that is checked out, or `HEAD` if none is.
    pub fn head_name(&self) -> Option<String> {
        self.refs.head_name()
    }

    /// The name and id of each ref below `folder`, such as `refs/heads`, in git's order.
    pub fn refs_in(&self, folder: &str) -> Option<Vec<(String, String)>> {
        let whole = |(name, id): (String, Id)| self.objects.contains(&id).then(|| (name, hex(&id)));
        self.refs.below(folder)?.into_iter().map(whole).collect()
    }

    pub fn has_ref(&self, name: &str) -> Option<bool> {
        Some(self.refs.find(name)?.is_some())
    }

    /// The id and subject of the commit at the ref of this full name.
    pub fn tip(&self, name: &str) -> Option<(String, String)> {
        let id = self.refs.find(name)??;
        Some((hex(&id), self.objects.commit(&id)?.subject))
    }

    /// The first paragraph of a commit's message, on one line.
    pub fn subject(&self, id: &str) -> Option<String> {
        Some(self.objects.commit(&objects::parse_id(id.as_bytes())?)?.subject)
    }
}
