//! Changes to other programs' files, planned first so that `--dry-run` shows exactly what would happen.

pub mod commands;
mod edit;
pub mod entry;
pub mod git_hook;
pub mod hooks;
pub mod places;
pub mod plugin;
pub mod settings;
pub mod shape;
pub mod shim;
pub mod slots;
pub mod stamp;

use std::path::PathBuf;
use std::{env, fmt, fs, io};

use crate::sys::{dirs, files};

pub struct Plan {
    pub steps: Vec<Step>,
    /// What is true once the steps are done.
    pub summary: String,
}

pub enum Step {
    /// `mode` applies if the file is new.
    Write {
        path: PathBuf,
        content: Vec<u8>,
        mode: u32,
    },
    Rename {
        from: PathBuf,
        to: PathBuf,
    },
    Link {
        path: PathBuf,
        target: PathBuf,
    },
    /// Also removes the folder, if the file was a link of ours alone in it.
    Remove(PathBuf),
    /// Writes a file that is wholly ours.
    Put {
        path: PathBuf,
        text: String,
    },
    /// Removes a file, and the folders below `below` that this leaves empty.
    Prune {
        path: PathBuf,
        below: PathBuf,
    },
}

impl Plan {
    fn nothing(summary: String) -> Self {
        Plan { steps: Vec::new(), summary }
    }

    pub fn apply(&self) -> io::Result<()> {
        self.steps.iter().try_for_each(|step| match step {
            Step::Write { path, content, mode } => files::replace(path, content, *mode),
            Step::Put { path, text } => files::replace(path, text.as_bytes(), 0o644),
            Step::Prune { path, below } => {
                fs::remove_file(path).map_err(files::naming(path))?;
                _ = path.ancestors().skip(1).take_while(|folder| folder != below).try_for_each(fs::remove_dir);
                Ok(())
            }
            Step::Rename { from, to } => fs::rename(from, to).map_err(files::naming(from)),
            Step::Link { path, target } => fs::create_dir_all(path.parent().unwrap_or(path))
                .and_then(|()| std::os::unix::fs::symlink(target, path))
                .map_err(files::naming(path)),
            Step::Remove(path) => {
                let is_link = path.is_symlink();
                fs::remove_file(path).map_err(files::naming(path))?;
                if is_link {
                    _ = fs::remove_dir(path.parent().unwrap_or(path));
                }
                Ok(())
            }
        })
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Step::Write { path, content, .. } => {
                // Only the lines that differ: a settings file can hold keys that should stay off the screen.
                let (old, new) = (fs::read(path).unwrap_or_default(), String::from_utf8_lossy(content));
                let old = String::from_utf8_lossy(&old);
                let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
                let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
                let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
                write!(f, "Would change {}:", path.display())?;
                let removed = old[head..old.len() - tail].iter().map(|line| ('-', line));
                let added = new[head..new.len() - tail].iter().map(|line| ('+', line));
                removed
                    .chain(added)
                    .try_for_each(|(sign, line)| write!(f, "\n{sign} {}", checkrein_engine::redact(line)))
            }
            Step::Rename { from, to } => write!(f, "Would rename {} to {}", from.display(), to.display()),
            Step::Link { path, target } => write!(f, "Would link {} to {}", path.display(), target.display()),
            Step::Put { path, .. } => write!(f, "Would write {}", path.display()),
            Step::Remove(path) | Step::Prune { path, .. } => write!(f, "Would remove {}", path.display()),
        }
    }
}

/// This binary's path. A link to it on `PATH` is preferred, because that survives an upgrade.
pub fn own_path() -> io::Result<String> {
    let running = env::current_exe()?;
    let on_path = dirs::find_program("checkrein")
        .filter(|found| found.is_absolute() && found.canonicalize().is_ok_and(|real| real == running));
    on_path
        .unwrap_or(running)
        .into_os_string()
        .into_string()
        .map_err(|path| io::Error::other(format!("the path {} is not UTF-8", path.display())))
}
