//! Finding a client's sessions, and reading them whole.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use clap::ValueEnum;

use super::json::{self, Object};
use super::lines::{Format, Lines};
use super::log::Log;
use super::tally::not_understood;
use super::{Harness, Listener, Scope, Session, Tally, opencode};
use crate::sys::files;

/// Ends of the names of files that stay in a store after its sessions have gone.
const SIDE_FILES: [&str; 7] = [".md", ".txt", ".log", ".lock", ".wakatime", "-index.json", "-pointer.json"];

/// Folders of which the same is true.
const SIDE_FOLDERS: [&str; 3] = ["subagents", "memory", "tool-results"];
/// How much deeper than usual transcripts are looked for, in a store that seems empty.
const FURTHER_DEPTH: usize = 3;

/// Where one client keeps its history.
pub struct Store {
    pub harness: Harness,
    /// The variable that chose the place, if one did.
    pub variable: Option<&'static str>,
    pub places: Vec<PathBuf>,
}

/// A transcript, or a database of them.
pub struct Source {
    pub harness: Harness,
    pub path: PathBuf,
    pub bytes: u64,
}

impl Store {
    pub fn of(harness: Harness) -> io::Result<Store> {
        let client = harness.client();
        Ok(match env::var_os(client.variable).filter(|path| !path.is_empty()) {
            Some(path) => Store { harness, variable: Some(client.variable), places: vec![path.into()] },
            None => Store { harness, variable: None, places: (client.places)()? },
        })
    }

    /// What is there, in the order of the paths, and an error for each folder that could not be listed.
    pub fn sources(&self, scope: Scope) -> Vec<io::Result<Source>> {
        let mut found = Vec::new();
        for place in &self.places {
            match (files::if_present(fs::metadata(place)), &self.harness.client().format) {
                (Ok(None), _) => {}
                (Ok(Some(folder)), Some(format)) if folder.is_dir() => {
                    let depth = if scope == Scope::Everything { format.subagent_depth } else { format.depth };
                    let before = found.len();
                    self.search(place, &format.is_transcript, depth, &mut found);
                    if found.len() == before {
                        found.extend(self.foreign_files(place, format));
                    }
                }
                (Ok(Some(folder)), None) if folder.is_dir() => found.push(Err(files::naming(place)(not_understood()))),
                _ => found.push(Source::at(self.harness, place)),
            }
        }
        found
    }

    /// An error for each file that lies where a transcript would, and may be one in a form that we do not know,
    /// and for each transcript that lies deeper, where it could be anyone's.
    fn foreign_files(&self, place: &Path, format: &Format) -> impl Iterator<Item = io::Result<Source>> {
        let is_foreign = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_side_file = name.starts_with('.') || SIDE_FILES.iter().any(|end| name.ends_with(end));
            !is_side_file && path.is_file() && (format.is_transcript)(&path.with_extension("jsonl"))
        };
        let mut found = Vec::new();
        self.search(place, &is_foreign, format.depth, &mut found);
        let is_misplaced = |path: &Path| {
            let mut folders = path.strip_prefix(place).unwrap_or(path).iter();
            (format.is_transcript)(path) && !folders.any(|name| SIDE_FOLDERS.iter().any(|side| name == *side))
        };
        if found.is_empty() {
            self.search(place, &is_misplaced, format.depth + FURTHER_DEPTH, &mut found);
        }
        found.into_iter().map(|source| Err(files::naming(&source?.path)(not_understood())))
    }

    fn search(
        &self,
        folder: &Path,
        is_wanted: &dyn Fn(&Path) -> bool,
        depth: usize,
        found: &mut Vec<io::Result<Source>>,
    ) {
        let paths = match listing(folder) {
            Ok(paths) => paths,
            Err(error) => return found.push(Err(files::naming(folder)(error))),
        };
        for path in paths {
            if is_wanted(&path) {
                found.push(Source::at(self.harness, &path));
            } else if depth > 0 && path.is_dir() {
                self.search(&path, is_wanted, depth - 1, found);
            }
        }
    }
}

pub fn listing(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

impl Source {
    fn at(harness: Harness, path: &Path) -> io::Result<Source> {
        Ok(Source { harness, path: path.to_owned(), bytes: fs::metadata(path).map_err(files::naming(path))?.len() })
    }

    /// Tells the client by the first record that can be only one client's.
    pub fn of_any_client(path: &Path) -> io::Result<Source> {
        let writer = || {
            let mut lines = Lines::open(path)?;
            while let Some(line) = lines.next()? {
                if line.starts_with(b"SQLite format 3\0") {
                    return Ok(Harness::Opencode);
                }
                let line = json::utf8(line);
                let Some(record) = Object::parse(line.trim_start_matches('\u{feff}')) else { continue };
                let is_own =
                    |harness: &&Harness| harness.client().format.as_ref().is_some_and(|it| (it.is_own)(&record));
                if let Some(harness) = Harness::value_variants().iter().find(is_own) {
                    return Ok(*harness);
                }
            }
            Ok(Harness::Claude)
        };
        Source::at(writer().map_err(files::naming(path))?, path)
    }

    /// Hands every session to `listener`. After an error it has had what could be read.
    pub fn read(&self, scope: Scope, listener: &mut dyn Listener) -> io::Result<Tally> {
        let Some(format) = &self.harness.client().format else {
            return opencode::read(self, scope, listener).map_err(files::naming(&self.path));
        };
        let mut lines = Lines::open(&self.path).map_err(files::naming(&self.path))?;
        let id = self.path.file_prefix().unwrap_or_default().to_string_lossy().into_owned();
        let session = Session { id, folder: (format.folder_of)(&self.path), ..Session::default() };
        let mut log = Log::new(session, scope, listener);
        let result = lines.read_into(format, &mut log);
        let tally = log.finish();
        result.map(|()| tally).map_err(files::naming(&self.path))
    }
}
