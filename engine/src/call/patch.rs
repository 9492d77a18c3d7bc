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
