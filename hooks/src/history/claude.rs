//! Claude Code: `~/.claude/projects/<folder>/<session>.jsonl`.

use checkrein_engine::Action;
use checkrein_engine::binary::stop::{Entry, Status, Task};

use super::json::{Json, Object};
use super::lines::{Format, is_jsonl};
use super::log::{Log, Reader, Record};
use super::tools::{self, mentions, word_after};
use super::typed::{self, Sender, wording};
use super::{Client, Harness};
use crate::sys::dirs;

pub const CLIENT: Client = Client {
    name: "claude",
    wording: &wording::CLAUDE,
    dates_copies_anew: false,
    variable: "REFLECT_CLAUDE_PROJECTS",
    places: || Ok(vec![dirs::claude()?.join("projects")]),
    format: Some(Format {
        reader: || Box::<Claude>::default(),
        is_own: |record| matches!(record.word("type"), "user" | "assistant") && record.has("message"),
        depth: 1,
        subagent_depth: 5,
        is_transcript: is_jsonl,
        folder_of: |_| None,
    }),
};

const SENDER: Sender = Sender::Client(Harness::Claude);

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
    fn read(&mut self, record: &Object, log: &mut Log) -> Record {
        let kind = record.word("type");
        if matches!(kind, "user" | "assistant" | "attachment" | "system") {
            // Older versions wrote sub-agents into the session's own file.
            let is_sidechain = record.get("isSidechain").is_true();
            self.has_main_thread |= !is_sidechain;
            log.session.is_subagent = !self.has_main_thread;
            if log.session.folder.is_none() {
                log.session.folder = record.get("cwd").string();
            }
            if is_sidechain && (self.has_main_thread || !log.wants_subagents()) {
                return Record::Bookkeeping;
            }
        }
        match kind {
            "user" => return user(record, std::mem::take(&mut self.is_woken), log),
            "assistant" => {
                self.is_woken = false;
                if log.wants_answers() {
                    assistant(record, log);
                }
                return Record::Answer;
            }
            "attachment" => attachment(record, log),
            "system" if record.word("subtype") == "compact_boundary" => log.push(Entry::Compaction),
            "system" if record.word("subtype") == "scheduled_task_fire" => self.is_woken = true,
            "custom-title" => (log.session.title, self.has_custom_title) = (record.get("customTitle").string(), true),
            "ai-title" if !self.has_custom_title => log.session.title = record.get("aiTitle").string(),
            "system" | "ai-title" => {}
            _ if kind.starts_with("api-request") || BOOKKEEPING.split(' ').any(|known| known == kind) => {}
            _ => return Record::Unknown,
        }
        Record::Bookkeeping
    }
}

fn user(record: &Object, is_woken: bool, log: &mut Log) -> Record {
    if record.has("toolUseResult") && !log.wants_answers() {
        return Record::Answer;
    }
    let content = record.get("message").get("content");
    log.at(record.get("timestamp"));
    let results: Vec<_> =
        content.items().map(Json::object).filter(|block| block.word("type") == "tool_result").collect();
    if !results.is_empty() || record.has("toolUseResult") {
        results.iter().for_each(|block| result(block, record, log));
        return Record::Answer;
    }
    let Some(texts) = content.prompt() else { return Record::UnknownPrompt };
    let first = texts.first().map_or("", |text| text.trim_start());
    let is_meta = META_FLAGS.iter().any(|flag| record.get(flag).is_true()) || record.has("sourceToolUseID");
    let is_human = record.get("origin").get("kind").word() == "human";
    let is_scheduled = is_woken && !is_human;
    let sender = if is_human && !is_meta && record.word("promptSource") == "typed" { Sender::Keyboard } else { SENDER };
    if let Some(feedback) = typed::feedback(first, sender) {
        log.push(Entry::Push(feedback.trim().to_owned()));
    } else if (is_scheduled || is_from_machine(record)) && !record.has("sourceToolUseID") {
        log.push(Entry::Notice);
    } else if !is_meta {
        log.prompt(&texts, sender);
    }
    texts.iter().for_each(|text| notifications(text, log));
    Record::Prompt
}

fn is_from_machine(record: &Object) -> bool {
    !matches!(record.get("origin").get("kind").word(), "" | "human")
        || record.word("promptSource") == "system"
        || record.has("scheduledTaskId")
}

fn attachment(record: &Object, log: &mut Log) {
    let attachment = record.get("attachment");
    match attachment.get("type").word() {
        // Typed while the agent was working.
        "queued_command" => {
            let queued = attachment.object();
            let texts = queued.get("prompt").texts();
            texts.iter().for_each(|text| notifications(text, log));
            let is_typed = matches!(queued.word("commandMode"), "prompt" | "") && !queued.get("isMeta").is_true();
            if let typed::Message::Entry(words @ Entry::Typed(_)) = typed::read(&texts, SENDER)
                && is_typed
                && !is_from_machine(&queued)
            {
                log.at(record.get("timestamp"));
                log.push(Entry::Steering);
                log.push(words);
            }
        }
        "hook_additional_context" if attachment.get("hookEvent").word() == "Stop" => {
            log.push(Entry::Push(attachment.get("content").joined_texts()));
        }
        _ => {}
    }
}

fn assistant(record: &Object, log: &mut Log) {
    log.at(record.get("timestamp"));
    let message = record.get("message").object();
    let content = message.get("content");
    if message.word("model") == "<synthetic>" || record.get("isApiErrorMessage").is_true() {
        return log.push(Entry::ClientText(content.joined_texts()));
    }
    log.said(&content.text());
    for block in content.items().map(Json::object) {
        match block.word("type") {
            "text" => log.said(&block.text("text")),
            "tool_use" => {
                let (tool, input) = (block.word("name"), block.get("input").object());
                log.begin(block.word("id"), tool, action(tool, &input, record));
            }
            _ => {}
        }
    }
}

fn action(tool: &str, input: &Object, record: &Object) -> Action {
    let task = |id: &str, is_open| {
        let task = Task { id: id.to_owned(), title: input.text("subject").into_owned(), is_open };
        Action::Plan { tasks: vec![task], is_whole: false }
    };
    match tool {
        "Bash" | "Monitor" => tools::shell(input, record.get("cwd").string()),
        "Write" => tools::write(input),
        "Edit" | "MultiEdit" | "NotebookEdit" => tools::edit(input),
        "TodoWrite" => tools::plan(input.get("todos")),
        "TaskCreate" => task("", true),
        "TaskUpdate" if input.has("status") => task(input.word("taskId"), tools::is_open(input.word("status"))),
        _ => Action::Other,
    }
}

fn result(block: &Object, record: &Object, log: &mut Log) {
    let id = block.word("tool_use_id");
    let Some(call) = log.call(id) else { return };
    let text = block.get("content").joined_texts();
    let start = &text[..text.floor_char_boundary(300)];
    let details = record.get("toolUseResult").object();
    if block.get("is_error").is_true() {
        let is_refused = record.has("toolDenialKind")
            || record.get("permissionDecision").get("decision").word() == "reject"
            || !start.starts_with("Exit code ") && mentions(start, REFUSALS);
        return if is_refused { log.settle(id, Status::Refused, "") } else { log.settle(id, Status::Failed, &text) };
    }
    if let ("TaskCreate", Action::Plan { tasks, .. }) = (&*call.call.name, &mut call.call.action) {
        let number = Some(details.get("task").get("id").word()).filter(|number| !number.is_empty());
        tasks[0].id = number.or_else(|| word_after(start, "Task #")).unwrap_or(id).to_owned();
    }
    let is_in_background = details.has("backgroundTaskId")
        || details.word("status") == "async_launched"
        || call.call.name == "Monitor"
        || start.starts_with("Command running in background with ID: ");
    let task = details.any(&["backgroundTaskId", "taskId", "agentId", "shellId", "task_id", "shell_id"]).word();
    match &*call.call.name {
        _ if is_in_background => {
            log.alias(if task.is_empty() { word_after(start, "ID: ").unwrap_or("") } else { task }, id);
            return log.settle(id, Status::Running, "");
        }
        "TaskOutput" | "BashOutput" => {
            let polled = if details.has("task") { &details.get("task").object() } else { &details };
            let status = ending(polled.word("status"), polled.get("exitCode").integer());
            log.settle(polled.any(&["task_id", "shellId"]).word(), status, &polled.any(&["output", "stdout"]).text());
        }
        "TaskStop" | "KillShell" => log.settle(task, Status::Failed, ""),
        _ => {}
    }
    log.settle(id, if details.get("interrupted").is_true() { Status::Failed } else { Status::Succeeded }, &text);
}

/// Ends the background calls that `text` reports on.
fn notifications(text: &str, log: &mut Log) {
    for notice in text.split("<task-notification>").skip(1) {
        let field = |name| typed::inside(notice, name).unwrap_or("").trim();
        let exit_code = field("summary").rsplit_once("exit code ").and_then(|(_, rest)| tools::number_after(rest, ""));
        for id in [field("tool-use-id"), field("task-id")] {
            if log.call(id).is_some_and(|call| call.status == Status::Running) {
                log.settle(id, ending(field("status"), exit_code), "");
            }
        }
    }
}

fn ending(status: &str, exit_code: Option<i64>) -> Status {
    match status {
        "completed" => tools::status_of(exit_code.unwrap_or(0)),
        "failed" | "killed" | "stopped" => Status::Failed,
        _ => Status::Running,
    }
}
