//! Where checkrein and the clients keep their files.

use std::env;
use std::io;
use std::path::{Path, PathBuf};

fn absolute_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

pub fn home() -> io::Result<PathBuf> {
    env::home_dir()
        .filter(|path| path.is_absolute())
        .ok_or_else(|| io::Error::other("HOME is not set to an absolute path"))
}

/// The folder that `variable` names, or else `default` under the home folder.
pub fn base(variable: &str, default: &str) -> io::Result<PathBuf> {
    absolute_variable(variable).map_or_else(|| Ok(home()?.join(default)), Ok)
}

pub fn config() -> io::Result<PathBuf> {
    Ok(base("XDG_CONFIG_HOME", ".config")?.join("checkrein"))
}

pub fn state() -> io::Result<PathBuf> {
    Ok(base("XDG_STATE_HOME", ".local/state")?.join("checkrein"))
}

pub fn cache() -> io::Result<PathBuf> {
    Ok(base("XDG_CACHE_HOME", ".cache")?.join("checkrein"))
}

pub fn claude() -> io::Result<PathBuf> {
    base("CLAUDE_CONFIG_DIR", ".claude")
}

pub fn codex() -> io::Result<PathBuf> {
    base("CODEX_HOME", ".codex")
}

pub fn gemini() -> io::Result<PathBuf> {
    Ok(base("GEMINI_CLI_HOME", "")?.join(".gemini"))
}

/// The first executable called `name` on `PATH`.
pub fn find_program(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|path| crate::sys::files::is_executable(path))
}

/// `path` with a leading `~` expanded, and relative to `folder` otherwise.
pub fn resolve(folder: &Path, path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), home()) {
        (Some(below), Ok(home)) => home.join(below),
        _ => folder.join(path),
    }
}
