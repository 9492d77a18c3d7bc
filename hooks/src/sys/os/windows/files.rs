//! Files on Windows.

use std::fs::{self, File, Metadata, OpenOptions};
use std::os::windows::fs::{FileExt as _, symlink_dir, symlink_file};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;
use std::{io, ptr};

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::{GetTokenInformation, SECURITY_ATTRIBUTES, TOKEN_QUERY, TOKEN_USER, TokenUser};
use windows_sys::Win32::Storage::FileSystem::CreateDirectoryW;
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

use super::names::{program_files, wide};
use crate::sys::files::RealPath;
use crate::sys::os::FileVersion;

const WRITABLE: u32 = 0o200;

/// The same for every path that leads to one file, hard links aside.
pub type FileId = PathBuf;

pub fn file_id(path: &Path, _file: &Metadata) -> FileId {
    path.real().unwrap_or_else(|_| path.to_owned())
}

/// A listing gives no inode and no time of change.
pub fn version(file: &Metadata) -> FileVersion {
    let age = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    let modified = (age.as_secs() as i64, age.subsec_nanos().into());
    FileVersion { inode: 0, length: file.len(), modified, changed: modified }
}

/// All that it tells is whether a file is read-only.
pub fn mode(file: &Metadata) -> u32 {
    match file.permissions().readonly() {
        _ if file.is_dir() => 0o755,
        true => 0o444,
        false => 0o644,
    }
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = path.metadata()?.permissions();
    permissions.set_readonly(mode & WRITABLE == 0);
    fs::set_permissions(path, permissions)
}

/// Git runs any file as a hook, and a shell finds a program without its extension.
pub fn is_executable(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.is_file() || program_files(&name).iter().any(|name| path.with_file_name(name).is_file())
}

/// A new file takes its folder's access list.
pub fn open_options() -> OpenOptions {
    File::options()
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    let is_folder = link.with_file_name(target).is_dir();
    if is_folder { symlink_dir(target, link) } else { symlink_file(target, link) }
}

/// Only the user and the system may enter it, wherever it is.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    path.parent().map_or(Ok(()), create_private_folder)?;
    let access = wide(format!("D:P(A;OICI;FA;;;{})(A;OICI;FA;;;SY)", own_sid()?));
    let mut attributes = SECURITY_ATTRIBUTES { nLength: size_of::<SECURITY_ATTRIBUTES>() as u32, ..Default::default() };
    // SAFETY: both strings end in a zero, and the descriptor is freed after its only use.
    unsafe {
        let (descriptor, size) = (&mut attributes.lpSecurityDescriptor, ptr::null_mut());
        checked(ConvertStringSecurityDescriptorToSecurityDescriptorW(
            access.as_ptr(),
            SDDL_REVISION_1,
            descriptor,
            size,
        ))?;
        let created = checked(CreateDirectoryW(wide(path).as_ptr(), &attributes));
        LocalFree(attributes.lpSecurityDescriptor);
        // Another hook may have been quicker.
        if path.is_dir() { Ok(()) } else { created }
    }
}

/// The user's security identifier, as text.
fn own_sid() -> io::Result<String> {
    let (mut token, mut user, mut size, mut text) = (ptr::null_mut(), [0_u64; 32], 0, ptr::null_mut());
    // SAFETY: `user` is aligned for a `TOKEN_USER` and holds the longest identifier. `text` ends in a zero.
    unsafe {
        checked(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let (token, room) = (OwnedHandle::from_raw_handle(token), size_of_val(&user) as u32);
        checked(GetTokenInformation(token.as_raw_handle(), TokenUser, user.as_mut_ptr().cast(), room, &mut size))?;
        checked(ConvertSidToStringSidW((*user.as_ptr().cast::<TOKEN_USER>()).User.Sid, &mut text))?;
        let units: Vec<u16> = (0..).map(|at| *text.add(at)).take_while(|unit| *unit != 0).collect();
        LocalFree(text.cast());
        Ok(String::from_utf16_lossy(&units))
    }
}

fn checked(status: i32) -> io::Result<()> {
    if status == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// What the trait of that name does on Unix, except that the file's position moves.
pub trait FileExt {
    fn read_exact_at(&self, bytes: &mut [u8], at: u64) -> io::Result<()>;
    fn write_all_at(&self, bytes: &[u8], at: u64) -> io::Result<()>;
}

// A file on disk gives and takes all that is asked, until it ends or the disk is full.
impl FileExt for File {
    fn read_exact_at(&self, bytes: &mut [u8], at: u64) -> io::Result<()> {
        if self.seek_read(bytes, at)? == bytes.len() { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    fn write_all_at(&self, bytes: &[u8], at: u64) -> io::Result<()> {
        if self.seek_write(bytes, at)? == bytes.len() { Ok(()) } else { Err(io::ErrorKind::StorageFull.into()) }
    }
}
