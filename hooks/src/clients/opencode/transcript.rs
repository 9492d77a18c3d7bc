//! opencode: the `data` of a message, and then of each of its parts.

use checkrein_engine::binary::stop::{Entry, PUSH_MARK, Status};

use super::tools::TOOLS;
use super::wording::WORDING;
use crate::clients::tools::{in_folder, recorded_call};
use crate::history::builder::{Builder, Reader, RecordKind};
use crate::history::results::{mentions, status_of};
use crate::json::Object;

/// Stands after a message's last part, where no row does.
pub const END_OF_MESSAGE: &[u8] = br#"{"type":"end-of-message"}"#;

const BOOKKEEPING: &str = "step-start step-finish reasoning snapshot patch retry";
const REFUSALS: &[&str] = &["rejected permission", "specified a rule which prevents", "checkrein", "Blocked"];

pub fn reader() -> Box<dyn Reader> {
    Box::<Opencode>::default()
}

#[derive(Default)]
struct Opencode {
    is_user: bool,
    /// The answer is a summary, or the result of a command that the person ran.
    is_aside: bool,
    folder: Option<String>,
    typed: Vec<String>,
    /// What the message comes to if nothing in it was typed.
    closing: Option<Entry>,
}

impl Reader for Opencode {
    fn read(&mut self, record: &Object, builder: &mut Builder) -> RecordKind {
        if record.has("role") {
            self.end_message(builder);
            return self.message(record, builder);
        }
        match record.word("type") {
            "end-of-message" => self.end_message(builder),
            "text" if self.is_user && !record.get("text").is_string() => return RecordKind::UnknownPrompt,
            "text" if self.is_user => {
                self.prompt(record);
                return RecordKind::Prompt;
            }
            "compaction" => self.closing = Some(Entry::Compaction),
            "file" | "agent" | "subtask" if self.is_user => {
                self.closing.get_or_insert(Entry::Notice);
                return RecordKind::Prompt;
            }
            "text" | "tool" | "file" if self.is_aside => {}
            "text" => builder.said(&record.text("text")),
            "tool" => self.tool(record, builder),
            kind if BOOKKEEPING.split(' ').any(|known| known == kind) => {}
            _ => return RecordKind::Unknown,
        }
        RecordKind::Bookkeeping
    }
}

impl Opencode {
    fn message(&mut self, message: &Object, builder: &mut Builder) -> RecordKind {
        builder.at(message.get("time").get("created"));
        let follows_aside = self.is_user && self.is_aside;
        self.is_user = message.word("role") == "user";
        self.is_aside = !self.is_user && (follows_aside || message.get("summary").is_true());
        self.folder = message.get("path").get("cwd").string();
        let error = message.get("error");
        self.closing = match error.get("name").word() {
            "" => None,
            "MessageAbortedError" => Some(Entry::Interruption),
            name => {
                Some(Entry::ClientText(error.get("data").get("message").string().unwrap_or_else(|| name.to_owned())))
            }
        };
        if matches!(message.word("role"), "user" | "assistant") { RecordKind::Answer } else { RecordKind::Unknown }
    }

    fn prompt(&mut self, part: &Object) {
        let text = part.text("text");
        if text.starts_with(PUSH_MARK) {
            self.closing = Some(Entry::Push(text.into_owned()));
        } else if text.starts_with("The following tool was executed by the user") {
            self.is_aside = true;
        } else if part.get("synthetic").is_true() {
            self.closing.get_or_insert(Entry::Notice);
        } else if !part.get("ignored").is_true() {
            self.typed.push(without_template(&text).to_owned());
        }
    }

    fn end_message(&mut self, builder: &mut Builder) {
        let (typed, closing) = (std::mem::take(&mut self.typed), self.closing.take());
        if !typed.is_empty() {
            builder.prompt(&typed, &WORDING);
        } else if let Some(entry) = closing {
            builder.push(entry);
        }
    }

    fn tool(&self, part: &Object, builder: &mut Builder) {
        let (tool, state) = (part.word("tool"), part.get("state").object());
        let call = recorded_call(TOOLS, tool, &state.get("input").object());
        let id = Some(part.word("callID")).filter(|id| !id.is_empty()).unwrap_or("call");
        builder.begin(id, in_folder(call, self.folder.clone()));
        builder.settle(id, status(tool, &state), &state.text("output"));
    }
}

/// A slash command's template is not flagged. Many end in this label, which a person may also write after a remark.
fn without_template(text: &str) -> &str {
    let is_remark = |lead: &str| {
        lead.len() < 160 && !lead.starts_with(['#', '<']) && !lead.ends_with('\n') && !lead.contains("\n\n")
    };
    text.rsplit_once("\nUser input:").filter(|(lead, _)| !is_remark(lead)).map_or(text, |(_, arguments)| arguments)
}

fn status(tool: &str, state: &Object) -> Status {
    let exit = state.get("metadata").get("exit");
    let error = state.text("error");
    match state.word("status") {
        "completed" if tool != "bash" => Status::Succeeded,
        // Killed, or out of time.
        "completed" if exit.is_null() => Status::Failed,
        "completed" => exit.integer().map_or(Status::Unknown, status_of),
        // A command that fails still completes, so an error means that it was not run.
        "error" if tool == "bash" && !error.contains("aborted") || mentions(&error, REFUSALS) => Status::Refused,
        "error" => Status::Failed,
        _ => Status::Unknown,
    }
}
