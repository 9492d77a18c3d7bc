//! Compiled forms of the user's files, kept until any of those files changes.
//!
//! An entry is a header and a payload, and is normally checked whole on every read. A large graph is
//! not, because a call touches only a few of its pages. A seal beside it records that nothing has
//! written to it since its last check, and [`CacheEntry::is_intact`] checks it before a result is used.

use std::fs::{self, File, Metadata};
use std::hash::Hash;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use checkrein_engine::binary::BUILD;

use crate::hash::hashed;
use crate::sys::os::{self, FileExt, FileVersion};
use crate::sys::{dirs, files};

/// The fingerprint of the sources, the checksum of the rest, and the length of the notes.
const HEADER: usize = NOTES_LENGTH_AT + 4;
const CHECKSUM_AT: usize = 8;
const NOTES_LENGTH_AT: usize = CHECKSUM_AT + 4;
const CHECKED_FROM: usize = NOTES_LENGTH_AT;
const LARGEST_UNMAPPED: usize = 8 << 10;
const LARGEST_ALWAYS_CHECKED: usize = 32 << 10;
const MOST_FILES: usize = 256;

/// A file as it stood when it was listed.
pub struct SourceFile {
    pub path: PathBuf,
    version: FileVersion,
}

impl SourceFile {
    pub fn new(path: PathBuf, metadata: &Metadata) -> Self {
        SourceFile { path, version: os::version(metadata) }
    }
}

#[derive(Clone)]
pub struct CacheEntry {
    bytes: Arc<dyn AsRef<[u8]> + Send + Sync>,
    /// The file behind a mapping that has not been checked.
    unchecked: Option<Arc<File>>,
}

impl CacheEntry {
    fn whole(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    fn number(&self, at: usize) -> Option<u32> {
        self.whole().get(at..)?.first_chunk().map(|bytes| u32::from_le_bytes(*bytes))
    }

    fn notes_and_payload(&self) -> (&[u8], &[u8]) {
        self.number(NOTES_LENGTH_AT)
            .and_then(|length| self.whole()[HEADER..].split_at_checked(length as usize))
            .unwrap_or_default()
    }

    /// What the compiler had to say about the sources.
    pub fn notes<T: serde::de::DeserializeOwned + Default>(&self) -> T {
        serde_json::from_slice(self.notes_and_payload().0).unwrap_or_default()
    }

    pub fn is_intact(&self) -> bool {
        self.unchecked.as_deref().is_none_or(|file| checksum(file, self.whole().len()) == self.number(CHECKSUM_AT))
    }
}

/// Reads in pieces instead of through the mapping, which would make the whole file resident.
fn checksum(file: &File, length: usize) -> Option<u32> {
    let (mut hasher, mut piece) = (crc32fast::Hasher::new(), [0; 8 << 10]);
    for at in (CHECKED_FROM..length).step_by(piece.len()) {
        let piece = &mut piece[..(length - at).min(8 << 10)];
        file.read_exact_at(piece, at as u64).ok()?;
        hasher.update(piece);
    }
    Some(hasher.finalize())
}

impl AsRef<[u8]> for CacheEntry {
    fn as_ref(&self) -> &[u8] {
        self.notes_and_payload().1
    }
}

pub struct CacheFile<'a> {
    path: Option<PathBuf>,
    fingerprint: u64,
    sources: &'a [SourceFile],
}

impl<'a> CacheFile<'a> {
    /// The place for what is compiled from `sources`. `name` tells it from other things compiled from them.
    pub fn new(kind: &str, name: impl Hash, sources: &'a [SourceFile]) -> Self {
        let versions: Vec<_> = sources.iter().map(|source| (source.path.as_os_str(), &source.version)).collect();
        let path = dirs::cache().ok().map(|folder| folder.join(format!("{kind}-{:016x}", hashed(&name))));
        CacheFile { path, fingerprint: hashed((BUILD, env!("CARGO_PKG_VERSION"), name, versions)), sources }
    }

    /// The entry, if it is current and intact.
    pub fn read(&self) -> Option<CacheEntry> {
        self.open(false)
    }

    /// The entry, if it is current and nothing has written to it since it was last found intact.
    pub fn read_unchecked(&self) -> Option<CacheEntry> {
        self.open(true)
    }

    fn open(&self, may_skip_check: bool) -> Option<CacheEntry> {
        let path = self.path.as_deref()?;
        let (mut file, metadata) = files::open(path).ok()?;
        let is_current = |entry: &CacheEntry| {
            entry.whole().len() >= HEADER && entry.whole().starts_with(&self.fingerprint.to_le_bytes())
        };
        let length = metadata.len() as usize;
        let bytes: Arc<dyn AsRef<[u8]> + Send + Sync> = if length <= LARGEST_UNMAPPED {
            let mut bytes = vec![0; length];
            file.read_exact(&mut bytes).ok()?;
            Arc::new(bytes)
        } else {
            #[expect(unsafe_code, reason = "entries are replaced by renaming, never changed in place")]
            Arc::new(unsafe { memmap2::MmapOptions::new().len(length).map(&file) }.ok()?)
        };
        let mut entry = Some(CacheEntry { bytes, unchecked: None }).filter(is_current)?;
        if !may_skip_check || length <= LARGEST_ALWAYS_CHECKED {
            return (entry.number(CHECKSUM_AT) == Some(crc32fast::hash(&entry.whole()[CHECKED_FROM..])))
                .then_some(entry);
        }
        entry.unchecked = Some(Arc::new(file));
        if !is_sealed(path, &metadata) {
            if !entry.is_intact() {
                return None;
            }
            entry.unchecked = None;
            _ = files::write_private(&path.with_extension("seal"), &[&seal(&metadata)]);
        }
        Some(entry)
    }

    /// Compiles afresh. If the result cannot be stored it is still returned, and the next call compiles again.
    pub fn rebuild<Notes: serde::Serialize>(&self, compile: impl FnOnce() -> (Notes, Vec<u8>)) -> CacheEntry {
        let is_settled = self.settle();
        let (notes, payload) = compile();
        let notes = serde_json::to_vec(&notes).unwrap_or_default();
        let mut bytes =
            [&self.fingerprint.to_le_bytes()[..], &[0; 4], &(notes.len() as u32).to_le_bytes(), &notes, &payload]
                .concat();
        let checksum = crc32fast::hash(&bytes[CHECKED_FROM..]);
        bytes[CHECKSUM_AT..NOTES_LENGTH_AT].copy_from_slice(&checksum.to_le_bytes());
        if let Some(path) = self.path.as_deref().filter(|_| is_settled) {
            // Written in pieces, the file is cached in small pages, and a lookup maps little more than it reads.
            _ = files::write_private(path, &bytes.chunks(32 << 10).collect::<Vec<_>>()).and_then(|()| evict(path));
        }
        CacheEntry { bytes: Arc::new(bytes), unchecked: None }
    }

    /// Waits out the clock tick of the latest edit. A second edit within one tick would leave the
    /// same versions, and go unseen. Where a tick is whole seconds, it gives up on storing instead.
    fn settle(&self) -> bool {
        const TICK: Duration = Duration::from_millis(12);
        let Some((seconds, nanoseconds)) = self.sources.iter().map(|source| source.version.changed).max() else {
            return true;
        };
        let Ok(age) =
            SystemTime::now().duration_since(UNIX_EPOCH + Duration::new(seconds.max(0) as u64, nanoseconds as u32))
        else {
            return true;
        };
        std::thread::sleep(TICK.saturating_sub(age));
        nanoseconds != 0 || age > Duration::from_secs(2)
    }
}

fn seal(entry: &Metadata) -> [u8; 8] {
    hashed(os::version(entry)).to_le_bytes()
}

fn is_sealed(path: &Path, entry: &Metadata) -> bool {
    let mut stored = [0; 8];
    files::open(&path.with_extension("seal")).and_then(|(mut file, _)| file.read_exact(&mut stored)).is_ok()
        && stored == seal(entry)
}

/// Removes the oldest files beside `newest` once there are too many.
fn evict(newest: &Path) -> io::Result<()> {
    let entries = fs::read_dir(newest.parent().unwrap_or(newest))?.flatten();
    let mut by_age: Vec<_> =
        entries.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))).collect();
    by_age.sort();
    by_age.iter().rev().skip(MOST_FILES).try_for_each(|(_, path)| fs::remove_file(path))
}
