//! The log on disk: the current file, the one before it, and what is worth keeping of those before that.
//!
//! Every record goes to the one current file, so that a program that follows it sees them all, in order.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::decision::Decision;
use crate::sys::os::FileExt;
use crate::sys::{dirs, files, os};

const LARGEST_FILE: u64 = 4 << 20;

/// Oldest first.
pub fn paths() -> io::Result<[PathBuf; 4]> {
    let folder = dirs::state()?;
    Ok(["log.kept.1.jsonl", "log.kept.jsonl", "log.1.jsonl", "log.jsonl"].map(|name| folder.join(name)))
}

pub fn add_record(line: &[u8]) -> io::Result<()> {
    let [older_kept, kept, older, current] = paths()?;
    let Some(_lock) = append_and_lock_if_full(&current, line)? else { return Ok(()) };
    // The log is rotated even if nothing can be kept, or it would grow without end.
    let keeping = notable_lines(&older)
        .and_then(|lines| if lines.is_empty() { Ok(()) } else { append([older_kept, kept], &lines) });
    fs::rename(&current, older).and(keeping)
}

/// All records but the routine ones, which would otherwise push them out within days.
fn notable_lines(path: &Path) -> io::Result<Vec<u8>> {
    #[derive(Deserialize)]
    struct Record<'a> {
        decision: &'a str,
        #[serde(default)]
        save: &'a str,
    }
    let is_notable = |line: &&[u8]| {
        let is_routine = |record: Record<'_>| Decision::is_routine(record.decision, !record.save.is_empty());
        line.ends_with(b"\n") && serde_json::from_slice(line).is_ok_and(|record| !is_routine(record))
    };
    Ok(read(path)?.split_inclusive(|byte| *byte == b'\n').filter(is_notable).collect::<Vec<_>>().concat())
}

/// A missing file is an empty one.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let bytes = files::if_present(files::open(path).and_then(|_| fs::read(path)));
    Ok(bytes.map_err(files::naming(path))?.unwrap_or_default())
}

fn open(path: &Path) -> io::Result<File> {
    let open = || os::open_options().read(true).append(true).create(true).open(path);
    open().or_else(|_| {
        files::create_private_folder(path.parent().unwrap_or(path)).and_then(|()| open().map_err(files::naming(path)))
    })
}

/// A full file is renamed to `older`.
pub fn append([older, current]: [PathBuf; 2], lines: &[u8]) -> io::Result<()> {
    append_and_lock_if_full(&current, lines)?.map_or(Ok(()), |_lock| fs::rename(&current, older))
}

/// One `write` in append mode, so that racing hooks never mix their lines. Of those, one gets a full file to rotate.
fn append_and_lock_if_full(current: &Path, line: &[u8]) -> io::Result<Option<File>> {
    let mut file = open(current)?;
    let before = file.metadata()?;
    // A kill can leave half a line, which must not swallow the next one.
    let mut last = [b'\n'];
    if let Some(offset) = before.len().checked_sub(1) {
        _ = file.read_exact_at(&mut last, offset);
    }
    write_whole(&mut file, &[if last == [b'\n'] { &[][..] } else { b"\n" }, line].concat())
        .map_err(files::naming(current))?;
    if before.len() <= LARGEST_FILE {
        return Ok(None);
    }
    // Under the lock, the file is checked to still be full: another hook may have rotated it.
    let lock = files::lock_file(current.parent().unwrap_or(current))?;
    let is_ours = lock.try_lock().is_ok() && fs::metadata(current).is_ok_and(|named| named.len() > LARGEST_FILE);
    Ok(is_ours.then_some(lock))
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
    let [.., current] = paths()?;
    open(&current)?;
    tempfile::tempfile_in(dirs::state()?)
        .and_then(|mut probe| probe.write_all(b"\n"))
        .map_err(files::naming(&current))?;
    Ok(current)
}
