//! opencode's tools.

use crate::clients::tools::ToolKind::{Edit, Patch, Plan, Shell, Write};
use crate::clients::tools::{Tool, edit, multi_edit, patch, plan, shell, write};

pub const TOOLS: &[Tool] = &[
    Tool::hooked("bash", Shell, |input| shell(input, &["workdir"])),
    Tool::hooked("write", Write, |input| write(input, "filePath", "content")),
    Tool::hooked("edit", Edit, |input| edit(input, "filePath", "oldString", "newString")),
    Tool::hooked("apply_patch", Patch, |input| patch(input.get("patchText"), "patchText")),
    Tool::recorded("multiedit", Edit, |input| multi_edit(input, "filePath", "oldString", "newString")),
    Tool::recorded("patch", Patch, |input| patch(input.get("patchText"), "patchText")),
    Tool::recorded("todowrite", Plan, |input| plan(input, "todos", "content")),
];
