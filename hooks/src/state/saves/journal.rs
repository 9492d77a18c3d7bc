//! What a session's calls have written since the person's last message.
//!
//! The first line is written at that message, and each call appends a line. With no such event there is no
//! journal, and nothing is the agent's own.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use checkrein_engine::binary::saves::Deed;
use checkrein_engine::binary::stop::Baseline;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::checkpoint::Checkpoint;
use super::record::{Content, SavedFile};
use super::store::{Store, checksum};
use crate::state::versioned;
use crate::sys::files;

#[derive(Serialize, Deserialize)]
pub struct Start {
    /// The project in which all changes are known, if there is one.
    pub project: Option<String>,
    /// The name of the checkpoint that lists them, unless there were none.
    pub checkpoint: Option<String>,
    /// When the message came, in milliseconds since the epoch.
    #[serde(default)]
    pub time: Option<i64>,
}

/// One call.
#[derive(Serialize, Deserialize)]
pub struct Line {
    pub time: SystemTime,
    pub deeds: Vec<Deed>,
}

pub fn folder(store: &Store) -> PathBuf {
    store.folder.join("turns")
}

fn path(session: &str) -> io::Result<PathBuf> {
    Ok(folder(&Store::open()?).join(checksum(session)))
}

/// Forgets the last turn's work. Until [`begin`], nothing is recorded.
pub fn end(session: &str) -> io::Result<()> {
    files::if_present(fs::remove_file(path(session)?)).map(drop)
}

pub fn begin(session: &str, checkpoint: Option<&Checkpoint>) -> io::Result<()> {
    let start = Start {
        project: checkpoint.map(|checkpoint| checkpoint.project.clone()),
        checkpoint: checkpoint.and_then(|checkpoint| Some(checkpoint.stored.as_ref()?.name.clone())),
        time: Some(Timestamp::now().as_millisecond()),
    };
    files::write_private(&path(session)?, &[&versioned::encode(&start)?, b"\n"])
}

/// One write, so that racing calls never mix their lines.
pub fn append(session: &str, deeds: Vec<Deed>) -> io::Result<()> {
    let Some(mut file) = files::if_present(File::options().append(true).open(path(session)?))? else { return Ok(()) };
    file.write_all((serde_json::to_string(&Line { time: SystemTime::now(), deeds })? + "\n").as_bytes())
}

pub fn read(session: &str) -> Option<(Start, Vec<Line>)> {
    let text = fs::read_to_string(path(session).ok()?).ok()?;
    let mut lines = text.lines();
    let start = versioned::decode(lines.next()?.as_bytes()).ok()?;
    Some((start, lines.map(|line| serde_json::from_str(line).ok()).collect::<Option<_>>()?))
}

/// The work tree as it was at the person's last message.
pub fn baseline(session: &str) -> Option<Baseline> {
    let (Start { checkpoint, time, .. }, _) = read(session)?;
    let saved = match checkpoint {
        Some(name) => Store::open().ok()?.record(&name).ok()?.record.kept.files,
        None => Vec::new(),
    };
    let on_disk = |file: SavedFile| match file.content {
        Content::Bytes(checksum) if file.role.blob().is_none() => Some((file.path, checksum)),
        _ => None,
    };
    Some(Baseline { time: time?, files: saved.into_iter().filter_map(on_disk).collect() })
}
