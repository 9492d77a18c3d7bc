//! The transcripts that we keep from a client's events, where its own do not say how each call ended.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use checkrein_engine::binary::text::redact_json;
use serde_json::Value;

use super::{sessions, versioned};
use crate::sys::{dirs, files, os};

const KEPT_FOR: Duration = Duration::from_hours(7 * 24);

pub fn path(session: &str) -> io::Result<PathBuf> {
    Ok(dirs::state()?.join("transcripts").join(sessions::file_stem(session) + ".jsonl"))
}

/// One write, so that racing events never mix their lines.
pub fn append(session: &str, records: &[Value]) -> io::Result<()> {
    let (path, mut lines) = (path(session)?, Vec::new());
    for record in records {
        lines.extend(versioned::encode(&redact_json(record))?);
        lines.push(b'\n');
    }
    if let Some(folder) = path.parent().filter(|_| !path.exists()) {
        files::create_private_folder(folder)?;
        forget_old(folder)?;
    }
    let file = os::open_options().append(true).create(true).open(&path);
    file.and_then(|mut file| file.write_all(&lines)).map_err(files::naming(&path))
}

fn forget_old(folder: &Path) -> io::Result<()> {
    for path in dirs::listing(folder)? {
        let modified = path.metadata().and_then(|file| file.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            _ = fs::remove_file(path);
        }
    }
    Ok(())
}
