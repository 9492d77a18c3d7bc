//! One save or checkpoint. Paths are absolute, and content is named by its SHA-256.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sys::os_text;

pub const LONGEST_CAUSE: usize = 1000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub time: String,
    pub kind: Kind,
    pub session: String,
    /// The project.
    pub folder: String,
    /// The call, or the start of the person's message. Redacted.
    pub cause: String,
    #[serde(flatten)]
    pub kept: Kept,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// What a call was about to destroy.
    Save,
    /// All that was not committed or pushed when the person sent a message.
    Checkpoint,
    /// The same, before a call whose harm could not be told.
    Snapshot,
    /// What an undo replaced.
    Undo,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Kept {
    pub files: Vec<SavedFile>,
    /// The mode of each folder above them that had an unusual one.
    pub folder_modes: BTreeMap<String, u32>,
    pub histories: Vec<History>,
    pub left_out: Vec<LeftOut>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SavedFile {
    pub path: String,
    pub mode: u32,
    pub size: u64,
    pub content: Content,
    pub role: Role,
    /// While this is the same, the next checkpoint need not read the file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stamp: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Bytes(String),
    Link(String),
    Folder,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Work,
    /// Of little worth or kept elsewhere too, so an `undo` that names no save is not about it.
    Spare,
    /// The version in git's index, with git's id for it.
    Staged(String),
    /// The same, and spare: a newer version took its place, or it is another worktree's.
    SpareStaged(String),
    /// It only makes a restored folder whole, and so never replaces anything.
    Filler,
}

/// Where some refs of one repository stood.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// Git's own folder, which linked trees share.
    pub repository: String,
    pub refs: Vec<SavedRef>,
    /// Git's packs of the commits, each of which may rest on those before it.
    pub packs: Vec<String>,
    /// The packs need nothing else, so a new repository can take them.
    pub is_whole: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SavedRef {
    /// `refs/heads/fix`, `refs/remotes/origin/fix`, `stash@{0}`, `HEAD` or `worktrees/NAME/HEAD`.
    pub name: String,
    pub id: String,
    pub subject: String,
    /// It was checked out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_current: bool,
}

/// A file, or a folder with all in it, that was not copied.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    pub path: String,
    pub why: String,
}

impl Record {
    pub fn new(kind: Kind, session: &str, folder: &str, cause: &str, kept: Kept) -> Self {
        // More is redacted than is kept, so that a secret across the cut is still recognised.
        let redacted = checkrein_engine::redact(&cause[..cause.floor_char_boundary(4 * LONGEST_CAUSE)]);
        let cause = redacted[..redacted.floor_char_boundary(LONGEST_CAUSE)].to_owned();
        let (time, session, folder) = (format!("{:.6}", Timestamp::now()), session.to_owned(), folder.to_owned());
        Record { time, kind, session, folder, cause, kept }
    }

    pub fn time(&self) -> Timestamp {
        self.time.parse().unwrap_or_default()
    }
}

impl Kept {
    pub fn is_empty(&self) -> bool {
        self.files.iter().all(|file| file.role == Role::Filler) && self.refs().next().is_none()
    }

    /// Whether a file at or below `path` is in it, or was left out of it.
    pub fn mentions(&self, path: &Path) -> bool {
        let mut paths = self.files.iter().map(|file| &file.path).chain(self.left_out.iter().map(|it| &it.path));
        paths.any(|saved| os_text::to_path(saved).starts_with(path))
    }

    pub fn refs(&self) -> impl Iterator<Item = &SavedRef> {
        self.histories.iter().flat_map(|history| &history.refs)
    }

    /// The names of all the content that it needs.
    pub fn contents(&self) -> impl Iterator<Item = &str> {
        let of_files = self.files.iter().filter_map(|file| match &file.content {
            Content::Bytes(name) => Some(name),
            _ => None,
        });
        of_files.chain(self.histories.iter().flat_map(|history| &history.packs)).map(String::as_str)
    }
}

impl Role {
    /// Git's id for it, if it is a staged version.
    pub fn blob(&self) -> Option<&str> {
        if let Role::Staged(blob) | Role::SpareStaged(blob) = self { Some(blob) } else { None }
    }
}

impl SavedRef {
    pub fn is_stash(&self) -> bool {
        self.name.starts_with("stash@")
    }

    /// The name of the branch, here or on its remote.
    pub fn branch(&self) -> Option<&str> {
        let on_remote = || Some(self.name.strip_prefix("refs/remotes/")?.split_once('/')?.1);
        self.name.strip_prefix("refs/heads/").or_else(on_remote)
    }
}
