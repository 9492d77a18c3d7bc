//! Changes to other programs' files, planned first so that `--dry-run` shows exactly what would happen.

use std::path::PathBuf;
use std::{fmt, fs, io};

use crate::sys::files;

pub struct Plan {
    pub changes: Vec<Change>,
    /// What is true once the changes are done.
    pub summary: String,
}

pub enum Change {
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
    pub fn nothing(summary: String) -> Self {
        Plan { changes: Vec::new(), summary }
    }

    pub fn apply(&self) -> io::Result<()> {
        self.changes.iter().try_for_each(|change| match change {
            Change::Write { path, content, mode } => files::replace(path, content, *mode),
            Change::Put { path, text } => files::replace(path, text.as_bytes(), 0o644),
            Change::Prune { path, below } => {
                fs::remove_file(path).map_err(files::naming(path))?;
                _ = path.ancestors().skip(1).take_while(|folder| folder != below).try_for_each(fs::remove_dir);
                Ok(())
            }
            Change::Rename { from, to } => fs::rename(from, to).map_err(files::naming(from)),
            Change::Link { path, target } => fs::create_dir_all(path.parent().unwrap_or(path))
                .and_then(|()| std::os::unix::fs::symlink(target, path))
                .map_err(files::naming(path)),
            Change::Remove(path) => {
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

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Change::Write { path, content, .. } => {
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
            Change::Rename { from, to } => write!(f, "Would rename {} to {}", from.display(), to.display()),
            Change::Link { path, target } => write!(f, "Would link {} to {}", path.display(), target.display()),
            Change::Put { path, .. } => write!(f, "Would write {}", path.display()),
            Change::Remove(path) | Change::Prune { path, .. } => write!(f, "Would remove {}", path.display()),
        }
    }
}
