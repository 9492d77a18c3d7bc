//! Cursor's tools. A hook is sent every change to a file as `Write`, with other keys than a transcript has.

use checkrein_engine::Action;

use crate::clients::shells;
use crate::clients::tools::ToolKind::{Agent, Edit, Fetch, Patch, Read, Search, Shell, Tasks, Write};
use crate::clients::tools::{
    Decoded, Tool, agent, delete, edit, fetch, multi_edit, patch, read, search, shell, task_list, write,
};
use crate::json::Object;

pub const FOLDER_KEYS: &[&str] = &["working_directory", "cwd"];
pub const MCP_PREFIX: &str = "MCP:";

pub const TOOLS: &[Tool] = &[
    Tool::hooked("Shell", Shell, |input| shell(input, FOLDER_KEYS)).written_in(shells::usual),
    Tool::hooked("Write", Write, change),
    Tool::hooked("Delete", Edit, |input| delete(input, path_key(input))),
    Tool::recorded("StrReplace", Edit, change),
    Tool::recorded("ApplyPatch", Patch, |input| patch(input.whole(), "input")),
    Tool::hooked("Read", Read, |input| read(input, path_key(input))),
    Tool::hooked("Grep", Search, |input| search(input, &["file_path", "path"], &["glob"], Some("pattern"))),
    Tool::recorded("Glob", Search, |input| search(input, &["target_directory"], &["glob_pattern"], None)),
    Tool::hooked("WebFetch", Fetch, fetch),
    Tool::hooked("WebSearch", Fetch, |input| {
        Ok(Action::WebSearch { query: input.any(&["search_term", "query"]).text().into() })
    }),
    Tool::hooked("Task", Agent, |input| agent(input, "subagent_type", "generalPurpose")),
    Tool::recorded("TodoWrite", Tasks, todos),
    Tool::mcp(MCP_PREFIX, ":"),
];

fn path_key(input: &Object) -> &'static str {
    if input.has("path") && !input.has("file_path") { "path" } else { "file_path" }
}

fn change(input: &Object) -> Decoded {
    let path = path_key(input);
    match ["content", "contents"].into_iter().find(|key| input.has(key)) {
        Some(content) => write(input, path, content),
        None if input.has("edits") => multi_edit(input, path, "old_string", "new_string"),
        None => edit(input, path, "old_string", "new_string"),
    }
}

/// With `merge`, it names only the tasks that change.
fn todos(input: &Object) -> Decoded {
    let mut action = task_list(input, "todos", "content")?;
    if let Action::Tasks { tasks, is_whole } = &mut action {
        *is_whole = !input.get("merge").is_true();
        tasks
            .iter_mut()
            .zip(input.get("todos").items())
            .for_each(|(task, item)| task.id = item.get("id").word().into());
    }
    Ok(action)
}
