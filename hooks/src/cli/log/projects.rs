//! Which project a record belongs to. The hook records only a folder, since finding its root would cost every call.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::state::log::LogRecord;
use crate::sys::files::RealPath;
use crate::sys::terminal::escape_controls;
use crate::sys::{checkouts, os_text};

#[derive(Default)]
pub struct Projects(HashMap<String, PathBuf>);

impl Projects {
    /// The root of the project, which for a worktree is its main checkout. A folder in none stands for itself.
    pub fn around(&mut self, folder: &str) -> PathBuf {
        let find = || {
            let folder = os_text::to_path(folder);
            let root = checkouts::marked_folder(&folder).unwrap_or(&folder);
            checkouts::main_checkout(root).or_else(|| root.real().ok()).unwrap_or_else(|| root.to_owned())
        };
        self.0.entry(folder.to_owned()).or_insert_with(find).clone()
    }

    /// Empty if the record names no folder.
    pub fn of(&mut self, record: &LogRecord) -> PathBuf {
        match [&record.project, &record.cwd].into_iter().find(|folder| !folder.is_empty()) {
            Some(folder) => self.around(folder),
            None => PathBuf::new(),
        }
    }

    /// Safe to show.
    pub fn name(&mut self, record: &LogRecord) -> String {
        self.of(record).file_name().map_or("-".to_owned(), |name| escape_controls(&name.to_string_lossy()))
    }
}
