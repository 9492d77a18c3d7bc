//! Qwen Code's tools.

use checkrein_engine::Action;

use crate::clients::tools::ToolKind::{Agent, Edit, Fetch, Read, Search, Shell, Skill, Tasks, Worktree, Write};
use crate::clients::tools::{
    Tool, agent, edit, fetch, insert, read, search, shell, skill, task_list, web_search, write,
};

pub const EXIT_WORKTREE: &str = "exit_worktree";

pub const TOOLS: &[Tool] = &[
    Tool::hooked("run_shell_command", Shell, |input| shell(input, &["directory"])),
    Tool::hooked("monitor", Shell, |input| shell(input, &["directory"])),
    Tool::hooked("write_file", Write, |input| write(input, "file_path", "content")),
    Tool::hooked("edit", Edit, |input| edit(input, "file_path", "old_string", "new_string")),
    Tool::hooked("notebook_edit", Edit, |input| insert(input, "notebook_path", "new_source")),
    Tool::hooked(EXIT_WORKTREE, Worktree, |_| Ok(Action::Other)),
    Tool::hooked("read_file", Read, |input| read(input, "file_path")),
    Tool::hooked("grep_search", Search, |input| search(input, &["path"], &["glob"], Some("pattern"))),
    Tool::hooked("glob", Search, |input| search(input, &["path"], &["pattern"], None)),
    Tool::hooked("web_fetch", Fetch, fetch),
    Tool::hooked("web_search", Fetch, web_search),
    Tool::hooked("agent", Agent, |input| agent(input, "subagent_type", "general-purpose")),
    Tool::hooked("skill", Skill, |input| skill(input, "skill")),
    Tool::hooked("todo_write", Tasks, |input| task_list(input, "todos", "content")),
    Tool::mcp("mcp__", "__"),
];
