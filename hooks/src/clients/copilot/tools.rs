//! The tools of Copilot CLI and of VS Code.
//!
//! The CLI gives a hook other names for some of its tools than it gives the model and its transcript.

use checkrein_engine::{Action, Syntax};

use crate::clients::shells;
use crate::clients::tools::ToolKind::{Agent, Edit, Fetch, Patch, Read, Search, Shell, Skill, Tasks, Write};
use crate::clients::tools::{
    Decoded, Tool, agent, edit, fetch, insert, patch, read, search, shell, skill, task_list, web_search, write,
};
use crate::json::{Json, Object};

pub const CLI: &[Tool] = &[
    Tool::hooked("Bash", Shell, command).written_in(shells::usual),
    Tool::hooked("bash", Shell, command),
    Tool::hooked("powershell", Shell, command).written_in(|_| Syntax::PowerShell),
    Tool::hooked("Write", Write, create),
    Tool::hooked("create", Write, create),
    Tool::hooked("Edit", Edit, |input| replace(input).or_else(|key| apply_patch(input).map_err(|_| key))),
    Tool::hooked("edit", Edit, replace),
    Tool::hooked("apply_patch", Patch, apply_patch),
    Tool::hooked("Read", Read, view),
    Tool::hooked("view", Read, view),
    Tool::hooked("Grep", Search, grep),
    Tool::hooked("grep", Search, grep),
    Tool::hooked("rg", Search, grep),
    Tool::hooked("Glob", Search, glob),
    Tool::hooked("glob", Search, glob),
    Tool::hooked("WebFetch", Fetch, fetch),
    Tool::hooked("web_fetch", Fetch, fetch),
    Tool::hooked("WebSearch", Fetch, web_search),
    Tool::hooked("web_search", Fetch, web_search),
    Tool::hooked("Agent", Agent, task),
    Tool::hooked("task", Agent, task),
    Tool::hooked("skill", Skill, |input| skill(input, "skill")),
    Tool::mcp("", "-"),
];

pub const EDITOR: &[Tool] = &[
    Tool::hooked("run_in_terminal", Shell, command).written_in(shells::usual),
    Tool::hooked("create_and_run_task", Shell, run_task).written_in(|input| shells::usual(&input.get("task").object())),
    Tool::hooked("create_file", Write, |input| write(input, "filePath", "content")),
    Tool::hooked("replace_string_in_file", Edit, replace_string),
    Tool::hooked("multi_replace_string_in_file", Edit, replace_strings),
    Tool::hooked("insert_edit_into_file", Edit, |input| insert(input, "filePath", "code")),
    Tool::hooked("edit_notebook_file", Edit, |input| insert(input, "filePath", "newCode")),
    Tool::hooked("apply_patch", Patch, apply_patch),
    Tool::hooked("read_file", Read, |input| read(input, "filePath")),
    Tool::hooked("grep_search", Search, |input| search(input, &[], &["includePattern"], Some("query"))),
    Tool::hooked("file_search", Search, |input| search(input, &[], &["query"], None)),
    Tool::hooked("fetch_webpage", Fetch, fetch_first),
    Tool::hooked("runSubagent", Agent, |input| agent(input, "agentName", "")),
    Tool::hooked("manage_todo_list", Tasks, |input| task_list(input, "todoList", "title")),
    Tool::mcp("mcp_", "_"),
];

fn command(input: &Object) -> Decoded {
    shell(input, &[])
}

fn create(input: &Object) -> Decoded {
    write(input, "path", "file_text")
}

fn replace(input: &Object) -> Decoded {
    edit(input, "path", "old_str", "new_str")
}

fn apply_patch(input: &Object) -> Decoded {
    patch(if input.whole().is_string() { input.whole() } else { input.any(&["input", "patch"]) }, "input")
}

fn view(input: &Object) -> Decoded {
    read(input, "path")
}

fn grep(input: &Object) -> Decoded {
    search(input, &["paths", "path"], &["glob"], Some("pattern"))
}

fn glob(input: &Object) -> Decoded {
    search(input, &["paths", "path"], &["pattern"], None)
}

fn task(input: &Object) -> Decoded {
    agent(input, "agent_type", "general-purpose")
}

/// A task's command is shell text, and its arguments are words.
fn run_task(input: &Object) -> Decoded {
    let task = input.get("task").object();
    let program = task.get("command").as_text().ok_or("task.command")?;
    let command = format!("{program} {}", shell_words::join(task.get("args").texts())).trim_end().to_owned();
    Ok(Action::Shell { command, folder: input.get("workspaceFolder").string() })
}

fn replace_string(input: &Object) -> Decoded {
    edit(input, "filePath", "oldString", "newString")
}

fn replace_strings(input: &Object) -> Decoded {
    let mut operations = Vec::new();
    for replacement in input.get("replacements").items().map(Json::object) {
        if let Action::Files(edits) = replace_string(&replacement)? {
            operations.extend(edits);
        }
    }
    if operations.is_empty() { Err("replacements") } else { Ok(Action::Files(operations)) }
}

fn fetch_first(input: &Object) -> Decoded {
    Ok(Action::Fetch { url: input.get("urls").texts().first().ok_or("urls")?.to_string() })
}
