//! omp's own format for edits, which names lines by number. So what they held is not known.

use checkrein_engine::{FileOperation, Replacement};

/// A section starts with `[PATH#TAG]`. In it `+` starts a new line of text, `REM` removes the file and `MV` moves it.
pub fn operations(text: &str) -> Vec<FileOperation> {
    let lines: Vec<_> = text.lines().collect();
    let mut operations = Vec::new();
    for section in lines.chunk_by(|_, next| header(next).is_none()) {
        let Some(path) = header(section[0]) else { continue };
        let edit = |replacements| FileOperation::Edit { path: path.clone(), replacements };
        let new: String =
            section.iter().filter_map(|line| line.strip_prefix('+')).flat_map(|text| [text, "\n"]).collect();
        if section.iter().any(|line| line.trim() == "REM") {
            operations.push(FileOperation::Delete { path });
            continue;
        }
        operations.extend((!new.is_empty()).then(|| edit(vec![Replacement { old: String::new(), new }])));
        operations.push(edit(Vec::new()));
        let destination = section.iter().find_map(|line| line.trim().strip_prefix("MV "));
        operations.extend(destination.map(|to| FileOperation::Move { path, to: unquoted(to) }));
    }
    operations
}

fn header(line: &str) -> Option<String> {
    let line = line.trim();
    let inside = line.strip_prefix('¶').or_else(|| line.strip_prefix('[')?.strip_suffix(']'))?;
    Some(unquoted(inside.rsplit_once('#').map_or(inside, |(path, _)| path)))
}

fn unquoted(path: &str) -> String {
    path.trim().trim_matches(['"', '\'']).to_owned()
}
