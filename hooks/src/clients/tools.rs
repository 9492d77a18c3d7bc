//! A client's table of tools, by which both the hook and the transcript reader decode a call.

use checkrein_engine::binary::stop::Task;
use checkrein_engine::{Action, FileOperation, Replacement, Syntax, ToolCall};

use crate::json::{Json, Object};

#[derive(Clone, Copy, PartialEq)]
pub enum ToolKind {
    Shell,
    Write,
    Edit,
    Patch,
    Read,
    Search,
    /// Fetches from the web, or searches it.
    Fetch,
    Agent,
    Skill,
    /// Every tool of every MCP server, named by a prefix, the server, this separator and the tool.
    Mcp(&'static str),
    /// Leaves a worktree, and may remove it.
    Worktree,
    /// Puts questions to the person.
    Question,
    /// Keeps the agent's task list.
    Tasks,
}

impl ToolKind {
    pub fn is_guarded(self) -> bool {
        self == ToolKind::Shell || self.changes_files()
    }

    /// Only a rule that names such a tool, or reading, is about it.
    pub fn is_watched(self) -> bool {
        matches!(
            self,
            ToolKind::Read
                | ToolKind::Search
                | ToolKind::Fetch
                | ToolKind::Agent
                | ToolKind::Skill
                | ToolKind::Tasks
                | ToolKind::Mcp(_)
        )
    }

    pub fn changes_files(self) -> bool {
        matches!(self, ToolKind::Write | ToolKind::Edit | ToolKind::Patch)
    }
}

/// The error is the key at which the input lacks its command or path.
pub type Decoded = Result<Action, &'static str>;

/// In a table, the first tool of each kind is the one that the agent mostly uses, and MCP comes last.
pub struct Tool {
    pub name: &'static str,
    pub kind: ToolKind,
    decode: fn(&Object) -> Decoded,
    /// The language of the command in a call's input.
    pub syntax: fn(&Object) -> Syntax,
    pub is_hooked: bool,
}

impl Tool {
    /// A tool whose calls the hook is sent.
    pub const fn hooked(name: &'static str, kind: ToolKind, decode: fn(&Object) -> Decoded) -> Tool {
        Tool { name, kind, decode, syntax: |_| Syntax::Bash, is_hooked: true }
    }

    /// A tool that we meet only in transcripts.
    pub const fn recorded(name: &'static str, kind: ToolKind, decode: fn(&Object) -> Decoded) -> Tool {
        Tool { is_hooked: false, ..Tool::hooked(name, kind, decode) }
    }

    /// The same tool, with commands that are not always bash.
    pub const fn written_in(self, syntax: fn(&Object) -> Syntax) -> Tool {
        Tool { syntax, ..self }
    }

    pub const fn mcp(prefix: &'static str, separator: &'static str) -> Tool {
        Tool::hooked(prefix, ToolKind::Mcp(separator), |_| Ok(Action::Other))
    }

    pub fn call(&self, name: &str, input: &Object, action: Action) -> ToolCall {
        let mut call = call(name, input, action);
        call.syntax = (self.syntax)(input);
        call
    }

    /// What a call of `name` would do, if that is this tool.
    pub fn action(&self, name: &str, input: &Object) -> Option<Decoded> {
        let ToolKind::Mcp(separator) = self.kind else { return (name == self.name).then(|| (self.decode)(input)) };
        let (server, tool) = name.strip_prefix(self.name)?.split_once(separator)?;
        Some(Ok(Action::Mcp { server: server.to_owned(), tool: tool.to_owned() }))
    }
}

pub fn call(name: &str, input: &Object, action: Action) -> ToolCall {
    let mut call = ToolCall::new(name, action);
    call.input = input.whole().raw().to_owned();
    call
}

/// A call in a transcript, where one that cannot be read is like any unknown tool's.
pub fn recorded_call(table: &[Tool], name: &str, input: &Object) -> ToolCall {
    match table.iter().find_map(|tool| Some((tool, tool.action(name, input)?))) {
        Some((tool, Ok(action))) => tool.call(name, input, action),
        _ => call(name, input, Action::Other),
    }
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
    Ok(Action::Shell { command, folder: folder_keys.iter().find_map(|key| input.get(key).string()) })
}

pub fn read(input: &Object, path_key: &'static str) -> Decoded {
    Ok(Action::Files(vec![FileOperation::Read { path: input.get(path_key).string().ok_or(path_key)? }]))
}

pub fn delete(input: &Object, path_key: &'static str) -> Decoded {
    Ok(Action::Files(vec![FileOperation::Delete { path: input.get(path_key).string().ok_or(path_key)? }]))
}

/// Puts new text in a place that only the tool can find, such as a notebook's cell.
pub fn insert(input: &Object, path_key: &'static str, new_key: &str) -> Decoded {
    let path = input.get(path_key).string().ok_or(path_key)?;
    let replacement = input.get(new_key).as_text().map(|new| Replacement { old: String::new(), new });
    Ok(Action::Files(vec![FileOperation::Edit { path, replacements: replacement.into_iter().collect() }]))
}

pub fn fetch(input: &Object) -> Decoded {
    Ok(Action::Fetch { url: input.get("url").string().ok_or("url")? })
}

/// A search for names alone has no `text_key`.
pub fn search(input: &Object, path_keys: &[&str], names_keys: &[&str], text_key: Option<&str>) -> Decoded {
    // Of a list, only the first is judged.
    let first = |keys| input.any(keys).texts().first().map(|text| text.to_string()).unwrap_or_default();
    let (path, names) = (first(path_keys), first(names_keys));
    Ok(Action::Search { path, names, text: text_key.map(|key| input.text(key).into_owned()) })
}

pub fn web_search(input: &Object) -> Decoded {
    Ok(Action::WebSearch { query: input.text("query").into_owned() })
}

pub fn skill(input: &Object, name_key: &str) -> Decoded {
    Ok(Action::Skill { name: input.text(name_key).into_owned() })
}

pub fn agent(input: &Object, name_key: &str, usual_name: &str) -> Decoded {
    Ok(Action::Agent { name: input.get(name_key).string().unwrap_or_else(|| usual_name.to_owned()) })
}

pub fn write(input: &Object, path_key: &'static str, content_key: &str) -> Decoded {
    let content = input.get(content_key);
    let path = input.get(path_key).string().ok_or(path_key)?;
    Ok(change(FileOperation::Write { path, content: content.text().into_owned() }, content.is_string()))
}

/// One replacement, whose keys stand beside the path.
pub fn edit(input: &Object, path_key: &'static str, old_key: &str, new_key: &str) -> Decoded {
    replace(input.get(path_key).string().ok_or(path_key)?, std::slice::from_ref(input), old_key, new_key)
}

/// A list of replacements, under `edits`.
pub fn multi_edit(input: &Object, path_key: &'static str, old_key: &str, new_key: &str) -> Decoded {
    let edits: Vec<_> = input.get("edits").items().map(Json::object).collect();
    replace(input.get(path_key).string().ok_or(path_key)?, &edits, old_key, new_key)
}

fn replace(path: String, edits: &[Object], old_key: &str, new_key: &str) -> Decoded {
    let is_whole = edits.iter().all(|edit| edit.get(old_key).is_string() && edit.get(new_key).is_string());
    let replacement = |edit: &Object| Replacement { old: edit.text(old_key).into(), new: edit.text(new_key).into() };
    let mut replacements: Vec<_> = edits.iter().map(replacement).collect();
    replacements.retain(|read| is_whole || *read != Replacement::default());
    // With no replacement, an edit already stands for an unknown change.
    let is_whole = is_whole || replacements.is_empty();
    Ok(change(FileOperation::Edit { path, replacements }, is_whole))
}

/// Rules meet as much of a change as could be read. If that is not the whole, an unknown change follows it.
fn change(known: FileOperation, is_whole: bool) -> Action {
    let unknown = |path: &str| FileOperation::Edit { path: path.to_owned(), replacements: Vec::new() };
    let rest = known.paths().next().filter(|_| !is_whole).map(unknown);
    Action::Files([known].into_iter().chain(rest).collect())
}

pub fn patch(text: Json, key: &'static str) -> Decoded {
    let operations = FileOperation::from_patch(&text.text());
    if operations.is_empty() { Err(key) } else { Ok(Action::Files(operations)) }
}

/// A tool that replaces the whole task list.
pub fn task_list(input: &Object, list_key: &'static str, title_key: &str) -> Decoded {
    let list = Some(input.get(list_key)).filter(|list| list.is_list()).ok_or(list_key)?;
    let task = |(item, number): (Json, usize)| Task {
        id: number.to_string(),
        title: item.get(title_key).text().into_owned(),
        is_open: is_open(item.get("status").word()),
    };
    Ok(Action::Tasks { tasks: list.items().zip(1..).map(task).collect(), is_whole: true })
}

pub fn is_open(status: &str) -> bool {
    !matches!(status, "completed" | "done" | "cancelled" | "canceled" | "deleted")
}
