//! Gemini CLI's tools.

use checkrein_engine::Action;

use crate::clients::tools::ToolKind::{Edit, Fetch, Read, Shell, Tasks, Write};
use crate::clients::tools::{Decoded, Tool, edit, fetch, read, shell, task_list, write};
use crate::json::Object;

pub const TOOLS: &[Tool] = &[
    Tool::hooked("run_shell_command", Shell, |input| shell(input, &["dir_path"])),
    Tool::hooked("write_file", Write, |input| write(input, "file_path", "content")),
    Tool::hooked("replace", Edit, |input| edit(input, "file_path", "old_string", "new_string")),
    Tool::recorded("read_file", Read, |input| read(input, "file_path").or_else(|_| read(input, "absolute_path"))),
    Tool::recorded("web_fetch", Fetch, |input| fetch(input).or_else(|_| fetch_in_prompt(input))),
    Tool::mcp("mcp_", "_"),
    Tool::recorded("write_todos", Tasks, |input| task_list(input, "todos", "description")),
];

/// The first address in a request that is put in words.
fn fetch_in_prompt(input: &Object) -> Decoded {
    let prompt = input.text("prompt");
    let url = prompt.split_whitespace().find(|word| word.starts_with("http://") || word.starts_with("https://"));
    Ok(Action::Fetch { url: url.ok_or("prompt")?.to_owned() })
}
