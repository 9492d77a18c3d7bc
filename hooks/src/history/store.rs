//! Finding a client's sessions, and reading them whole.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::builder::Builder;
use super::format::{Layout, Storage};
use super::lines::Lines;
use super::listener::{Listener, Scope, SessionInfo};
use super::tally::{Tally, not_understood};
use crate::clients::{self, client::Client};
use crate::json::Object;
use crate::sys::{dirs, files, text};

/// Ends of the names of files that stay in a store after its sessions have gone.
const SIDE_FILES: [&str; 7] = [".md", ".txt", ".log", ".lock", ".wakatime", "-index.json", "-pointer.json"];

/// Folders of which the same is true.
const SIDE_FOLDERS: [&str; 3] = ["subagents", "memory", "tool-results"];
/// How much deeper than usual transcripts are looked for, in a store that seems empty.
const FURTHER_DEPTH: usize = 3;

/// Where one client keeps its history.
pub struct HistoryStore {
    pub client: &'static Client,
    /// The variable that chose the place, if one did.
    pub variable: Option<&'static str>,
    pub places: Vec<PathBuf>,
}

/// A transcript, or a database of them.
pub struct Source {
    pub client: &'static Client,
    pub path: PathBuf,
    pub bytes: u64,
}

impl HistoryStore {
    pub fn of(client: &'static Client) -> io::Result<HistoryStore> {
        let variable = client.history.variable;
        Ok(match env::var_os(variable).filter(|path| !path.is_empty()) {
            Some(path) => HistoryStore { client, variable: Some(variable), places: vec![path.into()] },
            None => HistoryStore { client, variable: None, places: (client.history.places)()? },
        })
    }

    /// What is there, in the order of the paths, and an error for each folder that could not be listed.
    pub fn sources(&self, scope: Scope) -> Vec<io::Result<Source>> {
        let mut found = Vec::new();
        for place in &self.places {
            match (files::if_present(fs::metadata(place)), &self.client.history.storage) {
                (Ok(None), _) => {}
                (Ok(Some(folder)), Storage::Files(layout)) if folder.is_dir() => {
                    let depth = if scope == Scope::Everything { layout.subagent_depth } else { layout.depth };
                    let before = found.len();
                    self.search(place, &layout.is_transcript, depth, &mut found);
                    if found.len() == before {
                        found.extend(self.foreign_files(place, layout));
                    }
                }
                (Ok(Some(folder)), _) if folder.is_dir() => found.push(Err(files::naming(place)(not_understood()))),
                _ => found.push(Source::at(self.client, place)),
            }
        }
        found
    }

    /// An error for each file that lies where a transcript would, and may be one in a form that we do not know,
    /// and for each transcript that lies deeper, where it could be anyone's.
    fn foreign_files(&self, place: &Path, layout: &Layout) -> impl Iterator<Item = io::Result<Source>> {
        let is_foreign = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_side_file = name.starts_with('.') || SIDE_FILES.iter().any(|end| name.ends_with(end));
            !is_side_file && path.is_file() && (layout.is_transcript)(&path.with_extension("jsonl"))
        };
        let mut found = Vec::new();
        self.search(place, &is_foreign, layout.depth, &mut found);
        let is_misplaced = |path: &Path| {
            let mut folders = path.strip_prefix(place).unwrap_or(path).iter();
            (layout.is_transcript)(path) && !folders.any(|name| SIDE_FOLDERS.iter().any(|side| name == *side))
        };
        if found.is_empty() {
            self.search(place, &is_misplaced, layout.depth + FURTHER_DEPTH, &mut found);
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
        let paths = match dirs::listing(folder) {
            Ok(paths) => paths,
            Err(error) => return found.push(Err(files::naming(folder)(error))),
        };
        for path in paths {
            if is_wanted(&path) {
                found.push(Source::at(self.client, &path));
            } else if depth > 0 && path.is_dir() {
                self.search(&path, is_wanted, depth - 1, found);
            }
        }
    }
}

impl Source {
    fn at(client: &'static Client, path: &Path) -> io::Result<Source> {
        Ok(Source { client, path: path.to_owned(), bytes: fs::metadata(path).map_err(files::naming(path))?.len() })
    }

    /// Tells the client by the first record that can be only one client's.
    pub fn of_any_client(path: &Path) -> io::Result<Source> {
        let writer = || {
            let mut lines = Lines::open(path)?;
            while let Some(line) = lines.next()? {
                let text = text::lossy(line);
                let record = Object::parse(&text).unwrap_or_default();
                let has_written = |client: &&&Client| match &client.history.storage {
                    Storage::Files(layout) => (layout.is_own)(&record),
                    Storage::Database(database) => line.starts_with(database.magic),
                };
                // A later client's records may be an earlier one's with more fields.
                if let Some(client) = clients::ALL.iter().rfind(has_written) {
                    return Ok(*client);
                }
            }
            Ok(clients::DEFAULT)
        };
        Source::at(writer().map_err(files::naming(path))?, path)
    }

    /// Hands every session to `listener`. After an error it has had what could be read.
    pub fn read(&self, scope: Scope, listener: &mut dyn Listener) -> io::Result<Tally> {
        let layout = match &self.client.history.storage {
            Storage::Files(layout) => layout,
            Storage::Database(database) => {
                return (database.read)(&self.path, scope, listener).map_err(files::naming(&self.path));
            }
        };
        let mut lines = Lines::open(&self.path).map_err(files::naming(&self.path))?;
        let id = self.path.file_prefix().unwrap_or_default().to_string_lossy().into_owned();
        let session = SessionInfo { id, folder: (layout.folder_of)(&self.path), ..SessionInfo::default() };
        let mut builder = Builder::new(session, scope, listener);
        let result = lines.read_into(&self.client.history, &mut builder);
        let tally = builder.finish();
        result.map(|()| tally).map_err(files::naming(&self.path))
    }
}
