//! Qwen Code's tools.

use checkrein_engine::{Action, Syntax};

use crate::clients::shells;
use crate::clients::tools::ToolKind::{Agent, Edit, Fetch, Read, Search, Shell, Skill, Tasks, Worktree, Write};
use crate::clients::tools::{
    Tool, agent, edit, fetch, insert, read, search, shell, skill, task_list, web_search, write,
};

pub const EXIT_WORKTREE: &str = "exit_worktree";

pub const TOOLS: &[Tool] = &[
    Tool::hooked("run_shell_command", Shell, |input| shell(input, &["directory"])).written_in(|_| syntax()),
    Tool::hooked("monitor", Shell, |input| shell(input, &["directory"])).written_in(|_| syntax()),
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

fn syntax() -> Syntax {
    if crate::sys::os::IS_WINDOWS {
        syntax_on_windows(|name| std::env::var(name).unwrap_or_default())
    } else {
        Syntax::Bash
    }
}

/// It runs Git Bash if it was started from there, and otherwise what `ComSpec` names.
fn syntax_on_windows(variable: impl Fn(&str) -> String) -> Syntax {
    let (system, terminal) = (variable("MSYSTEM"), variable("TERM"));
    if system.starts_with("MINGW")
        || system.starts_with("MSYS")
        || terminal.contains("msys")
        || terminal.contains("cygwin")
    {
        Syntax::Bash
    } else if shells::of_program(&variable("ComSpec")) == Syntax::PowerShell {
        Syntax::PowerShell
    } else {
        Syntax::Cmd
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_windows_the_environment_picks_the_shell() {
        let settings = [("MSYSTEM", "MINGW64"), ("ComSpec", r"C:\pwsh.exe"), ("TERM", "xterm")];
        let picked = settings.map(|(set, value)| syntax_on_windows(|name| if name == set { value } else { "" }.into()));
        assert_eq!(picked, [Syntax::Bash, Syntax::PowerShell, Syntax::Cmd]);
    }
}
