//! Which projects' files the user has seen and accepted, pinned by content.
//!
//! A pin holds in every worktree of its repository that has the same content. It does not hold in another
//! repository, where the same words would run other scripts and loosen the guard over other work.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::graphs::Trouble;
use super::layer::Layer;
use super::listing::list;
use crate::hash::hex;
use crate::policy::cache::{CacheFile, SourceFile};
use crate::sys::files::RealPath;
use crate::sys::{checkouts, dirs, files};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Pins {
    v: u32,
    /// The digest of each trusted `.checkrein` folder, by its real path.
    projects: BTreeMap<String, String>,
    /// Each folder's place in its repository, so that a pin outlasts its worktree. Version 0.1.0 wrote none.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    places: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    Never,
    Changed,
    Current,
}

fn path() -> io::Result<PathBuf> {
    Ok(dirs::state()?.join("trust.json"))
}

fn key(layer: &Layer) -> String {
    layer.folder.real().as_ref().unwrap_or(&layer.folder).to_string_lossy().into_owned()
}

/// The same for a folder and its counterparts in the other worktrees of its repository.
fn place_in_repository(folder: &str) -> Option<String> {
    let folder = Path::new(folder);
    let checkout = folder.ancestors().skip(1).find(|above| checkouts::is_checkout(above))?;
    Some(checkouts::repository(checkout)?.join(folder.strip_prefix(checkout).ok()?).to_string_lossy().into_owned())
}

impl Pins {
    pub fn load() -> io::Result<Pins> {
        let path = path()?;
        let Some(text) = files::if_present(files::read_text(&path, u64::MAX))? else {
            return Ok(Pins { v: VERSION, projects: BTreeMap::new(), places: BTreeMap::new() });
        };
        match serde_json::from_str::<Pins>(&text) {
            Ok(pins) if pins.v == VERSION => Ok(pins),
            Ok(pins) => {
                Err(io::Error::other(format!("{} has version {}, from a newer checkrein", path.display(), pins.v)))
            }
            Err(error) => Err(io::Error::other(format!(
                "{} is damaged ({error}); delete it and trust your projects again",
                path.display()
            ))),
        }
    }

    pub fn trust_in(&self, layer: &Layer) -> Trust {
        if self.projects.is_empty() {
            return Trust::Never;
        }
        let (key, present) = (key(layer), LazyCell::new(|| digest(layer)));
        let is_current = |folder: &String| self.projects.get(folder).is_some_and(|pinned| *pinned == *present);
        if is_current(&key) {
            return Trust::Current;
        }
        match self.pinned_counterparts(&key) {
            folders if folders.is_empty() => Trust::Never,
            folders if folders.iter().any(is_current) => Trust::Current,
            _ => Trust::Changed,
        }
    }

    /// The folders in which the layer's files were trusted, with their digests.
    pub fn earlier(&self, layer: &Layer) -> Vec<(String, &str)> {
        let with_digest = |folder: String| {
            let digest = &*self.projects[&folder];
            (folder, digest)
        };
        self.pinned_counterparts(&key(layer)).into_iter().map(with_digest).collect()
    }

    pub fn has_digest(&self, digest: &str) -> bool {
        self.projects.values().any(|pinned| pinned == digest)
    }

    /// It takes the place of the pins in worktrees that are gone, or what they held would stay trusted for good.
    pub fn pin(&mut self, layer: &Layer, digest: String) -> io::Result<()> {
        let (_lock, key) = (self.lock()?, key(layer));
        self.forget(&key, |folder| !Path::new(folder).exists());
        self.places.extend(place_in_repository(&key).map(|place| (key.clone(), place)));
        self.projects.insert(key, digest);
        self.save()
    }

    /// In every worktree of the layer's repository.
    pub fn revoke(&mut self, layer: &Layer) -> io::Result<()> {
        let _lock = self.lock()?;
        self.forget(&key(layer), |_| true);
        self.save()
    }

    fn forget(&mut self, key: &str, is_due: impl Fn(&str) -> bool) {
        for folder in self.pinned_counterparts(key).iter().filter(|folder| is_due(folder)) {
            self.projects.remove(folder);
            self.places.remove(folder);
        }
    }

    /// Those that have a pin, of `key` itself and the same folder in other worktrees.
    fn pinned_counterparts(&self, key: &str) -> Vec<String> {
        let place = place_in_repository(key);
        let place_of = |folder: &str| self.places.get(folder).cloned().or_else(|| place_in_repository(folder));
        let is_counterpart = |folder: &&String| *folder == key || (place.is_some() && place_of(folder) == place);
        self.projects.keys().filter(is_counterpart).cloned().collect()
    }

    /// Takes in what another `trust` has stored since this one started, and keeps it out until the lock is dropped.
    fn lock(&mut self) -> io::Result<File> {
        let lock = files::lock_file(&dirs::state()?)?;
        // Some network file systems have no locks, and a race is the lesser harm.
        _ = lock.lock();
        *self = Pins::load()?;
        Ok(lock)
    }

    fn save(&self) -> io::Result<()> {
        files::write_private(&path()?, &[&serde_json::to_vec_pretty(self)?, b"\n"])
    }
}

/// Each file that the layer reads, graphs outside its folder included.
pub fn pinned_files(layer: &Layer) -> Vec<SourceFile> {
    let mut trouble = Trouble::default();
    let mut sources = list(&layer.config_path(), &[], &mut trouble.problems);
    sources.extend(layer.rule_files(&mut trouble.problems));
    sources.extend(layer.graphs().iter().flat_map(|graph| graph.files(&mut trouble)));
    sources
}

/// Covers the name and content of each of the [`pinned_files`].
pub fn digest(layer: &Layer) -> String {
    let sources = pinned_files(layer);
    let compute = || {
        let mut hasher = Sha256::new();
        for SourceFile { path, .. } in &sources {
            let name = path.strip_prefix(&layer.folder).unwrap_or(path).as_os_str().as_encoded_bytes();
            let content = files::open(path).and_then(|_| std::fs::read(path)).unwrap_or_default();
            hasher.update(Sha256::digest(name));
            hasher.update(Sha256::digest(content));
        }
        ((), hasher.finalize().to_vec())
    };
    let cache = CacheFile::new("pin", &layer.folder, &sources);
    hex(cache.read().unwrap_or_else(|| cache.rebuild(compute)).as_ref())
}
