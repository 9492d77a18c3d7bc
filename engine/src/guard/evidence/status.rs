//! What git reports about a working tree.

use crate::guard::disk::{exists, is_working_tree};
use crate::host::{FileKind, Host};
use crate::paths;
use crate::stakes::{File, FileState, Item, Need, Staged, Stake};

/// More paths than this do not go on one command line.
pub const MOST_ARGUMENTS: usize = 500;

#[derive(Clone, Copy)]
pub struct WorkingTree<'a> {
    pub host: &'a dyn Host,
    pub root: &'a str,
}

/// With absolute paths. A whole folder is one entry if it is ignored, or is another repository.
#[derive(Default)]
pub struct Status {
    pub changes: Vec<Change>,
    pub untracked: Vec<String>,
    pub ignored: Vec<String>,
}

/// A tracked path. The letters are its state in the index and in the working tree, with `.` for unchanged.
pub struct Change {
    pub path: String,
    pub staged: u8,
    pub unstaged: u8,
    pub is_conflict: bool,
    pub is_submodule: bool,
    /// It may only have been touched. Only its content filter, which is not run, could tell.
    pub is_doubtful: bool,
    mode: u32,
    blob: String,
}

/// The tracked paths, by whether `git status` looks into them.
#[derive(Default)]
pub struct Index {
    pub submodules: Vec<String>,
    /// Marked as unchanged, and changed all the same.
    pub assumed_unchanged: Vec<String>,
    /// The same for the skip-worktree mark, with which a reset leaves them alone.
    pub skipped: Vec<String>,
    pub plain: Vec<String>,
}

impl Change {
    /// From a line of `git status --porcelain=v2` that starts with `1` or `u`.
    fn read(line: &str, root: &str) -> Option<Change> {
        let is_conflict = line.starts_with('u');
        let fields: Vec<&str> = line.splitn(if is_conflict { 11 } else { 9 }, ' ').collect();
        let [_, states, submodule, _, mode, _, _, blob, .., path] = fields[..] else { return None };
        let [staged, unstaged] = *states.as_bytes() else { return None };
        Some(Change {
            path: paths::absolute(root, path),
            staged,
            unstaged,
            is_conflict,
            is_submodule: submodule.starts_with('S'),
            is_doubtful: false,
            mode: u32::from_str_radix(mode, 8).ok()?,
            blob: blob.to_owned(),
        })
    }

    /// Whether the file on disk has content that the index lacks. A deletion has none.
    pub fn has_unstaged_work(&self) -> bool {
        self.is_conflict || !matches!(self.unstaged, b'.' | b'D')
    }

    pub fn has_staged_work(&self) -> bool {
        !self.is_conflict && !matches!(self.staged, b'.' | b'D')
    }

    /// Whether the file on disk has content that no commit has.
    pub fn has_work(&self) -> bool {
        self.has_unstaged_work() || (self.has_staged_work() && self.unstaged == b'.')
    }
}

impl WorkingTree<'_> {
    pub fn file(&self, path: String, state: FileState, need: Need) -> Stake {
        let size = self.host.file_size(&path).unwrap_or(0);
        Stake { item: Item::File(File { path, size, state, tree: Some(self.root.to_owned()) }), need }
    }

    /// A path in this tree, as seen from its top.
    pub fn relative<'p>(&self, path: &'p str) -> &'p str {
        path.strip_prefix(self.root).map_or(path, |below| below.trim_start_matches('/'))
    }

    /// The file of `change`, as it is on disk.
    pub fn changed(&self, change: &Change, need: Need) -> Stake {
        let stake = self.file(change.path.clone(), FileState::Changed, need);
        if change.is_doubtful && !change.has_staged_work() { stake.at_most(Need::CopyOrStop) } else { stake }
    }

    /// The staged version of `change`, if that is not the one on disk.
    pub fn staged(&self, change: &Change, need: Need) -> Option<Stake> {
        let Change { path, blob, mode, .. } = change;
        let staged = Staged { path: path.clone(), tree: self.root.to_owned(), blob: blob.clone(), mode: *mode };
        let is_only_staged = change.has_staged_work() && change.unstaged != b'.' && !change.is_submodule;
        is_only_staged.then_some(Stake { item: Item::Staged(staged), need })
    }

    /// `pathspecs` are as seen from `folder`. Without `with_others`, only tracked paths are listed.
    pub fn status(&self, folder: &str, pathspecs: &[&str], with_others: bool) -> Option<Status> {
        // Looking inside a submodule would run the programs that its own configuration names.
        let query = ["status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=dirty"];
        let others = if with_others { ["-uall", "--ignored=matching", "--"] } else { ["-uno", "--ignored=no", "--"] };
        let output = self.host.git(folder, &[&query[..], &others, pathspecs].concat())?;
        let mut status = Status::default();
        for line in output.split_terminator('\0') {
            match line.split_once(' ')? {
                ("?", path) => status.untracked.push(paths::absolute(self.root, path)),
                ("!", path) => status.ignored.push(paths::absolute(self.root, path)),
                ("#", _) => {}
                _ => status.changes.push(Change::read(line, self.root)?),
            }
        }
        Some(status)
    }

    pub fn index(&self, folder: &str, pathspecs: &[&str]) -> Option<Index> {
        let query = ["ls-files", "-z", "--stage", "-v", "--full-name", "--"];
        let listing = self.host.git(folder, &[&query, pathspecs].concat())?;
        let (mut index, mut marked) = (Index::default(), Vec::new());
        for (details, path) in listing.split_terminator('\0').filter_map(|line| line.split_once('\t')) {
            let path = format!("{}/{path}", self.root.trim_end_matches('/'));
            match details.split(' ').collect::<Vec<_>>()[..] {
                [_, "160000", ..] => index.submodules.extend(is_working_tree(self.host, &path).then_some(path)),
                ["H" | "M", ..] => index.plain.push(path),
                // A sparse checkout marks the files that it leaves out in the same way.
                [mark, _, blob, _] if exists(self.host, &path) => {
                    marked.push((path, blob, mark.eq_ignore_ascii_case("S")))
                }
                _ => {}
            }
        }
        marked.retain(|(path, ..)| self.host.file_kind(path) != Some(FileKind::Link));
        for batch in marked.chunks(MOST_ARGUMENTS) {
            let mut query = vec!["hash-object", "--no-filters", "--"];
            query.extend(batch.iter().map(|(path, ..)| path.as_str()));
            let blobs_on_disk = self.host.git(self.root, &query).unwrap_or_default();
            let mut blobs_on_disk = blobs_on_disk.lines();
            for (path, _, is_skipped) in batch.iter().filter(|(_, blob, _)| blobs_on_disk.next() != Some(blob)) {
                let list = if *is_skipped { &mut index.skipped } else { &mut index.assumed_unchanged };
                list.push(path.clone());
            }
        }
        Some(index)
    }
}
