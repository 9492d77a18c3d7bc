//! pi, and omp, which grew out of it: `~/.pi/agent/sessions/<folder>/<time>_<id>.jsonl`.
//!
//! The records form a tree. Every branch is read, in the order in which it was written.

use std::io;
use std::path::{Path, PathBuf};

use checkrein_engine::binary::stop::{Entry, Status};

use super::tools;
use crate::clients::tools::{Tool, recorded_call};
use crate::history::builder::{Builder, Reader, RecordKind};
use crate::history::format::{HistoryFormat, Layout, Storage};
use crate::history::lines::is_jsonl;
use crate::history::results::mentions;
use crate::history::typed::wording;
use crate::json::{Json, Object};
use crate::sys::dirs;

pub const FOLDER_VARIABLE: &str = "PI_CODING_AGENT_DIR";

pub const PI: HistoryFormat = HistoryFormat {
    variable: "REFLECT_PI_SESSIONS",
    places: || Ok(vec![dirs::base(FOLDER_VARIABLE, ".pi/agent")?.join("sessions")]),
    storage: Storage::Files(LAYOUT),
    reader: || Box::new(Pi(tools::PI)),
    wording: &wording::NONE,
    dates_copies_anew: false,
    stores_templates_as_typed: true,
    worktrees: None,
};

pub const OMP: HistoryFormat =
    HistoryFormat { variable: "REFLECT_OMP_SESSIONS", places: omp_places, reader: || Box::new(Pi(tools::OMP)), ..PI };

const LAYOUT: Layout = Layout {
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
    let profiles = dirs::listing(&dirs::home()?.join(".omp/profiles")).unwrap_or_default();
    let usual = [dirs::base(FOLDER_VARIABLE, ".omp/agent")?, dirs::base("XDG_DATA_HOME", ".local/share")?.join("omp")];
    let homes = usual.into_iter().chain(profiles.iter().map(|profile| profile.join("agent")));
    Ok(homes.flat_map(|home| [home.join("sessions"), home.join("archive/sessions")]).collect())
}

/// A sub-agent's folder is named after its parent's file.
fn is_beside_parent(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.with_added_extension("jsonl").exists())
}

struct Pi(&'static [Tool]);

impl Reader for Pi {
    fn read(&mut self, record: &Object, builder: &mut Builder) -> RecordKind {
        let session = &mut builder.session;
        match record.word("type") {
            "message" => return message(record, self.0, builder),
            "session" => {
                session.id = record.get("id").string().unwrap_or_else(|| session.id.clone());
                session.folder = record.get("cwd").string();
                session.title = session.title.take().or_else(|| record.get("title").string());
                session.is_fork = record.has("parentSession") || record.has("branchedFrom");
                builder.at(record.get("timestamp"));
            }
            "session_info" | "title" | "title_change" => {
                session.title = record.any(&["name", "title"]).string().or(session.title.take());
            }
            "session_init" => session.is_subagent = true,
            "custom_message" if matches!(record.word("customType"), "checkrein-push" | "session-stop-continuation") => {
                builder.push(Entry::Push(record.get("content").joined_texts()));
            }
            "compaction" => builder.push(Entry::Compaction),
            kind if BOOKKEEPING.split(' ').any(|known| known == kind) => {}
            _ => return RecordKind::Unknown,
        }
        RecordKind::Bookkeeping
    }
}

fn message(record: &Object, tools: &[Tool], builder: &mut Builder) -> RecordKind {
    let role = record.get("message").get("role").word();
    match role {
        "assistant" | "toolResult" if !builder.wants_answers() => return RecordKind::Answer,
        "user" | "assistant" | "toolResult" => {}
        _ if OTHER_ROLES.split(' ').any(|known| known == role) => return RecordKind::Bookkeeping,
        _ => return RecordKind::Unknown,
    }
    let message = record.get("message").object();
    builder.at_time(message.get("timestamp").time().or_else(|| record.get("timestamp").time()));
    match role {
        "user" => {
            if matches!(message.word("attribution"), "" | "user") && !message.get("synthetic").is_true() {
                let Some(texts) = message.get("content").prompt() else { return RecordKind::UnknownPrompt };
                builder.prompt(&texts, &wording::NONE);
            } else {
                builder.push(Entry::Notice);
            }
            return RecordKind::Prompt;
        }
        "assistant" => answer(&message, tools, builder),
        _ => {
            let text = message.get("content").joined_texts();
            let start = &text[..text.floor_char_boundary(100)];
            let status = match message.get("isError").is_true() {
                true if mentions(start, &["execution was blocked", "Skipped due to", "Blocked by"]) => Status::Refused,
                true => Status::Failed,
                false => Status::Succeeded,
            };
            builder.settle(message.word("toolCallId"), status, &text);
        }
    }
    RecordKind::Answer
}

fn answer(message: &Object, tools: &[Tool], builder: &mut Builder) {
    for block in message.get("content").items().map(Json::object) {
        match block.word("type") {
            "text" => builder.said(&block.text("text")),
            "toolCall" => {
                let call = recorded_call(tools, block.word("name"), &block.get("arguments").object());
                builder.begin(block.word("id"), call);
            }
            _ => {}
        }
    }
    match message.word("stopReason") {
        "aborted" => builder.push(Entry::Interruption),
        "error" => builder.push(Entry::ClientText(message.text("errorMessage").into_owned())),
        _ => {}
    }
}
