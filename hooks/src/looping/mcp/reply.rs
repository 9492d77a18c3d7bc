//! A JSON-RPC reply, whether it comes as JSON or as server-sent events.

use std::io::{BufRead, BufReader};

use serde_json::Value;
use ureq::Body;
use ureq::http::{Response, StatusCode};

use crate::sys::http::{self, Key};

const HEADER_MISMATCH: i64 = -32020;
const UNSUPPORTED_REVISION: i64 = -32022;

/// A reply that has no result.
pub struct Rejection {
    pub message: String,
    status: StatusCode,
    /// Null if the reply was not a JSON-RPC error.
    error: Value,
}

impl Rejection {
    pub fn is_header_mismatch(&self) -> bool {
        self.error["code"] == HEADER_MISMATCH
    }

    /// The revisions that the server speaks, if it says that ours is not one of them.
    pub fn supported_revisions(&self) -> Option<Vec<&str>> {
        let supported =
            self.error["data"]["supported"].as_array().filter(|_| self.error["code"] == UNSUPPORTED_REVISION)?;
        Some(supported.iter().filter_map(Value::as_str).collect())
    }

    /// Whether the server may have forgotten the session or changed its revision. For a session the protocol says 404,
    /// and many servers say 400.
    pub fn may_be_stale_handshake(&self) -> bool {
        matches!(self.status.as_u16(), 400 | 404) || self.error["code"] == UNSUPPORTED_REVISION
    }
}

pub type Reply = Result<Value, Rejection>;

/// The reply to `id`. The outer error is the connection's.
pub fn read(mut response: Response<Body>, id: &Value, key: &Key) -> Result<Reply, String> {
    let status = response.status();
    let is_stream = http::header(&response, "content-type").is_some_and(|kind| kind.contains("text/event-stream"));
    let rejection = |message: String, error: &Value| Rejection { message, status, error: error.clone() };
    if !status.is_success() {
        let body = http::text(&mut response).unwrap_or_default();
        let reply: Value = serde_json::from_str(&body).unwrap_or_default();
        return Ok(Err(rejection(http::status_error(status, &body, key), &reply["error"])));
    }
    let reply = if is_stream {
        let events = BufReader::new(response.body_mut().with_config().limit(http::LARGEST_REPLY).reader());
        reply_in_events(events, id)?.ok_or_else(|| "the event stream ended without a reply".to_owned())
    } else {
        serde_json::from_str(&http::text(&mut response)?).map_err(|error| format!("the reply is not JSON: {error}"))
    };
    Ok(reply.map_err(|message| rejection(message, &Value::Null)).and_then(|mut reply: Value| {
        let result = reply.get_mut("result").map(Value::take);
        result.ok_or_else(|| {
            rejection(http::error_in(&reply).unwrap_or_else(|| "the reply has no result".to_owned()), &reply["error"])
        })
    }))
}

/// Reads server-sent events up to the reply to `id`. Notifications may come first, and the stream may stay open after.
fn reply_in_events(stream: impl BufRead, id: &Value) -> Result<Option<Value>, String> {
    let mut data = String::new();
    for line in stream.lines().chain([Ok(String::new())]) {
        let line = line.map_err(|error| http::cause(error.into()))?;
        if let Some(piece) = line.strip_prefix("data:") {
            data.extend([piece, "\n"]);
        } else if line.is_empty()
            && let Ok(message) = serde_json::from_str::<Value>(&std::mem::take(&mut data))
            && message["id"] == *id
            && message.get("method").is_none()
        {
            return Ok(Some(message));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_reply_is_found_among_other_events() {
        let stream = ": ping\r\n\r\nid: 1\r\ndata:\r\n\r\ndata: {\"id\":7,\"method\":\"ping\"}\n\nevent: message\ndata: {\"id\":7,\ndata: \"result\":1}";
        assert_eq!(reply_in_events(stream.as_bytes(), &json!(7)).unwrap().unwrap()["result"], 1);
        assert_eq!(reply_in_events(stream.as_bytes(), &json!(8)), Ok(None));
    }
}
