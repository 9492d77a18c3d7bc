//! The optional model judge. It is shown what the person typed, tool names and the final text, and never a tool's input or output.

use std::time::{Duration, Instant};

use checkrein_engine::binary::stop::{Category, Cause, Ruling, Turn, excerpt};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::policy::services::{self, Api, Model};
use crate::sys::http::{self, Key};

const DEADLINE: Duration = Duration::from_secs(15);
const MOST_MESSAGES: usize = 5;
const LENIENT: &str = "Asking leave to go on (\"Want me to…?\") is waiting_for_user_legitimate.";
const STRICT: &str = "Asking leave for reversible work (\"Want me to…?\") is tool_available_punt.";

#[derive(Deserialize)]
struct Answer {
    category: Category,
    reason: Option<String>,
    quote: Option<String>,
}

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
    let reply = ask(model, &key, &instructions, &material.to_string(), deadline);
    let reply = key.scrub_key(&reply.map_err(|error| key.scrub(&error))?);
    let answer = answer_in(&reply).ok_or_else(|| format!("its reply names no category: {}", excerpt(&reply)))?;
    // The agent is told "you wrote", so a quote that it did not write is dropped.
    let quote = answer.quote.filter(|quote| turn.final_text.contains(quote.trim())).unwrap_or_default();
    Ok(Ruling::new(Cause::Model(answer.category, excerpt(&answer.reason.unwrap_or_default())), &quote))
}

fn ask(model: &Model, key: &Key, instructions: &str, material: &str, deadline: Instant) -> Result<String, String> {
    let user = json!({ "role": "user", "content": material });
    let base = model.url.as_deref().unwrap_or("https://api.anthropic.com").trim_end_matches('/');
    match model.api {
        Api::Command => services::run(&model.command, &format!("{instructions}\n\n{material}\n"), &[], deadline)
            .map_err(|error| format!("its command failed: {error}")),
        Api::Anthropic => {
            let url = format!("{}/v1/messages", base.trim_end_matches("/messages").trim_end_matches("/v1"));
            let headers = [("x-api-key", key.header_value()), ("anthropic-version", "2023-06-01")];
            let body = json!({ "model": model.name, "max_tokens": 1024, "system": instructions, "messages": [user] });
            let reply = post(&url, &headers, &body, key, deadline)?;
            Ok(reply["content"].as_array().into_iter().flatten().filter_map(|block| block["text"].as_str()).collect())
        }
        Api::Openai => {
            let url = format!("{}/chat/completions", base.trim_end_matches("/chat/completions"));
            let bearer = format!("Bearer {}", key.header_value());
            let header = model.key_env.is_some().then_some(("authorization", &*bearer));
            // No token limit: servers disagree on its name, and the deadline bounds the call.
            let body =
                json!({ "model": model.name, "messages": [{ "role": "system", "content": instructions }, user] });
            let reply = post(&url, header.as_slice(), &body, key, deadline)?;
            Ok(reply["choices"][0]["message"]["content"].as_str().unwrap_or_default().to_owned())
        }
    }
}

/// Tries again after a 429, for as long as the wait fits before the deadline.
fn post(url: &str, headers: &[(&str, &str)], body: &Value, key: &Key, deadline: Instant) -> Result<Value, String> {
    let mut pause = Duration::from_millis(250);
    loop {
        let mut response = http::send("POST", url, headers, &body.to_string(), deadline)?;
        if response.status().is_success() {
            return serde_json::from_str(&http::text(&mut response)?)
                .map_err(|error| format!("its reply is not JSON: {error}"));
        }
        let asked = http::header(&response, "retry-after")
            .and_then(|seconds| Duration::try_from_secs_f64(seconds.parse().ok()?).ok());
        let wait = asked.unwrap_or(pause).max(pause);
        if response.status() != 429 || wait >= deadline.saturating_duration_since(Instant::now()) {
            return Err(http::refusal(response, key));
        }
        std::thread::sleep(wait);
        pause *= 2;
    }
}

/// The last answer in `reply`, around which there may be a code fence or the model's reasoning.
fn answer_in(reply: &str) -> Option<Answer> {
    const MOST_TRIED: usize = 100;
    let mut starts = reply.rmatch_indices('{').take(MOST_TRIED);
    starts.find_map(|(at, _)| Answer::deserialize(&mut serde_json::Deserializer::from_str(&reply[at..])).ok())
}
