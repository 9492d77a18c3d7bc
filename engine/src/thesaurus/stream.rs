//! Replacement over a stream of any length, in bounded memory.

use std::io::{self, BufWriter, Read, Write};

use super::code::LOOKAHEAD;
use super::{Style, Thesaurus};

/// Small enough that a window and its folded form stay in the processor's cache. It is no multiple of a page: the
/// kernel's copy is several times slower on some processors when its two ends lie a few bytes apart within theirs.
const WINDOW: usize = (768 << 10) + 64;
const OUTPUT_BUFFER: usize = 128 << 10;
/// Enough text before a window to see the URL, the line or the paragraph that it starts in.
const LOOKBEHIND: usize = 8 << 10;

impl Thesaurus {
    /// Copies `input` to `output` with the same result as [`replace`](Self::replace), and returns the count.
    #[cfg(feature = "binary")]
    pub fn replace_stream(&self, mut input: impl Read, output: impl Write, style: Style) -> io::Result<usize> {
        let (mut buffer, mut output) =
            (vec![0; LOOKBEHIND + WINDOW + LOOKAHEAD + LOOKBEHIND], BufWriter::with_capacity(OUTPUT_BUFFER, output));
        let (mut start, mut kept, mut total, mut count) = (0, 0, 0, 0);
        loop {
            let read = fill(&mut input, &mut buffer[kept..])?;
            let (text, is_last) = (&buffer[..kept + read], kept + read < buffer.len());
            let mut end = if is_last { text.len() } else { start + WINDOW };
            // A window ends between characters.
            end += text[end..].iter().take(3).take_while(|byte| **byte & 0xc0 == 0x80).count();
            total += read;
            let mut written = Ok(());
            let (settled, edits) = self.replace_window(text, start..end, total, style, |piece| {
                if written.is_ok() {
                    written = output.write_all(piece);
                }
            });
            written?;
            count += edits;
            if is_last {
                return output.flush().map(|()| count);
            }
            buffer.copy_within(settled - LOOKBEHIND.., 0);
            (start, kept) = (LOOKBEHIND, buffer.len() - (settled - LOOKBEHIND));
        }
    }
}

/// Reads until `buffer` is full or the input ends. `read_to_end` would take several small reads for each window.
fn fill(mut input: impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match input.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(read) => filled += read,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}
