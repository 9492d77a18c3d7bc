//! From an API's reply to the model's answer, or to the reason why there is none.

use checkrein_engine::binary::stop::{Category, excerpt};
use serde::Deserialize;
use serde_json::Value;

use crate::sys::http;

const TOKEN_LIMIT: &str = "its reply was truncated at the token limit";
const ONLY_THINKING: &str = "it thought, but gave no answer";

#[derive(Deserialize)]
pub struct Answer {
    pub category: Category,
    pub reason: Option<String>,
    pub quote: Option<String>,
}

/// The text of a reply from the Messages API.
pub fn message_text(body: &str) -> Result<String, String> {
    let reply = parse(body)?;
    match reply["stop_reason"].as_str() {
        Some("max_tokens") => Err(TOKEN_LIMIT.to_owned()),
        Some("model_context_window_exceeded") => Err("its reply was truncated by a full context window".to_owned()),
        Some("refusal") => Err(refusal(reply["stop_details"]["explanation"].as_str())),
        _ if reply.get("content").is_none() => Err(format!("its reply is not a message: {}", excerpt(body))),
        _ => text_of(&reply),
    }
}

/// The text of a reply from `/chat/completions`.
pub fn completion_text(body: &str) -> Result<String, String> {
    let reply = parse(body)?;
    let choice = &reply["choices"][0];
    // A gateway puts here an error that came after the model had begun.
    check_for_error(choice)?;
    let message = &choice["message"];
    let refused = blocks(message).chain([message]).find_map(|part| filled(&part["refusal"]));
    match choice["finish_reason"].as_str() {
        _ if refused.is_some() => Err(refusal(refused)),
        Some("length") => Err(TOKEN_LIMIT.to_owned()),
        Some("content_filter") => Err(refusal(Some("a content filter stopped the reply"))),
        _ if !message.is_object() => Err(format!("its reply is not a chat completion: {}", excerpt(body))),
        _ => text_of(message),
    }
}

fn parse(body: &str) -> Result<Value, String> {
    let reply = serde_json::from_str(body).map_err(|_| format!("its reply is not JSON: {}", excerpt(body)))?;
    check_for_error(&reply)?;
    Ok(reply)
}

fn check_for_error(reply: &Value) -> Result<(), String> {
    http::error_in(reply).map_or(Ok(()), |error| Err(format!("the server reported an error: {}", excerpt(&error))))
}

fn refusal(why: Option<&str>) -> String {
    why.map_or("it refused to answer".to_owned(), |why| format!("it refused to answer: {}", excerpt(why)))
}

fn blocks(message: &Value) -> impl Iterator<Item = &Value> {
    message["content"].as_array().into_iter().flatten()
}

fn filled(text: &Value) -> Option<&str> {
    text.as_str().filter(|text| !text.trim().is_empty())
}

/// A message's content, which is a string or a list of blocks, without the thinking.
fn text_of(message: &Value) -> Result<String, String> {
    let is_thinking =
        |block: &Value| matches!(block["type"].as_str(), Some("thinking" | "redacted_thinking" | "reasoning"));
    let text: String = match message["content"].as_str() {
        Some(text) => text.to_owned(),
        None => {
            blocks(message).filter(|block| !is_thinking(block)).filter_map(|block| block["text"].as_str()).collect()
        }
    };
    let has_thought = blocks(message).any(is_thinking)
        || ["reasoning_content", "reasoning"].iter().any(|field| filled(&message[field]).is_some());
    if has_thought && text.trim().is_empty() { Err(ONLY_THINKING.to_owned()) } else { Ok(text) }
}

/// The last answer in `text`, around which there may be a code fence or prose. One within `<think>` is only a draft.
pub fn answer_in(text: &str) -> Result<Answer, String> {
    const MOST_TRIED: usize = 100;
    let last = text.rmatch_indices('{').take(MOST_TRIED).find_map(|(start, _)| {
        let mut answers = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Answer>();
        let answer = answers.next()?.ok()?;
        Some((&text[..start], answer, &text[start + answers.byte_offset()..]))
    });
    // The tags are looked for outside the answer, whose quote may hold them. Some chat templates open the first themselves.
    let is_still_thinking = |text: &str| text.trim_start().starts_with("<think") && !text.contains("</think");
    match last {
        Some((before, _, after)) if is_still_thinking(before) || after.contains("</think") => {
            Err(ONLY_THINKING.to_owned())
        }
        Some((_, answer, _)) => Ok(answer),
        None if is_still_thinking(text) => Err(ONLY_THINKING.to_owned()),
        None if text.trim().is_empty() => Err("its reply is empty".to_owned()),
        None => Err(format!("its reply names no category: {}", excerpt(text))),
    }
}
