//! Tool calls over MCP's streamable HTTP transport.
//!
//! The official SDK keeps a session inside one long-lived process, and cannot pick one up by its
//! id. A hook is a new process each time, so the few messages that we need are written here.

use std::io::{BufRead, BufReader};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ureq::Body;
use ureq::http::Response;

use crate::sys::http::{self, Key};

const PROTOCOL: &str = "2025-06-18";
const SESSION_HEADER: &str = "mcp-session-id";

/// What a handshake agreed on. It is saved between hook runs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Handshake {
    /// `None` with a server that keeps no sessions.
    session: Option<String>,
    protocol: String,
}

pub struct Server<'a> {
    pub url: &'a str,
    pub key_header: &'a str,
    pub key: &'a Key,
    pub handshake: &'a mut Option<Handshake>,
    pub deadline: Instant,
}

impl Server<'_> {
    /// The tool's result. A session that the server no longer knows is renewed, once.
    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<Value, String> {
        let is_resumed = self.handshake.as_ref().is_some_and(|handshake| handshake.session.is_some());
        if self.handshake.is_none() {
            self.initialize()?;
        }
        let request = request("tools/call", json!({ "name": tool, "arguments": arguments }));
        let mut response = self.send("POST", &request.to_string())?;
        // The protocol says 404. Many servers say 400.
        if is_resumed && matches!(response.status().as_u16(), 400 | 404) {
            self.initialize()?;
            response = self.send("POST", &request.to_string())?;
        }
        let result = self.result(response, &request["id"])?;
        let text: String =
            result["content"].as_array().into_iter().flatten().filter_map(|block| block["text"].as_str()).collect();
        if result["isError"] == true {
            return Err(format!("the tool reported an error: {text}"));
        }
        Ok(serde_json::from_str(&text)
            .ok()
            .filter(Value::is_object)
            .unwrap_or_else(|| result["structuredContent"].clone()))
    }

    /// Lets the server drop the session. It need not agree to.
    pub fn hang_up(&mut self) {
        if self.handshake.as_ref().is_some_and(|handshake| handshake.session.is_some()) {
            _ = self.send("DELETE", "");
        }
        *self.handshake = None;
    }

    fn initialize(&mut self) -> Result<(), String> {
        *self.handshake = None;
        let client = json!({ "name": "checkrein", "version": env!("CARGO_PKG_VERSION") });
        let request =
            request("initialize", json!({ "protocolVersion": PROTOCOL, "capabilities": {}, "clientInfo": client }));
        let response = self.send("POST", &request.to_string())?;
        let session = http::header(&response, SESSION_HEADER).map(str::to_owned);
        let protocol =
            self.result(response, &request["id"])?["protocolVersion"].as_str().unwrap_or(PROTOCOL).to_owned();
        *self.handshake = Some(Handshake { session, protocol });
        let notified = self.send("POST", r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        notified.map(drop).inspect_err(|_| *self.handshake = None)
    }

    fn send(&self, method: &str, body: &str) -> Result<Response<Body>, String> {
        let mut headers = vec![("accept", "application/json, text/event-stream")];
        headers.extend(Some((self.key_header, self.key.header_value())).filter(|(_, key)| !key.is_empty()));
        if let Some(Handshake { session, protocol }) = &*self.handshake {
            headers.push(("mcp-protocol-version", protocol));
            headers.extend(session.as_deref().map(|session| (SESSION_HEADER, session)));
        }
        http::send(method, self.url, &headers, body, self.deadline)
    }

    fn result(&self, mut response: Response<Body>, id: &Value) -> Result<Value, String> {
        if !response.status().is_success() {
            return Err(http::refusal(response, self.key));
        }
        let mut reply = if http::header(&response, "content-type")
            .is_some_and(|kind| kind.contains("text/event-stream"))
        {
            reply_in_events(BufReader::new(response.body_mut().with_config().limit(http::LARGEST_REPLY).reader()), id)?
        } else {
            serde_json::from_str(&http::text(&mut response)?)
                .map_err(|error| format!("the reply is not JSON: {error}"))?
        };
        let result = reply.get_mut("result").map(Value::take);
        result.ok_or_else(|| reply["error"]["message"].as_str().unwrap_or("the reply has no result").to_owned())
    }
}

/// An id must not repeat within a session, which spans processes, so it is the time.
fn request(method: &str, parameters: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": jiff::Timestamp::now().as_microsecond(), "method": method, "params": parameters })
}

/// Reads server-sent events up to the reply to `id`. Notifications may come first, and the stream may stay open after.
fn reply_in_events(stream: impl BufRead, id: &Value) -> Result<Value, String> {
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
            return Ok(message);
        }
    }
    Err("the event stream ended without a reply".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reply_is_found_among_other_events() {
        let stream = ": ping\r\n\r\nid: 1\r\ndata:\r\n\r\ndata: {\"id\":7,\"method\":\"ping\"}\n\nevent: message\ndata: {\"id\":7,\ndata: \"result\":1}";
        assert_eq!(reply_in_events(stream.as_bytes(), &json!(7)).unwrap()["result"], 1);
        assert!(reply_in_events(stream.as_bytes(), &json!(8)).is_err());
    }
}
