//! pi, and omp, which grew out of it: `~/.pi/agent/sessions/<folder>/<time>_<id>.jsonl`.
//!
//! The records form a tree. Every branch is read, in the order in which it was written.

use std::io;
use std::path::{Path, PathBuf};

use checkrein_engine::Action;
use checkrein_engine::binary::stop::{Entry, Status};

use super::json::{Json, Object};
use super::lines::{Format, is_jsonl};
use super::log::{Log, Reader, Record};
use super::tools::{self, mentions};
use super::typed::{Sender, wording};
use super::{Client, Harness, store};
use crate::sys::dirs;

pub const PI: Client = Client {
    name: "pi",
    wording: &wording::NONE,
    dates_copies_anew: false,
    variable: "REFLECT_PI_SESSIONS",
    places: || Ok(vec![dirs::base("PI_CODING_AGENT_DIR", ".pi/agent")?.join("sessions")]),
    format: Some(FORMAT),
};

pub const OMP: Client = Client { name: "omp", variable: "REFLECT_OMP_SESSIONS", places: omp_places, ..PI };

const FORMAT: Format = Format {
    reader: || Box::new(Pi),
    is_own: |record| record.word("type") == "session" || record.word("type") == "message" && record.has("message"),
    // Sub-agents lie deeper, and only that tells them from the person's sessions.
    depth: 1,
    subagent_depth: 1,
    is_transcript: |path| is_jsonl(path) && !is_beside_parent(path),
    folder_of: |_| None,
};

const BOOKKEEPING: &str = "model_change thinking_level_change service_tier_change mode_change custom custom_message \
    branch_summary label ttsr_injection mcp_tool_selection";

const OTHER_ROLES: &str = "bashExecution pythonExecution custom hookMessage branchSummary compactionSummary \
    developer system fileMention";

fn omp_places() -> io::Result<Vec<PathBuf>> {
    let profiles = store::listing(&dirs::home()?.join(".omp/profiles")).unwrap_or_default();
    let usual =
        [dirs::base("PI_CODING_AGENT_DIR", ".omp/agent")?, dirs::base("XDG_DATA_HOME", ".local/share")?.join("omp")];
    let homes = usual.into_iter().chain(profiles.iter().map(|profile| profile.join("agent")));
    Ok(homes.flat_map(|home| [home.join("sessions"), home.join("archive/sessions")]).collect())
}

/// A sub-agent's folder is named after its parent's file.
fn is_beside_parent(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.with_added_extension("jsonl").exists())
}

struct Pi;

impl Reader for Pi {
    fn read(&mut self, record: &Object, log: &mut Log) -> Record {
        let session = &mut log.session;
        match record.word("type") {
            "message" => return message(record, log),
            "session" => {
                session.id = record.get("id").string().unwrap_or_else(|| session.id.clone());
                session.folder = record.get("cwd").string();
                session.title = session.title.take().or_else(|| record.get("title").string());
                session.is_fork = record.has("parentSession") || record.has("branchedFrom");
                log.at(record.get("timestamp"));
            }
            "session_info" | "title" | "title_change" => {
                session.title = record.any(&["name", "title"]).string().or(session.title.take());
            }
            "session_init" => session.is_subagent = true,
            "compaction" => log.push(Entry::Compaction),
            kind if BOOKKEEPING.split(' ').any(|known| known == kind) => {}
            _ => return Record::Unknown,
        }
        Record::Bookkeeping
    }
}

fn message(record: &Object, log: &mut Log) -> Record {
    let role = record.get("message").get("role").word();
    if !matches!(role, "user" | "assistant" | "toolResult") {
        return if OTHER_ROLES.split(' ').any(|known| known == role) { Record::Bookkeeping } else { Record::Unknown };
    } else if role != "user" && !log.wants_answers() {
        return Record::Answer;
    }
    let message = record.get("message").object();
    log.at_time(message.get("timestamp").time().or_else(|| record.get("timestamp").time()));
    match role {
        "user" => {
            if matches!(message.word("attribution"), "" | "user") && !message.get("synthetic").is_true() {
                let Some(texts) = message.get("content").prompt() else { return Record::UnknownPrompt };
                log.prompt(&texts, Sender::Client(Harness::Pi));
            } else {
                log.push(Entry::Notice);
            }
            return Record::Prompt;
        }
        "assistant" => answer(&message, log),
        _ => {
            let text = message.get("content").joined_texts();
            let start = &text[..text.floor_char_boundary(100)];
            let status = match message.get("isError").is_true() {
                true if mentions(start, &["execution was blocked", "Skipped due to", "Blocked by"]) => Status::Refused,
                true => Status::Failed,
                false => Status::Succeeded,
            };
            log.settle(message.word("toolCallId"), status, &text);
        }
    }
    Record::Answer
}

fn answer(message: &Object, log: &mut Log) {
    for block in message.get("content").items().map(Json::object) {
        match block.word("type") {
            "text" => log.said(&block.text("text")),
            "toolCall" => {
                let (tool, arguments) = (block.word("name"), block.get("arguments").object());
                let action = match tool {
                    "bash" => tools::shell(&arguments, arguments.get("cwd").string()),
                    "write" => tools::write(&arguments),
                    "edit" => tools::edit(&arguments),
                    _ => Action::Other,
                };
                log.begin(block.word("id"), tool, action);
            }
            _ => {}
        }
    }
    match message.word("stopReason") {
        "aborted" => log.push(Entry::Interruption),
        "error" => log.push(Entry::ClientText(message.text("errorMessage").into_owned())),
        _ => {}
    }
}
