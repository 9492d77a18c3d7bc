//! This machine, as the engine sees it.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::time::Instant;
use std::{env, fs, io};

use checkrein_engine::binary::saves::Hazard;
use checkrein_engine::{FileKind, Host};

use sha2::{Digest, Sha256};

use crate::clients;
use crate::hash::hex;
use crate::sys::checkouts::marked_folder;
use crate::sys::files::RealPath;
use crate::sys::git_files::GitFiles;
use crate::sys::{dirs, files, git, letter_case, os, os_text};

const LARGEST_FILE: u64 = 16 << 20;

pub struct Machine {
    folder: String,
    /// The same, as the system spells it.
    path: PathBuf,
    /// Where the session is, if the command runs elsewhere.
    origin: Option<String>,
    project: OnceCell<String>,
    git: git::Queries,
    ruled_out: RefCell<BTreeMap<(String, Hazard), bool>>,
}

impl Machine {
    /// For a command that starts in `folder`, or in the current folder.
    pub fn at(folder: Option<&str>) -> Self {
        let path = match folder.map(os_text::to_path).as_deref() {
            Some(folder) if folder.is_absolute() => folder.components().collect(),
            relative => env::current_dir()
                .unwrap_or_else(|_| PathBuf::from("/"))
                .join(relative.unwrap_or(Path::new("")))
                .components()
                .collect::<PathBuf>(),
        };
        Machine {
            folder: os_text::from_os(&path),
            path,
            origin: None,
            project: OnceCell::new(),
            git: git::Queries::default(),
            ruled_out: RefCell::default(),
        }
    }

    /// For a look at the project whose top is `root`, wherever the session is.
    pub fn of_project(root: &str) -> Self {
        Machine { project: root.to_owned().into(), ..Machine::at(Some(root)) }
    }

    /// For a command of the same session that starts in `folder`, which may be relative to this one's.
    pub fn moved_to(&self, folder: &str) -> Self {
        let mut path = PathBuf::new();
        for component in self.path().join(os_text::to_path(folder)).components() {
            if component == Component::ParentDir { _ = path.pop() } else { path.push(component) }
        }
        Machine {
            origin: Some(self.origin.as_ref().unwrap_or(&self.folder).clone()),
            ..Machine::at(Some(&os_text::from_os(path)))
        }
    }

    /// The same place, with a deadline of its own for all that is asked.
    pub fn until(&self, deadline: Instant) -> Self {
        let (folder, origin, project) = (self.folder.clone(), self.origin.clone(), self.project.clone());
        let (path, git) = (self.path.clone(), git::Queries::until(deadline));
        Machine { folder, path, origin, project, git, ruled_out: RefCell::default() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn find_project(&self) -> PathBuf {
        let nearest = marked_folder(self.path());
        let is_temporary = self.path().starts_with(env::temp_dir())
            || self.path().starts_with("/tmp")
            || self.path().starts_with("/private/tmp");
        // The client's folder follows the agent's `cd`, also into a throwaway repository that it will want to delete.
        let opened = match self.origin.as_deref().map(os_text::to_path).as_deref() {
            Some(origin) => Some(marked_folder(origin).unwrap_or(origin).to_owned()),
            None => clients::ALL.iter().find_map(|client| dirs::absolute_variable(client.protocol.project_variable?)),
        };
        match opened {
            Some(opened) if nearest.is_none() || (is_temporary && !self.path().starts_with(&opened)) => opened,
            _ => nearest.unwrap_or(self.path()).to_owned(),
        }
    }
}

fn kind(file: fs::FileType) -> FileKind {
    match file {
        _ if file.is_dir() => FileKind::Folder,
        _ if file.is_symlink() => FileKind::Link,
        _ => FileKind::File,
    }
}

impl Host for Machine {
    fn folder(&self) -> &str {
        &self.folder
    }

    fn project(&self) -> &str {
        self.project.get_or_init(|| os_text::from_os(self.find_project().components().collect::<PathBuf>()))
    }

    fn variable(&self, name: &str) -> Option<String> {
        let value = if name == "HOME" { dirs::home().ok()?.into_os_string() } else { env::var_os(name)? };
        Some(os::to_engine_value(name, value.into_string().ok()?))
    }

    fn file_kind(&self, path: &str) -> Option<FileKind> {
        let file = files::if_present(fs::symlink_metadata(os_text::to_path(path))).ok()?;
        Some(file.map_or(FileKind::Missing, |file| kind(file.file_type())))
    }

    fn read_file(&self, path: &str) -> Option<String> {
        files::if_present(files::read_text(&os_text::to_path(path), LARGEST_FILE)).ok().map(Option::unwrap_or_default)
    }

    fn real_path(&self, path: &str) -> Option<String> {
        let path = os_text::to_path(path);
        let (existing, real) = path.ancestors().find_map(|above| Some((above, above.real().ok()?)))?;
        let real: PathBuf = letter_case::as_stored(real).join(path.strip_prefix(existing).ok()?).components().collect();
        Some(os_text::from_os(real))
    }

    fn ignores_case(&self, path: &str) -> bool {
        letter_case::is_ignored(&os_text::to_path(path))
    }

    fn list_folder(&self, path: &str) -> Option<Vec<(String, FileKind)>> {
        let entries = self.git.has_time().then(|| fs::read_dir(os_text::to_path(path)))?.ok()?.flatten();
        let named = |entry: fs::DirEntry| Some((os_text::from_os(entry.file_name()), kind(entry.file_type().ok()?)));
        let mut entries: Vec<_> = entries.filter_map(named).collect();
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Some(entries)
    }

    fn file_size(&self, path: &str) -> Option<u64> {
        let file = fs::symlink_metadata(os_text::to_path(path)).ok()?;
        (file.is_file() || file.is_symlink()).then_some(file.len())
    }

    fn modified(&self, path: &str) -> Option<i64> {
        let time = fs::symlink_metadata(os_text::to_path(path)).ok()?.modified().ok()?;
        Some(jiff::Timestamp::try_from(time).ok()?.as_millisecond())
    }

    fn sha256(&self, path: &str) -> Option<String> {
        let (mut file, _) = files::open(&os_text::to_path(path)).ok()?;
        let (mut hasher, mut piece) = (Sha256::new(), vec![0; 1 << 20]);
        while self.git.has_time() {
            match io::Read::read(&mut file, &mut piece).ok()? {
                0 => return Some(hex(&hasher.finalize())),
                count => hasher.update(&piece[..count]),
            }
        }
        None
    }

    fn is_out_of_time(&self) -> bool {
        self.git.is_out_of_time()
    }

    fn has_program(&self, name: &str) -> bool {
        !name.contains('/') && dirs::find_program(name).is_some()
    }

    fn git(&self, folder: &str, arguments: &[&str]) -> Option<String> {
        self.git.ask(folder, arguments)
    }

    fn is_windows(&self) -> bool {
        os::IS_WINDOWS
    }

    fn rules_out(&self, root: &str, hazard: Hazard) -> bool {
        let look = |(root, hazard): &(String, Hazard)| {
            self.git.has_time() && GitFiles::of(&os_text::to_path(root)).is_some_and(|files| files.rules_out(hazard))
        };
        *self.ruled_out.borrow_mut().entry((root.to_owned(), hazard)).or_insert_with_key(look)
    }
}
