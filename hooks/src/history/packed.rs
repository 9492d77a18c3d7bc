//! Transcripts that a client has compressed, with gzip or Zstandard.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// The path that a compressed file had before.
pub fn original(path: &Path) -> Option<PathBuf> {
    matches!(path.extension()?.to_str()?, "gz" | "zst").then(|| path.with_extension(""))
}

pub fn unpacked(path: &Path, file: File) -> Box<dyn Read> {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("gz") => Box::new(MultiGzDecoder::new(file)),
        Some("zst") => Box::new(Frames { file: BufReader::new(file), decoder: FrameDecoder::new() }),
        _ => Box::new(file),
    }
}

/// The crate's own reader would end after the first frame, without a word.
struct Frames {
    file: BufReader<File>,
    decoder: FrameDecoder,
}

impl Read for Frames {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged = |error| io::Error::other(format!("not valid Zstandard: {error}"));
        while self.decoder.can_collect() == 0 {
            if !self.decoder.is_finished() {
                self.decoder.decode_blocks(&mut self.file, BlockDecodingStrategy::UptoBlocks(1)).map_err(damaged)?;
            } else if self.file.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.decoder.reset(&mut self.file).map_err(damaged)?;
            }
        }
        self.decoder.read(buffer)
    }
}
