//! Gemini CLI: `~/.gemini/tmp/<project>/chats/session-<time>-<id>.jsonl`, and before that `.json`.
//!
//! A message is written again, under the same id, each time it grows.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use checkrein_engine::Action;
use checkrein_engine::binary::stop::{Entry, Status};

use super::json::{Json, Object};
use super::lines::{Format, is_document, is_jsonl};
use super::log::{Log, Reader, Record, pending};
use super::tools::{self, mentions};
use super::typed::{self, Sender, wording};
use super::{Client, Harness};
use crate::sys::{dirs, files};

pub const CLIENT: Client = Client {
    name: "gemini",
    wording: &wording::GEMINI,
    dates_copies_anew: false,
    variable: "REFLECT_GEMINI_SESSIONS",
    places: || Ok(vec![dirs::gemini()?.join("tmp")]),
    format: Some(Format {
        reader: || Box::<Gemini>::default(),
        is_own: |record| {
            record.has("projectHash") || matches!(record.word("type"), "user" | "gemini") && record.has("content")
        },
        depth: 2,
        subagent_depth: 3,
        is_transcript,
        folder_of,
    }),
};

const SENDER: Sender = Sender::Client(Harness::Gemini);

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
    fn read(&mut self, record: &Object, log: &mut Log) -> Record {
        if record.has("type") {
            self.message(record, log)
        } else if record.has("sessionId") {
            self.settings(record, log)
        } else if record.has("$set") {
            self.settings(&record.get("$set").object(), log)
        } else if record.has("$rewindTo") || record.has("$patch") {
            // These change what the model remembers, not what was typed and run.
            Record::Bookkeeping
        } else {
            Record::Unknown
        }
    }
}

impl Gemini {
    fn settings(&mut self, settings: &Object, log: &mut Log) -> Record {
        let session = &mut log.session;
        session.id = settings.get("sessionId").string().unwrap_or_else(|| session.id.clone());
        session.title = settings.get("summary").string().or(session.title.take());
        session.is_subagent |= settings.word("kind") == "subagent";
        // The whole history again: only what follows the last known message is news.
        let messages: Vec<_> = settings.get("messages").items().map(Json::object).filter(|it| it.has("type")).collect();
        let known = messages.iter().rposition(|message| self.seen.contains(message.word("id")));
        if known.is_none() && !self.seen.is_empty() && !messages.is_empty() {
            self.seen.extend(messages.iter().map(|message| message.word("id").to_owned()));
            log.push(Entry::Compaction);
        } else {
            messages[known.unwrap_or(0)..].iter().for_each(|message| log.read_record(self, message));
        }
        Record::Bookkeeping
    }

    fn message(&mut self, message: &Object, log: &mut Log) -> Record {
        let (id, content) = (message.word("id"), message.get("content"));
        let is_new = id.is_empty() || self.seen.insert(id.to_owned());
        match message.word("type") {
            "user" if content.items().any(|part| part.get("functionResponse").is_present()) => Record::Answer,
            "user" => {
                if is_new {
                    self.growing.clear();
                    log.at(message.get("timestamp"));
                    let Some(sent) = content.prompt() else { return Record::UnknownPrompt };
                    self.prompt(&sent, message.get("displayContent").joined_texts(), log);
                }
                Record::Prompt
            }
            "gemini" => {
                if log.wants_answers() && (is_new || self.growing.contains(id)) {
                    self.growing.insert(id.to_owned());
                    log.at(message.get("timestamp"));
                    answer(message, log);
                }
                Record::Answer
            }
            kind @ ("error" | "info" | "warning") => {
                match content.joined_texts() {
                    text if is_new && kind == "error" => log.push(Entry::ClientText(text)),
                    text if is_new && text.starts_with("Request cancelled") => log.push(Entry::Interruption),
                    _ => {}
                }
                Record::Bookkeeping
            }
            _ => Record::Unknown,
        }
    }

    /// `displayContent` is what was typed, when files or a command's template have been put in its place. What the
    /// client sends to make the agent go on, such as a stop hook's feedback, inherits it from the turn's prompt.
    fn prompt(&mut self, sent: &[Cow<str>], shown: String, log: &mut Log) {
        let words = shown.strip_prefix('/').map(|line| line.split_once(char::is_whitespace).unwrap_or((line, "")));
        let arguments = words.filter(|(name, _)| !name.contains('/')).map(|(_, arguments)| arguments);
        match (sent, arguments) {
            ([text, ..], _) if typed::feedback(text, SENDER).is_some() => return log.prompt(sent, SENDER),
            ([text], None) if !shown.is_empty() && shown == self.last_typed && !text.contains(&shown) => {
                return log.push(Entry::Push(text.to_string()));
            }
            (_, Some("")) => log.push(Entry::Notice),
            (_, Some(arguments)) => log.prompt(&[arguments], SENDER),
            _ if shown.is_empty() => log.prompt(sent, SENDER),
            _ => log.prompt(&[&shown], SENDER),
        }
        self.last_typed = if shown.is_empty() { sent.join("\n") } else { shown };
    }
}

fn answer(message: &Object, log: &mut Log) {
    let content = message.get("content");
    let parts = content.items().filter(|part| !part.get("thought").is_true());
    let text = parts.map(Json::joined_texts).collect::<String>() + &content.text();
    if !text.trim().is_empty() {
        log.put(message.word("id"), Entry::Said(text));
    }
    for call in message.get("toolCalls").items().map(Json::object) {
        let (tool, arguments) = (call.word("name"), call.get("args").object());
        let id = call.get("id").string().unwrap_or_else(|| format!("{}/{tool}", message.word("id")));
        let action = match tool {
            "run_shell_command" => tools::shell(&arguments, arguments.any(&["dir_path", "directory"]).string()),
            "write_file" => tools::write(&arguments),
            "replace" => tools::edit(&arguments),
            "write_todos" => tools::plan(arguments.get("todos")),
            _ => Action::Other,
        };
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
        log.put(&id, pending(tool, action));
        log.settle(&id, status, output);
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
