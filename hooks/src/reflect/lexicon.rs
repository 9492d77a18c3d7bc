//! The built-in lexicon together with the user's.

use std::io;
use std::path::PathBuf;

use checkrein_engine::binary::lexicon::Lexicon;

use crate::sys::terminal::warn;
use crate::sys::{dirs, files};

const LARGEST_FILE: u64 = 1 << 20;

pub fn folder() -> io::Result<PathBuf> {
    Ok(dirs::config()?.join("lexicon"))
}

/// A broken file costs only itself, and is reported.
pub fn load() -> io::Result<Lexicon> {
    let own: Vec<_> = own_files()?
        .into_iter()
        .filter_map(|path| Some((files::read_lines(&path, LARGEST_FILE).map_err(warn).ok()?, path)))
        .collect();
    let (lexicon, problems) = Lexicon::new(&own.iter().map(|(text, _)| &**text).collect::<Vec<_>>());
    for (index, problem) in problems {
        let path = own[index].1.display();
        warn(format!("{path}:{}: {} (the file is ignored until fixed)", problem.line, problem.message));
    }
    Ok(lexicon)
}

fn own_files() -> io::Result<Vec<PathBuf>> {
    let folder = folder()?;
    let mut paths = Vec::new();
    for path in files::if_present(dirs::listing(&folder)).map_err(files::naming(&folder))?.unwrap_or_default() {
        match path.file_name().unwrap_or_default().to_string_lossy().to_lowercase() {
            name if name.starts_with('.') => {}
            name if name.ends_with(".toml") => paths.push(path),
            // As some editors save `pl.toml`.
            name if name.ends_with(".txt") => {
                warn(format!("{}: ignored, as its name does not end in .toml", path.display()));
            }
            _ => {}
        }
    }
    Ok(paths)
}
