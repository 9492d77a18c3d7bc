//! The arguments of tools, which all clients shape alike under different names.

use checkrein_engine::binary::stop::{Status, Task};
use checkrein_engine::{Action, FileOperation, Replacement};

use super::json::{Json, Object};

const PATH: &[&str] = &["file_path", "filePath", "path", "notebook_path"];
const OLD: &[&str] = &["old_string", "oldString", "oldText", "old_text"];
const NEW: &[&str] = &["new_string", "newString", "newText", "new_text", "new_source"];

pub fn shell(input: &Object, folder: Option<String>) -> Action {
    input.get("command").string().map_or(Action::Other, |command| Action::Shell { command, folder })
}

/// A tool that writes a whole file.
pub fn write(input: &Object) -> Action {
    change(input, |path| FileOperation::Write { path, content: input.text("content").into_owned() })
}

/// A tool that makes one replacement in a file, or a list of them.
pub fn edit(input: &Object) -> Action {
    let replacement =
        |edit: &Object| Replacement { old: edit.any(OLD).text().into_owned(), new: edit.any(NEW).text().into_owned() };
    let listed: Vec<_> = input.get("edits").items().map(|edit| replacement(&edit.object())).collect();
    let replacements = if listed.is_empty() { vec![replacement(input)] } else { listed };
    change(input, |path| FileOperation::Edit { path, replacements })
}

fn change(input: &Object, operation: impl FnOnce(String) -> FileOperation) -> Action {
    input.any(PATH).string().map_or(Action::Other, |path| Action::Files(vec![operation(path)]))
}

/// A tool that replaces the whole task list.
pub fn plan(list: Json) -> Action {
    let task = |(item, number): (Json, usize)| {
        let item = item.object();
        let title = item.any(&["content", "step", "description"]).text().into_owned();
        Task { id: number.to_string(), title, is_open: is_open(item.word("status")) }
    };
    if list.is_list() {
        Action::Plan { tasks: list.items().zip(1..).map(task).collect(), is_whole: true }
    } else {
        Action::Other
    }
}

pub fn is_open(status: &str) -> bool {
    !matches!(status, "completed" | "done" | "cancelled" | "canceled" | "deleted")
}

pub fn status_of(exit_code: i64) -> Status {
    if exit_code == 0 { Status::Succeeded } else { Status::Failed }
}

pub fn mentions(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// The word that follows `lead`.
pub fn word_after<'a>(text: &'a str, lead: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(lead)?;
    rest.split(|character: char| !character.is_ascii_alphanumeric() && !"-_".contains(character)).next()
}

pub fn number_after(text: &str, lead: &str) -> Option<i64> {
    word_after(text, lead)?.parse().ok()
}
