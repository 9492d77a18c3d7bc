//! A checksum inside each file that `install` writes whole, by which any later version knows that nobody has edited it.

use std::io;
use std::path::Path;

use crate::sys::files;

const MARK: &str = "checkrein v1 checksum ";
const LARGEST: u64 = 1 << 20;

#[derive(PartialEq)]
pub enum FileState {
    Missing,
    Current,
    /// As another version wrote it.
    Outdated,
    /// Edited, or the user's own from the start.
    Foreign,
}

/// The checksum is a comment on the first line, or on the second after the `---` of front matter.
pub fn stamped(text: &str, comment: &str) -> String {
    let (head, rest) = text.split_at(if text.starts_with("---\n") { "---\n".len() } else { 0 });
    format!("{head}{comment} {MARK}{:08x}\n{rest}", crc32fast::hash(text.as_bytes()))
}

/// What an editor or a checkout does to the ends of lines is no edit.
/// A file that is not text is not ours, and reads as empty.
pub fn read(path: &Path) -> io::Result<Option<String>> {
    match files::if_present(files::read_text(path, LARGEST)) {
        Err(error) if error.kind() == io::ErrorKind::Other => Ok(Some(String::new())),
        read => Ok(read?.map(|text| text.trim_end().lines().flat_map(|line| [line.trim_end(), "\n"]).collect())),
    }
}

pub fn state(found: Option<&str>, wanted: &str) -> FileState {
    let is_unedited = |text: &str| {
        text.split_inclusive('\n').take(2).any(|line| {
            let comment = line.split_once(&format!(" {MARK}")).map(|(comment, _)| comment);
            comment.is_some_and(|comment| stamped(&text.replacen(line, "", 1), comment) == text)
        })
    };
    match found {
        None => FileState::Missing,
        Some(text) if text == wanted => FileState::Current,
        Some(text) if is_unedited(text) => FileState::Outdated,
        Some(_) => FileState::Foreign,
    }
}
