//! The tools of every client. No two clients use a name differently, so a wrong `--client` hides no call.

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
    let whole = |name| vec![(None, text(name).unwrap_or_default())];
    let edit = |old, new| vec![(Some(text(old).unwrap_or_default()), text(new).unwrap_or_default())];
    let (path, edits) = match &*tool {
        "Monitor" if field("command").is_none() => return Ok(EventKind::Other),
        "Bash" | "Monitor" | "run_shell_command" | "bash" => {
            // A hook that matches only Bash is sent Monitor's calls under that name, and cannot rewrite them.
            let accepts_rewrite = tool != "Bash" || field("timeout_ms").is_none();
            let workdir = text("dir_path").or_else(|| text("workdir"));
            return Ok(EventKind::Shell { command: required("command")?, input, accepts_rewrite, workdir });
        }
        "apply_patch" => return Ok(EventKind::Patch(text("patchText").map_or_else(|| required("command"), Ok)?)),
        "AskUserQuestion" => {
            let questions = decoded(field("questions"));
            return Ok(questions.map_or(EventKind::Other, |questions| EventKind::Questions { questions, input }));
        }
        "Write" | "write_file" => (required("file_path")?, whole("content")),
        "write" => (required("filePath")?, whole("content")),
        "Edit" | "replace" => (required("file_path")?, edit("old_string", "new_string")),
        "edit" => (required("filePath")?, edit("oldString", "newString")),
        "MultiEdit" => {
            let edits: Vec<Edit> = decoded(field("edits")).unwrap_or_default();
            (required("file_path")?, edits.into_iter().map(|edit| (Some(edit.old_string), edit.new_string)).collect())
        }
        "NotebookEdit" => {
            (required("notebook_path")?, vec![(Some(String::new()), text("new_source").unwrap_or_default())])
        }
        _ => return Ok(EventKind::Other),
    };
    Ok(EventKind::FileChange { tool, path, edits })
}
