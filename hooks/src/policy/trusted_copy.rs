//! A project's files as they were when it was trusted, kept only to show later what has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use checkrein_engine::redact;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use similar::{ChangeTag, TextDiff};

use super::layer::Layer;
use super::trust::{Pins, pinned_files};
use crate::hash::hex;
use crate::state::versioned;
use crate::sys::{dirs, files};

/// Of all texts together. Config and rules come first, so it is a large graph that goes without.
const MOST_TEXT: u64 = 8 << 20;

#[derive(Serialize, Deserialize)]
pub struct TrustedCopy {
    /// In milliseconds.
    pub time: i64,
    /// By their names from the layer's folder.
    files: BTreeMap<String, CopiedFile>,
}

#[derive(Serialize, Deserialize)]
struct CopiedFile {
    sha256: String,
    /// `None` if it is too large, or is not text.
    text: Option<String>,
}

fn folder() -> io::Result<PathBuf> {
    Ok(dirs::state()?.join("trusted"))
}

fn path(digest: &str) -> io::Result<PathBuf> {
    Ok(folder()?.join(format!("{digest}.json")))
}

impl TrustedCopy {
    pub fn of(layer: &Layer) -> TrustedCopy {
        let (mut copied, mut room) = (BTreeMap::new(), MOST_TEXT);
        for source in pinned_files(layer) {
            let path = &source.path;
            let bytes = files::open(path).and_then(|_| fs::read(path)).unwrap_or_default();
            let text = files::read_lines(path, room).ok();
            room = room.saturating_sub(text.as_ref().map_or(0, |text| text.len() as u64));
            let name = path.strip_prefix(&layer.folder).unwrap_or(path).to_string_lossy().into_owned();
            copied.insert(name, CopiedFile { sha256: hex(&Sha256::digest(bytes)), text });
        }
        TrustedCopy { time: Timestamp::now().as_millisecond(), files: copied }
    }

    /// `None` if there is none that this version can read. Trust never depends on it.
    pub fn load(digest: &str) -> Option<TrustedCopy> {
        versioned::decode(files::read_text(&path(digest).ok()?, u64::MAX).ok()?.as_bytes()).ok()
    }

    /// A copy that is there already keeps its time.
    pub fn store(&self, digest: &str) -> io::Result<()> {
        match TrustedCopy::load(digest) {
            Some(_) => Ok(()),
            None => files::write_private(&path(digest)?, &[&versioned::encode(self)?]),
        }
    }

    pub fn remove_unpinned(pins: &Pins) {
        for path in folder().and_then(|folder| dirs::listing(&folder)).unwrap_or_default() {
            let digest = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".json"));
            if digest.is_some_and(|digest| !pins.has_digest(digest)) {
                _ = fs::remove_file(path);
            }
        }
    }

    /// For each file that differs, a line that names it, and then its changed lines.
    pub fn changes_since(&self, earlier: &TrustedCopy) -> Vec<String> {
        let mut lines = Vec::new();
        for name in earlier.files.keys().chain(self.files.keys()).collect::<BTreeSet<_>>() {
            let (old, new) = (earlier.files.get(name), self.files.get(name));
            let what = match (old, new) {
                (Some(old), Some(new)) if old.sha256 == new.sha256 => continue,
                (Some(_), Some(_)) => "changed",
                (None, _) => "new",
                (_, None) => "removed",
            };
            let name = name.replace('\n', "\\n");
            match [old, new].map(|file| file.map_or(Some(""), |file| file.text.as_deref())) {
                [Some(old), Some(new)] if old == new && !old.is_empty() => {
                    lines.push(format!("{name}: {what}, only in its encoding or line endings"))
                }
                [Some(old), Some(new)] => lines.extend([format!("{name}: {what}")].into_iter().chain(diff(old, new))),
                _ => lines.push(format!("{name}: {what}, and too large to show or not text")),
            }
        }
        lines
    }
}

/// None is left out, however many there are: the person is about to accept them all.
fn diff(old: &str, new: &str) -> Vec<String> {
    const CONTEXT_LINES: usize = 2;
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let diff = TextDiff::configure().timeout(Duration::from_secs(2)).diff_slices(&old, &new);
    let mut lines = Vec::new();
    for group in diff.grouped_ops(CONTEXT_LINES) {
        if !lines.is_empty() {
            lines.push("    …".to_owned());
        }
        for change in group.iter().flat_map(|operation| diff.iter_changes(operation)) {
            let mark = match change.tag() {
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
                ChangeTag::Equal => ' ',
            };
            lines.push(format!("  {mark} {}", redact(change.value())));
        }
    }
    lines
}
