//! Keeping the store within its limits of age and size. A process of its own does that, so no hook waits.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::journal;
use super::record::Kept;
use super::store::Store;
use crate::sys::{files, nodes, process};

pub const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);
pub const LARGEST_STORE: u64 = 2 << 30;
const INTERVAL: Duration = Duration::from_secs(6 * 60 * 60);
/// Saving this much uses up a whole interval.
const BYTES_PER_INTERVAL: f64 = (256 << 20) as f64;
/// Longer than any save takes from its first content to its record.
const GRACE: Duration = Duration::from_secs(120);

fn age(path: &Path) -> Option<Duration> {
    Some(fs::symlink_metadata(path).ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

/// Counts what was just saved, and starts a prune if that or the time calls for one.
pub fn start_if_due(store: &Store, kept: &Kept) -> io::Result<()> {
    if is_due_after(store, kept) { process::detach_self(&["upkeep"], Path::new("/")) } else { Ok(()) }
}

fn is_due_after(store: &Store, kept: &Kept) -> bool {
    // Its time is that of the last prune, set back by each large save.
    let marker = store.folder.join("pruned");
    let Some(since) = age(&marker) else {
        _ = files::write_private(&marker, &[]);
        return false;
    };
    let size: u64 = kept.files.iter().map(|file| file.size).sum();
    let since = since + INTERVAL.mul_f64(size as f64 / BYTES_PER_INTERVAL);
    let is_due = since > INTERVAL;
    nodes::set_modified(&marker, SystemTime::now() - if is_due { Duration::ZERO } else { since }).is_ok() && is_due
}

/// Removes the records that are too old or do not fit, the oldest first, and then the content that none needs.
pub fn prune(store: &Store) -> io::Result<()> {
    let lock = files::lock_file(&store.folder)?;
    if lock.try_lock().is_err() {
        return Ok(());
    }
    let (records, errors) = store.records()?;
    let (mut needed, mut size) = (BTreeSet::new(), 0);
    let size_of = |path: PathBuf| fs::metadata(path).map_or(0, |file| file.len());
    for stored in &records {
        let path = store.records_folder().join(&stored.name);
        let added: BTreeSet<_> = stored.record.kept.contents().filter(|name| !needed.contains(name)).collect();
        size +=
            size_of(path.clone()) + added.iter().map(|name| size_of(store.content_folder().join(name))).sum::<u64>();
        if size > LARGEST_STORE && !needed.is_empty() || age(&path).is_some_and(|age| age > KEPT_FOR) {
            files::if_present(fs::remove_file(&path)).map_err(files::naming(&path))?;
        } else {
            needed.extend(added);
        }
    }
    for folder in [store.records_folder(), store.folder.join("latest"), journal::folder(store)] {
        entries(&folder)
            .filter(|path| age(path).is_some_and(|age| age > KEPT_FOR))
            .for_each(|path| _ = fs::remove_file(path));
    }
    // What a later version's record needs cannot be told.
    if errors.iter().all(|error| error.kind() != io::ErrorKind::Unsupported) {
        let is_needed =
            |path: &Path| path.file_name().and_then(|name| name.to_str()).is_some_and(|it| needed.contains(it));
        entries(&store.content_folder()).filter(|path| !is_needed(path)).for_each(|path| remove_unless_renewed(&path));
    }
    Ok(())
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// A save may renew the content at any moment. Once it is moved aside, the save either has done so or writes it anew.
fn remove_unless_renewed(path: &Path) {
    let is_stale = |path: &Path| age(path).is_some_and(|age| age > GRACE);
    let aside = path.with_extension("pruned");
    if is_stale(path) && fs::rename(path, &aside).is_ok() {
        _ = if is_stale(&aside) { fs::remove_file(&aside) } else { fs::rename(&aside, path) };
    }
}
