//! A turn that an API error ended.

use std::path::Path;
use std::time::{Duration, Instant};

use checkrein_engine::Host;
use checkrein_engine::binary::stop::excerpt;
use checkrein_engine::binary::text::redact_json;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::context::Context;
use crate::policy::{Policy, services};
use crate::state::log::{self, Decision};
use crate::sys::dirs;
use crate::sys::machine::Machine;

const SCHEMA: u32 = 1;
const LONGEST_PREVIEW: usize = 16_384;
const NOTIFY_DEADLINE: Duration = Duration::from_secs(10);

/// `payload` is `None` if the event was not valid JSON.
pub fn handle(context: &Context, payload: Option<&Value>) {
    if context.is_trial() {
        return;
    }
    let machine = Machine::at(context.origin.folder.as_deref());
    let (identity, payload) = (identity(&machine), payload.map(redact_json));
    let text = |name: &str| payload.as_ref()?[name].as_str().filter(|text| !text.trim().is_empty()).map(excerpt);
    let error_type = text("error").or_else(|| text("error_type")).unwrap_or_else(|| "unknown".to_owned());
    let mut record = json!({
        "schema": SCHEMA,
        "timestamp": format!("{:.0}", Timestamp::now()),
        "event": "StopFailure",
        "identity": identity,
        "error_type": error_type,
        "payload": payload.as_ref().map(bounded),
    });
    if payload.is_none() {
        record["payload_error"] = "invalid_json".into();
    }
    let line = format!("{record}\n");
    let paths = dirs::state().map(|state| {
        ["jsonl.1", "jsonl"].map(|end| state.join(format!("stop-failure/{}.{end}", file_stem(&identity))))
    });
    if let Err(error) = paths.and_then(|paths| log::append(paths, line.as_bytes())) {
        log::fault("stop-failure", &format!("the failure could not be recorded: {error}"));
    }
    tracing::info!(
        event = "stop-failure",
        decision = Decision::Failure.name(),
        rule = error_type,
        message = if payload.is_some() {
            text("last_assistant_message")
        } else {
            Some("the event was not valid JSON".to_owned())
        },
        identity,
        cwd = machine.folder(),
        session = context.origin.session,
    );

    let policy = Policy::users_own();
    if let Some(notify) = policy.own_config().and_then(|config| config.notify.as_ref())
        && notify.errors.iter().any(|listed| *listed == error_type || listed == "*")
    {
        // An environment variable cannot hold a NUL.
        let error_type = error_type.replace('\0', "");
        let variables = [("CHECKREIN_ERROR_TYPE", &*error_type), ("CHECKREIN_IDENTITY", &*identity.replace('\0', ""))];
        if let Err(error) = services::run(&notify.command, &line, &variables, Instant::now() + NOTIFY_DEADLINE) {
            log::fault("stop-failure", &format!("the notify command failed: {error}"));
        }
    }
}

fn identity(machine: &Machine) -> String {
    let named = std::env::var("CHECKREIN_IDENTITY").ok().filter(|name| !name.trim().is_empty());
    let project = || Some(Path::new(machine.project()).file_name()?.to_string_lossy().into_owned());
    named.or_else(project).map_or("unknown".to_owned(), |name| excerpt(&name))
}

fn file_stem(identity: &str) -> String {
    const LONGEST: usize = 120;
    let safe = |(at, character): (usize, char)| {
        if character.is_alphanumeric() || "_-".contains(character) || (character == '.' && at > 0) {
            character
        } else {
            '_'
        }
    };
    identity[..identity.floor_char_boundary(LONGEST)].char_indices().map(safe).collect()
}

fn bounded(payload: &Value) -> Value {
    let text = payload.to_string();
    match text.char_indices().nth(LONGEST_PREVIEW) {
        Some((cut, _)) => json!({ "truncated": true, "preview": &text[..cut] }),
        None => payload.clone(),
    }
}
