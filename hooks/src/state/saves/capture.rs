//! Copying what is at stake into the store, the most precious first, within the limits of size and time.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use checkrein_engine::binary::saves::{
    Commits, Doubt, File, FileState, Item, LARGEST_FILE, LARGEST_SAVE, MOST_FILES, Need, Staged, Stake, readable_size,
};

use super::commits;
use super::gap::Gap;
use super::record::{Content, Kept, LeftOut, Role, SavedFile, SavedRef};
use super::store::Store;
use crate::sys::git::Queries;
use crate::sys::git_files::GitIndex;
use crate::sys::process::Streams;
use crate::sys::{files, nodes, os, os_text};

/// The most that is spent on what is also elsewhere.
const LARGEST_SPARE: u64 = 16 << 20;
/// A slow disk's, for telling whether a file can be copied in the time that is left.
const BYTES_PER_SECOND: f64 = 50e6;

pub struct Capture<'a> {
    store: &'a Store,
    deadline: Instant,
    /// Files as the last checkpoint had them: by path, or for a staged version by git's id.
    known: BTreeMap<&'a str, &'a SavedFile>,
    pub largest_file: u64,
    pub room: u64,
    spare_room: u64,
    pub kept: Kept,
    /// Each thing that was not copied, with what it called for.
    pub gaps: Vec<(Need, Gap)>,
}

/// Those of `stakes` that a save would hold, the most precious first, and each once.
pub fn worth_saving(mut stakes: Vec<Stake>) -> Vec<Stake> {
    let mut indexes: BTreeMap<PathBuf, Option<GitIndex>> = BTreeMap::new();
    let mut is_in_git = |path: &Path| {
        let root = path.ancestors().skip(1).find(|folder| folder.join(".git").exists())?;
        let index = indexes.entry(root.to_owned()).or_insert_with(|| GitIndex::of(root)).as_ref()?;
        Some(index.has(&fs::symlink_metadata(path).ok()?))
    };
    stakes.sort_by_key(|stake| (std::cmp::Reverse(stake.need), stake.file().map_or(0, |file| file.size >> 20)));
    let mut seen = BTreeSet::new();
    stakes.retain(|stake| match &stake.item {
        Item::File(File { path, state: FileState::Named, .. }) if is_in_git(&os_text::to_path(path)) == Some(true) => {
            false
        }
        Item::File(file) => seen.insert(file.path.clone()),
        Item::Staged(staged) => seen.insert(format!("{} {}", staged.blob, staged.path)),
        Item::Commits(commits) => commits.holder.is_some() && seen.insert(commits.tip().to_owned()),
        Item::Unknown(_) => true,
    });
    stakes
}

/// The working trees of which `stakes` call for a checkpoint. They share a deadline, so the project comes first.
pub fn trees_to_checkpoint<'a>(stakes: &'a [Stake], project: &'a str) -> Vec<&'a str> {
    let tree = |stake: &'a Stake| match &stake.item {
        Item::Unknown(Doubt::Anywhere(tree)) => Some(&**tree),
        Item::Unknown(doubt) => doubt.calls_for_checkpoint().then_some(project),
        _ => None,
    };
    let mut trees: Vec<_> = stakes.iter().filter_map(tree).collect();
    trees.sort_by_key(|tree| (*tree != project, *tree));
    trees.dedup();
    trees
}

impl<'a> Capture<'a> {
    pub fn new(store: &'a Store, deadline: Instant) -> Self {
        let (known, kept, gaps) = Default::default();
        let (largest_file, room, spare_room) = (LARGEST_FILE, LARGEST_SAVE, LARGEST_SPARE);
        Capture { store, deadline, known, largest_file, room, spare_room, kept, gaps }
    }

    /// Files that have not changed since `earlier` are then not read again.
    pub fn knowing(self, earlier: &'a Kept) -> Self {
        let known = earlier.files.iter().map(|file| (file.role.blob().unwrap_or(&file.path), file));
        Capture { known: known.collect(), ..self }
    }

    /// `project` is what a doubt with no path of its own is about.
    pub fn add(&mut self, stake: &Stake, project: &str) {
        let (path, result) = match &stake.item {
            Item::File(file) => {
                let role = match stake.need {
                    Need::Nothing if file.state == FileState::Committed || file.size == 0 => Role::Filler,
                    Need::Nothing if file.state == FileState::GitData => Role::Filler,
                    Need::Nothing => Role::Spare,
                    _ => Role::Work,
                };
                (&*file.path, self.add_file(&file.path, role, stake.need))
            }
            Item::Staged(staged) => (&*staged.path, self.add_staged(staged, stake.need)),
            Item::Commits(commits) => (&*commits.folder, self.add_commits(commits, stake.need)),
            Item::Unknown(Doubt::TooMany(folder)) => {
                (&**folder, Err(Gap::TooLarge("files, so a part of it may be missing".to_owned())))
            }
            Item::Unknown(Doubt::OutOfTime) => (project, Err(Gap::OutOfTime)),
            Item::Unknown(_) => return,
        };
        if let Err(gap) = result {
            self.leave_out(path, stake.need, gap);
        }
    }

    pub fn leave_out(&mut self, path: &str, need: Need, gap: Gap) {
        self.kept.left_out.push(LeftOut { path: path.to_owned(), why: gap.to_string() });
        self.gaps.push((need, gap));
    }

    pub fn add_file(&mut self, path: &str, role: Role, need: Need) -> Result<(), Gap> {
        let on_disk = os_text::to_path(path);
        let Some(metadata) = files::if_present(fs::symlink_metadata(&on_disk))? else { return Ok(()) };
        let stamp = nodes::settled_stamp(&metadata);
        let content = if metadata.is_symlink() {
            Content::Link(os_text::from_os(fs::read_link(&on_disk)?))
        } else if metadata.is_file() {
            self.copy(path, &metadata, stamp.as_deref(), need)?
        } else if metadata.is_dir() && role == Role::Filler {
            Content::Folder
        } else {
            return Ok(());
        };
        let size = if metadata.is_file() { metadata.len() } else { 0 };
        self.note_folders(path);
        self.kept.files.push(SavedFile {
            path: path.to_owned(),
            mode: os::mode(&metadata),
            size,
            content,
            role,
            stamp,
        });
        Ok(())
    }

    fn copy(&mut self, path: &str, metadata: &Metadata, stamp: Option<&str>, need: Need) -> Result<Content, Gap> {
        self.take_room(metadata.len(), need)?;
        let unchanged = self.known.get(path).filter(|known| stamp.is_some() && known.stamp.as_deref() == stamp);
        if let Some(SavedFile { content: Content::Bytes(name), .. }) = unchanged
            && self.store.renew(name)
        {
            return Ok(Content::Bytes(name.clone()));
        }
        if Instant::now() + Duration::from_secs_f64(metadata.len() as f64 / BYTES_PER_SECOND) > self.deadline {
            return Err(Gap::OutOfTime);
        }
        let on_disk = os_text::to_path(path);
        let bytes =
            nodes::read(&on_disk, self.largest_file).map_err(|error| Gap::Unreadable(format!("{path}: {error}")))?;
        Ok(Content::Bytes(self.store.put_content(&bytes)?))
    }

    fn take_room(&mut self, size: u64, need: Need) -> Result<(), Gap> {
        if size > self.largest_file {
            return Err(Gap::TooLarge(format!("{} for a file", readable_size(self.largest_file))));
        }
        let room = if need == Need::Nothing { &mut self.spare_room } else { &mut self.room };
        let left = room.checked_sub(size).filter(|_| self.kept.files.len() < MOST_FILES);
        *room = left.ok_or_else(|| Gap::TooLarge("one save".to_owned()))?;
        Ok(())
    }

    fn note_folders(&mut self, path: &str) {
        let previous = self.kept.files.last().map_or("", |file| &file.path);
        for (end, _) in path.rmatch_indices('/').take_while(|(end, _)| !previous.starts_with(&path[..=*end])) {
            let mode = fs::metadata(os_text::to_path(&path[..=end])).map(|folder| os::mode(&folder));
            if let Some(mode) = mode.ok().filter(|mode| *mode != nodes::USUAL_FOLDER_MODE) {
                self.kept.folder_modes.insert(path[..end].to_owned(), mode);
            }
        }
    }

    fn add_staged(&mut self, staged: &Staged, need: Need) -> Result<(), Gap> {
        let (size, content) = self.copy_staged(staged)?;
        let role = if need == Need::Nothing { Role::SpareStaged } else { Role::Staged };
        let (path, role) = (staged.path.clone(), role(staged.blob.clone()));
        self.kept.files.push(SavedFile { path, mode: staged.mode & 0o777, size, content, role, stamp: None });
        Ok(())
    }

    fn copy_staged(&mut self, staged: &Staged) -> Result<(u64, Content), Gap> {
        const LINK: u32 = 0o120000;
        let known = self.known.get(&*staged.blob).copied().filter(|_| staged.mode != LINK);
        if let Some(SavedFile { size, content: Content::Bytes(name), .. }) = known
            && self.store.renew(name)
        {
            self.take_room(*size, Need::Copy)?;
            return Ok((*size, Content::Bytes(name.clone())));
        }
        let streams = Streams { limit: self.largest_file, ..Streams::default() };
        let bytes = Queries::until(self.deadline).run(&staged.tree, &["cat-file", "blob", &staged.blob], streams)?;
        let size = bytes.len() as u64;
        self.take_room(size, Need::Copy)?;
        Ok(match staged.mode {
            LINK => (size, Content::Link(os_text::from_bytes(&bytes))),
            _ => (size, Content::Bytes(self.store.put_content(&bytes)?)),
        })
    }

    /// Where the ref stood is kept even if its commits cannot be, since git holds on to them for weeks.
    fn add_commits(&mut self, stake: &Commits, need: Need) -> Result<(), Gap> {
        let git = Queries::until(self.deadline);
        let (id, subject) = stake.listed[0].clone();
        let saved = SavedRef { name: stake.holder.clone().unwrap_or_default(), id, subject, is_current: false };
        let mut history = commits::history(&git, &stake.folder, vec![saved])?;
        let packed = (need > Need::Nothing).then(|| commits::pack(self.store, &git, &history, &stake.bases));
        let result = packed.transpose().map(|pack| history.packs.extend(pack));
        history.is_whole = stake.bases.is_empty() && !history.packs.is_empty();
        self.kept.histories.push(history);
        result
    }
}
