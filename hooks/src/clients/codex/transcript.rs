//! Codex CLI: `~/.codex/sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl`.
//!
//! Words come from events, because the items sent to the model mix them with injected text. Calls come from those
//! items, because a refused one leaves no event. The earliest versions wrote bare items and no events.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use checkrein_engine::binary::stop::{Entry, Status};
use checkrein_engine::{Action, FileOperation, ToolCall};

use super::install::user_folder;
use super::shell_patch::ShellPatch;
use super::tools::TOOLS;
use super::wording::WORDING;
use crate::clients::tools::recorded_call;
use crate::history::builder::{Builder, Reader, RecordKind};
use crate::history::format::{HistoryFormat, Layout, Storage, Worktrees};
use crate::history::lines::is_jsonl;
use crate::history::results::{mentions, number_after, status_of, word_after};
use crate::history::typed;
use crate::json::{Json, Object};
use crate::sys::os_text;

pub const HISTORY: HistoryFormat = HistoryFormat {
    variable: "REFLECT_CODEX_SESSIONS",
    places: || user_folder().map(|home| vec![home.join("sessions"), home.join("archived_sessions")]),
    storage: Storage::Files(Layout {
        is_own: |record| record.has("payload") || record.has("record_type"),
        depth: 3,
        subagent_depth: 3,
        is_transcript: is_jsonl,
        folder_of: |_| None,
    }),
    reader: || Box::<Codex>::default(),
    wording: &WORDING,
    dates_copies_anew: true,
    stores_templates_as_typed: true,
    worktrees: Some(Worktrees::Shared("/.codex/worktrees/", 1)),
};

const REFUSALS: &[&str] = &["blocked by", "rejected", "Rejected", "denied", "approval policy", "declined"];

#[derive(Default)]
struct Codex {
    folder: Option<String>,
    /// A fork repeats its parent's header after its own.
    has_header: bool,
    has_conversation: bool,
    /// The prompt of `/review` is Codex's own.
    is_reviewing: bool,
    /// The last message and the kind of event that brought it: some versions write both kinds.
    last_message: (String, String),
    calls: HashSet<String>,
    /// Each `write_stdin` call that awaits its result, with the process that it polls.
    polls: Vec<(String, String)>,
}

impl Reader for Codex {
    fn read(&mut self, record: &Object, builder: &mut Builder) -> RecordKind {
        if builder.wants_answers() {
            builder.at(record.get("timestamp"));
        }
        let payload = record.get("payload");
        match record.word("type") {
            "event_msg" => return self.event(payload, record, builder),
            "response_item" if payload.get("type").word() == "message" => return self.message_item(payload),
            "response_item" if builder.wants_answers() => return self.item(&payload.object(), builder),
            "response_item" => return RecordKind::Answer,
            "session_meta" => self.header(&payload.object(), builder),
            "" if record.has("id") && record.has("timestamp") => self.header(record, builder),
            "turn_context" if builder.wants_answers() => self.folder = payload.get("cwd").string(),
            "compacted" => builder.push(Entry::Compaction),
            "turn_context" | "world_state" | "token_usage_record" | "reasoning" => {}
            "" if record.has("record_type") => {}
            "message" if record.word("role") == "user" => {
                let Some(texts) = record.get("content").prompt() else { return RecordKind::UnknownPrompt };
                builder.prompt(&texts, &WORDING);
                return RecordKind::Prompt;
            }
            "message" if record.word("role") == "assistant" => {
                builder.said(&record.get("content").joined_texts());
                return RecordKind::Answer;
            }
            "function_call" | "function_call_output" | "local_shell_call" => return self.item(record, builder),
            _ => return RecordKind::Unknown,
        }
        RecordKind::Bookkeeping
    }
}

impl Codex {
    fn header(&mut self, header: &Object, builder: &mut Builder) {
        if std::mem::replace(&mut self.has_header, true) {
            return;
        }
        builder.at(header.get("timestamp"));
        self.folder = header.get("cwd").string();
        let session = &mut builder.session;
        session.id = header.get("id").string().unwrap_or_else(|| session.id.clone());
        session.folder.clone_from(&self.folder);
        session.remote = header.get("git").get("repository_url").string();
        session.is_fork = header.has("forked_from_id");
        let source = header.get("source");
        session.is_subagent = source.get("subagent").is_present()
            || source.get("internal").is_present()
            || header.word("thread_source") == "subagent";
    }

    /// Its words are not used, but they show that events should have brought some.
    fn message_item(&mut self, item: Json) -> RecordKind {
        let is_typed =
            || matches!(typed::read(&item.get("content").texts(), &WORDING), typed::Content::Entry(Entry::Typed(_)));
        self.has_conversation = self.has_conversation
            || match item.get("role").word() {
                "user" => is_typed(),
                role => role == "assistant",
            };
        if self.has_conversation { RecordKind::Answer } else { RecordKind::Bookkeeping }
    }

    fn event(&mut self, event: Json, record: &Object, builder: &mut Builder) -> RecordKind {
        let (event, kind) = match event.get("type").word() {
            "item_completed" => (event.get("item"), event.get("item").get("type").word()),
            kind => (event, kind),
        };
        let content = || event.get(if kind.contains('_') { "message" } else { "content" });
        let texts = || content().texts();
        match kind {
            "user_message" | "UserMessage" => {
                builder.at(record.get("timestamp"));
                match content().prompt() {
                    None => return RecordKind::UnknownPrompt,
                    Some(texts) if self.is_echo(kind, &texts) => {}
                    _ if self.is_reviewing => builder.push(Entry::Notice),
                    Some(texts) => builder.prompt(&texts, &WORDING),
                }
                return RecordKind::Prompt;
            }
            "entered_review_mode" | "EnteredReviewMode" => self.is_reviewing = true,
            "exited_review_mode" | "ExitedReviewMode" | "task_complete" => self.is_reviewing = false,
            "turn_aborted" => {
                self.is_reviewing = false;
                builder.push(Entry::Interruption);
            }
            "thread_name_updated" => builder.session.title = event.get("thread_name").string(),
            "agent_message" | "AgentMessage" => {
                if let Some(texts) = builder.wants_answers().then(texts).filter(|texts| !self.is_echo(kind, texts)) {
                    builder.said(&texts.join("\n"));
                }
                return RecordKind::Answer;
            }
            _ if !builder.wants_answers() => {}
            "HookPrompt" => builder.push(Entry::Push(event.get("fragments").joined_texts())),
            "error" => builder.push(Entry::ClientText(event.get("message").text().into_owned())),
            "exec_command_end" | "CommandExecution" | "patch_apply_end" | "FileChange" => {
                self.end(&event.object(), builder)
            }
            _ => {}
        }
        RecordKind::Bookkeeping
    }

    fn is_echo(&mut self, kind: &str, texts: &[Cow<str>]) -> bool {
        let (last_kind, last_text) = std::mem::replace(&mut self.last_message, (kind.to_owned(), texts.concat()));
        let is_twin = last_kind != kind && last_kind.replace('_', "").eq_ignore_ascii_case(&kind.replace('_', ""));
        let is_echo = is_twin && last_text == self.last_message.1;
        if is_echo {
            self.last_message = Default::default();
        }
        is_echo
    }

    fn item(&mut self, item: &Object, builder: &mut Builder) -> RecordKind {
        let (id, tool) = (item.any(&["call_id", "id"]).word(), item.word("name"));
        match item.word("type") {
            "function_call" | "custom_tool_call" => {
                let sent = item.any(&["arguments", "input"]);
                let text = sent.text();
                let arguments = Object::parse(&text).unwrap_or_else(|_| sent.object());
                self.begin(id, tool, &arguments, builder);
                if tool == "write_stdin" {
                    self.polls.push((id.to_owned(), arguments.word("session_id").to_owned()));
                }
            }
            "local_shell_call" => self.begin(id, "local_shell", &item.get("action").object(), builder),
            "function_call_output" | "custom_tool_call_output" => {
                self.output(id, &item.get("output").joined_texts(), builder)
            }
            _ => return RecordKind::Bookkeeping,
        }
        self.calls.insert(id.to_owned());
        RecordKind::Answer
    }

    fn begin(&self, id: &str, tool: &str, arguments: &Object, builder: &mut Builder) {
        let mut call = recorded_call(TOOLS, tool, arguments);
        if let Action::Shell { command, folder } = &mut call.action {
            let named = PathBuf::from(folder.take().unwrap_or_default());
            if let Some(patch) = ShellPatch::find(command) {
                let change = ToolCall::new("apply_patch", Action::Files(patch.operations(&named)));
                if patch.is_alone {
                    return builder.begin(id, change);
                }
                builder.begin("", change);
            }
            let whole: PathBuf = Path::new(self.folder.as_deref().unwrap_or("")).join(named).components().collect();
            *folder = Some(os_text::from_os(whole)).filter(|folder| !folder.is_empty());
        }
        builder.begin(id, call);
    }

    /// The event at the end of a command or a patch, which in code mode is all that there is of it.
    fn end(&mut self, event: &Object, builder: &mut Builder) {
        let id = event.any(&["call_id", "id"]).word();
        if matches!(event.word("source"), "user_shell" | "unified_exec_interaction") {
            return;
        }
        if self.calls.insert(id.to_owned()) {
            if event.has("command") {
                self.begin(id, "exec_command", event, builder);
            } else {
                let paths = event.get("changes").object();
                let edits =
                    paths.keys().map(|path| FileOperation::Edit { path: path.to_owned(), replacements: Vec::new() });
                builder.begin(id, ToolCall::new("apply_patch", Action::Files(edits.collect())));
            }
        }
        let status = match (event.word("status"), event.get("exit_code").integer()) {
            ("declined", _) => Status::Refused,
            (_, Some(code)) => status_of(code),
            ("completed", _) => Status::Succeeded,
            _ if event.get("success").is_true() => Status::Succeeded,
            _ => Status::Failed,
        };
        let output = event.text("aggregated_output");
        if let Some(call) = builder.call(id).filter(|_| !output.is_empty()) {
            call.output.clear();
        }
        builder.settle(id, status, &output);
    }

    fn output(&mut self, id: &str, text: &str, builder: &mut Builder) {
        let wrapped = Object::parse(text).ok().filter(|object| object.has("metadata")).unwrap_or_default();
        let inner = wrapped.text("output");
        let (head, printed) = text.split_once("Output:\n").unwrap_or((text, &inner));
        let exit_code = wrapped.get("metadata").get("exit_code").integer();
        let exit_code =
            exit_code.or_else(|| number_after(head, "exited with code ").or_else(|| number_after(head, "Exit code: ")));
        let process = word_after(head, "Process running with session ID ");
        let mut target = id.to_owned();
        if let Some(place) = self.polls.iter().position(|(poll, _)| poll == id) {
            builder.settle(id, Status::Succeeded, "");
            target = self.polls.swap_remove(place).1;
        }
        // An event may have told already, and better.
        let Some(record) = builder.call(&target).filter(|it| matches!(it.status, Status::Unknown | Status::Running))
        else {
            return;
        };
        let status = match (exit_code, &record.call.action) {
            (Some(code), _) => status_of(code),
            _ if process.is_some() => Status::Running,
            _ if target != id => return,
            (_, Action::Agent { .. } | Action::Mcp { .. } | Action::Other) => Status::Succeeded,
            (_, Action::Files(operations)) if matches!(operations[..], [FileOperation::Read { .. }]) => {
                Status::Succeeded
            }
            _ if text.starts_with("Plan updated") || text.starts_with("Success.") => Status::Succeeded,
            _ if mentions(&text[..text.floor_char_boundary(200)], REFUSALS) && !text.contains("sandbox") => {
                Status::Refused
            }
            _ if text.starts_with("Command blocked") => Status::Refused,
            _ if mentions(head, &["failed", "aborted", "error"]) => Status::Failed,
            _ => Status::Unknown,
        };
        builder.alias(process.unwrap_or(""), &target);
        builder.settle(&target, status, printed);
    }
}
