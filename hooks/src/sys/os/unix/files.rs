//! Files on Unix.

use std::fs::{DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
pub use std::os::unix::fs::{FileExt, symlink};
use std::path::Path;

use crate::sys::os::FileVersion;

/// The same for every path that leads to one file.
pub type FileId = (u64, u64);

pub fn file_id(_path: &Path, file: &Metadata) -> FileId {
    (file.dev(), file.ino())
}

pub fn version(file: &Metadata) -> FileVersion {
    let (modified, changed) = ((file.mtime(), file.mtime_nsec()), (file.ctime(), file.ctime_nsec()));
    FileVersion { inode: file.ino(), length: file.len(), modified, changed }
}

pub fn mode(file: &Metadata) -> u32 {
    file.mode() & 0o7777
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(mode))
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
}

/// With these, opening a pipe does not wait, and a new file is the user's alone.
pub fn open_options() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600).custom_flags(libc::O_NONBLOCK);
    options
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}
