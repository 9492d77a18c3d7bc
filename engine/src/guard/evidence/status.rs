//! What git reports about a working tree.

use crate::host::{FileKind, Host};
use crate::paths;
use crate::shell::is_known;

/// One line of `git status`. The letters are its state in the index and in the working tree.
pub struct Entry {
    pub staged: u8,
    pub unstaged: u8,
    pub path: String,
}

impl Entry {
    pub fn is_conflict(&self) -> bool {
        self.staged == b'U' || self.unstaged == b'U' || (self.staged == b'A' && self.unstaged == b'A')
    }

    /// Whether it has content that is in no commit. A deletion has none.
    pub fn holds_work(&self) -> bool {
        self.staged == b'U' || [self.staged, self.unstaged].iter().any(|state| !matches!(state, b' ' | b'D'))
    }
}

/// The status of `pathspecs`, with paths from the repository's root.
pub fn status(host: &dyn Host, folder: &str, with_untracked: bool, pathspecs: &[&str]) -> Option<Vec<Entry>> {
    // Looking inside a submodule would run the programs that its own configuration names.
    let untracked = if with_untracked { "--untracked-files=all" } else { "--untracked-files=no" };
    let query = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty", untracked, "--"];
    let output = (is_known(folder) && pathspecs.iter().all(|path| is_known(path)))
        .then(|| host.git(folder, &[&query, pathspecs].concat()))??;
    let entry = |line: &str| {
        Some(Entry {
            staged: *line.as_bytes().first()?,
            unstaged: *line.as_bytes().get(1)?,
            path: line.get(3..)?.to_owned(),
        })
    };
    output.split_terminator('\0').map(entry).collect()
}

/// What `git status` does not look into under `pathspecs`.
#[derive(Default)]
pub struct BlindSpots {
    pub submodules: Vec<String>,
    pub assumed_unchanged: Vec<String>,
}

pub fn blind_spots(host: &dyn Host, folder: &str, pathspecs: &[&str]) -> Option<BlindSpots> {
    let listing = host.git(folder, &[&["ls-files", "-z", "--stage", "-v", "--"], pathspecs].concat())?;
    let mut spots = BlindSpots::default();
    for (details, path) in listing.split_terminator('\0').filter_map(|line| line.split_once('\t')) {
        // A sparse checkout marks the files that it leaves out in the same way.
        let is_present = || host.file_kind(&paths::absolute(folder, path)) != Some(FileKind::Missing);
        if details[1..].starts_with(" 160000") {
            spots.submodules.push(path.to_owned());
        } else if details.starts_with(|tag: char| tag.is_lowercase() || tag == 'S') && is_present() {
            spots.assumed_unchanged.push(path.to_owned());
        }
    }
    Some(spots)
}
