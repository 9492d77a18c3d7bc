//! Reading files as people save them, and writing them so that no reader sees half of one.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use checkrein_engine::binary::text::composed;

use crate::sys::{os, text};

/// Puts the path in front of an error, which by itself names no file.
pub fn naming(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

/// `path`, or if there is no such file, one that differs only in how its accents are saved.
pub fn however_accented(path: PathBuf) -> PathBuf {
    if path.as_os_str().is_ascii() || path.exists() {
        return path;
    }
    let alike = || {
        let (folder, name) = (however_accented(folder_of(&path).to_owned()), composed(path.file_name()?.to_str()?));
        let mut entries = fs::read_dir(folder).ok()?.flatten();
        entries.find(|entry| composed(&entry.file_name().to_string_lossy()) == name).map(|entry| entry.path())
    };
    alike().unwrap_or(path)
}

pub trait RealPath {
    /// Like [`Path::canonicalize`], without the `\\?\` that few programs on Windows understand.
    fn real(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real(&self) -> io::Result<PathBuf> {
        dunce::canonicalize(self)
    }
}

/// The file by which processes take turns in `folder`. Windows locks no folder, and keeps others out of a locked file.
pub fn lock_file(folder: &Path) -> io::Result<File> {
    create_private_folder(folder)?;
    let path = folder.join(".lock");
    os::open_options().read(true).append(true).create(true).open(&path).map_err(naming(&path))
}

/// Opens a regular file. A repository could put a pipe or a device there, to make the hook hang.
pub fn open(path: &Path) -> io::Result<(File, fs::Metadata)> {
    let file = os::open_options().read(true).open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata)) } else { Err(io::Error::other("not a regular file")) }
}

/// The text of a file of at most `limit` bytes, as [`text::decode`] reads it.
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    let read = || {
        let (file, metadata) = open(path)?;
        if metadata.len() > limit {
            return Err(io::Error::other(format!("larger than the limit of {} MiB", limit >> 20)));
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        file.take(metadata.len()).read_to_end(&mut bytes)?;
        text::decode(&bytes)
    };
    read().map_err(naming(path))
}

/// Like [`read_text`], with every line ending in a plain newline. TOML would keep a `\r` in a string of several lines.
pub fn read_lines(path: &Path, limit: u64) -> io::Result<String> {
    read_text(path, limit)
        .map(|text| if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// `None` in place of the error that says there is no such file.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    os::create_private_folder(path).map_err(naming(path))
}

/// Replaces a file of the user's. A link is followed, and the file keeps its mode; a new one gets `new_mode`.
pub fn replace(path: &Path, bytes: &[u8], new_mode: u32) -> io::Result<()> {
    let linked = || Ok::<_, io::Error>(path.parent().unwrap_or(path).join(fs::read_link(path)?));
    let path = &path.real().or_else(|_| linked()).unwrap_or_else(|_| path.to_owned());
    let mode = fs::metadata(path).map_or(new_mode, |old| os::mode(&old));
    let write = || {
        fs::create_dir_all(folder_of(path))?;
        write_atomically(path, &[bytes], mode, true)
    };
    write().map_err(naming(path))
}

/// Writes one of checkrein's own files, readable by the user alone.
pub fn write_private(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    create_private_folder(folder_of(path))?;
    write_atomically(path, parts, 0o600, false).map_err(naming(path))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Puts a file at `path` in one step. A link that is there is replaced, not followed.
pub fn write_atomically(path: &Path, parts: &[&[u8]], mode: u32, is_precious: bool) -> io::Result<()> {
    let mut draft = tempfile::Builder::new().prefix(".checkrein-").tempfile_in(folder_of(path))?;
    parts.iter().try_for_each(|part| draft.write_all(part))?;
    if is_precious {
        draft.as_file().sync_all()?;
    }
    // Unlike `persist`, a rename on Windows also replaces a file that another hook is reading.
    let (_, draft) = draft.keep()?;
    os::set_mode(&draft, mode).and_then(|()| fs::rename(&draft, path)).inspect_err(|_| _ = fs::remove_file(&draft))
}
