//! Which projects' files the user has seen and accepted, pinned by content.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::graphs::Trouble;
use super::layer::Layer;
use super::listing::list;
use crate::hash::hex;
use crate::policy::cache::{CacheFile, SourceFile};
use crate::sys::{dirs, files};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Pins {
    v: u32,
    /// The digest of each trusted `.checkrein` folder, by its real path.
    projects: BTreeMap<String, String>,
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
    layer.folder.canonicalize().as_ref().unwrap_or(&layer.folder).to_string_lossy().into_owned()
}

impl Pins {
    pub fn load() -> io::Result<Pins> {
        let path = path()?;
        let Some(text) = files::if_present(files::read_text(&path, u64::MAX))? else {
            return Ok(Pins { v: VERSION, projects: BTreeMap::new() });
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
        match (!self.projects.is_empty()).then(|| self.projects.get(&key(layer))).flatten() {
            None => Trust::Never,
            Some(pinned) if *pinned == digest(layer) => Trust::Current,
            Some(_) => Trust::Changed,
        }
    }

    /// Stores `digest` for the layer, or with `None` withdraws trust.
    pub fn pin(&mut self, layer: &Layer, digest: Option<String>) -> io::Result<()> {
        match digest {
            Some(digest) => self.projects.insert(key(layer), digest),
            None => self.projects.remove(&key(layer)),
        };
        files::write_private(&path()?, &[&serde_json::to_vec_pretty(self)?, b"\n"])
    }
}

/// Covers the name and content of each file that the layer reads, graphs outside its folder included.
pub fn digest(layer: &Layer) -> String {
    let mut trouble = Trouble::default();
    let mut sources = list(&layer.config_path(), &[], &mut trouble.problems);
    sources.extend(layer.rule_files(&mut trouble.problems));
    sources.extend(layer.graphs().iter().flat_map(|graph| graph.files(&mut trouble)));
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
