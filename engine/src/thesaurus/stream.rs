//! Replacement over a stream of any length, in bounded memory.

use std::io::{self, BufWriter, Read, Write};

use super::code::LOOKAHEAD;
use super::{Style, Thesaurus};

/// Small enough that a window and its folded form stay in the processor's cache.
const WINDOW: usize = 384 << 10;
const OUTPUT_BUFFER: usize = 32 << 10;
/// Enough text before a window to see the URL, the line or the paragraph that it starts in.
const LOOKBEHIND: usize = 8 << 10;

impl Thesaurus {
    /// Copies `input` to `output` with the same result as [`replace`](Self::replace), and returns the count.
    #[cfg(feature = "binary")]
    pub fn replace_stream(&self, mut input: impl Read, output: impl Write, style: Style) -> io::Result<usize> {
        let (mut buffer, mut output) = (Vec::new(), BufWriter::with_capacity(OUTPUT_BUFFER, output));
        let (mut start, mut total, mut count) = (0, 0, 0);
        loop {
            let wanted = (start + WINDOW + LOOKAHEAD + LOOKBEHIND).saturating_sub(buffer.len());
            buffer.reserve(wanted);
            let read = input.by_ref().take(wanted as u64).read_to_end(&mut buffer)?;
            let is_last = read < wanted;
            let mut end = if is_last { buffer.len() } else { start + WINDOW };
            // A window ends between characters.
            end += buffer[end..].iter().take(3).take_while(|byte| **byte & 0xc0 == 0x80).count();
            total += read;
            let mut written = Ok(());
            let (settled, edits) = self.replace_window(&buffer, start..end, total, style, |piece| {
                if written.is_ok() {
                    written = output.write_all(piece);
                }
            });
            written?;
            count += edits;
            if is_last {
                return output.flush().map(|()| count);
            }
            buffer.drain(..settled - LOOKBEHIND);
            start = LOOKBEHIND;
        }
    }
}
