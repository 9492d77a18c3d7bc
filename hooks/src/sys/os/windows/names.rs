//! Paths on Windows, which the engine spells as Git Bash does: `/c/Users` for `C:\Users`.

use std::borrow::Cow;
use std::env;
use std::ffi::{OsStr, OsString};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use checkrein_engine::binary::windows::{from_windows, to_windows};
use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;

pub const IS_WINDOWS: bool = true;

pub fn from_bytes(bytes: Vec<u8>) -> OsString {
    String::from_utf8_lossy(&bytes).into_owned().into()
}

pub fn to_engine_path(path: String) -> String {
    from_windows(&path)
}

/// Anything but an absolute path in the engine's spelling stays as it is, so git's arguments can pass through here.
pub fn to_native_path(path: Cow<'_, Path>) -> Cow<'_, Path> {
    if let Ok(below) = path.strip_prefix("/tmp") {
        return env::temp_dir().join(below).components().collect::<PathBuf>().into();
    }
    let native = path.to_str().filter(|text| text.starts_with('/')).map(|text| PathBuf::from(to_windows(text)));
    native.filter(|native| native.is_absolute()).map_or(path, Cow::Owned)
}

/// A variable's value with its paths as the engine spells them.
pub fn to_engine_value(name: &str, value: String) -> String {
    if name.eq_ignore_ascii_case("PATH") {
        value.split(';').map(from_windows).collect::<Vec<_>>().join(":")
    } else if Path::new(&value).is_absolute() && !value.contains(';') {
        from_windows(&value)
    } else {
        value
    }
}

/// The names of the files that would run as `program`.
pub fn program_files(program: &str) -> Vec<String> {
    let extensions = env::var("PATHEXT").unwrap_or_else(|_| ".COM;.EXE;.BAT;.CMD".to_owned()).to_lowercase();
    let extensions = extensions.split(';').filter(|extension| !extension.is_empty());
    if extensions.clone().any(|extension| program.to_lowercase().ends_with(extension)) {
        return vec![program.to_owned()];
    }
    extensions.map(|extension| format!("{program}{extension}")).collect()
}

/// `program` as a hook's command names it. Bash, PowerShell and cmd agree only on a path that needs no quotes.
pub fn spelled_for_shells(program: PathBuf) -> PathBuf {
    let shortened = match (program.parent(), program.file_name()) {
        (Some(folder), Some(name)) if folder.to_string_lossy().contains(' ') => {
            short_name(folder).map(|folder| folder.join(name))
        }
        _ => None,
    };
    shortened.unwrap_or(program).to_string_lossy().replace('\\', "/").into()
}

/// As in `C:\PROGRA~1`. A volume that keeps no such names gives the long one.
fn short_name(path: &Path) -> Option<PathBuf> {
    let mut units = [0; 1024];
    // SAFETY: the path ends in a zero, and the length is the buffer's.
    let count = unsafe { GetShortPathNameW(wide(path).as_ptr(), units.as_mut_ptr(), units.len() as u32) };
    units.get(..count as usize).filter(|name| !name.is_empty()).map(|name| OsString::from_wide(name).into())
}

pub(super) fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}
