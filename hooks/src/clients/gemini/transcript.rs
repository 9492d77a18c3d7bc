//! Gemini CLI: `~/.gemini/tmp/<project>/chats/session-<time>-<id>.jsonl`, and before that `.json`.
//!
//! A message is written again, under the same id, each time it grows.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use checkrein_engine::binary::stop::{Entry, Status};

use super::install::user_folder;
use super::tools::TOOLS;
use super::wording::WORDING;
use crate::clients::tools::{in_folder, recorded_call};
use crate::history::builder::{Builder, Reader, RecordKind, pending};
use crate::history::format::{HistoryFormat, Layout, Storage, Worktrees};
use crate::history::lines::{is_document, is_jsonl};
use crate::history::results::mentions;
use crate::history::typed;
use crate::json::{Json, Object};
use crate::sys::files;

pub const HISTORY: HistoryFormat = HistoryFormat {
    variable: "REFLECT_GEMINI_SESSIONS",
    places: || Ok(vec![user_folder()?.join("tmp")]),
    storage: Storage::Files(Layout {
        is_own: |record| {
            record.has("projectHash") || matches!(record.word("type"), "user" | "gemini") && record.has("content")
        },
        depth: 2,
        subagent_depth: 3,
        is_transcript,
        folder_of,
    }),
    reader: || Box::<Gemini>::default(),
    wording: &WORDING,
    dates_copies_anew: false,
    stores_templates_as_typed: false,
    worktrees: Some(Worktrees::OfCheckout("/.gemini/worktrees/")),
};

const REFUSALS: &[&str] = &["execution blocked", "denied by policy", "User denied", "did not allow", "User cancelled"];

fn is_transcript(path: &Path) -> bool {
    let is_session = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"session-"));
    // Resuming an old session copies it into the new format.
    let is_old = is_session && is_document(path) && !path.with_extension("jsonl").exists();
    let is_in_chats = path.ancestors().take(3).any(|folder| folder.ends_with("chats"));
    is_old || is_jsonl(path) && (is_session || is_in_chats)
}

fn folder_of(transcript: &Path) -> Option<String> {
    let project = transcript.ancestors().take(3).find(|folder| folder.ends_with("chats"))?.parent()?;
    match files::read_text(&project.join(".project_root"), 1 << 20) {
        Ok(root) => Some(root.trim().to_owned()),
        Err(_) => project.file_name().map(|name| name.to_string_lossy().into_owned()),
    }
}

#[derive(Default)]
struct Gemini {
    /// The ids of all messages so far, and of the agent's in this turn.
    seen: HashSet<String>,
    growing: HashSet<String>,
    last_typed: String,
}

impl Reader for Gemini {
    fn read(&mut self, record: &Object, builder: &mut Builder) -> RecordKind {
        if record.has("type") {
            self.message(record, builder)
        } else if record.has("sessionId") {
            self.settings(record, builder)
        } else if record.has("$set") {
            self.settings(&record.get("$set").object(), builder)
        } else if record.has("$rewindTo") || record.has("$patch") {
            // These change what the model remembers, not what was typed and run.
            RecordKind::Bookkeeping
        } else {
            RecordKind::Unknown
        }
    }
}

impl Gemini {
    fn settings(&mut self, settings: &Object, builder: &mut Builder) -> RecordKind {
        let session = &mut builder.session;
        session.id = settings.get("sessionId").string().unwrap_or_else(|| session.id.clone());
        session.title = settings.get("summary").string().or(session.title.take());
        session.is_subagent |= settings.word("kind") == "subagent";
        // The whole history again: only what follows the last known message is news.
        let messages: Vec<_> = settings.get("messages").items().map(Json::object).filter(|it| it.has("type")).collect();
        let known = messages.iter().rposition(|message| self.seen.contains(message.word("id")));
        if known.is_none() && !self.seen.is_empty() && !messages.is_empty() {
            self.seen.extend(messages.iter().map(|message| message.word("id").to_owned()));
            builder.push(Entry::Compaction);
        } else {
            messages[known.unwrap_or(0)..].iter().for_each(|message| builder.read_record(self, message));
        }
        RecordKind::Bookkeeping
    }

    fn message(&mut self, message: &Object, builder: &mut Builder) -> RecordKind {
        let (id, content) = (message.word("id"), message.get("content"));
        let is_new = id.is_empty() || self.seen.insert(id.to_owned());
        match message.word("type") {
            "user" if content.items().any(|part| part.get("functionResponse").is_present()) => RecordKind::Answer,
            "user" => {
                if is_new {
                    self.growing.clear();
                    builder.at(message.get("timestamp"));
                    let Some(sent) = content.prompt() else { return RecordKind::UnknownPrompt };
                    self.prompt(&sent, message.get("displayContent").joined_texts(), builder);
                }
                RecordKind::Prompt
            }
            "gemini" => {
                if builder.wants_answers() && (is_new || self.growing.contains(id)) {
                    self.growing.insert(id.to_owned());
                    builder.at(message.get("timestamp"));
                    answer(message, builder);
                }
                RecordKind::Answer
            }
            kind @ ("error" | "info" | "warning") => {
                match content.joined_texts() {
                    text if is_new && kind == "error" => builder.push(Entry::ClientText(text)),
                    text if is_new && text.starts_with("Request cancelled") => builder.push(Entry::Interruption),
                    _ => {}
                }
                RecordKind::Bookkeeping
            }
            _ => RecordKind::Unknown,
        }
    }

    /// `displayContent` is what was typed, when files or a command's template have been put in its place. What the
    /// client sends to make the agent go on, such as a stop hook's feedback, inherits it from the turn's prompt.
    fn prompt(&mut self, sent: &[Cow<str>], shown: String, builder: &mut Builder) {
        let words = shown.strip_prefix('/').map(|line| line.split_once(char::is_whitespace).unwrap_or((line, "")));
        let arguments = words.filter(|(name, _)| !name.contains('/')).map(|(_, arguments)| arguments);
        match (sent, arguments) {
            ([text, ..], _) if typed::feedback(text, &WORDING).is_some() => return builder.prompt(sent, &WORDING),
            ([text], None) if !shown.is_empty() && shown == self.last_typed && !text.contains(&shown) => {
                return builder.push(Entry::Push(text.to_string()));
            }
            (_, Some("")) => builder.push(Entry::Notice),
            (_, Some(arguments)) => builder.prompt(&[arguments], &WORDING),
            _ if shown.is_empty() => builder.prompt(sent, &WORDING),
            _ => builder.prompt(&[&shown], &WORDING),
        }
        self.last_typed = if shown.is_empty() { sent.join("\n") } else { shown };
    }
}

fn answer(message: &Object, builder: &mut Builder) {
    let content = message.get("content");
    let parts = content.items().filter(|part| !part.get("thought").is_true());
    let text = parts.map(Json::joined_texts).collect::<String>() + &content.text();
    if !text.trim().is_empty() {
        builder.put(message.word("id"), Entry::Said(text));
    }
    for call in message.get("toolCalls").items().map(Json::object) {
        let (tool, arguments) = (call.word("name"), call.get("args").object());
        let id = call.get("id").string().unwrap_or_else(|| format!("{}/{tool}", message.word("id")));
        let response = call.get("result").items().next().unwrap_or_default().get("functionResponse").get("response");
        let text = response.object().any(&["output", "error"]).text();
        let (status, output) = match call.word("status") {
            "success" if arguments.get("is_background").is_true() => (Status::Running, ""),
            "error" | "cancelled" if mentions(&text, REFUSALS) => (Status::Refused, ""),
            "success" if tool == "run_shell_command" => shell_result(&text),
            "success" => (Status::Succeeded, ""),
            "error" | "cancelled" => (Status::Failed, shell_result(&text).1),
            _ => (Status::Unknown, ""),
        };
        let call = in_folder(recorded_call(TOOLS, tool, &arguments), arguments.get("directory").string());
        builder.put(&id, pending(call));
        builder.settle(&id, status, output);
    }
}

/// A command that failed is still a "success", and says so only in the lines after its output.
fn shell_result(text: &str) -> (Status, &str) {
    // A note follows the closing tag if a hook rewrote the command.
    let wrapped = text.trim().strip_prefix("<untrusted_context>").and_then(|it| it.rsplit_once("</untrusted_context>"));
    let mut text = wrapped.map_or(text, |(inner, _)| inner).trim();
    let mut status = match text {
        _ if text.starts_with("Command moved to background") => Status::Running,
        _ if text.starts_with("Command was ") => Status::Failed,
        _ => Status::Succeeded,
    };
    while let Some((before, (name, value))) =
        text.rsplit_once('\n').and_then(|(it, last)| Some((it, last.split_once(": ")?)))
    {
        match name {
            "Exit Code" | "Signal" if !matches!(value, "0" | "(none)") => status = Status::Failed,
            "Exit Code" | "Signal" | "Background PIDs" | "Process Group PGID" => {}
            "Error" if value == "(none)" => {}
            _ => break,
        }
        text = before;
    }
    (status, text.split_once("Output: ").map_or(text, |(_, output)| output))
}
