//! The log on disk: the current file, and the one before it.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::sys::{dirs, files};

const LARGEST_FILE: u64 = 4 << 20;

/// The older file, then the current one.
pub fn paths() -> io::Result<[PathBuf; 2]> {
    let folder = dirs::state()?;
    Ok([folder.join("log.1.jsonl"), folder.join("log.jsonl")])
}

fn open(path: &Path) -> io::Result<File> {
    let open =
        || File::options().read(true).append(true).create(true).mode(0o600).custom_flags(libc::O_NONBLOCK).open(path);
    open().or_else(|_| {
        files::create_private_folder(path.parent().unwrap_or(path)).and_then(|()| open().map_err(files::naming(path)))
    })
}

/// One `write` in append mode, so that racing hooks never mix their lines. A full file is renamed to `older`.
pub fn append([older, current]: [PathBuf; 2], line: &[u8]) -> io::Result<()> {
    let mut file = open(&current)?;
    let before = file.metadata()?;
    // A kill can leave half a line, which must not swallow the next one.
    let mut last = [b'\n'];
    if let Some(offset) = before.len().checked_sub(1) {
        _ = file.read_at(&mut last, offset);
    }
    write_whole(&mut file, &[if last == [b'\n'] { &[][..] } else { b"\n" }, line].concat())
        .map_err(files::naming(&current))?;
    // Under the lock, the name is checked to still be this file: another hook may have rotated it.
    if before.len() > LARGEST_FILE
        && file.try_lock().is_ok()
        && fs::metadata(&current).is_ok_and(|named| named.ino() == before.ino())
    {
        fs::rename(&current, older)?;
    }
    Ok(())
}

/// Takes back the part that a full disk let through, unless another record has followed it.
fn write_whole(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    let written = file.write(bytes)?;
    if written == bytes.len() {
        return Ok(());
    }
    let end = file.stream_position()?;
    if file.metadata()?.len() == end {
        file.set_len(end.saturating_sub(written as u64))?;
    }
    Err(io::ErrorKind::StorageFull.into())
}

/// Tries the log's file and its disk without adding a record.
pub fn check_writable() -> io::Result<PathBuf> {
    let [_, current] = paths()?;
    open(&current)?;
    tempfile::tempfile_in(dirs::state()?)
        .and_then(|mut probe| probe.write_all(b"\n"))
        .map_err(files::naming(&current))?;
    Ok(current)
}
