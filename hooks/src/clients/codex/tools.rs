//! Codex CLI's tools. A hook is sent every shell tool's calls as `Bash`.

use checkrein_engine::{Action, Syntax};

use crate::clients::shells;
use crate::clients::tools::ToolKind::{Agent, Patch, Read, Shell, Tasks};
use crate::clients::tools::{Decoded, Tool, agent, patch, read, shell, task_list};
use crate::json::{Json, Object};

pub const TOOLS: &[Tool] = &[
    Tool::hooked("Bash", Shell, |input| shell(input, &["workdir"])).written_in(syntax),
    Tool::hooked("apply_patch", Patch, |input| patch(patch_text(input), "command")),
    Tool::recorded("exec_command", Shell, exec).written_in(syntax),
    Tool::recorded("shell", Shell, exec).written_in(syntax),
    Tool::recorded("shell_command", Shell, exec).written_in(syntax),
    Tool::recorded("local_shell", Shell, exec).written_in(syntax),
    Tool::recorded("container.exec", Shell, exec).written_in(syntax),
    Tool::hooked("view_image", Read, |input| read(input, "path")),
    Tool::hooked("spawn_agent", Agent, |input| agent(input, "agent_type", "default")),
    Tool::hooked("update_plan", Tasks, |input| task_list(input, "plan", "step")),
    Tool::mcp("mcp__", "__"),
];

/// In a transcript, the patch may be the whole input.
fn patch_text<'a>(input: &Object<'a>) -> Json<'a> {
    if input.whole().is_string() { input.whole() } else { input.any(&["command", "input"]) }
}

fn exec(input: &Object) -> Decoded {
    let folder = input.any(&["workdir", "working_directory", "cwd"]).string();
    let folder = folder.map(|folder| folder.trim_start_matches("file://").to_owned());
    Ok(Action::Shell { command: command_line(input.any(&["cmd", "command"])), folder })
}

/// A call may name its shell. A list of words is quoted for bash, whatever it starts.
fn syntax(input: &Object) -> Syntax {
    match input.get("shell").string() {
        _ if input.any(&["cmd", "command"]).is_list() => Syntax::Bash,
        Some(program) => shells::of_program(&program),
        None => shells::usual(input),
    }
}

/// The script in `["bash", "-lc", script]`, or else the words as a shell would need them.
fn command_line(command: Json) -> String {
    match &command.texts()[..] {
        [line] if command.is_string() => line.to_string(),
        [shell, option, script]
            if shell.ends_with("sh") && !shell.ends_with("pwsh") && matches!(&**option, "-c" | "-lc") =>
        {
            script.to_string()
        }
        [program, patch] if program == "apply_patch" => format!("{program} <<'PATCH'\n{patch}\nPATCH"),
        words => shell_words::join(words),
    }
}
