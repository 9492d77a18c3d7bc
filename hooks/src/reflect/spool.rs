//! Keeps the texts of messages on disk until the corpus is written, so that memory does not grow with them.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::sys::files;
use crate::sys::os::FileExt;

pub struct Spool {
    /// It has no name, so nothing is left behind.
    file: File,
    length: AtomicU64,
    /// How many characters of a message are kept.
    pub max_chars: usize,
}

impl Spool {
    pub fn new(folder: &Path, max_chars: usize) -> io::Result<Spool> {
        files::create_private_folder(folder)?;
        let file = tempfile::tempfile_in(folder).map_err(files::naming(folder))?;
        Ok(Spool { file, length: AtomicU64::new(0), max_chars })
    }

    pub fn put(&self, text: &str) -> io::Result<Range<u64>> {
        let start = self.length.fetch_add(text.len() as u64, Ordering::Relaxed);
        self.file.write_all_at(text.as_bytes(), start)?;
        Ok(start..start + text.len() as u64)
    }

    pub fn get(&self, place: &Range<u64>) -> io::Result<String> {
        let mut bytes = vec![0; (place.end - place.start) as usize];
        self.file.read_exact_at(&mut bytes, place.start)?;
        String::from_utf8(bytes).map_err(io::Error::other)
    }
}
