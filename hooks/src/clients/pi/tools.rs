//! The tools of pi and omp.

use checkrein_engine::{Action, FileOperation, Syntax};

use super::hashline;
use crate::clients::tools::ToolKind::{Agent, Edit, Fetch, Read, Search, Shell, Write};
use crate::clients::tools::{Decoded, Tool, agent, edit, multi_edit, patch, read, search, shell, web_search, write};
use crate::json::Object;

const BASH: Tool = Tool::hooked("bash", Shell, |input| shell(input, &["cwd"]));
const WRITE: Tool = Tool::hooked("write", Write, |input| write(input, "path", "content").map(resolved));
const EDIT: Tool = Tool::hooked("edit", Edit, |input| change(input).map(resolved));
const GREP: Tool = Tool::hooked("grep", Search, |input| search(input, &["path"], &["glob"], Some("pattern")));

pub const PI: &[Tool] = &[
    BASH,
    Tool::hooked("powershell", Shell, |input| shell(input, &[])).written_in(|_| Syntax::PowerShell),
    WRITE,
    EDIT,
    Tool::hooked("read", Read, |input| read(input, "path").map(resolved)),
    GREP,
    Tool::hooked("find", Search, |input| search(input, &["path"], &["pattern"], None)),
    Tool::mcp("mcp__", "__"),
];

pub const OMP: &[Tool] = &[
    BASH,
    Tool::hooked("hub", Shell, start_program),
    Tool::hooked("eval", Shell, evaluate),
    WRITE,
    EDIT,
    Tool::hooked("read", Read, read_or_fetch),
    GREP,
    Tool::hooked("glob", Search, |input| search(input, &[], &["path"], None)),
    Tool::hooked("web_search", Fetch, web_search),
    Tool::hooked("task", Agent, |input| {
        agent(&input.get("tasks").items().next().unwrap_or(input.whole()).object(), "agent", "task")
    }),
    Tool::mcp("mcp__", "__"),
    Tool::mcp("mcp__", "_"),
];

fn change(input: &Object) -> Decoded {
    if let Some(text) = input.get("input").as_text() {
        let by_line = || Some(hashline::operations(&text)).filter(|all| !all.is_empty()).map(Action::Files);
        return patch(input.get("input"), "input").or_else(|key| by_line().ok_or(key));
    }
    let first = input.get("edits").items().next().unwrap_or(input.whole()).object();
    let spellings = [("old_text", "new_text"), ("old_string", "new_string")];
    let (old, new) = spellings.into_iter().find(|(old, _)| first.has(old)).unwrap_or(("oldText", "newText"));
    if input.has("edits") { multi_edit(input, "path", old, new) } else { edit(input, "path", old, new) }
}

/// The paths as the client will read them, after the hook has seen them.
fn resolved(mut action: Action) -> Action {
    if let Action::Files(operations) = &mut action {
        for path in operations.iter_mut().flat_map(FileOperation::paths_mut) {
            let bare = path.strip_prefix('@').unwrap_or(path);
            let bare = bare.strip_prefix(':').filter(|rest| rest.starts_with(['/', '~', '.'])).unwrap_or(bare);
            *path = bare
                .strip_prefix("file://")
                .unwrap_or(bare)
                .replace(|it: char| it.is_whitespace() && !it.is_ascii(), " ");
        }
    }
    action
}

/// The path may be an address, or end in a choice of lines such as `:10-20` or `:raw`.
fn read_or_fetch(input: &Object) -> Decoded {
    let mut path = input.get("path").string().ok_or("path")?;
    if path.starts_with("http://") || path.starts_with("https://") {
        return Ok(Action::Fetch { url: path });
    }
    let is_choice = |end: &str| end == "raw" || end.chars().all(|it| it.is_ascii_digit() || "-+,".contains(it));
    while let Some((file, _)) = path.rsplit_once(':').filter(|(_, end)| is_choice(end)) {
        path.truncate(file.len());
    }
    Ok(resolved(Action::Files(vec![FileOperation::Read { path }])))
}

/// Its other operations start nothing.
fn start_program(input: &Object) -> Decoded {
    let Some(program) = input.get("application").string() else { return Ok(Action::Other) };
    let words = [program.into()].into_iter().chain(input.get("args").texts());
    Ok(Action::Shell { command: shell_words::join(words), folder: input.get("cwd").string() })
}

/// Code is judged as it would be on an interpreter's command line.
fn evaluate(input: &Object) -> Decoded {
    let code = input.get("code").as_text().ok_or("code")?;
    let [program, flag] = if input.word("language").starts_with("py") { ["python3", "-c"] } else { ["node", "-e"] };
    Ok(Action::Shell { command: shell_words::join([program, flag, &code]), folder: None })
}
