//! Refs, as loose files and in `packed-refs`. A result of `Some(None)` says that there is no such ref.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use super::layout::small_file;
use super::objects::{Id, parse_id};
use crate::sys::{files, nodes, os_text};

/// As in git.
const LONGEST_CHAIN: usize = 5;
/// Past these, git is the faster.
const LARGEST_PACKED: u64 = 4 << 20;
const MOST_LOOSE: usize = 500;
const HEX_LENGTH: usize = 2 * size_of::<Id>();

pub struct Refs {
    /// The folder of this working tree's HEAD.
    own: PathBuf,
    shared: PathBuf,
    packed: OnceCell<Option<Vec<u8>>>,
}

impl Refs {
    pub fn new(own: PathBuf, shared: PathBuf) -> Self {
        Refs { own, shared, packed: OnceCell::new() }
    }

    pub fn head_name(&self) -> Option<String> {
        Some(self.loose("HEAD")??.strip_prefix("ref: ").unwrap_or("HEAD").to_owned())
    }

    /// What the ref of this full name points at.
    pub fn find(&self, name: &str) -> Option<Option<Id>> {
        let mut name = name.to_owned();
        for _ in 0..LONGEST_CHAIN {
            let Some(text) = self.loose(&name)? else { return self.find_packed(&name) };
            match text.strip_prefix("ref: ") {
                Some(target) => name = target.to_owned(),
                None => return parse_id(text.as_bytes()).map(Some),
            }
        }
        None
    }

    /// All that git could take `word` for. `None` if it may be anything but a ref's name, such as `HEAD~1` or an id.
    pub fn named(&self, word: &str) -> Option<Vec<Id>> {
        // `git describe` puts an id after `-g`.
        let may_be_id = word.rsplit("-g").next()?.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_plain = word.chars().all(|it| it.is_alphanumeric() || matches!(it, '/' | '.' | '_' | '-'));
        if may_be_id || !is_plain || word.starts_with('-') {
            return None;
        }
        let places = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"].map(|place| format!("{place}{word}"));
        let found = places.into_iter().chain([format!("refs/remotes/{word}/HEAD")]).map(|name| self.find(&name));
        Some(found.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// By their full names. The loose ones are read first, since git packs a ref before it removes the file.
    pub fn below(&self, folder: &str) -> Option<BTreeMap<String, Id>> {
        let (mut refs, mut pending) = (BTreeMap::new(), vec![folder.to_owned()]);
        while let Some(folder) = pending.pop() {
            let entries = files::if_present(fs::read_dir(self.shared.join(os_text::to_path(&folder)))).ok()?;
            for entry in entries.into_iter().flatten() {
                let entry = entry.ok().filter(|_| refs.len() < MOST_LOOSE)?;
                let name = format!("{folder}/{}", os_text::from_os(entry.file_name()));
                if entry.file_type().ok()?.is_dir() {
                    pending.push(name);
                } else if !name.ends_with(".lock") && !name.contains("/.") {
                    refs.extend(self.find(&name)?.map(|id| (name, id)));
                }
            }
        }
        let start = format!(" {folder}/");
        for line in self.packed()?.split(|byte| *byte == b'\n') {
            if let Some((id, name)) = line.split_at_checked(HEX_LENGTH).filter(|it| it.1.starts_with(start.as_bytes()))
            {
                refs.entry(os_text::from_bytes(&name[1..])).or_insert(parse_id(id)?);
            }
        }
        Some(refs)
    }

    fn loose(&self, name: &str) -> Option<Option<String>> {
        let is_own = !name.starts_with("refs/")
            || ["refs/bisect/", "refs/worktree/", "refs/rewritten/"].iter().any(|it| name.starts_with(it));
        let folder = if is_own { &self.own } else { &self.shared };
        let stays_inside = !name.starts_with('/') && !name.contains("..");
        stays_inside.then(|| small_file(&folder.join(os_text::to_path(name))))?
    }

    fn find_packed(&self, name: &str) -> Option<Option<Id>> {
        let (packed, ending) = (self.packed()?, format!(" {name}\n"));
        let ending = os_text::to_path(&ending);
        let Some(at) = memchr::memmem::find(packed, ending.as_os_str().as_encoded_bytes()) else { return Some(None) };
        parse_id(&packed[at.checked_sub(HEX_LENGTH)?..at]).map(Some)
    }

    fn packed(&self) -> Option<&[u8]> {
        let read = || files::if_present(nodes::read(&self.shared.join("packed-refs"), LARGEST_PACKED));
        self.packed.get_or_init(|| read().ok().map(Option::unwrap_or_default)).as_deref()
    }
}
