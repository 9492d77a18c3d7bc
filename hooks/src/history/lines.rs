//! Transcripts that hold one JSON record a line.
//!
//! They are read, not mapped: the client may truncate one at any time.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use checkrein_engine::binary::stop::{Entry, Turn};

use super::builder::Builder;
use super::format::{HistoryFormat, LONGEST_TAIL, too_long};
use super::listener::Extent;
use super::packed;
use super::tally::not_understood;
use crate::sys::files;

const FIRST_WINDOW: u64 = 128 << 10;
/// Pasted images make lines of several megabytes. A longer one than this is counted as torn.
const LONGEST_LINE: u64 = 48 << 20;
const BUFFER: usize = 64 << 10;

/// A compressed file counts too, unless its original is still there.
pub fn is_jsonl(path: &Path) -> bool {
    let original = packed::original(path).filter(|original| !original.exists());
    original.as_deref().unwrap_or(path).extension().is_some_and(|extension| extension == "jsonl")
}

/// Whether the file is one object on many lines.
pub fn is_document(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

/// The records of a file, as bytes.
pub struct Lines {
    input: BufReader<Box<dyn Read>>,
    line: Vec<u8>,
    end: u8,
}

impl Lines {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (file, _) = files::open(path)?;
        let mut lines = Lines::of(packed::unpacked(path, file));
        if is_document(path) && lines.input.fill_buf()?.split(|byte| *byte == b'\n').next().is_some_and(is_opening) {
            // No JSON holds this byte, so the whole file is one record.
            lines.end = 0;
        }
        Ok(lines)
    }

    fn of(input: Box<dyn Read>) -> Self {
        Lines { input: BufReader::with_capacity(BUFFER, input), line: Vec::new(), end: b'\n' }
    }

    /// The next line. Of one that is too long, only the start.
    pub fn next(&mut self) -> io::Result<Option<&[u8]>> {
        self.line.clear();
        self.line.shrink_to(16 * BUFFER);
        let length = self.input.by_ref().take(LONGEST_LINE).read_until(self.end, &mut self.line)?;
        if length as u64 == LONGEST_LINE && self.line.last() != Some(&self.end) {
            self.input.skip_until(self.end)?;
        }
        Ok((length > 0).then_some(&self.line))
    }

    pub fn read_into(&mut self, history: &HistoryFormat, builder: &mut Builder) -> io::Result<()> {
        let mut reader = (history.reader)();
        while let Some(line) = self.next()? {
            builder.read(&mut *reader, line);
            builder.progress(line.len() as u64);
        }
        Ok(())
    }
}

fn is_opening(line: &[u8]) -> bool {
    line.trim_ascii().ends_with(b"{")
}

/// Reads a window at the end, and a wider one until it holds the start of the work.
pub fn tail(history: &HistoryFormat, path: &Path, extent: Extent) -> io::Result<Vec<Entry>> {
    let mut window = if extent == Extent::Turn { FIRST_WINDOW } else { u64::MAX };
    let mut had_message = false;
    loop {
        let (mut file, metadata) = files::open(path)?;
        let start = if is_document(path) { 0 } else { metadata.len().saturating_sub(window) };
        if metadata.len() - start > LONGEST_TAIL {
            return Err(too_long());
        }
        let mut lines = if start == 0 {
            Lines::open(path)?
        } else {
            // From one byte earlier, so that a window which starts with a whole line keeps it.
            file.seek(SeekFrom::Start(start - 1))?;
            let mut lines = Lines::of(Box::new(file.take(window + 1)));
            lines.input.skip_until(b'\n')?;
            lines
        };
        let mut builder = Builder::for_tail(extent);
        lines.read_into(history, &mut builder)?;
        let (is_foreign, entries) = (builder.is_foreign(), builder.into_entries());
        // Only what comes right before a message tells whether it starts the work afresh.
        let start_of_work = Turn::new(&entries, "").start_of_work();
        if start == 0 || start_of_work.is_some_and(|at| at > 0 || had_message) {
            return if is_foreign { Err(not_understood()) } else { Ok(entries) };
        }
        had_message = start_of_work.is_some();
        window *= 4;
    }
}
