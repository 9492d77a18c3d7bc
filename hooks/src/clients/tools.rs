//! A client's table of tools, by which both the hook and the transcript reader decode a call.

use checkrein_engine::binary::stop::Task;
use checkrein_engine::{Action, FileOperation, Replacement, ToolCall};

use crate::json::{Json, Object};

#[derive(Clone, Copy, PartialEq)]
pub enum ToolKind {
    Shell,
    Write,
    Edit,
    Patch,
    /// Puts questions to the person.
    Question,
    /// Keeps the agent's task list.
    Plan,
}

impl ToolKind {
    pub fn is_guarded(self) -> bool {
        self == ToolKind::Shell || self.changes_files()
    }

    pub fn changes_files(self) -> bool {
        matches!(self, ToolKind::Write | ToolKind::Edit | ToolKind::Patch)
    }
}

/// The error is the key at which the input lacks its command or path.
pub type Decoded = Result<Action, &'static str>;

/// In a table, the first tool of each kind is the one that the agent mostly uses.
pub struct Tool {
    pub name: &'static str,
    pub kind: ToolKind,
    pub decode: fn(&Object) -> Decoded,
    pub is_hooked: bool,
}

impl Tool {
    /// A tool whose calls the hook is sent.
    pub const fn hooked(name: &'static str, kind: ToolKind, decode: fn(&Object) -> Decoded) -> Tool {
        Tool { name, kind, decode, is_hooked: true }
    }

    /// A tool that we meet only in transcripts.
    pub const fn recorded(name: &'static str, kind: ToolKind, decode: fn(&Object) -> Decoded) -> Tool {
        Tool { name, kind, decode, is_hooked: false }
    }
}

pub fn call(name: &str, input: &Object, action: Action) -> ToolCall {
    let mut call = ToolCall::new(name, action);
    input.whole().raw().clone_into(&mut call.input);
    call
}

/// A call in a transcript, where one that cannot be read is like any unknown tool's.
pub fn recorded_call(table: &[Tool], name: &str, input: &Object) -> ToolCall {
    let action = table.iter().find(|tool| tool.name == name).and_then(|tool| (tool.decode)(input).ok());
    call(name, input, action.unwrap_or(Action::Other))
}

/// Gives a command the folder that its record names, unless its input names one.
pub fn in_folder(mut call: ToolCall, recorded: Option<String>) -> ToolCall {
    if let Action::Shell { folder: folder @ None, .. } = &mut call.action {
        *folder = recorded;
    }
    call
}

pub fn shell(input: &Object, folder_keys: &[&str]) -> Decoded {
    let command = input.get("command").as_text().ok_or("command")?;
    Ok(Action::Shell { command, folder: input.any(folder_keys).string() })
}

pub fn write(input: &Object, path_key: &'static str, content_key: &str) -> Decoded {
    let path = input.get(path_key).string().ok_or(path_key)?;
    Ok(Action::Files(vec![match input.get(content_key).as_text() {
        Some(content) => FileOperation::Write { path, content },
        None => FileOperation::Edit { path, replacements: Vec::new() },
    }]))
}

pub fn edit(input: &Object, path_key: &'static str, old_key: &str, new_key: &str) -> Decoded {
    replace(input, path_key, vec![replacement(input, old_key, new_key)])
}

/// A list of replacements, under `edits`.
pub fn multi_edit(input: &Object, path_key: &'static str, old_key: &str, new_key: &str) -> Decoded {
    let listed = input.get("edits").items().map(|edit| replacement(&edit.object(), old_key, new_key));
    replace(input, path_key, listed.collect())
}

fn replacement(edit: &Object, old_key: &str, new_key: &str) -> Option<Replacement> {
    Some(Replacement { old: edit.get(old_key).as_text()?, new: edit.get(new_key).as_text()? })
}

/// If any replacement could not be read, the file's new content is unknown.
pub fn replace(input: &Object, path_key: &'static str, replacements: Vec<Option<Replacement>>) -> Decoded {
    let path = input.get(path_key).string().ok_or(path_key)?;
    let edit = |replacements| FileOperation::Edit { path: path.clone(), replacements };
    let is_unknown = replacements.is_empty() || replacements.contains(&None);
    let known: Vec<_> = replacements.into_iter().flatten().collect();
    let operations = [(!known.is_empty()).then(|| edit(known)), is_unknown.then(|| edit(Vec::new()))];
    Ok(Action::Files(operations.into_iter().flatten().collect()))
}

pub fn patch(text: Json, key: &'static str) -> Decoded {
    let operations = FileOperation::from_patch(&text.text());
    if operations.is_empty() { Err(key) } else { Ok(Action::Files(operations)) }
}

/// A tool that replaces the whole task list.
pub fn plan(input: &Object, list_key: &'static str, title_key: &str) -> Decoded {
    let list = Some(input.get(list_key)).filter(|list| list.is_list()).ok_or(list_key)?;
    let task = |(item, number): (Json, usize)| Task {
        id: number.to_string(),
        title: item.get(title_key).text().into_owned(),
        is_open: is_open(item.get("status").word()),
    };
    Ok(Action::Plan { tasks: list.items().zip(1..).map(task).collect(), is_whole: true })
}

pub fn is_open(status: &str) -> bool {
    !matches!(status, "completed" | "done" | "cancelled" | "canceled" | "deleted")
}
