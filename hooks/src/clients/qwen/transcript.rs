//! Qwen Code: `~/.qwen/projects/<folder>/chats/<id>.jsonl`, and each sub-agent's in `subagents/<id>/`.
//!
//! A stop hook's feedback is not recorded.

use checkrein_engine::binary::stop::{Entry, Status};

use super::install::user_folder;
use super::tools::TOOLS;
use crate::clients::tools::recorded_call;
use crate::history::builder::{Builder, Reader, RecordKind};
use crate::history::format::{HistoryFormat, Layout, Storage, Worktrees};
use crate::history::lines::is_jsonl;
use crate::history::results::status_of;
use crate::history::typed::wording;
use crate::json::{Json, Object};

pub const WORKTREES: &str = "/.qwen/worktrees/";

pub const HISTORY: HistoryFormat = HistoryFormat {
    variable: "REFLECT_QWEN_SESSIONS",
    places: || Ok(vec![user_folder()?.join("projects")]),
    storage: Storage::Files(Layout {
        is_own: |record| {
            record.has("uuid") && (record.has("provenance") || record.get("message").get("parts").is_list())
        },
        depth: 2,
        subagent_depth: 3,
        is_transcript: is_jsonl,
        folder_of: |_| None,
    }),
    reader: || Box::new(Qwen),
    wording: &wording::NONE,
    dates_copies_anew: false,
    stores_templates_as_typed: true,
    worktrees: Some(Worktrees::OfCheckout(WORKTREES)),
};

struct Qwen;

impl Reader for Qwen {
    fn read(&mut self, record: &Object, builder: &mut Builder) -> RecordKind {
        let session = &mut builder.session;
        session.is_subagent |= record.get("isSidechain").is_true();
        session.is_fork |= record.has("forkedFrom");
        session.folder = session.folder.take().or_else(|| record.get("cwd").string());
        let parts = record.get("message").get("parts");
        builder.at(record.get("timestamp"));
        match (record.word("type"), record.word("subtype")) {
            ("user", _) => return prompt(record, parts, builder),
            ("assistant" | "tool_result", _) if !builder.wants_answers() => {}
            ("assistant", _) => answer(parts, builder),
            ("tool_result", _) => result(&record.get("toolCallResult").object(), parts, builder),
            ("system", subtype) => {
                match subtype {
                    "chat_compression" => builder.push(Entry::Compaction),
                    "custom_title" => builder.session.title = record.get("systemPayload").get("customTitle").string(),
                    _ => {}
                }
                return RecordKind::Bookkeeping;
            }
            _ => return RecordKind::Unknown,
        }
        RecordKind::Answer
    }
}

fn prompt(record: &Object, parts: Json, builder: &mut Builder) -> RecordKind {
    let Some(mut texts) = parts.prompt() else { return RecordKind::UnknownPrompt };
    texts.retain(|text| !text.starts_with("<qwen:"));
    // What was typed, where files, a template or a hook's context went to the model with it.
    if let Some(shown) = record.get("systemPayload").get("displayText").string().filter(|it| !it.starts_with('/')) {
        texts = vec![shown.into()];
    }
    match (record.word("provenance"), record.word("subtype")) {
        ("real_user" | "", "") => builder.prompt(&texts, &wording::NONE),
        ("real_user" | "", "mid_turn_user_message") => {
            builder.push(Entry::Steering);
            builder.prompt(&texts, &wording::NONE);
        }
        _ => builder.push(Entry::Notice),
    }
    RecordKind::Prompt
}

fn answer(parts: Json, builder: &mut Builder) {
    let words = parts.items().filter(|part| !part.get("thought").is_true());
    builder.said(&words.map(|part| part.get("text").text()).collect::<String>());
    for call in parts.items().map(|part| part.get("functionCall").object()).filter(|call| call.has("name")) {
        let arguments = call.get("args").object();
        // A tool that was not listed at the start is called through this one.
        let inner = (call.word("name") == "tool_call").then(|| arguments.get("arguments").embedded_object());
        let name = if inner.is_some() { &arguments } else { &call }.word("name");
        builder.begin(call.word("id"), recorded_call(TOOLS, name, inner.as_ref().unwrap_or(&arguments)));
    }
}

fn result(result: &Object, parts: Json, builder: &mut Builder) {
    let response = parts.items().next().unwrap_or_default().get("functionResponse").object();
    let id = if response.has("id") { response.word("id") } else { result.word("callId") };
    let (shown, told) = (result.get("resultDisplay").object(), response.get("response").object());
    let is_in_background = builder.call(id).is_some_and(|record| {
        let input = Object::parse(&record.call.input).unwrap_or_default();
        record.call.name == "monitor" || input.get("is_background").is_true()
    });
    let status = match (result.word("status"), shown.get("exitCode").integer()) {
        _ if result.word("errorType") == "execution_denied" || result.word("executionStatus") == "not_started" => {
            return builder.settle(id, Status::Refused, "");
        }
        ("error" | "cancelled", _) => Status::Failed,
        _ if told.has("error") => Status::Failed,
        _ if is_in_background => Status::Running,
        (_, code) => status_of(code.unwrap_or(0)),
    };
    let output = if shown.has("output") { shown.get("output") } else { told.any(&["output", "error"]) };
    builder.settle(id, status, &output.text());
}
