//! One small record for each session, in a folder of the state folder.

use std::fs::{self, File};
use std::io;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::versioned::{self, Unreadable};
use crate::hash::hex;
use crate::sys::{dirs, files};

const LARGEST: u64 = 16 << 20;
/// The lock is held for a read and a write, never across a request.
const LOCK_WAIT: Duration = Duration::from_secs(5);

pub struct SessionStore<T> {
    name: &'static str,
    record: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> SessionStore<T> {
    pub const fn named(name: &'static str) -> Self {
        SessionStore { name, record: PhantomData }
    }

    fn folder(&self) -> io::Result<PathBuf> {
        Ok(dirs::state()?.join(self.name))
    }

    fn path(&self, session: &str) -> io::Result<PathBuf> {
        Ok(self.folder()?.join(file_stem(session) + ".json"))
    }

    pub fn read(&self, session: &str) -> io::Result<Option<T>> {
        read(&self.path(session)?)
    }

    pub fn files(&self) -> io::Result<Vec<PathBuf>> {
        let entries = files::if_present(fs::read_dir(self.folder()?))?.into_iter().flatten().flatten();
        Ok(entries.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|end| end == "json")).collect())
    }

    pub fn all(&self) -> io::Result<Vec<io::Result<T>>> {
        Ok(self.files()?.iter().filter_map(|path| read(path).transpose()).collect())
    }

    /// Changes, creates or removes the record, with no other process between the read and the write.
    pub fn update<R>(&self, session: &str, change: impl FnOnce(&mut Option<T>) -> R) -> io::Result<R> {
        let (_lock, path) = (self.lock()?, self.path(session)?);
        let mut record = read(&path)?;
        let result = change(&mut record);
        match record {
            Some(record) => files::write_private(&path, &[&versioned::encode(&record)?, b"\n"])?,
            None => drop(files::if_present(fs::remove_file(&path)).map_err(files::naming(&path))?),
        }
        Ok(result)
    }

    fn lock(&self) -> io::Result<File> {
        let folder = self.folder()?;
        let file = files::lock_file(&folder)?;
        let deadline = Instant::now() + LOCK_WAIT;
        loop {
            match file.try_lock() {
                Err(fs::TryLockError::WouldBlock) if Instant::now() < deadline => {
                    std::thread::sleep(Duration::from_millis(1))
                }
                locked => return locked.map(|()| file).map_err(|error| files::naming(&folder)(error.into())),
            }
        }
    }
}

/// A hash, so that no session id can lead anywhere else.
pub fn file_stem(session: &str) -> String {
    hex(&Sha256::digest(session)[..16])
}

/// A damaged record is an error once, and is then set aside. One from a newer version is left as it is.
fn read<T: DeserializeOwned>(path: &Path) -> io::Result<Option<T>> {
    let Some((file, _)) = files::if_present(files::open(path)).map_err(files::naming(path))? else { return Ok(None) };
    let mut bytes = Vec::new();
    io::Read::read_to_end(&mut io::Read::take(file, LARGEST), &mut bytes).map_err(files::naming(path))?;
    match versioned::decode(&bytes) {
        Ok(record) => Ok(Some(record)),
        Err(Unreadable::Newer(version)) => {
            Err(io::Error::other(format!("{} has version {version}, from a newer checkrein", path.display())))
        }
        Err(Unreadable::Damaged(error)) => {
            let aside = path.with_extension("damaged");
            _ = fs::rename(path, &aside);
            Err(io::Error::other(format!("a damaged record ({error}) was moved to {}", aside.display())))
        }
    }
}
