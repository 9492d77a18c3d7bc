//! The optional model judge. It is shown what the person typed, tool names and the final text, and never a tool's input or output.

mod reply;
mod retry;

use std::time::{Duration, Instant};

use checkrein_engine::binary::stop::{Cause, Ruling, Turn, excerpt};
use serde_json::{Value, json};

use crate::policy::services::{self, Api, Model};
use crate::sys::http::Key;

const DEADLINE: Duration = Duration::from_secs(15);
/// Thinking counts against it, so it is more than a model writes before the deadline.
const MOST_TOKENS: u32 = 8192;
const MOST_MESSAGES: usize = 5;
const LENIENT: &str = "Asking leave to go on (\"Want me to…?\") is waiting_for_user_legitimate.";
const STRICT: &str = "Asking leave for reversible work (\"Want me to…?\") is tool_available_punt.";

pub fn rule(model: &Model, turn: &Turn<'_>, is_strict: bool) -> Result<Ruling, String> {
    let deadline = Instant::now() + DEADLINE;
    let key = match &model.key_env {
        Some(name) => Key::from_variable(name).ok_or_else(|| format!("the variable {name} is not set"))?,
        None => Key::default(),
    };
    let instructions = [include_str!("instructions.txt"), if is_strict { STRICT } else { LENIENT }].concat();
    let mut typed: Vec<_> = turn.typed().rev().take(MOST_MESSAGES).map(|text| key.outgoing(text, 800, 400)).collect();
    typed.reverse();
    let material = json!({
        "user_messages": typed,
        "tools": turn.tools().iter().map(|name| key.scrub(name)).collect::<Vec<_>>(),
        "final_text": key.outgoing(turn.final_text, 1800, 2400),
    });
    let text = ask(model, &key, &instructions, &material.to_string(), deadline).map_err(|error| key.scrub(&error))?;
    let answer = reply::answer_in(&key.scrub_key(&text))?;
    // The agent is told "you wrote", so a quote that it did not write is dropped.
    let quote = answer.quote.filter(|quote| turn.final_text.contains(quote.trim())).unwrap_or_default();
    Ok(Ruling::new(Cause::Model(answer.category, excerpt(&answer.reason.unwrap_or_default())), &quote))
}

fn ask(model: &Model, key: &Key, instructions: &str, material: &str, deadline: Instant) -> Result<String, String> {
    let user = json!({ "role": "user", "content": material });
    let base = model.url.as_deref().unwrap_or("https://api.anthropic.com").trim_end_matches('/');
    // The key is taken out before an error quotes the start of the reply, which could leave half of it.
    let post = |url: &str, headers: &[(&str, &str)], body: Value| {
        retry::post(url, headers, &body.to_string(), key, deadline).map(|reply| key.scrub_key(&reply))
    };
    match model.api {
        Api::Command => services::run(&model.command, &format!("{instructions}\n\n{material}\n"), &[], deadline)
            .map_err(|error| format!("its command failed: {error}")),
        Api::Anthropic => {
            let url = format!("{}/v1/messages", base.trim_end_matches("/messages").trim_end_matches("/v1"));
            let headers = [("x-api-key", key.header_value()), ("anthropic-version", "2023-06-01")];
            let body =
                json!({ "model": model.name, "max_tokens": MOST_TOKENS, "system": instructions, "messages": [user] });
            reply::message_text(&post(&url, &headers, body)?)
        }
        Api::Openai => {
            let url = format!("{}/chat/completions", base.trim_end_matches("/chat/completions"));
            let bearer = format!("Bearer {}", key.header_value());
            let header = model.key_env.is_some().then_some(("authorization", &*bearer));
            // No token limit: servers disagree on its name, and the deadline bounds the call.
            let body =
                json!({ "model": model.name, "messages": [{ "role": "system", "content": instructions }, user] });
            reply::completion_text(&post(&url, header.as_slice(), body)?)
        }
    }
}
