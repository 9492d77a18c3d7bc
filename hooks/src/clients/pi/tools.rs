//! The tools of pi and omp.

use crate::clients::tools::ToolKind::{Edit, Read, Shell, Write};
use crate::clients::tools::{Tool, edit, multi_edit, read, shell, write};

pub const TOOLS: &[Tool] = &[
    Tool::recorded("bash", Shell, |input| shell(input, &["cwd"])),
    Tool::recorded("write", Write, |input| write(input, "path", "content")),
    Tool::recorded("edit", Edit, |input| {
        let (old, new) = if input.has("old_text") { ("old_text", "new_text") } else { ("oldText", "newText") };
        if input.has("edits") { multi_edit(input, "path", old, new) } else { edit(input, "path", old, new) }
    }),
    Tool::recorded("read", Read, |input| read(input, "path")),
    Tool::mcp("mcp__", "__"),
];
