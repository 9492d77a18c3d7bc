//! Claude Code's hook protocol.

use std::env;

use super::tools::EXIT_WORKTREE;
use super::worktree;
use crate::clients::client::Protocol;
use crate::clients::common;
use crate::clients::event::{Event, EventKind, Payload};
use crate::clients::response::{CallResponse, Reply};
use crate::json::Object;

pub const SKILL_COMMAND: &str = "PreSkillShellCommand";

const EVENTS: &[(EventKind, &str)] = &[
    (EventKind::ToolCall, common::PRE_TOOL_USE),
    (EventKind::TurnEnd, "Stop"),
    (EventKind::Failure, "StopFailure"),
    (EventKind::Prompt, "UserPromptSubmit"),
    (EventKind::SkillCommand, SKILL_COMMAND),
    (EventKind::AfterCall, "PostToolUse"),
    (EventKind::SessionStart, "SessionStart"),
    (EventKind::SubagentEnd, "SubagentStop"),
];

pub const PROTOCOL: Protocol = Protocol {
    events: EVENTS,
    has_sent,
    may_have_sent,
    decode,
    encode_call,
    encode_answers: |answers| common::permission(Some("allow"), None, Some(&answers.input), answers.context),
    // It runs a command that stands in two files once, and the record would cost a write at each call.
    detects_repeats: false,
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    session_variables: &["CLAUDE_CODE_SESSION_ID"],
    ..common::PROTOCOL
};

/// Other clients copy its fields, and those that have `prompt_id` add a time.
fn has_sent(fields: &Object) -> bool {
    let is_in_its_folder = fields.word("transcript_path").contains("/.claude/projects/");
    let has_its_fields = fields.has("prompt_id") && fields.has("transcript_path") && !fields.has("timestamp");
    is_in_its_folder || has_its_fields || fields.word(common::EVENT_KEY) == SKILL_COMMAND
}

/// The names of its events and of its own tools start with a capital.
fn may_have_sent(fields: &Object) -> bool {
    let is_its = |name: &str| name.starts_with(char::is_uppercase) || name.starts_with("mcp__");
    match (fields.word(common::EVENT_KEY), fields.word("tool_name")) {
        (event, "") => is_its(event) && !fields.has("command"),
        (event, tool) => (event.is_empty() || is_its(event)) && is_its(tool),
    }
}

fn decode<'a>(fields: &Object<'a>) -> Option<Event<'a>> {
    let mut event = common::decode(fields, EVENTS, |fields| common::turn_end(fields, "prompt_id"))?;
    if let Payload::ToolCall(request) = &mut event.payload {
        // A hook that matches only Bash is sent Monitor's calls under that name, and cannot rewrite them.
        request.accepts_rewrite = request.tool != "Bash" || !request.input.has("timeout_ms");
        request.is_attended = env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|value| value == "1")
            && fields.word("permission_mode") != "dontAsk";
        if let Some((agent, main)) = fields.get("agent_id").string().zip(event.origin.transcript.as_ref()) {
            event.origin.subagent_transcript =
                Some(main.with_extension("").join(format!("subagents/agent-{agent}.jsonl")));
        }
        event.origin.is_recorded_late = fields.has("tool_use_id") && !request.is_from_skill;
        if request.tool == EXIT_WORKTREE {
            request.equivalent = worktree::removal(&request.input, &mut event.origin);
        }
    }
    Some(event)
}

/// A reply under another event's name is ignored.
fn encode_call(response: &CallResponse) -> Reply {
    match response.reason().filter(|_| response.is_for_skill) {
        Some(reason) => {
            let denial = Reply::default()
                .with("hookEventName", SKILL_COMMAND)
                .with("permissionDecision", "deny")
                .with("permissionDecisionReason", reason);
            Reply::default().with_object("hookSpecificOutput", denial)
        }
        None => common::encode_call(response),
    }
}
