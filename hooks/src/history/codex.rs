//! Codex CLI: `~/.codex/sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl`.
//!
//! Words come from events, because the items sent to the model mix them with injected text. Calls come from those
//! items, because a refused one leaves no event. The earliest versions wrote bare items and no events.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use checkrein_engine::binary::stop::{Entry, Status};
use checkrein_engine::{Action, FileOperation};

use super::json::{Json, Object};
use super::lines::{Format, is_jsonl};
use super::log::{Log, Reader, Record};
use super::tools::{self, mentions, number_after, word_after};
use super::typed::{self, Sender, wording};
use super::{Client, Harness, patch};
use crate::sys::dirs;

pub const CLIENT: Client = Client {
    name: "codex",
    wording: &wording::CODEX,
    dates_copies_anew: true,
    variable: "REFLECT_CODEX_SESSIONS",
    places: || dirs::codex().map(|home| vec![home.join("sessions"), home.join("archived_sessions")]),
    format: Some(Format {
        reader: || Box::<Codex>::default(),
        is_own: |record| record.has("payload") || record.has("record_type"),
        depth: 3,
        subagent_depth: 3,
        is_transcript: is_jsonl,
        folder_of: |_| None,
    }),
};

const SENDER: Sender = Sender::Client(Harness::Codex);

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
    fn read(&mut self, record: &Object, log: &mut Log) -> Record {
        if log.wants_answers() {
            log.at(record.get("timestamp"));
        }
        let payload = record.get("payload");
        match record.word("type") {
            "event_msg" => return self.event(payload, record, log),
            "response_item" if payload.get("type").word() == "message" => return self.message_item(payload),
            "response_item" if log.wants_answers() => return self.item(&payload.object(), log),
            "response_item" => return Record::Answer,
            "session_meta" => self.header(&payload.object(), log),
            "" if record.has("id") && record.has("timestamp") => self.header(record, log),
            "turn_context" if log.wants_answers() => self.folder = payload.get("cwd").string(),
            "compacted" => log.push(Entry::Compaction),
            "turn_context" | "world_state" | "token_usage_record" | "reasoning" => {}
            "" if record.has("record_type") => {}
            "message" if record.word("role") == "user" => {
                let Some(texts) = record.get("content").prompt() else { return Record::UnknownPrompt };
                log.prompt(&texts, SENDER);
                return Record::Prompt;
            }
            "message" if record.word("role") == "assistant" => {
                log.said(&record.get("content").joined_texts());
                return Record::Answer;
            }
            "function_call" | "function_call_output" | "local_shell_call" => return self.item(record, log),
            _ => return Record::Unknown,
        }
        Record::Bookkeeping
    }
}

impl Codex {
    fn header(&mut self, header: &Object, log: &mut Log) {
        if std::mem::replace(&mut self.has_header, true) {
            return;
        }
        log.at(header.get("timestamp"));
        self.folder = header.get("cwd").string();
        let session = &mut log.session;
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
    fn message_item(&mut self, item: Json) -> Record {
        let is_typed = || {
            let message = typed::read(&item.get("content").texts(), SENDER);
            matches!(message, typed::Message::Entry(Entry::Typed(_)))
        };
        self.has_conversation = self.has_conversation
            || match item.get("role").word() {
                "user" => is_typed(),
                role => role == "assistant",
            };
        if self.has_conversation { Record::Answer } else { Record::Bookkeeping }
    }

    fn event(&mut self, event: Json, record: &Object, log: &mut Log) -> Record {
        let (event, kind) = match event.get("type").word() {
            "item_completed" => (event.get("item"), event.get("item").get("type").word()),
            kind => (event, kind),
        };
        let content = || event.get(if kind.contains('_') { "message" } else { "content" });
        let texts = || content().texts();
        match kind {
            "user_message" | "UserMessage" => {
                log.at(record.get("timestamp"));
                match content().prompt() {
                    None => return Record::UnknownPrompt,
                    Some(texts) if self.is_echo(kind, &texts) => {}
                    _ if self.is_reviewing => log.push(Entry::Notice),
                    Some(texts) => log.prompt(&texts, SENDER),
                }
                return Record::Prompt;
            }
            "entered_review_mode" | "EnteredReviewMode" => self.is_reviewing = true,
            "exited_review_mode" | "ExitedReviewMode" | "task_complete" => self.is_reviewing = false,
            "turn_aborted" => {
                self.is_reviewing = false;
                log.push(Entry::Interruption);
            }
            "thread_name_updated" => log.session.title = event.get("thread_name").string(),
            "agent_message" | "AgentMessage" => {
                if let Some(texts) = log.wants_answers().then(texts).filter(|texts| !self.is_echo(kind, texts)) {
                    log.said(&texts.join("\n"));
                }
                return Record::Answer;
            }
            _ if !log.wants_answers() => {}
            "HookPrompt" => log.push(Entry::Push(event.get("fragments").joined_texts())),
            "error" => log.push(Entry::ClientText(event.get("message").text().into_owned())),
            "exec_command_end" | "CommandExecution" | "patch_apply_end" | "FileChange" => {
                self.end(&event.object(), log)
            }
            _ => {}
        }
        Record::Bookkeeping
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

    fn item(&mut self, item: &Object, log: &mut Log) -> Record {
        let (id, tool) = (item.any(&["call_id", "id"]).word(), item.word("name"));
        match item.word("type") {
            "function_call" | "custom_tool_call" => {
                let text = item.any(&["arguments", "input"]).text();
                let arguments = Object::parse(&text).unwrap_or_default();
                match tool {
                    "exec_command" | "shell" | "shell_command" | "container.exec" => {
                        self.shell(id, tool, &arguments, log)
                    }
                    "apply_patch" => {
                        let patch = arguments.get("input").string();
                        log.begin(
                            id,
                            tool,
                            Action::Files(FileOperation::from_patch(patch.as_deref().unwrap_or(&text))),
                        );
                    }
                    "update_plan" => log.begin(id, tool, tools::plan(arguments.get("plan"))),
                    _ => log.begin(id, tool, Action::Other),
                }
                if tool == "write_stdin" {
                    self.polls.push((id.to_owned(), arguments.word("session_id").to_owned()));
                }
            }
            "local_shell_call" => self.shell(id, "local_shell", &item.get("action").object(), log),
            "function_call_output" | "custom_tool_call_output" => {
                self.output(id, &item.get("output").joined_texts(), log)
            }
            _ => return Record::Bookkeeping,
        }
        self.calls.insert(id.to_owned());
        Record::Answer
    }

    fn shell(&self, id: &str, tool: &str, arguments: &Object, log: &mut Log) {
        let command = command_line(arguments.any(&["cmd", "command"]));
        let named = arguments.any(&["workdir", "working_directory", "cwd"]).text();
        let named = Path::new(named.strip_prefix("file://").unwrap_or(&named));
        if let Some(found) = patch::in_shell(&command) {
            let mut changes = FileOperation::from_patch(found.patch);
            for path in changes.iter_mut().flat_map(FileOperation::paths_mut) {
                *path = named.join(found.folder.unwrap_or("")).join(&path).to_string_lossy().into_owned();
            }
            if found.is_alone {
                return log.begin(id, tool, Action::Files(changes));
            }
            log.begin("", tool, Action::Files(changes));
        }
        let folder: std::path::PathBuf =
            Path::new(self.folder.as_deref().unwrap_or("")).join(named).components().collect();
        let folder = folder.to_str().filter(|folder| !folder.is_empty()).map(str::to_owned);
        log.begin(id, tool, Action::Shell { command, folder });
    }

    /// The event at the end of a command or a patch, which in code mode is all that there is of it.
    fn end(&mut self, event: &Object, log: &mut Log) {
        let id = event.any(&["call_id", "id"]).word();
        if matches!(event.word("source"), "user_shell" | "unified_exec_interaction") {
            return;
        }
        if self.calls.insert(id.to_owned()) {
            if event.has("command") {
                self.shell(id, "exec_command", event, log);
            } else {
                let paths = event.get("changes").object();
                let changes =
                    paths.keys().map(|path| FileOperation::Edit { path: path.into_owned(), replacements: Vec::new() });
                log.begin(id, "apply_patch", Action::Files(changes.collect()));
            }
        }
        let status = match (event.word("status"), event.get("exit_code").integer()) {
            ("declined", _) => Status::Refused,
            (_, Some(code)) => tools::status_of(code),
            ("completed", _) => Status::Succeeded,
            _ if event.get("success").is_true() => Status::Succeeded,
            _ => Status::Failed,
        };
        let output = event.text("aggregated_output");
        if let Some(call) = log.call(id).filter(|_| !output.is_empty()) {
            call.output.clear();
        }
        log.settle(id, status, &output);
    }

    fn output(&mut self, id: &str, text: &str, log: &mut Log) {
        let wrapped = Object::parse(text).filter(|object| object.has("metadata")).unwrap_or_default();
        let inner = wrapped.text("output");
        let (head, printed) = text.split_once("Output:\n").unwrap_or((text, &inner));
        let exit_code = wrapped.get("metadata").get("exit_code").integer();
        let exit_code =
            exit_code.or_else(|| number_after(head, "exited with code ").or_else(|| number_after(head, "Exit code: ")));
        let process = word_after(head, "Process running with session ID ");
        let mut target = id.to_owned();
        if let Some(place) = self.polls.iter().position(|(poll, _)| poll == id) {
            log.settle(id, Status::Succeeded, "");
            target = self.polls.swap_remove(place).1;
        }
        // An event may have told already, and better.
        let Some(call) = log.call(&target).filter(|call| matches!(call.status, Status::Unknown | Status::Running))
        else {
            return;
        };
        let status = match (exit_code, &call.call.action) {
            (Some(code), _) => tools::status_of(code),
            _ if process.is_some() => Status::Running,
            _ if target != id => return,
            (_, Action::Other) => Status::Succeeded,
            _ if text.starts_with("Plan updated") || text.starts_with("Success.") => Status::Succeeded,
            _ if mentions(&text[..text.floor_char_boundary(200)], REFUSALS) && !text.contains("sandbox") => {
                Status::Refused
            }
            _ if text.starts_with("Command blocked") => Status::Refused,
            _ if mentions(head, &["failed", "aborted", "error"]) => Status::Failed,
            _ => Status::Unknown,
        };
        log.alias(process.unwrap_or(""), &target);
        log.settle(&target, status, printed);
    }
}

/// The script in `["bash", "-lc", script]`, or else the words as a shell would need them.
fn command_line(command: Json) -> String {
    match &command.texts()[..] {
        [line] if command.is_string() => line.to_string(),
        [shell, option, script] if shell.ends_with("sh") && matches!(&**option, "-c" | "-lc") => script.to_string(),
        [program, patch] if program == "apply_patch" => format!("{program} <<'PATCH'\n{patch}\nPATCH"),
        words => shell_words::join(words),
    }
}
