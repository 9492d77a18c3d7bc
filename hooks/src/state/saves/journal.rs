//! What a session's calls have written since the person's last message.
//!
//! The first line is written at that message, and each call appends a line. With no such event there is no
//! journal, and nothing is the agent's own.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use checkrein_engine::binary::saves::Deed;
use serde::{Deserialize, Serialize};

use super::checkpoint::Checkpoint;
use super::store::{Store, checksum};
use crate::state::versioned;
use crate::sys::files;

#[derive(Default, Serialize, Deserialize)]
pub struct Start {
    /// The project in which all changes are known, if there is one.
    pub project: Option<String>,
    /// The name of the checkpoint that lists them, unless there were none.
    pub checkpoint: Option<String>,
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
    let start = checkpoint.map_or_else(Start::default, |checkpoint| Start {
        project: Some(checkpoint.project.clone()),
        checkpoint: checkpoint.stored.as_ref().map(|stored| stored.name.clone()),
    });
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
