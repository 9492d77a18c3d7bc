//! The folder of saves. Each record and each piece of content is a private file named by its own checksum.
//!
//! Content is written first and its record last, each by renaming. So a save is whole or absent, racing hooks need
//! no lock, and damage shows when a file is read.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use sha2::{Digest, Sha256};

use super::record::Record;
use crate::hash::hex;
use crate::state::versioned::{self, Unreadable};
use crate::sys::{dirs, files, nodes};

const ID_LENGTH: usize = 8;

pub struct Store {
    pub folder: PathBuf,
}

/// A record, and the name of its file.
#[derive(Clone)]
pub struct Stored {
    pub name: String,
    pub record: Record,
}

impl Stored {
    pub fn id(&self) -> &str {
        id(&self.name)
    }
}

/// The start of a record's name, by which people know it.
pub fn id(name: &str) -> &str {
    name.get(..ID_LENGTH).unwrap_or(name)
}

pub fn checksum(bytes: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(bytes))
}

impl Store {
    pub fn open() -> io::Result<Store> {
        Ok(Store { folder: dirs::state()?.join("saves") })
    }

    pub fn records_folder(&self) -> PathBuf {
        self.folder.join("records")
    }

    pub fn content_folder(&self) -> PathBuf {
        self.folder.join("content")
    }

    /// Returns the content's name. A copy that is already there is used only if it is intact.
    pub fn put_content(&self, bytes: &[u8]) -> io::Result<String> {
        let name = checksum(bytes);
        let path = self.content_folder().join(&name);
        if !self.renew(&name) || !nodes::read(&path, bytes.len() as u64).is_ok_and(|stored| stored == bytes) {
            files::write_private(&path, &[bytes])?;
        }
        Ok(name)
    }

    /// Marks content as in use, which keeps a prune from taking it before its record is written. False if it is gone.
    pub fn renew(&self, name: &str) -> bool {
        nodes::set_modified(&self.content_folder().join(name), SystemTime::now()).is_ok()
    }

    pub fn content(&self, name: &str) -> io::Result<Vec<u8>> {
        read_checked(&self.content_folder(), name).map_err(|cause| io::Error::other(format!("its copy is {cause}")))
    }

    pub fn put_record(&self, record: Record) -> io::Result<Stored> {
        let bytes = versioned::encode(&record)?;
        let name = checksum(&bytes);
        files::write_private(&self.records_folder().join(&name), &[&bytes])?;
        Ok(Stored { name, record })
    }

    /// For a record from a later version, the error's kind is `Unsupported`.
    pub fn record(&self, name: &str) -> io::Result<Stored> {
        let unreadable = |kind, cause: &str| io::Error::new(kind, format!("save {} is {cause}", id(name)));
        let bytes = read_checked(&self.records_folder(), name).map_err(|it| unreadable(io::ErrorKind::Other, &it))?;
        match versioned::decode(&bytes) {
            Ok(record) => Ok(Stored { name: name.to_owned(), record }),
            Err(Unreadable::Newer(_)) => Err(unreadable(io::ErrorKind::Unsupported, "from a newer checkrein")),
            Err(Unreadable::Damaged(_)) => Err(unreadable(io::ErrorKind::Other, "damaged")),
        }
    }

    /// Of all the content.
    pub fn size(&self) -> u64 {
        let entries = fs::read_dir(self.content_folder()).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.metadata().ok()).map(|file| file.len()).sum()
    }

    pub fn record_names(&self) -> io::Result<Vec<String>> {
        let folder = self.records_folder();
        let entries = files::if_present(fs::read_dir(&folder)).map_err(files::naming(&folder))?;
        let names = entries.into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok());
        Ok(names.filter(|name| !name.starts_with('.')).collect())
    }

    /// The records, newest first, and an error for each that cannot be read.
    pub fn records(&self) -> io::Result<(Vec<Stored>, Vec<io::Error>)> {
        let (mut records, mut errors) = (Vec::new(), Vec::new());
        for name in self.record_names()? {
            match self.record(&name) {
                Ok(stored) => records.push(stored),
                Err(error) => errors.push(error),
            }
        }
        records.sort_by_cached_key(|stored| std::cmp::Reverse(stored.record.time()));
        Ok((records, errors))
    }
}

/// The error ends the sentence "It is …".
fn read_checked(folder: &Path, name: &str) -> Result<Vec<u8>, String> {
    match files::if_present(nodes::read(&folder.join(name), u64::MAX)) {
        Ok(Some(bytes)) if checksum(&bytes) == name => Ok(bytes),
        Ok(Some(_)) => Err("damaged".to_owned()),
        Ok(None) => Err("missing".to_owned()),
        Err(error) => Err(format!("unreadable: {error}")),
    }
}
