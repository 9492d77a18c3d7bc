//! The machine on the day of a call, of which little is known.

use std::cell::Cell;
use std::env;
use std::path::{Path, PathBuf};

use checkrein_engine::{FileKind, Host};

use super::super::repository::working_tree;
use crate::sys::{dirs, files, os_text};

/// Today's files and today's git say nothing about that day, so it answers "not known" and notes the question.
pub struct PastHost {
    folder: String,
    project: String,
    home: Option<String>,
    was_asked_git: Cell<bool>,
    assumed_files: Cell<Option<Files>>,
}

/// A guess at what files held on that day.
#[derive(Clone, Copy)]
pub enum Files {
    AsToday,
    Empty,
}

impl PastHost {
    /// For a call in `folder`, in a session that was started in `opened`.
    pub fn new(opened: &Path, folder: &Path) -> PastHost {
        let project = working_tree(folder).filter(|_| folder.starts_with(opened)).or_else(|| working_tree(opened));
        let own_home = dirs::home().ok();
        // The history may have come from another machine.
        let usual_home = opened.ancestors().find(|it| it.parent().is_some_and(|up| up == "/home" || up == "/Users"));
        let home = own_home.as_deref().filter(|home| opened.starts_with(home)).or(usual_home).or(own_home.as_deref());
        let text = |path: &Path| os_text::from_os(path.components().collect::<PathBuf>());
        PastHost {
            folder: text(folder),
            project: text(project.unwrap_or(opened)),
            home: home.map(text),
            was_asked_git: Cell::new(false),
            assumed_files: Cell::new(None),
        }
    }

    /// Does `work` with a guess at the files in place of "not known".
    pub fn assuming<T>(&self, files: Files, work: impl FnOnce() -> T) -> T {
        self.assumed_files.set(Some(files));
        let result = work();
        self.assumed_files.set(None);
        result
    }

    /// Whether git was asked anything since the last time.
    pub fn take_was_asked_git(&self) -> bool {
        self.was_asked_git.take()
    }
}

impl Host for PastHost {
    fn folder(&self) -> &str {
        &self.folder
    }

    fn project(&self) -> &str {
        &self.project
    }

    fn variable(&self, name: &str) -> Option<String> {
        if name == "HOME" { self.home.clone() } else { env::var(name).ok() }
    }

    /// The project is taken to have been a repository.
    fn file_kind(&self, path: &str) -> Option<FileKind> {
        (path.strip_suffix("/.git") == Some(&self.project)).then_some(FileKind::Folder)
    }

    fn read_file(&self, path: &str) -> Option<String> {
        match self.assumed_files.get()? {
            Files::AsToday => files::read_text(&os_text::to_path(path), 1 << 20).ok(),
            Files::Empty => Some(String::new()),
        }
    }

    fn has_program(&self, name: &str) -> bool {
        !name.contains('/') && dirs::find_program(name).is_some()
    }

    fn git(&self, _folder: &str, _arguments: &[&str]) -> Option<String> {
        self.was_asked_git.set(true);
        None
    }
}
