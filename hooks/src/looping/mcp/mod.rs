//! Tool calls over MCP's streamable HTTP transport, in revision 2026-07-28 and in the earlier ones, which have sessions.
//!
//! The official SDK keeps a session inside one long-lived process, and cannot pick one up by its
//! id. A hook is a new process each time, so the few messages that we need are written here.

mod parameters;
mod reply;

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ureq::Body;
use ureq::http::Response;

use crate::sys::http::{self, Key};
use reply::Reply;

/// It has no `initialize` and no sessions: each request says who sends it.
const SESSIONLESS: &str = "2026-07-28";
/// What `initialize` offers. The server may answer with another revision, and a tool call is the same in all of them.
const OFFERED: &str = "2025-06-18";
const INITIALIZED_REVISIONS: [&str; 4] = ["2024-11-05", "2025-03-26", OFFERED, "2025-11-25"];
const SESSION_HEADER: &str = "mcp-session-id";
const RESUME_PAUSE: Duration = Duration::from_millis(100);

/// What was agreed with the server. It is saved between hook runs.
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
    /// The tool's result.
    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<Value, String> {
        let mut call = json!({ "name": tool, "arguments": arguments });
        let mut result = self.call_with_handshake(&call)?;
        // A server that is not done yet hands over its state, and wants the call again. The deadline ends this.
        while result["resultType"] == "input_required" {
            let asks = result["inputRequests"].as_object().is_some_and(|requests| !requests.is_empty());
            if asks || !result["requestState"].is_string() {
                return Err("the tool asked for input, which a hook cannot give".to_owned());
            }
            call["requestState"] = result["requestState"].take();
            std::thread::sleep(RESUME_PAUSE);
            result = self.call_with_handshake(&call)?;
        }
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
            _ = self.send("DELETE", &[], "");
        }
        *self.handshake = None;
    }

    /// A saved handshake that the server no longer honours is renewed, once.
    fn call_with_handshake(&mut self, call: &Value) -> Result<Value, String> {
        if self.handshake.is_some() {
            match self.call_with_headers(call)? {
                Err(rejection) if rejection.may_be_stale_handshake() => {}
                reply => return reply.map_err(|rejection| rejection.message),
            }
        }
        self.negotiate().inspect_err(|_| *self.handshake = None)?;
        self.call_with_headers(call)?.map_err(|rejection| rejection.message)
    }

    /// Few tools want arguments as headers too, so the schema is fetched only when the server misses them.
    fn call_with_headers(&self, call: &Value) -> Result<Reply, String> {
        match self.request("tools/call", call.clone(), &[])? {
            Err(rejection) if rejection.is_header_mismatch() => match self.schema_of(&call["name"])? {
                Some(schema) => {
                    self.request("tools/call", call.clone(), &parameters::headers(&schema, &call["arguments"]))
                }
                None => Ok(Err(rejection)),
            },
            reply => Ok(reply),
        }
    }

    fn schema_of(&self, tool: &Value) -> Result<Option<Value>, String> {
        let mut place = json!({});
        loop {
            let Ok(page) = self.request("tools/list", place, &[])? else { return Ok(None) };
            if let Some(listed) = page["tools"].as_array().into_iter().flatten().find(|listed| listed["name"] == *tool)
            {
                return Ok(Some(listed["inputSchema"].clone()));
            }
            let Some(cursor) = page["nextCursor"].as_str() else { return Ok(None) };
            place = json!({ "cursor": cursor });
        }
    }

    /// Older servers reject `server/discover` in many ways, so any reply that does not rule `initialize` out leads to it.
    fn negotiate(&mut self) -> Result<(), String> {
        *self.handshake = Some(Handshake { session: None, protocol: SESSIONLESS.to_owned() });
        match self.request("server/discover", json!({}), &[])? {
            Ok(found) if found["supportedVersions"].as_array().is_some_and(|all| all.contains(&SESSIONLESS.into())) => {
                Ok(())
            }
            Ok(_) => self.initialize(),
            Err(rejection) => match rejection.supported_revisions() {
                Some(theirs) if !theirs.iter().any(|revision| INITIALIZED_REVISIONS.contains(revision)) => Err(
                    format!("the server speaks only MCP {}, and checkrein at most {SESSIONLESS}", theirs.join(", ")),
                ),
                _ => self.initialize(),
            },
        }
    }

    fn initialize(&mut self) -> Result<(), String> {
        *self.handshake = None;
        let offer = json!({ "protocolVersion": OFFERED, "capabilities": {}, "clientInfo": client_info() });
        let request = message("initialize", offer);
        let response = self.send("POST", &[], &request.to_string())?;
        let session = http::header(&response, SESSION_HEADER).map(str::to_owned);
        let result = reply::read(response, &request["id"], self.key)?.map_err(|rejection| rejection.message)?;
        let protocol = result["protocolVersion"].as_str().unwrap_or(OFFERED).to_owned();
        *self.handshake = Some(Handshake { session, protocol });
        self.send("POST", &[], r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#).map(drop)
    }

    fn request(&self, method: &str, parameters: Value, extra_headers: &[(String, String)]) -> Result<Reply, String> {
        let mut request = message(method, parameters);
        let mut headers: Vec<(&str, &str)> = extra_headers.iter().map(|(name, value)| (&**name, &**value)).collect();
        if self.handshake.as_ref().is_some_and(|handshake| handshake.protocol == SESSIONLESS) {
            request["params"]["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": SESSIONLESS,
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": client_info(),
            });
            headers.push(("mcp-method", method));
            headers.extend(request["params"]["name"].as_str().map(|tool| ("mcp-name", tool)));
        }
        reply::read(self.send("POST", &headers, &request.to_string())?, &request["id"], self.key)
    }

    fn send(&self, method: &str, extra_headers: &[(&str, &str)], body: &str) -> Result<Response<Body>, String> {
        let mut headers = extra_headers.to_vec();
        headers.push(("accept", "application/json, text/event-stream"));
        headers.extend(Some((self.key_header, self.key.header_value())).filter(|(_, key)| !key.is_empty()));
        if let Some(Handshake { session, protocol }) = &*self.handshake {
            headers.push(("mcp-protocol-version", protocol));
            headers.extend(session.as_deref().map(|session| (SESSION_HEADER, session)));
        }
        http::send(method, self.url, &headers, body, self.deadline)
    }
}

fn client_info() -> Value {
    json!({ "name": "checkrein", "version": env!("CARGO_PKG_VERSION") })
}

/// An id must not repeat within a session, which spans processes, so it is the time.
fn message(method: &str, parameters: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": jiff::Timestamp::now().as_microsecond(), "method": method, "params": parameters })
}
