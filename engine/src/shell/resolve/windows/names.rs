//! The names of programs on Windows, which have an extension that may be left out, and any case.

use std::borrow::Cow;

use crate::names::{WINDOWS_EXTENSIONS, WINDOWS_PROGRAMS};
use crate::options::Dialect;

/// `name` without the extension that makes it a program, if it has one.
pub fn without_extension(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    WINDOWS_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)).then_some(stem)
}

/// The shell of Windows that runs the script at `path`, by its extension.
pub fn dialect_of_script(path: &str) -> Option<Dialect> {
    match &*path.rsplit_once('.')?.1.to_ascii_lowercase() {
        "ps1" => Some(Dialect::Powershell),
        "bat" | "cmd" => Some(Dialect::Cmd),
        _ => None,
    }
}

/// The name by which rules know the program in the file `name`. Its case is dropped if the program is for Windows.
pub fn program(name: &str, is_on_windows: bool) -> Cow<'_, str> {
    let has_capitals = |name: &str| name.bytes().any(|byte| byte.is_ascii_uppercase());
    let is_own = || has_capitals(name) && WINDOWS_PROGRAMS.iter().any(|known| known.eq_ignore_ascii_case(name));
    let Some(stem) = without_extension(name).or_else(|| (is_on_windows || is_own()).then_some(name)) else {
        return name.into();
    };
    stem.rsplit('\\').next().unwrap_or(stem).to_ascii_lowercase().into()
}
