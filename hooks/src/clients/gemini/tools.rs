//! Gemini CLI's tools.

use crate::clients::tools::ToolKind::{Edit, Plan, Shell, Write};
use crate::clients::tools::{Tool, edit, plan, shell, write};

pub const TOOLS: &[Tool] = &[
    Tool::hooked("run_shell_command", Shell, |input| shell(input, &["dir_path"])),
    Tool::hooked("write_file", Write, |input| write(input, "file_path", "content")),
    Tool::hooked("replace", Edit, |input| edit(input, "file_path", "old_string", "new_string")),
    Tool::recorded("write_todos", Plan, |input| plan(input, "todos", "description")),
];
