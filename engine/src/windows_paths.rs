//! Windows' spellings of a path, and the engine's.
//!
//! On Windows the engine writes `C:\Users` as Git Bash does, `/c/Users`, and a share as `/unc/server/share`. On any
//! other host a drive is where WSL mounts it, at `/mnt/c`.

use std::borrow::Cow;

use crate::host::{FileKind, Host};

const WSL_MOUNTS: &str = "/mnt";
const CYGWIN_MOUNTS: &str = "/cygdrive";
const SHARES: &str = "/unc";

/// A Windows path in Git Bash's form. A relative one only has its backslashes turned.
pub fn from_windows(path: &str) -> String {
    let path = path.replace('\\', "/");
    let verbatim = ["//?/", "//./", "/??/"].iter().find_map(|prefix| path.strip_prefix(prefix));
    if let Some((drive, rest)) = split_drive(verbatim.unwrap_or(&path)) {
        let rest = rest.trim_start_matches('/');
        return if rest.is_empty() { format!("/{drive}") } else { format!("/{drive}/{rest}") };
    }
    match (verbatim, path.strip_prefix("//")) {
        (Some(rest), _) if starts_with_any_case(rest, "unc/") => format!("{SHARES}{}", &rest[3..]),
        (Some(device), _) if !device.is_empty() => format!("/dev/{device}"),
        (Some(_), _) => "/".to_owned(),
        (None, Some(share)) if !share.trim_matches('/').is_empty() => format!("{SHARES}/{share}"),
        _ => path,
    }
}

/// A path in Git Bash's form as Windows spells it.
pub fn to_windows(path: &str) -> String {
    let spelled = match (mounted_drive(path, ""), path.strip_prefix(SHARES)) {
        (Some((drive, rest)), _) => format!("{}:/{}", drive.to_ascii_uppercase(), rest.trim_start_matches('/')),
        (None, Some(share)) if share.starts_with('/') => format!("/{share}"),
        _ => path.to_owned(),
    };
    spelled.replace('/', "\\")
}

/// The engine's path for one that a Windows program is given in `folder`. A relative path stays relative.
pub(crate) fn on_host(path: &str, folder: &str, host: &dyn Host) -> String {
    let mounts = if host.is_windows() { "" } else { WSL_MOUNTS };
    let converted = from_windows(path);
    if let Some((drive, below)) = split_drive(path)
        && !below.is_empty()
        && !below.starts_with(['/', '\\'])
        && drive_of(folder).is_some_and(|(current, _)| current == drive)
    {
        // `C:name` starts at that drive's current folder.
        return from_windows(below);
    }
    if is_absolute(path) {
        return match converted.strip_prefix(SHARES) {
            Some(share) if !host.is_windows() => inside_wsl(share).unwrap_or(&converted).to_owned(),
            None if mounted_drive(&converted, "").is_some() => format!("{mounts}{converted}"),
            _ => converted,
        };
    }
    if path.starts_with('\\') {
        let root = root_of(folder).map_or_else(|| format!("{mounts}/c"), str::to_owned);
        return format!("{root}/{}", converted.trim_start_matches('/'));
    }
    match drive_of(&converted) {
        Some((drive, rest)) if host.is_windows() => format!("/{drive}{rest}"),
        _ => converted,
    }
}

/// Whether `text` starts with a drive, as in `C:\` and a bare `C:`, or with a server's name.
pub(crate) fn is_absolute(text: &str) -> bool {
    let names_server = text.strip_prefix("\\\\").is_some_and(|rest| !rest.trim_matches('\\').is_empty());
    names_server || text.starts_with("//?/") || split_drive(text).is_some()
}

/// Whether an argument of an unknown program is surely a path in Windows' spelling, and no pattern or prose.
pub(crate) fn is_plainly_path(text: &str) -> bool {
    let is_name =
        |character: char| !character.is_ascii() || character.is_ascii_alphanumeric() || "\\/._-*~@".contains(character);
    let is_rooted = match split_drive(text) {
        Some((_, rest)) => rest.is_empty() || rest.starts_with(['/', '\\']),
        None => {
            text.starts_with("\\\\") || text.starts_with(".\\") || text.starts_with("..\\") || text.starts_with('/')
        }
    };
    !text.contains('\n') && (is_rooted || (text.contains('\\') && text.chars().all(is_name)))
}

/// Whether `text` is surely a path, and starts with its drive or server.
pub(crate) fn is_whole_path(text: &str) -> bool {
    is_absolute(text) && is_plainly_path(text)
}

/// The engine's form of a path in a tool's input, which on Windows may have any of its spellings.
pub(crate) fn from_tool<'p>(path: &'p str, host: &dyn Host) -> Cow<'p, str> {
    if host.is_windows() { on_host(path, host.folder(), host).into() } else { path.into() }
}

/// The drive or share that the engine's `path` is on, in Git Bash's, WSL's or Cygwin's spelling.
pub(crate) fn root_of(path: &str) -> Option<&str> {
    if let Some((_, rest)) = drive_of(path) {
        return Some(&path[..path.len() - rest.len()]);
    }
    let share = path.strip_prefix(SHARES)?.strip_prefix('/')?;
    let below = share.match_indices('/').nth(1).map_or(0, |(at, _)| share.len() - at);
    Some(&path[..path.len() - below])
}

/// If a rule's `pattern` starts with the drive that `path` is on, however each spells it: `path`'s root and the rest of `pattern`.
pub(crate) fn on_same_drive<'t, 'p>(pattern: &'p str, path: &'t str) -> Option<(&'t str, &'p str)> {
    let rooted = split_drive(pattern).filter(|(_, rest)| rest.starts_with('/'));
    let ((wanted, rest), (drive, _)) = (rooted.or_else(|| drive_of(pattern))?, drive_of(path)?);
    Some((root_of(path).filter(|_| wanted == drive)?, rest))
}

/// Whether `path` is on a drive or share that Windows may have, but that this host cannot look into.
pub(crate) fn is_out_of_sight(path: &str, host: &dyn Host) -> bool {
    root_of(path).is_some_and(|root| !host.is_windows() && host.file_kind(root) == Some(FileKind::Missing))
}

/// Whether `path` is in one of a drive's usual folders for temporary files.
pub(crate) fn is_temporary(path: &str) -> bool {
    let Some((_, below)) = drive_of(path) else { return false };
    let below = below.to_ascii_lowercase();
    let names: Vec<&str> = below.split('/').skip(1).collect();
    matches!(names[..], ["temp" | "tmp", ..] | ["windows", "temp", ..] | ["users", _, "appdata", "local", "temp", ..])
}

/// The drive's letter in lower case, and what follows its colon.
fn split_drive(path: &str) -> Option<(char, &str)> {
    match path.as_bytes() {
        [letter, b':', ..] if letter.is_ascii_alphabetic() => Some((letter.to_ascii_lowercase().into(), &path[2..])),
        _ => None,
    }
}

fn drive_of(path: &str) -> Option<(char, &str)> {
    // A and B were for floppy disks, and `/a/b` is everyone's example of a path.
    let in_git_bash = mounted_drive(path, "").filter(|(drive, _)| *drive >= 'c');
    in_git_bash.or_else(|| mounted_drive(path, WSL_MOUNTS)).or_else(|| mounted_drive(path, CYGWIN_MOUNTS))
}

fn mounted_drive<'p>(path: &'p str, mounts: &str) -> Option<(char, &'p str)> {
    let path = path.strip_prefix(mounts)?;
    match path.as_bytes() {
        [b'/', letter] | [b'/', letter, b'/', ..] if letter.is_ascii_alphabetic() => {
            Some((letter.to_ascii_lowercase().into(), &path[2..]))
        }
        _ => None,
    }
}

/// Windows reaches WSL's own files as `\\wsl$\Ubuntu\home`.
fn inside_wsl(share: &str) -> Option<&str> {
    let server = ["/wsl$/", "/wsl.localhost/"].into_iter().find(|server| starts_with_any_case(share, server))?;
    let distribution = &share[server.len()..];
    Some(distribution.find('/').map_or("/", |at| &distribution[at..]))
}

fn starts_with_any_case(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}
