//! The tools of every client. No two clients use a name differently, so a wrong `--client` hides no call.

use checkrein_engine::{Action, FileOperation, Replacement, ToolCall};
use serde::Deserialize;

use super::fields::decoded;
use super::{EventKind, ToolInput};

#[derive(Deserialize)]
struct Edit {
    old_string: String,
    new_string: String,
}

pub fn call(tool: String, input: ToolInput) -> Result<EventKind, String> {
    let field = |name: &str| input.get(name).map(|raw| &**raw);
    let text = |name: &str| decoded::<String>(field(name));
    let required = |name: &str| text(name).ok_or_else(|| format!("the {tool} event has no text in tool_input.{name}"));
    let whole = |path, name| vec![FileOperation::Write { path, content: text(name).unwrap_or_default() }];
    let edit = |path, old, new| {
        let replacement = text(old).zip(text(new)).map(|(old, new)| Replacement { old, new });
        vec![FileOperation::Edit { path, replacements: replacement.into_iter().collect() }]
    };
    let operations = match &*tool {
        "Monitor" if field("command").is_none() => return Ok(EventKind::Other),
        "Bash" | "Monitor" | "run_shell_command" | "bash" => {
            // A hook that matches only Bash is sent Monitor's calls under that name, and cannot rewrite them.
            let accepts_rewrite = tool != "Bash" || field("timeout_ms").is_none();
            let workdir = text("dir_path").or_else(|| text("workdir"));
            return Ok(EventKind::Shell { command: required("command")?, input, accepts_rewrite, workdir });
        }
        "apply_patch" => FileOperation::from_patch(&text("patchText").map_or_else(|| required("command"), Ok)?),
        "AskUserQuestion" => {
            let questions = decoded(field("questions"));
            return Ok(questions.map_or(EventKind::Other, |questions| EventKind::Questions { questions, input }));
        }
        "Write" | "write_file" => whole(required("file_path")?, "content"),
        "write" => whole(required("filePath")?, "content"),
        "Edit" | "replace" => edit(required("file_path")?, "old_string", "new_string"),
        "edit" => edit(required("filePath")?, "oldString", "newString"),
        "MultiEdit" => {
            let edits: Vec<Edit> = decoded(field("edits")).unwrap_or_default();
            let replacements = edits.into_iter().map(|it| Replacement { old: it.old_string, new: it.new_string });
            vec![FileOperation::Edit { path: required("file_path")?, replacements: replacements.collect() }]
        }
        "NotebookEdit" => {
            let replacement = Replacement { old: String::new(), new: text("new_source").unwrap_or_default() };
            vec![FileOperation::Edit { path: required("notebook_path")?, replacements: vec![replacement] }]
        }
        _ => return Ok(EventKind::Other),
    };
    Ok(EventKind::Files(ToolCall::new(tool, Action::Files(operations))))
}
