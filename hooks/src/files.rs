//! Reading files as people save them, and writing them so that no reader sees half of one.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

/// Puts the path in front of an error, which by itself names no file.
pub fn naming(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Opens a regular file. A repository could put a pipe or a device there, to make the hook hang.
pub fn open(path: &Path) -> io::Result<(File, fs::Metadata)> {
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata)) } else { Err(io::Error::other("not a regular file")) }
}

/// The text of a file of at most `limit` bytes, in UTF-8 or UTF-16, without a byte order mark.
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    let read = || {
        let (file, metadata) = open(path)?;
        if metadata.len() > limit {
            return Err(io::Error::other(format!("larger than the limit of {} MiB", limit >> 20)));
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        file.take(metadata.len()).read_to_end(&mut bytes)?;
        decode(bytes)
    };
    read().map_err(naming(path))
}

fn decode(bytes: Vec<u8>) -> io::Result<String> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let units = bytes.as_chunks().0.iter().map(|pair| unit(*pair));
        char::decode_utf16(units).collect::<Result<String, _>>().map_err(|_| io::Error::other("not valid UTF-16"))
    };
    let text = match bytes[..] {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => utf16(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => utf16(u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).map_err(|error| {
            let line =
                1 + error.as_bytes()[..error.utf8_error().valid_up_to()].iter().filter(|byte| **byte == b'\n').count();
            io::Error::other(format!("line {line}: not valid UTF-8; save the file as UTF-8"))
        })?,
    };
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}

/// `None` in place of the error that says there is no such file.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(naming(path))
}

/// Replaces a file of the user's. A link is followed, and the file keeps its mode; a new one gets `new_mode`.
pub fn replace(path: &Path, bytes: &[u8], new_mode: u32) -> io::Result<()> {
    let linked = || Ok::<_, io::Error>(path.parent().unwrap_or(path).join(fs::read_link(path)?));
    let path = &fs::canonicalize(path).or_else(|_| linked()).unwrap_or_else(|_| path.to_owned());
    let mode = fs::metadata(path).map_or(new_mode, |old| old.permissions().mode());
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

fn write_atomically(path: &Path, parts: &[&[u8]], mode: u32, is_precious: bool) -> io::Result<()> {
    let mut draft = tempfile::Builder::new().prefix(".checkrein-").tempfile_in(folder_of(path))?;
    parts.iter().try_for_each(|part| draft.write_all(part))?;
    draft.as_file().set_permissions(Permissions::from_mode(mode))?;
    if is_precious {
        draft.as_file().sync_all()?;
    }
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}
