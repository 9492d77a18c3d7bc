//! opencode's tools. Nothing marks an MCP server's tool, so any other name with an underscore is taken for one.

use crate::clients::shells;
use crate::clients::tools::ToolKind::{Agent, Edit, Fetch, Patch, Read, Search, Shell, Skill, Tasks, Write};
use crate::clients::tools::{
    Tool, agent, edit, fetch, multi_edit, patch, read, search, shell, skill, task_list, web_search, write,
};

pub const TOOLS: &[Tool] = &[
    Tool::hooked("bash", Shell, |input| shell(input, &["workdir"])).written_in(shells::usual),
    Tool::hooked("write", Write, |input| write(input, "filePath", "content")),
    Tool::hooked("edit", Edit, |input| edit(input, "filePath", "oldString", "newString")),
    Tool::hooked("apply_patch", Patch, |input| patch(input.get("patchText"), "patchText")),
    Tool::recorded("multiedit", Edit, |input| multi_edit(input, "filePath", "oldString", "newString")),
    Tool::recorded("patch", Patch, |input| patch(input.get("patchText"), "patchText")),
    Tool::hooked("read", Read, |input| read(input, "filePath")),
    Tool::hooked("grep", Search, |input| search(input, &["path"], &["include"], Some("pattern"))),
    Tool::hooked("glob", Search, |input| search(input, &["path"], &["pattern"], None)),
    Tool::hooked("webfetch", Fetch, fetch),
    Tool::hooked("websearch", Fetch, web_search),
    Tool::hooked("task", Agent, |input| agent(input, "subagent_type", "general")),
    Tool::hooked("skill", Skill, |input| skill(input, "name")),
    Tool::hooked("todowrite", Tasks, |input| task_list(input, "todos", "content")),
    Tool::mcp("", "_"),
];
