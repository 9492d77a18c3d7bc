//! Copilot CLI: `~/.copilot/session-state/<id>/events.jsonl`. VS Code writes the same records for its own tools.
//!
//! A sub-agent's records stand among its parent's. Its calls count as the session's, and its messages do not.

use std::io;
use std::path::PathBuf;

use checkrein_engine::binary::stop::{Entry, Status};

use super::install::{editor_folders, user_folder};
use super::tools;
use crate::clients::tools::{Tool, recorded_call};
use crate::history::builder::{Builder, Reader, RecordKind};
use crate::history::format::{HistoryFormat, Layout, Storage};
use crate::history::lines::is_jsonl;
use crate::history::results::{number_after, status_of, word_after};
use crate::history::typed::wording;
use crate::json::{Json, Object};
use crate::sys::dirs;

pub const CLI: HistoryFormat = HistoryFormat {
    variable: "REFLECT_COPILOT_SESSIONS",
    places: || Ok(vec![user_folder()?.join("session-state")]),
    storage: Storage::Files(LAYOUT),
    reader: || Box::new(Copilot { tools: tools::CLI, may_be_pushed: true }),
    wording: &wording::NONE,
    dates_copies_anew: false,
    stores_templates_as_typed: false,
    worktrees: None,
};

pub const EDITOR: HistoryFormat = HistoryFormat {
    variable: "REFLECT_VSCODE_SESSIONS",
    places: editor_places,
    storage: Storage::Files(Layout { is_own: |record| record.get("data").get("vscodeVersion").is_present(), ..LAYOUT }),
    reader: || Box::new(Copilot { tools: tools::EDITOR, may_be_pushed: false }),
    ..CLI
};

const LAYOUT: Layout = Layout {
    is_own: |record| matches!(record.word("type"), "session.start" | "user.message") && record.has("data"),
    depth: 1,
    subagent_depth: 1,
    is_transcript: is_jsonl,
    folder_of: |_| None,
};

/// Each workspace has a folder of transcripts.
fn editor_places() -> io::Result<Vec<PathBuf>> {
    let folders = editor_folders()?;
    let workspaces = folders.iter().flat_map(|it| dirs::listing(&it.join("workspaceStorage")).unwrap_or_default());
    Ok(workspaces.map(|folder| folder.join("GitHub.copilot-chat/transcripts")).filter(|it| it.is_dir()).collect())
}

struct Copilot {
    tools: &'static [Tool],
    /// A stop hook's feedback is queued as the person's messages can be. It is theirs only if the round before it is
    /// known to have ended without a push.
    may_be_pushed: bool,
}

impl Reader for Copilot {
    fn read(&mut self, record: &Object, builder: &mut Builder) -> RecordKind {
        let (kind, data) = (record.word("type"), record.get("data").object());
        let is_main = !record.has("agentId") && !data.has("parentToolCallId");
        builder.at(record.get("timestamp"));
        match kind {
            "user.message" if is_main => return self.prompt(&data, builder),
            "assistant.message" => {
                self.may_be_pushed |= is_main;
                builder.said(&if is_main { data.text("content") } else { "".into() });
                data.get("toolRequests").items().for_each(|request| self.begin(&request.object(), "name", builder));
                return RecordKind::Answer;
            }
            "tool.execution_start" if builder.call(data.word("toolCallId")).is_none() => {
                self.begin(&data, "toolName", builder)
            }
            "tool.execution_complete" => result(&data, builder),
            "session.start" => {
                builder.session.id = data.get("sessionId").string().unwrap_or_else(|| builder.session.id.clone());
                builder.session.folder = data.get("context").get("cwd").string();
            }
            "assistant.turn_end" if is_main => self.may_be_pushed = false,
            "hook.end" => self.may_be_pushed |= data.get("output").get("decision").word() == "block",
            "session.compaction_complete" if is_main => builder.push(Entry::Compaction),
            "session.error" if is_main => builder.push(Entry::ClientText(data.text("message").into_owned())),
            "abort" if is_main => builder.push(Entry::Interruption),
            "system.notification" => notification(data.get("kind"), builder),
            // There are scores of other kinds, and none is part of the conversation.
            _ if !kind.is_empty() && record.has("data") => {}
            _ => return RecordKind::Unknown,
        }
        RecordKind::Bookkeeping
    }
}

impl Copilot {
    fn prompt(&mut self, data: &Object, builder: &mut Builder) -> RecordKind {
        let Some(text) = data.get("content").as_text() else { return RecordKind::UnknownPrompt };
        let is_persons = matches!(data.word("source"), "" | "user") && !data.get("isAutopilotContinuation").is_true();
        match data.word("delivery") {
            "queued" if std::mem::take(&mut self.may_be_pushed) => builder.push(Entry::Push(text)),
            _ if data.word("source").starts_with("skill") => {}
            _ if !is_persons => builder.push(Entry::Notice),
            "steering" => {
                builder.push(Entry::Steering);
                builder.prompt(&[text], &wording::NONE);
            }
            _ => builder.prompt(&[text], &wording::NONE),
        }
        RecordKind::Prompt
    }

    fn begin(&self, request: &Object, name_key: &str, builder: &mut Builder) {
        let call = recorded_call(self.tools, request.word(name_key), &request.get("arguments").embedded_object());
        builder.begin(request.word("toolCallId"), call);
    }
}

/// A command that failed is still a success, and says how it ended in a line after its output.
fn result(data: &Object, builder: &mut Builder) {
    let (id, error) = (data.word("toolCallId"), data.get("error").object());
    if !data.get("success").is_true() {
        let is_refused = matches!(error.word("code"), "denied" | "rejected");
        let (status, output) =
            if is_refused { (Status::Refused, "".into()) } else { (Status::Failed, error.text("message")) };
        return builder.settle(id, status, &output);
    }
    let text = data.get("result").get("content").text();
    let (output, ending) = text.rsplit_once("shellId: ").unwrap_or((&text, ""));
    let output = output.rsplit_once('<').filter(|_| !ending.is_empty()).map_or(output, |(output, _)| output);
    let shell = word_after(ending, "").map(|number| format!("shell {number}")).unwrap_or_default();
    let exit_code = data.get("shellExecution").get("exitCode").integer().or_else(|| number_after(ending, "exit code "));
    let status = exit_code.map_or(if ending.is_empty() { Status::Succeeded } else { Status::Running }, status_of);
    match builder.call(id).map(|record| &*record.call.name) {
        Some("read_bash") => builder.settle(&shell, status, output),
        Some("bash" | "powershell") => {
            builder.alias(&shell, id);
            return builder.settle(id, status, output);
        }
        // VS Code may record no more than that the tool ran.
        Some("run_in_terminal") => {
            let code = ["exited with code ", "exit code ", "Exit Code: "].iter().find_map(|it| number_after(&text, it));
            return builder.settle(id, code.map_or(Status::Succeeded, status_of), &text);
        }
        _ => {}
    }
    builder.settle(id, Status::Succeeded, "");
}

/// Ends the command that was left running in a shell.
fn notification(kind: Json, builder: &mut Builder) {
    if let Some(code) = kind.get("exitCode").integer() {
        builder.settle(&format!("shell {}", kind.get("shellId").word()), status_of(code), "");
    }
}
