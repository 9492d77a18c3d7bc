//! Droid's tools.

use checkrein_engine::Action;
use checkrein_engine::binary::stop::Task;

use crate::clients::shells;
use crate::clients::tools::ToolKind::{Agent, Edit, Fetch, Patch, Read, Search, Shell, Skill, Tasks, Write};
use crate::clients::tools::{
    Decoded, Tool, agent, edit, fetch, is_open, patch, read, search, shell, skill, task_list, web_search, write,
};
use crate::json::Object;

pub const TOOLS: &[Tool] = &[
    Tool::hooked("Execute", Shell, |input| shell(input, &[])).written_in(shells::usual),
    Tool::hooked("Create", Write, |input| write(input, "file_path", "content")),
    Tool::hooked("Edit", Edit, |input| edit(input, "file_path", "old_str", "new_str")),
    Tool::hooked("ApplyPatch", Patch, |input| patch(input.any(&["input", "patch"]), "input")),
    Tool::hooked("Read", Read, |input| read(input, "file_path")),
    Tool::hooked("Grep", Search, |input| search(input, &["path"], &["glob_pattern"], Some("pattern"))),
    Tool::hooked("Glob", Search, |input| search(input, &["folder"], &["patterns"], None)),
    Tool::hooked("FetchUrl", Fetch, fetch),
    Tool::hooked("WebSearch", Fetch, web_search),
    Tool::hooked("Task", Agent, |input| agent(input, "subagent_type", "worker")),
    Tool::hooked("Skill", Skill, |input| skill(input, "skill")),
    Tool::hooked("TodoWrite", Tasks, |input| task_list(input, "todos", "content").or_else(|_| numbered_tasks(input))),
    Tool::mcp("", "___"),
    Tool::mcp("mcp__", "__"),
];

/// Lines such as `1. [in_progress] Fix the parser`.
fn numbered_tasks(input: &Object) -> Decoded {
    let text = input.get("todos").as_text().ok_or("todos")?;
    let items = text.lines().filter_map(|line| line.split_once('[')?.1.split_once(']'));
    let task = |((status, title), number): ((&str, &str), usize)| Task {
        id: number.to_string(),
        title: title.trim().to_owned(),
        is_open: is_open(status),
    };
    Ok(Action::Tasks { tasks: items.zip(1..).map(task).collect(), is_whole: true })
}
