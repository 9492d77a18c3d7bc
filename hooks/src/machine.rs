//! This machine, as the engine sees it.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::{env, fs};

use checkrein_engine::{FileKind, Host};

use crate::{dirs, files, git};

const LARGEST_FILE: u64 = 16 << 20;

pub struct Machine {
    folder: String,
    project: OnceCell<String>,
    git: git::Queries,
}

impl Machine {
    /// For a command that starts in `folder`, or in the current folder.
    pub fn at(folder: Option<&str>) -> Self {
        let folder = match folder.map(Path::new) {
            Some(folder) if folder.is_absolute() => folder.components().collect(),
            relative => env::current_dir()
                .unwrap_or_else(|_| PathBuf::from("/"))
                .join(relative.unwrap_or(Path::new("")))
                .components()
                .collect::<PathBuf>(),
        };
        Machine {
            folder: folder.to_string_lossy().into_owned(),
            project: OnceCell::new(),
            git: git::Queries::default(),
        }
    }

    pub fn path(&self) -> &Path {
        Path::new(&self.folder)
    }

    /// Where writing to `path` would really write, if a link leads it elsewhere.
    pub fn behind_links(&self, path: &str) -> Option<String> {
        let path = self.path().join(path);
        let (existing, real) = path.ancestors().find_map(|above| Some((above, above.canonicalize().ok()?)))?;
        let real = real.join(path.strip_prefix(existing).ok()?).components().collect::<PathBuf>();
        (real != path).then(|| real.to_string_lossy().into_owned())
    }

    fn find_project(&self) -> PathBuf {
        let marked = |marker| self.path().ancestors().find(|folder| folder.join(marker).symlink_metadata().is_ok());
        let nearest = marked(".git").or_else(|| marked(".checkrein"));
        let is_temporary = self.path().starts_with(env::temp_dir())
            || self.path().starts_with("/tmp")
            || self.path().starts_with("/private/tmp");
        // The client's folder follows the agent's `cd`, also into a throwaway repository that it will want to delete.
        match env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from).filter(|folder| folder.is_absolute()) {
            Some(opened) if nearest.is_none() || (is_temporary && !self.path().starts_with(&opened)) => opened,
            _ => nearest.unwrap_or(self.path()).to_owned(),
        }
    }
}

impl Host for Machine {
    fn folder(&self) -> &str {
        &self.folder
    }

    fn project(&self) -> &str {
        self.project
            .get_or_init(|| self.find_project().components().collect::<PathBuf>().to_string_lossy().into_owned())
    }

    fn variable(&self, name: &str) -> Option<String> {
        let value = if name == "HOME" { dirs::home().ok()?.into_os_string() } else { env::var_os(name)? };
        value.into_string().ok()
    }

    fn file_kind(&self, path: &str) -> Option<FileKind> {
        Some(match files::if_present(fs::symlink_metadata(path)).ok()? {
            None => FileKind::Missing,
            Some(file) if file.is_dir() => FileKind::Folder,
            Some(file) if file.is_symlink() => FileKind::Link,
            Some(_) => FileKind::File,
        })
    }

    fn read_file(&self, path: &str) -> Option<String> {
        files::if_present(files::read_text(Path::new(path), LARGEST_FILE)).ok().map(Option::unwrap_or_default)
    }

    fn has_program(&self, name: &str) -> bool {
        !name.contains('/') && dirs::find_program(name).is_some()
    }

    fn git(&self, folder: &str, arguments: &[&str]) -> Option<String> {
        self.git.ask(folder, arguments)
    }
}
