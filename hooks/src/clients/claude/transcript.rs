//! Claude Code: `~/.claude/projects/<folder>/<session>.jsonl`.

use checkrein_engine::Action;
use checkrein_engine::binary::stop::{CallRecord, Entry, Status};

use super::install::user_folder;
use super::tools::TOOLS;
use super::wording::WORDING;
use crate::clients::tools::{in_folder, recorded_call};
use crate::history::builder::{Builder, Reader, RecordKind};
use crate::history::format::{HistoryFormat, Layout, Storage, Worktrees};
use crate::history::lines::is_jsonl;
use crate::history::results::{mentions, number_after, status_of, word_after};
use crate::history::typed::{self, wording};
use crate::json::{Json, Object};

pub const HISTORY: HistoryFormat = HistoryFormat {
    variable: "REFLECT_CLAUDE_PROJECTS",
    places: || Ok(vec![user_folder()?.join("projects")]),
    storage: Storage::Files(Layout {
        is_own: |record| matches!(record.word("type"), "user" | "assistant") && record.has("message"),
        depth: 1,
        subagent_depth: 5,
        is_transcript: is_jsonl,
        folder_of: |_| None,
    }),
    reader: || Box::<Claude>::default(),
    wording: &WORDING,
    dates_copies_anew: false,
    stores_templates_as_typed: false,
    worktrees: Some(Worktrees::OfCheckout("/.claude/worktrees/")),
};

const BOOKKEEPING: &str = "progress summary queue-operation last-prompt cost-state mode permission-mode agent-name \
    agent-color agent-setting tag pr-link call-started tools-used atis-latch worktree-state attribution-snapshot \
    content-replacement file-history-snapshot file-history-delta bridge-session";

/// Each marks a message in the person's name as the client's own.
const META_FLAGS: [&str; 4] = ["isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "turnCompanion"];

/// Older versions flag a refusal by nothing but its wording.
const REFUSALS: &[&str] = &[
    "The user doesn't want to ",
    "PreToolUse:",
    "Hook PreToolUse",
    "blocked by hook",
    "Blocked by hook",
    "requested permissions to ",
    "Permission to use ",
    "Permission for this ",
    "requires approval",
    "require approval",
    "<tool_use_error>Blocked:",
    "denied by your permission settings",
];

#[derive(Default)]
struct Claude {
    has_custom_title: bool,
    has_main_thread: bool,
    /// A timer has fired, so the next prompt is the one that was scheduled, mostly by the agent.
    is_woken: bool,
}

impl Reader for Claude {
    fn read(&mut self, record: &Object, builder: &mut Builder) -> RecordKind {
        let kind = record.word("type");
        if matches!(kind, "user" | "assistant" | "attachment" | "system") {
            // Older versions wrote sub-agents into the session's own file.
            let is_sidechain = record.get("isSidechain").is_true();
            self.has_main_thread |= !is_sidechain;
            builder.session.is_subagent = !self.has_main_thread;
            if builder.session.folder.is_none() {
                builder.session.folder = record.get("cwd").string();
            }
            if is_sidechain && (self.has_main_thread || !builder.wants_subagents()) {
                return RecordKind::Bookkeeping;
            }
        }
        match kind {
            "user" => return user(record, std::mem::take(&mut self.is_woken), builder),
            "assistant" => {
                self.is_woken = false;
                if builder.wants_answers() {
                    assistant(record, builder);
                }
                return RecordKind::Answer;
            }
            "attachment" => attachment(record, builder),
            "system" if record.word("subtype") == "compact_boundary" => builder.push(Entry::Compaction),
            "system" if record.word("subtype") == "scheduled_task_fire" => self.is_woken = true,
            "custom-title" => {
                (builder.session.title, self.has_custom_title) = (record.get("customTitle").string(), true)
            }
            "ai-title" if !self.has_custom_title => builder.session.title = record.get("aiTitle").string(),
            "system" | "ai-title" => {}
            _ if kind.starts_with("api-request") || BOOKKEEPING.split(' ').any(|known| known == kind) => {}
            _ => return RecordKind::Unknown,
        }
        RecordKind::Bookkeeping
    }
}

fn user(record: &Object, is_woken: bool, builder: &mut Builder) -> RecordKind {
    if record.has("toolUseResult") && !builder.wants_answers() {
        return RecordKind::Answer;
    }
    let content = record.get("message").get("content");
    builder.at(record.get("timestamp"));
    let results: Vec<_> =
        content.items().map(Json::object).filter(|block| block.word("type") == "tool_result").collect();
    if !results.is_empty() || record.has("toolUseResult") {
        results.iter().for_each(|block| result(block, record, builder));
        return RecordKind::Answer;
    }
    let Some(texts) = content.prompt() else { return RecordKind::UnknownPrompt };
    let first = texts.first().map_or("", |text| text.trim_start());
    let is_meta = META_FLAGS.iter().any(|flag| record.get(flag).is_true()) || record.has("sourceToolUseID");
    let is_human = record.get("origin").get("kind").word() == "human";
    let is_scheduled = is_woken && !is_human;
    // What the client vouches for as typed is in no wording of its own. A front end may still have wrapped it.
    let wording =
        if is_human && !is_meta && record.word("promptSource") == "typed" { &wording::NONE } else { &WORDING };
    if let Some(feedback) = typed::feedback(first, wording) {
        builder.push(Entry::Push(feedback.trim().to_owned()));
    } else if (is_scheduled || is_from_machine(record)) && !record.has("sourceToolUseID") {
        builder.push(Entry::Notice);
    } else if !is_meta {
        builder.prompt(&texts, wording);
    }
    texts.iter().for_each(|text| notifications(text, builder));
    RecordKind::Prompt
}

fn is_from_machine(record: &Object) -> bool {
    !matches!(record.get("origin").get("kind").word(), "" | "human")
        || record.word("promptSource") == "system"
        || record.has("scheduledTaskId")
}

fn attachment(record: &Object, builder: &mut Builder) {
    let attachment = record.get("attachment");
    match attachment.get("type").word() {
        // Typed while the agent was working.
        "queued_command" => {
            let queued = attachment.object();
            let texts = queued.get("prompt").texts();
            builder.at(record.get("timestamp"));
            texts.iter().for_each(|text| notifications(text, builder));
            let is_typed = matches!(queued.word("commandMode"), "prompt" | "") && !queued.get("isMeta").is_true();
            if let typed::Content::Entry(words @ Entry::Typed(_)) = typed::read(&texts, &WORDING)
                && is_typed
                && !is_from_machine(&queued)
            {
                builder.push(Entry::Steering);
                builder.push(words);
            }
        }
        "hook_additional_context" if attachment.get("hookEvent").word() == "Stop" => {
            builder.push(Entry::Push(attachment.get("content").joined_texts()));
        }
        _ => {}
    }
}

fn assistant(record: &Object, builder: &mut Builder) {
    builder.at(record.get("timestamp"));
    let message = record.get("message").object();
    let content = message.get("content");
    if message.word("model") == "<synthetic>" || record.get("isApiErrorMessage").is_true() {
        return builder.push(Entry::ClientText(content.joined_texts()));
    }
    builder.said(&content.text());
    for block in content.items().map(Json::object) {
        match block.word("type") {
            "text" => builder.said(&block.text("text")),
            "tool_use" => {
                let call = recorded_call(TOOLS, block.word("name"), &block.get("input").object());
                builder.begin(block.word("id"), in_folder(call, record.get("cwd").string()));
            }
            _ => {}
        }
    }
}

fn result(block: &Object, record: &Object, builder: &mut Builder) {
    let id = block.word("tool_use_id");
    let Some(CallRecord { call, .. }) = builder.call(id) else { return };
    let text = block.get("content").joined_texts();
    let start = &text[..text.floor_char_boundary(300)];
    let details = record.get("toolUseResult").object();
    if block.get("is_error").is_true() {
        let is_refused = record.has("toolDenialKind")
            || record.get("permissionDecision").get("decision").word() == "reject"
            || !start.starts_with("Exit code ") && mentions(start, REFUSALS);
        let (status, output) = if is_refused { (Status::Refused, "") } else { (Status::Failed, &*text) };
        return builder.settle(id, status, output);
    }
    if let ("TaskCreate", Action::Tasks { tasks, .. }) = (&*call.name, &mut call.action) {
        let number = Some(details.get("task").get("id").word()).filter(|number| !number.is_empty());
        tasks[0].id = number.or_else(|| word_after(start, "Task #")).unwrap_or(id).to_owned();
    }
    let is_in_background = details.has("backgroundTaskId")
        || details.word("status") == "async_launched"
        || call.name == "Monitor"
        || start.starts_with("Command running in background with ID: ");
    let task = details.any(&["backgroundTaskId", "taskId", "agentId", "shellId", "task_id", "shell_id"]).word();
    match &*call.name {
        _ if is_in_background => {
            builder.alias(if task.is_empty() { word_after(start, "ID: ").unwrap_or("") } else { task }, id);
            return builder.settle(id, Status::Running, "");
        }
        "TaskOutput" | "BashOutput" => {
            let polled = if details.has("task") { &details.get("task").object() } else { &details };
            let status = ending(polled.word("status"), polled.get("exitCode").integer());
            let output = polled.any(&["output", "stdout"]).text();
            builder.settle(polled.any(&["task_id", "shellId"]).word(), status, &output);
        }
        "TaskStop" | "KillShell" => builder.settle(task, Status::Failed, ""),
        _ => {}
    }
    builder.settle(id, if details.get("interrupted").is_true() { Status::Failed } else { Status::Succeeded }, &text);
}

/// Ends the background calls that `text` reports on.
fn notifications(text: &str, builder: &mut Builder) {
    for notice in text.split("<task-notification>").skip(1) {
        let field = |name| typed::inside(notice, name).unwrap_or("").trim();
        let exit_code = field("summary").rsplit_once("exit code ").and_then(|(_, rest)| number_after(rest, ""));
        for id in [field("tool-use-id"), field("task-id")] {
            if builder.call(id).is_some_and(|call| call.status == Status::Running) {
                builder.settle(id, ending(field("status"), exit_code), "");
            }
        }
    }
}

fn ending(status: &str, exit_code: Option<i64>) -> Status {
    match status {
        "completed" => status_of(exit_code.unwrap_or(0)),
        "failed" | "killed" | "stopped" => Status::Failed,
        _ => Status::Running,
    }
}
