//! opencode: the `data` of a message, and then of each of its parts.

mod database;

use std::io;
use std::path::PathBuf;

use checkrein_engine::binary::stop::{Entry, PUSH_MARK, Status};
use checkrein_engine::{Action, FileOperation};
pub use database::{read, tail};

use super::json::Object;
use super::log::{Log, Reader, Record};
use super::tools::{self, mentions};
use super::typed::{Sender, wording};
use super::{Client, Harness, store};
use crate::sys::dirs;

pub const CLIENT: Client = Client {
    name: "opencode",
    variable: "REFLECT_OPENCODE_DB",
    places,
    format: None,
    wording: &wording::OPENCODE,
    dates_copies_anew: true,
};

/// Stands after a message's last part, where no row does.
const END_OF_MESSAGE: &[u8] = br#"{"type":"end-of-message"}"#;

const BOOKKEEPING: &str = "step-start step-finish reasoning snapshot patch retry";
const REFUSALS: &[&str] = &["rejected permission", "specified a rule which prevents", "checkrein", "Blocked"];

/// Each release channel has a database of its own.
fn places() -> io::Result<Vec<PathBuf>> {
    let folder = dirs::base("XDG_DATA_HOME", ".local/share")?.join("opencode");
    if let Some(named) = std::env::var_os("OPENCODE_DB").filter(|named| !named.is_empty()) {
        return Ok(vec![folder.join(named)]);
    }
    let is_channel = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        name.starts_with(b"opencode-") && name.ends_with(b".db")
    };
    let channels = store::listing(&folder).unwrap_or_default().into_iter().filter(is_channel);
    let mut places: Vec<_> = [folder.join("opencode.db")].into_iter().chain(channels).collect();
    // The files of early versions cannot be read. Beside a database they are stale, and alone they must be reported.
    if !places.iter().any(|place| place.exists()) {
        places.push(folder.join("storage/session"));
    }
    Ok(places)
}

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
    fn read(&mut self, record: &Object, log: &mut Log) -> Record {
        if record.has("role") {
            self.end_message(log);
            return self.message(record, log);
        }
        match record.word("type") {
            "end-of-message" => self.end_message(log),
            "text" if self.is_user && !record.get("text").is_string() => return Record::UnknownPrompt,
            "text" if self.is_user => {
                self.prompt(record);
                return Record::Prompt;
            }
            "compaction" => self.closing = Some(Entry::Compaction),
            "file" | "agent" | "subtask" if self.is_user => {
                self.closing.get_or_insert(Entry::Notice);
                return Record::Prompt;
            }
            "text" | "tool" | "file" if self.is_aside => {}
            "text" => log.said(&record.text("text")),
            "tool" => self.tool(record, log),
            kind if BOOKKEEPING.split(' ').any(|known| known == kind) => {}
            _ => return Record::Unknown,
        }
        Record::Bookkeeping
    }
}

impl Opencode {
    fn message(&mut self, message: &Object, log: &mut Log) -> Record {
        log.at(message.get("time").get("created"));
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
        if matches!(message.word("role"), "user" | "assistant") { Record::Answer } else { Record::Unknown }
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

    fn end_message(&mut self, log: &mut Log) {
        let (typed, closing) = (std::mem::take(&mut self.typed), self.closing.take());
        if !typed.is_empty() {
            log.prompt(&typed, Sender::Client(Harness::Opencode));
        } else if let Some(entry) = closing {
            log.push(entry);
        }
    }

    fn tool(&self, part: &Object, log: &mut Log) {
        let (tool, state) = (part.word("tool"), part.get("state").object());
        let input = state.get("input").object();
        let action = match tool {
            "bash" => tools::shell(&input, input.get("workdir").string().or_else(|| self.folder.clone())),
            "write" => tools::write(&input),
            "edit" | "multiedit" => tools::edit(&input),
            "apply_patch" | "patch" => Action::Files(FileOperation::from_patch(&input.text("patchText"))),
            "todowrite" => tools::plan(input.get("todos")),
            _ => Action::Other,
        };
        let id = Some(part.word("callID")).filter(|id| !id.is_empty()).unwrap_or("call");
        log.begin(id, tool, action);
        log.settle(id, status(tool, &state), &state.text("output"));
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
        "completed" => exit.integer().map_or(Status::Unknown, tools::status_of),
        // A command that fails still completes, so an error means that it was not run.
        "error" if tool == "bash" && !error.contains("aborted") || mentions(&error, REFUSALS) => Status::Refused,
        "error" => Status::Failed,
        _ => Status::Unknown,
    }
}
