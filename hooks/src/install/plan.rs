//! Changes to other programs' files, planned first so that `--dry-run` shows exactly what would happen.

use std::path::PathBuf;
use std::{fmt, fs, io};

use checkrein_engine::redact;

use crate::sys::{files, os};

pub struct FilePlan {
    pub changes: Vec<FileChange>,
    /// What is true once the changes are done.
    pub summary: String,
}

pub enum FileChange {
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
    /// Writes a file that is wholly ours.
    Put {
        path: PathBuf,
        text: String,
    },
    /// Removes a file, and the folders below `below` that this leaves empty.
    Remove {
        path: PathBuf,
        below: PathBuf,
    },
}

impl FilePlan {
    pub fn nothing(summary: String) -> Self {
        FilePlan { changes: Vec::new(), summary }
    }

    pub fn apply(&self) -> io::Result<()> {
        self.changes.iter().try_for_each(|change| match change {
            FileChange::Write { path, content, mode } => files::replace(path, content, *mode),
            FileChange::Put { path, text } => files::replace(path, text.as_bytes(), 0o644),
            FileChange::Remove { path, below } => {
                fs::remove_file(path).map_err(files::naming(path))?;
                _ = path.ancestors().skip(1).take_while(|folder| folder != below).try_for_each(fs::remove_dir);
                Ok(())
            }
            FileChange::Rename { from, to } => fs::rename(from, to).map_err(files::naming(from)),
            FileChange::Link { path, target } => fs::create_dir_all(path.parent().unwrap_or(path))
                .and_then(|()| os::symlink(target, path))
                .map_err(files::naming(path)),
        })
    }
}

impl fmt::Display for FileChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            FileChange::Write { path, content, .. } => {
                // Only the lines that differ: a settings file can hold keys that should stay off the screen.
                let (old, new) = (fs::read(path).unwrap_or_default(), String::from_utf8_lossy(content));
                let old = String::from_utf8_lossy(&old);
                let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
                let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
                let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
                write!(f, "Would change {}:", path.display())?;
                old[head..old.len() - tail].iter().try_for_each(|line| write!(f, "\n- {}", redact(line)))?;
                new[head..new.len() - tail].iter().try_for_each(|line| write!(f, "\n+ {}", redact(line)))
            }
            FileChange::Rename { from, to } => write!(f, "Would rename {} to {}", from.display(), to.display()),
            FileChange::Link { path, target } => write!(f, "Would link {} to {}", path.display(), target.display()),
            FileChange::Put { path, .. } => write!(f, "Would write {}", path.display()),
            FileChange::Remove { path, .. } => write!(f, "Would remove {}", path.display()),
        }
    }
}
