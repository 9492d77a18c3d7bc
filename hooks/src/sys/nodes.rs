//! Files, links and folders with their modes, as a save reads them and `undo` puts them back.

use std::fs::Metadata;
use std::io::{self, Read};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::sys::files;
use crate::sys::os::{self, FileVersion};

pub const USUAL_FOLDER_MODE: u32 = 0o755;

/// What changes whenever the file does. `None` while a second change could still fall into the same clock tick.
pub fn settled_stamp(metadata: &Metadata) -> Option<String> {
    let FileVersion { inode, length, changed: (seconds, nanoseconds), .. } = os::version(metadata);
    let changed = UNIX_EPOCH + Duration::new(seconds.try_into().ok()?, nanoseconds as u32);
    let tick = if nanoseconds == 0 { Duration::from_secs(2) } else { Duration::from_millis(20) };
    let stamp = format!("{inode}:{length}:{seconds}.{nanoseconds}");
    (SystemTime::now().duration_since(changed).ok()? > tick).then_some(stamp)
}

/// The bytes of a regular file, or an error if there are more than `limit`.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, metadata) = files::open(path)?;
    let mut bytes = Vec::with_capacity(metadata.len().min(limit) as usize + 1);
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
}

pub fn put_link(path: &Path, target: &Path) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let draft = tempfile::Builder::new().prefix(".checkrein-").make_in(folder, |draft| os::symlink(target, draft))?;
    draft.persist(path).map_err(|failure| failure.error)
}

pub fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    os::open_options().write(true).open(path)?.set_modified(time)
}
