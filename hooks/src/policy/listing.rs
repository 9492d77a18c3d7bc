//! Finds the files of a graph or a folder of rules, which happens on every call.
//!
//! `walkdir` asks about each file by its full path. Asking relative to the open folder takes half as long.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use crate::policy::cache::SourceFile;
use crate::sys::{files, os};

/// The files at or below `root` that have one of `extensions`, in a fixed order and without hidden ones.
pub fn list(root: &Path, extensions: &[&str], problems: &mut Vec<String>) -> Vec<SourceFile> {
    let mut walk = Walk { extensions, problems, sources: Vec::new(), folders: Vec::new(), seen: BTreeSet::new() };
    match files::if_present(fs::metadata(root)) {
        Ok(Some(metadata)) if !metadata.is_dir() => walk.sources.push(SourceFile::new(root.to_owned(), &metadata)),
        Ok(Some(metadata)) => walk.add(root.to_owned(), &metadata),
        Ok(None) => {}
        Err(error) => walk.problems.push(files::naming(root)(error).to_string()),
    }
    while let Some(folder) = walk.folders.pop() {
        if let Err(error) = walk.read(&folder) {
            walk.problems.push(files::naming(&folder)(error).to_string());
        }
    }
    walk.sources.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    walk.sources
}

struct Walk<'a> {
    extensions: &'a [&'a str],
    problems: &'a mut Vec<String>,
    sources: Vec<SourceFile>,
    folders: Vec<PathBuf>,
    /// Links can lead back to a folder above.
    seen: BTreeSet<os::FileId>,
}

impl Walk<'_> {
    fn read(&mut self, folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let path = entry.path();
            if path
                .as_os_str()
                .as_encoded_bytes()
                .rsplit(|byte| *byte == b'/')
                .next()
                .is_some_and(|name| name.starts_with(b"."))
            {
                continue;
            }
            match if entry.file_type()?.is_symlink() { fs::metadata(&path) } else { entry.metadata() } {
                Ok(metadata) => self.add(path, &metadata),
                Err(error) if self.is_wanted(&path) => self.problems.push(files::naming(&path)(error).to_string()),
                Err(_) => {}
            }
        }
        Ok(())
    }

    fn is_wanted(&self, path: &Path) -> bool {
        let extension = path.as_os_str().as_encoded_bytes().rsplit(|byte| *byte == b'.').next().unwrap_or_default();
        self.extensions.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted.as_bytes()))
    }

    fn add(&mut self, path: PathBuf, metadata: &Metadata) {
        // A link to `/` must not make the hook walk the whole disk.
        const MOST_FOLDERS: usize = 10_000;
        if !metadata.is_dir() {
            self.sources.extend(self.is_wanted(&path).then(|| SourceFile::new(path, metadata)));
        } else if self.seen.insert(os::file_id(&path, metadata)) {
            match self.seen.len() {
                ..MOST_FOLDERS => self.folders.push(path),
                MOST_FOLDERS => self
                    .problems
                    .push(format!("{}: more than {MOST_FOLDERS} folders, so the rest are not read", path.display())),
                _ => {}
            }
        }
    }
}
