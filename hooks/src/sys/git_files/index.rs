//! A working tree's index. `gitformat-index(5)` has the format.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::Path;
use std::time::SystemTime;

use super::layout::own_folder;
use super::objects::{Id, SUBMODULE_MODE, take, take_offset, take_until};
use crate::sys::{nodes, os};

const LARGEST: u64 = 256 << 20;
const LONGEST_PATH: usize = 4096;
/// Where things are in an entry, which starts with the times that the file had when it was added.
const INODE: usize = 20;
const MODE: usize = 24;
const SIZE: usize = 36;
const ID: usize = 40;
const FLAGS: usize = 60;
const FIXED_PART: usize = 62;
/// The flag for an entry that has more flags.
const IS_EXTENDED: u8 = 0x40;

pub struct GitIndex {
    bytes: Vec<u8>,
    written: SystemTime,
}

pub struct Entry<'a> {
    pub path: Cow<'a, [u8]>,
    fixed: &'a [u8; FIXED_PART],
}

pub struct Contents<'a> {
    /// In the order of their paths.
    pub entries: Vec<Entry<'a>>,
    /// The trees that git knows some folders' entries to make. A path ends in a slash, or is empty.
    pub trees: BTreeMap<Vec<u8>, Id>,
}

impl Entry<'_> {
    pub fn mode_and_id(&self) -> Option<(u32, Id)> {
        Some((u32::from_be_bytes(take(&mut &self.fixed[MODE..])?), take(&mut &self.fixed[ID..])?))
    }

    /// Whether it is a submodule, or has a mark such as assume-unchanged or skip-worktree.
    pub fn is_overlooked(&self) -> bool {
        const IS_ASSUMED_UNCHANGED: u8 = 0x80;
        self.fixed[FLAGS] & (IS_ASSUMED_UNCHANGED | IS_EXTENDED) != 0
            || self.mode_and_id().is_none_or(|(mode, _)| mode == SUBMODULE_MODE)
    }

    pub fn is_within(&self, folder: &[u8]) -> bool {
        self.path.strip_prefix(folder).is_some_and(|below| matches!(below, [] | [b'/', ..]))
    }
}

impl GitIndex {
    pub fn of(root: &Path) -> Option<GitIndex> {
        let path = own_folder(root).join("index");
        let written = fs::metadata(&path).ok()?.modified().ok()?;
        Some(GitIndex { bytes: nodes::read(&path, LARGEST).ok()?, written })
    }

    /// Whether git has the file's content. Its times are simply searched for, which works in any kind of index.
    pub fn has(&self, file: &Metadata) -> bool {
        memchr::memmem::find_iter(&self.bytes, times(file).as_flattened()).any(|at| self.fits(&self.bytes[at..], file))
    }

    /// Whether `file` is still what was added as `entry`.
    pub(super) fn is_unchanged(&self, entry: &Entry<'_>, file: &Metadata) -> bool {
        self.fits(entry.fixed, file)
    }

    fn fits(&self, entry: &[u8], file: &Metadata) -> bool {
        let has_word = |at: usize, number: u64| entry.get(at..at + 4) == Some(&(number as u32).to_be_bytes());
        // A file as young as the index may have changed again within the same clock tick.
        file.modified().is_ok_and(|modified| modified < self.written)
            && entry.starts_with(times(file).as_flattened())
            && has_word(INODE, os::version(file).inode)
            && has_word(SIZE, file.len())
    }

    /// `None` if there is a conflict, or the index is split or sparse.
    pub(super) fn contents(&self) -> Option<Contents<'_>> {
        let mut rest = self.bytes.strip_prefix(b"DIRC")?;
        let version = take(&mut rest).map(u32::from_be_bytes).filter(|version| (2..=4).contains(version))?;
        let count = u32::from_be_bytes(take(&mut rest)?) as usize;
        let mut entries: Vec<Entry<'_>> = Vec::with_capacity(count.min(rest.len() / FIXED_PART));
        for _ in 0..count {
            let previous = (version == 4).then(|| entries.last().map_or(&[][..], |entry| &entry.path));
            entries.push(take_entry(&mut rest, previous)?);
        }
        let mut trees = BTreeMap::new();
        while rest.len() > size_of::<Id>() {
            let (name, size) = (take::<4>(&mut rest)?, u32::from_be_bytes(take(&mut rest)?));
            let extension = rest.split_off(..size as usize)?;
            match &name {
                b"TREE" => trees = known_trees(extension)?,
                // A capital marks those that a reader may skip.
                [first, ..] if first.is_ascii_uppercase() => {}
                _ => return None,
            }
        }
        Some(Contents { entries, trees })
    }
}

fn times(file: &Metadata) -> [[u8; 4]; 4] {
    let os::FileVersion { changed, modified, .. } = os::version(file);
    [changed.0, changed.1, modified.0, modified.1].map(|number| (number as u32).to_be_bytes())
}

/// `previous` is the path before it, in the version that gives only how each path differs from that.
fn take_entry<'a>(rest: &mut &'a [u8], previous: Option<&[u8]>) -> Option<Entry<'a>> {
    const STAGE: u8 = 0x30;
    let length_before = rest.len();
    let fixed: &[u8; FIXED_PART] = rest.split_off(..FIXED_PART)?.try_into().ok()?;
    if fixed[FLAGS] & IS_EXTENDED != 0 {
        take::<2>(rest)?;
    }
    let path: Cow<'_, [u8]> = match previous {
        Some(previous) => {
            let kept = previous.len().checked_sub(take_offset(rest)?.try_into().ok()?)?;
            [&previous[..kept], take_until(rest, 0)?].concat().into()
        }
        None => {
            let path = take_until(rest, 0)?;
            let length = length_before - rest.len();
            rest.split_off(..length.next_multiple_of(8) - length)?;
            path.into()
        }
    };
    (fixed[FLAGS] & STAGE == 0 && path.len() <= LONGEST_PATH).then_some(Entry { path, fixed })
}

fn known_trees(mut extension: &[u8]) -> Option<BTreeMap<Vec<u8>, Id>> {
    let mut trees = BTreeMap::new();
    // Each folder above the next one, with how many of its folders are still to come.
    let mut above: Vec<(Vec<u8>, usize)> = Vec::new();
    while !extension.is_empty() {
        let name = take_until(&mut extension, 0)?;
        let (entries, folders) = str::from_utf8(take_until(&mut extension, b'\n')?).ok()?.split_once(' ')?;
        while above.pop_if(|(_, to_come)| *to_come == 0).is_some() {}
        let mut path = Vec::new();
        if let Some((parent, to_come)) = above.last_mut() {
            *to_come -= 1;
            path = Some([parent, name, b"/"].concat()).filter(|path| path.len() <= LONGEST_PATH)?;
        }
        if !entries.starts_with('-') {
            trees.insert(path.clone(), take(&mut extension)?);
        }
        above.push((path, folders.parse().ok()?));
    }
    Some(trees)
}
