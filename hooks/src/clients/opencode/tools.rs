//! opencode's tools. Nothing marks the name of an MCP server's tool as one.

use crate::clients::tools::ToolKind::{Edit, Fetch, Patch, Read, Shell, Tasks, Write};
use crate::clients::tools::{Tool, edit, fetch, multi_edit, patch, read, shell, task_list, write};

pub const TOOLS: &[Tool] = &[
    Tool::hooked("bash", Shell, |input| shell(input, &["workdir"])),
    Tool::hooked("write", Write, |input| write(input, "filePath", "content")),
    Tool::hooked("edit", Edit, |input| edit(input, "filePath", "oldString", "newString")),
    Tool::hooked("apply_patch", Patch, |input| patch(input.get("patchText"), "patchText")),
    Tool::recorded("multiedit", Edit, |input| multi_edit(input, "filePath", "oldString", "newString")),
    Tool::recorded("patch", Patch, |input| patch(input.get("patchText"), "patchText")),
    Tool::recorded("read", Read, |input| read(input, "filePath")),
    Tool::recorded("webfetch", Fetch, fetch),
    Tool::recorded("todowrite", Tasks, |input| task_list(input, "todos", "content")),
];
