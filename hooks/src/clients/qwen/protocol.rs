//! Qwen Code's hook protocol.

use std::path::{Path, PathBuf};

use super::tools::EXIT_WORKTREE;
use super::transcript::WORKTREES;
use crate::clients::client::Protocol;
use crate::clients::common;
use crate::clients::event::{Equivalent, Event, EventKind, Origin, Payload};
use crate::json::Object;
use crate::sys::checkouts::marked_folder;

const EVENTS: &[(EventKind, &str)] = &[
    (EventKind::ToolCall, common::PRE_TOOL_USE),
    (EventKind::TurnEnd, "Stop"),
    (EventKind::Failure, "StopFailure"),
    (EventKind::Prompt, "UserPromptSubmit"),
    (EventKind::AfterCall, "PostToolUse"),
    (EventKind::AfterCall, "PostToolUseFailure"),
    (EventKind::SessionStart, "SessionStart"),
    (EventKind::SubagentEnd, "SubagentStop"),
];

pub const PROTOCOL: Protocol =
    Protocol { events: EVENTS, has_sent, decode, session_variables: &["QWEN_CODE_SESSION_ID"], ..common::PROTOCOL };

fn has_sent(fields: &Object) -> bool {
    let is_its_transcript =
        || fields.word("transcript_path").ends_with(&format!("/chats/{}.jsonl", fields.word("session_id")));
    fields.has("timestamp") && (fields.word("prompt_id").contains("########") || is_its_transcript())
}

fn decode<'a>(fields: &Object<'a>) -> Option<Event<'a>> {
    let Event { mut origin, mut payload } =
        common::decode(fields, EVENTS, |fields| common::turn_end(fields, "prompt_id"))?;
    // At a sub-agent's stop, `agent_transcript_path` names the main agent's.
    origin.subagent_transcript = subagent_transcript(fields, &origin);
    origin.is_recorded_late = true;
    match &mut payload {
        // Each tool's result goes to the model as a prompt without text.
        Payload::Prompt(text) if text.is_empty() && !fields.has("submitted_prompt") => return None,
        Payload::ToolCall(request) if request.tool == EXIT_WORKTREE => {
            request.equivalent = worktree_removal(&request.input, &mut origin);
        }
        _ => {}
    }
    Some(Event { origin, payload })
}

fn subagent_transcript(fields: &Object, origin: &Origin) -> Option<PathBuf> {
    let (agent, project) = (fields.get("agent_id").string()?, origin.transcript.as_ref()?.ancestors().nth(2)?);
    Some(project.join(format!("subagents/{}/agent-{agent}.jsonl", origin.session)))
}

/// Without `discard_changes`, the tool itself refuses to lose work. `origin` moves to the main checkout.
fn worktree_removal(input: &Object, origin: &mut Origin) -> Option<Equivalent> {
    if input.word("action") != "remove" || !input.get("discard_changes").is_true() {
        return None;
    }
    let folder = origin.folder.as_deref()?;
    let checkout = folder.split_once(WORKTREES).map(|(checkout, _)| checkout);
    let checkout = checkout.or_else(|| marked_folder(Path::new(folder))?.to_str())?.to_owned();
    let tree = format!("{checkout}{WORKTREES}{}", input.text("name"));
    origin.folder = Some(checkout);
    Some(Equivalent {
        command: shell_words::join(["git", "worktree", "remove", "--force", &tree]),
        instead: "With action \"keep\", it leaves the worktree in place.",
    })
}
