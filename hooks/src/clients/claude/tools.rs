//! Claude Code's tools.

use checkrein_engine::binary::stop::Task;
use checkrein_engine::{Action, Syntax};

use crate::clients::tools::ToolKind::{
    Agent, Edit, Fetch, Question, Read, Search, Shell, Skill, Tasks, Worktree, Write,
};
use crate::clients::tools::{
    Tool, agent, edit, fetch, insert, is_open, multi_edit, read, search, shell, skill, task_list, web_search, write,
};
use crate::json::Object;

pub const EXIT_WORKTREE: &str = "ExitWorktree";

pub const TOOLS: &[Tool] = &[
    Tool::hooked("Bash", Shell, |input| shell(input, &[])),
    Tool::hooked("PowerShell", Shell, |input| shell(input, &[])).written_in(|_| Syntax::PowerShell),
    Tool::hooked("Monitor", Shell, |input| if input.has("command") { shell(input, &[]) } else { Ok(Action::Other) }),
    Tool::hooked("Write", Write, |input| write(input, "file_path", "content")),
    Tool::hooked("Edit", Edit, |input| edit(input, "file_path", "old_string", "new_string")),
    Tool::hooked("MultiEdit", Edit, |input| multi_edit(input, "file_path", "old_string", "new_string")),
    Tool::hooked("NotebookEdit", Edit, |input| insert(input, "notebook_path", "new_source")),
    Tool::hooked(EXIT_WORKTREE, Worktree, |_| Ok(Action::Other)),
    Tool::hooked("AskUserQuestion", Question, |_| Ok(Action::Other)),
    Tool::hooked("Read", Read, |input| read(input, "file_path")),
    Tool::hooked("Grep", Search, |input| search(input, &["path"], &["glob"], Some("pattern"))),
    Tool::hooked("Glob", Search, |input| search(input, &["path"], &["pattern"], None)),
    Tool::hooked("WebFetch", Fetch, fetch),
    Tool::hooked("WebSearch", Fetch, web_search),
    Tool::hooked("Agent", Agent, |input| agent(input, "subagent_type", "general-purpose")),
    Tool::hooked("Task", Agent, |input| agent(input, "subagent_type", "general-purpose")),
    Tool::hooked("Skill", Skill, |input| skill(input, "skill")),
    Tool::hooked("TodoWrite", Tasks, |input| task_list(input, "todos", "content")),
    Tool::hooked("TaskCreate", Tasks, |input| Ok(task(input, true))),
    Tool::hooked("TaskUpdate", Tasks, |input| Ok(task(input, is_open(&input.get("status").string().ok_or("status")?)))),
    Tool::mcp("mcp__", "__"),
];

fn task(input: &Object, is_open: bool) -> Action {
    let task = Task { id: input.word("taskId").to_owned(), title: input.text("subject").into_owned(), is_open };
    Action::Tasks { tasks: vec![task], is_whole: false }
}
