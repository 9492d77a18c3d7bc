//! Gemini CLI's tools.

use checkrein_engine::{Action, FileOperation};

use crate::clients::shells;
use crate::clients::tools::ToolKind::{Agent, Edit, Fetch, Read, Search, Shell, Skill, Tasks, Write};
use crate::clients::tools::{
    Decoded, Tool, agent, edit, fetch, read, search, shell, skill, task_list, web_search, write,
};
use crate::json::Object;

pub const TOOLS: &[Tool] = &[
    Tool::hooked("run_shell_command", Shell, |input| shell(input, &["dir_path"])).written_in(shells::usual),
    Tool::hooked("write_file", Write, |input| write(input, "file_path", "content")),
    Tool::hooked("replace", Edit, |input| edit(input, "file_path", "old_string", "new_string")),
    Tool::hooked("read_file", Read, |input| read(input, "file_path").or_else(|_| read(input, "absolute_path"))),
    Tool::hooked("read_many_files", Read, read_many),
    Tool::hooked("grep_search", Search, grep),
    Tool::hooked("search_file_content", Search, grep),
    Tool::hooked("glob", Search, |input| search(input, &["dir_path", "path"], &["pattern"], None)),
    Tool::hooked("web_fetch", Fetch, |input| fetch(input).or_else(|_| fetch_in_prompt(input))),
    Tool::hooked("google_web_search", Fetch, web_search),
    Tool::hooked("invoke_agent", Agent, |input| agent(input, "agent_name", "")),
    Tool::hooked("activate_skill", Skill, |input| skill(input, "name")),
    Tool::hooked("write_todos", Tasks, |input| task_list(input, "todos", "description")),
    Tool::mcp("mcp_", "_"),
];

fn grep(input: &Object) -> Decoded {
    search(input, &["dir_path", "path"], &["include_pattern", "include"], Some("pattern"))
}

fn read_many(input: &Object) -> Decoded {
    let paths = input.any(&["include", "paths"]).texts();
    Ok(Action::Files(paths.iter().map(|path| FileOperation::Read { path: path.to_string() }).collect()))
}

/// The first address in a request that is put in words.
fn fetch_in_prompt(input: &Object) -> Decoded {
    let prompt = input.text("prompt");
    let url = prompt.split_whitespace().find(|word| word.starts_with("http://") || word.starts_with("https://"));
    Ok(Action::Fetch { url: url.ok_or("prompt")?.to_owned() })
}
