//! Where checkrein keeps its files, and where programs are.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::sys::files::RealPath;
use crate::sys::{os, os_text};

pub fn absolute_variable(name: &str) -> Option<PathBuf> {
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

/// The first executable called `name` on `PATH`.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let names = os::program_files(name);
    let in_folder = |folder: PathBuf| names.iter().map(|name| folder.join(name)).find(|path| os::is_executable(path));
    env::split_paths(&env::var_os("PATH")?).find_map(in_folder)
}

/// `path` with a leading `~` expanded, and relative to `folder` otherwise.
pub fn resolve(folder: &Path, path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), home()) {
        (Some(below), Ok(home)) => home.join(below),
        _ => folder.join(os_text::to_path(path)),
    }
}

pub fn running_binary() -> io::Result<PathBuf> {
    env::current_exe()?.real()
}

/// This binary's path, for a hook's command. A link to it on `PATH` is preferred, because that survives an upgrade.
pub fn own_path() -> io::Result<String> {
    let running = running_binary()?;
    // npm points its link at a Node.js launcher again whenever it upgrades.
    let is_from_npm = running.iter().any(|name| name == "node_modules");
    let is_link = |found: &PathBuf| found.is_absolute() && found.real().is_ok_and(|real| real == running);
    let on_path = find_program("checkrein").filter(|found| !is_from_npm && is_link(found));
    os::spelled_for_shells(on_path.unwrap_or(running))
        .into_os_string()
        .into_string()
        .map_err(|path| io::Error::other(format!("the path {} is not UTF-8", path.display())))
}

/// What is in `folder`, in order.
pub fn listing(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
