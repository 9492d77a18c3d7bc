//! Files, links and folders with their modes, as a save reads them and `undo` puts them back.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::sys::files;

pub const USUAL_FOLDER_MODE: u32 = 0o755;

pub fn mode(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// What changes whenever the file does. `None` while a second change could still fall into the same clock tick.
pub fn settled_stamp(metadata: &Metadata) -> Option<String> {
    let changed = UNIX_EPOCH + Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec() as u32);
    let tick = if metadata.ctime_nsec() == 0 { Duration::from_secs(2) } else { Duration::from_millis(20) };
    let stamp = format!("{}:{}:{}.{}", metadata.ino(), metadata.len(), metadata.ctime(), metadata.ctime_nsec());
    (SystemTime::now().duration_since(changed).ok()? > tick).then_some(stamp)
}

/// The bytes of a regular file, or an error if there are more than `limit`.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, metadata) = files::open(path)?;
    let mut bytes = Vec::with_capacity(metadata.len().min(limit) as usize + 1);
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
}

/// Puts a file at `path` in one step. A link that is there is replaced, not followed.
pub fn put_file(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let mut draft = tempfile::Builder::new().prefix(".checkrein-").tempfile_in(path.parent().unwrap_or(path))?;
    draft.write_all(bytes)?;
    draft.as_file().set_permissions(Permissions::from_mode(mode))?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

pub fn put_link(path: &Path, target: &Path) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let draft = tempfile::Builder::new().prefix(".checkrein-").make_in(folder, |draft| symlink(target, draft))?;
    draft.persist(path).map_err(|failure| failure.error)
}

pub fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    File::open(path)?.set_modified(time)
}
