//! The text that an `apply_patch` tool takes.

use super::file_operation::{FileOperation, Replacement};

impl FileOperation {
    /// What a patch in the `*** Begin Patch` format does. Lines that are no part of the format are passed over.
    pub fn from_patch(patch: &str) -> Vec<FileOperation> {
        let mut operations = Vec::new();
        let mut is_in_hunk = false;
        for line in patch.lines() {
            if let Some((verb, path)) = header(line) {
                start_file(verb, path.to_owned(), &mut operations);
                is_in_hunk = false;
            } else if line.starts_with("@@") || line.trim() == "*** End Patch" {
                is_in_hunk = false;
            } else if line.is_empty() || line.starts_with(['+', '-', ' ']) {
                let (sign, text) = line.split_at(line.len().min(1));
                match operations.last_mut() {
                    Some(FileOperation::Write { content, .. }) if sign != "-" => content.extend([text, "\n"]),
                    Some(FileOperation::Edit { replacements, .. }) => {
                        let mut hunk = replacements.pop_if(|_| is_in_hunk).unwrap_or_default();
                        add_line(&mut hunk, sign, text);
                        replacements.push(hunk);
                    }
                    _ => {}
                }
                is_in_hunk = true;
            }
        }
        for operation in &mut operations {
            if let FileOperation::Edit { replacements, .. } = operation {
                // A blank line between files is no change.
                replacements.retain(|hunk| hunk.old != hunk.new);
            }
        }
        operations
    }
}

/// `patch` with each hunk's added lines as `new_text` has them. It gets the path and the hunk's lines as they
/// would stand in the file, and keeps their number.
#[cfg(feature = "binary")]
pub fn patch_with<'t>(patch: &str, new_text: impl Fn(&str, &str) -> Option<&'t str>) -> String {
    let lines: Vec<&str> = patch.split_inclusive('\n').collect();
    let ends_hunk = |line: &str| header(line).is_some() || line.starts_with("@@") || line.trim() == "*** End Patch";
    let (mut patched, mut path) = (String::new(), "");
    for hunk in lines.chunk_by(|_, next| !ends_hunk(next)) {
        path = header(hunk[0]).map_or(path, |(_, path)| path);
        let typed: String = hunk.iter().filter_map(|line| kept_text(line)).flat_map(|text| [text, "\n"]).collect();
        let mut new_lines = new_text(path, &typed).unwrap_or(&typed).lines();
        for line in hunk {
            match kept_text(line).and_then(|old| Some((old, new_lines.next()?))) {
                Some((old, new)) if line.starts_with('+') => patched.extend(["+", new, &line[1 + old.len()..]]),
                _ => patched.push_str(line),
            }
        }
    }
    patched
}

/// The text of a hunk's line that is in the file afterwards.
fn kept_text(line: &str) -> Option<&str> {
    let line = line.lines().next().filter(|line| header(line).is_none() && line.trim() != "*** End Patch")?;
    if line.is_empty() { Some(line) } else { line.strip_prefix(['+', ' ']) }
}

fn start_file(verb: &str, path: String, operations: &mut Vec<FileOperation>) {
    match verb {
        "Add File" => return operations.push(FileOperation::Write { path, content: String::new() }),
        "Delete File" => return operations.push(FileOperation::Delete { path }),
        // The hunks that follow apply to the file under its new name.
        "Move to" => {
            if let Some(FileOperation::Edit { path: source, .. }) = operations.pop_if(|last| last.name() == "Edit") {
                operations.push(FileOperation::Move { path: source, to: path.clone() });
            }
        }
        _ => {}
    }
    operations.push(FileOperation::Edit { path, replacements: Vec::new() });
}

fn add_line(hunk: &mut Replacement, sign: &str, text: &str) {
    if sign != "+" {
        hunk.old.extend([text, "\n"]);
    }
    if sign != "-" {
        hunk.new.extend([text, "\n"]);
    }
}

/// Clients allow space around a header.
fn header(line: &str) -> Option<(&str, &str)> {
    let (verb, path) = line.trim().strip_prefix("*** ")?.split_once(':')?;
    let is_known = matches!(verb, "Add File" | "Update File" | "Delete File" | "Move to");
    (is_known && !path.trim().is_empty()).then_some((verb, path.trim()))
}
