//! Droid: `~/.factory/sessions/<folder>/<id>.jsonl`.

use checkrein_engine::Action;
use checkrein_engine::binary::stop::{Entry, Status};

use super::install::user_folder;
use super::tools::TOOLS;
use crate::clients::tools::recorded_call;
use crate::history::builder::{Builder, Reader, RecordKind};
use crate::history::format::{HistoryFormat, Layout, Storage};
use crate::history::lines::is_jsonl;
use crate::history::results::mentions;
use crate::history::typed::wording::{NONE, Wording};
use crate::json::{Json, Object};

pub const HISTORY: HistoryFormat = HistoryFormat {
    variable: "REFLECT_DROID_SESSIONS",
    places: || Ok(vec![user_folder()?.join("sessions")]),
    storage: Storage::Files(Layout {
        is_own: |record| record.word("type") == "session_start" && record.has("id"),
        depth: 1,
        subagent_depth: 1,
        is_transcript: is_jsonl,
        folder_of: |_| None,
    }),
    reader: || Box::<Droid>::default(),
    wording: &WORDING,
    dates_copies_anew: false,
    stores_templates_as_typed: true,
    worktrees: None,
};

const WORDING: Wording = Wording { notices: &["<system-notification>"], ..NONE };

#[derive(Default)]
struct Droid {
    /// A stop hook has just sent the agent back, and its feedback follows as a plain message.
    is_pushed: bool,
}

impl Reader for Droid {
    fn read(&mut self, record: &Object, builder: &mut Builder) -> RecordKind {
        let session = &mut builder.session;
        match record.word("type") {
            "message" => return self.message(record, builder),
            "session_start" => {
                session.folder = record.get("cwd").string();
                session.title = record.any(&["sessionTitle", "title"]).string();
                session.is_subagent = record.has("callingSessionId");
                session.is_fork = record.has("parent");
            }
            "compaction_state" => builder.push(Entry::Compaction),
            "agent_turn_outcome" | "session_end" | "todo_state" => self.is_pushed = false,
            _ => return RecordKind::Unknown,
        }
        RecordKind::Bookkeeping
    }
}

impl Droid {
    fn message(&mut self, record: &Object, builder: &mut Builder) -> RecordKind {
        let message = record.get("message").object();
        let content = message.get("content");
        if message.word("hookEventName") == "Stop" {
            self.is_pushed |= message.get("hookResults").items().any(blocks);
        }
        // A hook's run, the client's remark to the person, or its context for the model.
        if matches!(message.word("visibility"), "user_only" | "llm_only") {
            return RecordKind::Bookkeeping;
        }
        builder.at(record.get("timestamp"));
        let is_pushed = std::mem::take(&mut self.is_pushed);
        let blocks: Vec<_> = content.items().map(Json::object).collect();
        if message.word("role") == "user" && blocks.iter().all(|block| block.word("type") != "tool_result") {
            let Some(texts) = content.prompt() else { return RecordKind::UnknownPrompt };
            if is_pushed {
                builder.push(Entry::Push(texts.join("\n")))
            } else {
                builder.prompt(&texts, &WORDING)
            }
            return RecordKind::Prompt;
        }
        for block in &blocks {
            match block.word("type") {
                "text" if message.word("role") == "assistant" => builder.said(&block.text("text")),
                "tool_use" => builder
                    .begin(block.word("id"), recorded_call(TOOLS, block.word("name"), &block.get("input").object())),
                "tool_result" => result(block, builder),
                _ => {}
            }
        }
        RecordKind::Answer
    }
}

fn blocks(hook_result: Json) -> bool {
    hook_result.get("exitCode").integer() == Some(2)
        || hook_result.get("stdout").embedded_object().word("decision") == "block"
}

fn result(block: &Object, builder: &mut Builder) {
    let (id, text) = (block.word("tool_use_id"), block.get("content").joined_texts());
    let Some(record) = builder.call(id) else { return };
    let start = &text[..text.floor_char_boundary(100)];
    // A denial is an error with the hook's words and no mark of its own.
    let has_run = match record.call.action {
        Action::Shell { .. } => mentions(start, &["Command failed", "Command timed out", "Command terminated"]),
        _ => !mentions(start, &["checkrein", "cancelled", "denied"]),
    };
    let is_in_background = Object::parse(&record.call.input).is_ok_and(|input| input.get("fireAndForget").is_true());
    let output = text.rsplit_once("[Process exited with code ").map_or(&*text, |(output, _)| output);
    match block.get("is_error").is_true() {
        true if has_run => builder.settle(id, Status::Failed, output),
        true => builder.settle(id, Status::Refused, ""),
        false if is_in_background => builder.settle(id, Status::Running, ""),
        false => builder.settle(id, Status::Succeeded, output),
    }
}
