//! Files under a content filter, such as Git LFS. With the filter switched off, one that was touched looks changed.

use std::collections::BTreeMap;

use super::status::{Change, MOST_ARGUMENTS, WorkingTree};
use crate::paths;

impl WorkingTree<'_> {
    /// Clears each of `changes` that its LFS pointer shows to be none, and marks those that may be none.
    pub fn see_through_filters(&self, folder: &str, changes: &mut [Change]) {
        let has_filters = || {
            let keys = self.host.git(folder, &["config", "--list", "-z", "--name-only"]).unwrap_or_default();
            keys.split('\0').any(|key| key.starts_with("filter."))
        };
        let mut modified: Vec<_> = changes.iter_mut().filter(|it| it.unstaged == b'M' && !it.is_conflict).collect();
        if modified.is_empty() || !has_filters() {
            return;
        }
        for batch in modified.chunks_mut(MOST_ARGUMENTS) {
            let filtered =
                self.filtered(batch.iter().map(|change| self.relative(&change.path)).collect()).unwrap_or_default();
            let pathspecs: Vec<_> = filtered.iter().map(|path| format!(":(literal){path}")).collect();
            if pathspecs.is_empty() {
                continue;
            }
            let (checksums, sizes) = (self.checksums(&pathspecs), self.sizes(&pathspecs));
            for change in batch {
                let size = self.host.file_size(&change.path);
                match checksums.get(&change.path) {
                    _ if size.is_none() || size != sizes.get(&change.path).copied() => {}
                    Some(checksum) if self.host.sha256(&change.path).as_ref() == Some(checksum) => {
                        change.unstaged = b'.'
                    }
                    Some(_) => {}
                    None => change.is_doubtful = true,
                }
            }
        }
    }

    fn filtered(&self, paths: Vec<&str>) -> Option<Vec<String>> {
        let listing = self.host.git(self.root, &[vec!["check-attr", "-z", "filter", "--"], paths].concat())?;
        let fields: Vec<&str> = listing.split('\0').collect();
        let with_filter =
            fields.as_chunks().0.iter().filter(|[_, _, value]| !matches!(*value, "unspecified" | "unset"));
        Some(with_filter.map(|[path, ..]| path.to_string()).collect())
    }

    /// The SHA-256 in each LFS pointer in the index.
    fn checksums(&self, pathspecs: &[String]) -> BTreeMap<String, String> {
        let query = ["grep", "--cached", "--no-color", "--no-line-number", "--no-column", "-z", "-F", "oid sha256:"];
        let listing = self.ask_about(&query, pathspecs);
        let pointers = listing.lines().filter_map(|line| line.split_once("\0oid sha256:"));
        pointers.map(|(path, checksum)| (paths::absolute(self.root, path), checksum.to_owned())).collect()
    }

    /// The size that each file had on disk when it was added.
    fn sizes(&self, pathspecs: &[String]) -> BTreeMap<String, u64> {
        let (listing, mut sizes) = (self.ask_about(&["ls-files", "-z", "--debug"], pathspecs), BTreeMap::new());
        // Each path is followed by lines of numbers, of which the last starts with the size.
        let mut rest = &*listing;
        while let Some((path, details)) = rest.split_once('\0')
            && let Some((_, last_line)) = details.split_once("  size: ")
        {
            let size = last_line.split('\t').next().and_then(|size| size.parse::<u64>().ok());
            sizes.extend(size.map(|size| (paths::absolute(self.root, path), size)));
            rest = last_line.split_once('\n').map_or("", |(_, next)| next);
        }
        sizes
    }

    fn ask_about(&self, query: &[&str], pathspecs: &[String]) -> String {
        let arguments = query.iter().copied().chain(["--"]).chain(pathspecs.iter().map(String::as_str));
        self.host.git(self.root, &arguments.collect::<Vec<_>>()).unwrap_or_default()
    }
}
