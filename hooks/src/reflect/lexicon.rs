//! The built-in lexicon together with the user's.

use std::{fs, io};

use checkrein_engine::lexicon::Lexicon;

use crate::terminal::warn;
use crate::{dirs, files};

const LARGEST_FILE: u64 = 1 << 20;

/// A broken file costs only itself, and is reported.
pub fn load() -> io::Result<Lexicon> {
    let folder = dirs::config()?.join("lexicon");
    let entries =
        files::if_present(fs::read_dir(&folder)).map_err(files::naming(&folder))?.into_iter().flatten().flatten();
    let paths =
        entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")).map(|entry| entry.path());
    let own: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "toml"))
        .filter_map(|path| Some((files::read_text(&path, LARGEST_FILE).map_err(warn).ok()?, path)))
        .collect();
    let (lexicon, problems) = Lexicon::new(&own.iter().map(|(text, _)| &**text).collect::<Vec<_>>());
    for (index, problem) in problems {
        warn(format!(
            "{}:{}: {} (the file is ignored until fixed)",
            own[index].1.display(),
            problem.line,
            problem.message
        ));
    }
    Ok(lexicon)
}
