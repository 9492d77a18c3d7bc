//! The tools of a Clone-style predictor. Only a prediction's failure matters; the others are logged and passed over.

use std::time::{Duration, Instant};

use checkrein_engine::binary::stop::excerpt;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::mcp::{Handshake, Server};
use crate::policy::{Policy, services};
use crate::state::log::Decision;
use crate::sys::http::Key;

const AGENT: &str = "checkrein loop";
const SOURCE: &str = "integration";
const RECORDING_DEADLINE: Duration = Duration::from_secs(2);
/// Characters kept from each end of a long text.
const EACH_END: usize = 6000;

/// What a loop remembers about its predictor. The key is not among it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Link {
    pub url: String,
    pub threshold: f64,
    pub handshake: Option<Handshake>,
    /// The predictor's own session, as opposed to the transport's.
    pub session: Option<String>,
    /// The recorded prompt that the agent is now answering.
    pub prompt_event: Option<String>,
}

pub struct Predictor {
    pub link: Link,
    pub settings: services::Predictor,
    pub key: Key,
    /// The client's session, for the log.
    owner: String,
    /// After a recording has timed out, the rest of this run's are skipped, so that they cannot add up.
    is_stalled: bool,
}

/// Anything may be missing from it.
pub struct Prediction(Value);

impl Prediction {
    pub fn text(&self) -> Option<&str> {
        self.0["predicted_response"].as_str().map(str::trim).filter(|text| !text.is_empty())
    }

    pub fn candidates(&self) -> impl Iterator<Item = &str> {
        let candidates = self.0["candidates"].as_array().into_iter().flatten();
        candidates.filter_map(|one| {
            [one, &one["predicted_response"], &one["response"], &one["text"]].into_iter().find_map(Value::as_str)
        })
    }

    pub fn confidence(&self) -> Option<f64> {
        self.0["confidence"].as_f64().filter(|confidence| (0.0..=1.0).contains(confidence))
    }

    /// The server's own doubt counts too.
    pub fn is_confident(&self, threshold: f64) -> bool {
        self.confidence().is_some_and(|confidence| confidence >= threshold)
            && self.0["status"].as_str().is_none_or(|status| status == "auto")
    }

    pub fn recommends_stop(&self) -> bool {
        self.0["stop_recommended"] == true
    }
}

fn id_in(result: &Value, places: &[&str]) -> Option<String> {
    places.iter().find_map(|place| match result.pointer(place)? {
        Value::String(id) if !id.is_empty() => Some(id.clone()),
        Value::Number(id) => Some(id.to_string()),
        _ => None,
    })
}

impl Predictor {
    pub fn new(link: Link, owner: &str, policy: &Policy) -> Self {
        let settings = policy.own_config().and_then(|config| config.predictor.clone()).unwrap_or_default();
        let key = Key::from_variable(&settings.key_env).unwrap_or_default();
        Predictor { link, settings, key, owner: owner.to_owned(), is_stalled: false }
    }

    /// Opens the predictor's session and records the goal, unless that has been done.
    pub fn begin(&mut self, goal: &str) -> Result<(), String> {
        if self.link.session.is_none() {
            let result = self.record("start_session", json!({ "source": SOURCE, "source_detail": "clone:loop" }))?;
            let session = id_in(&result, &["/session_id", "/id", "/session/id", "/session/session_id"]);
            self.link.session = Some(session.ok_or_else(|| self.failed("start_session", "it gave no session id"))?);
            self.record_prompt(goal, "user", "clone:loop");
        }
        Ok(())
    }

    pub fn record_prompt(&mut self, prompt: &str, source: &str, detail: &str) {
        let prompt = self.key.outgoing(prompt, EACH_END, EACH_END);
        let arguments = json!({ "agent": AGENT, "prompt": prompt, "source": source, "source_detail": detail });
        let result = self.record_in_session("record_agent_prompt", arguments);
        self.link.prompt_event = result.and_then(|result| id_in(&result, &["/event_id", "/id", "/event/id"]));
    }

    pub fn record_response(&mut self, response: &str, detail: &str) {
        let response = self.key.outgoing(response, EACH_END, EACH_END);
        let mut arguments = json!({ "agent": AGENT, "response": response, "source": SOURCE, "source_detail": detail });
        if let Some(prompt) = &self.link.prompt_event {
            arguments["in_response_to"] = prompt.as_str().into();
        }
        self.record_in_session("record_agent_response", arguments);
    }

    pub fn prediction_deadline(&self) -> Instant {
        Instant::now() + Duration::from_secs_f64(self.settings.timeout)
    }

    pub fn predict(&mut self, context: &str, deadline: Instant) -> Result<Prediction, String> {
        let context = self.key.outgoing(context, 2 * EACH_END, 2 * EACH_END);
        let mut arguments = json!({ "agent": AGENT, "agent_input": context, "k": 1, "threshold": self.link.threshold });
        if let Some(session) = &self.link.session {
            arguments["session_id"] = session.as_str().into();
        }
        let result = self.call("predict_next_prompt", &arguments, deadline)?;
        self.is_stalled = false;
        // A server that echoes its request must not get the key into the log or the state.
        Ok(Prediction(serde_json::from_str(&self.key.scrub_key(&result.to_string())).unwrap_or_default()))
    }

    pub fn send_feedback(&mut self, prediction: &Prediction, is_accepted: bool) {
        if let Some(id) = id_in(&prediction.0, &["/id", "/prediction_id"]) {
            let status = if is_accepted { "accepted" } else { "rejected" };
            _ = self.record("submit_feedback", json!({ "prediction_id": id, "status": status }));
        }
    }

    pub fn finish(&mut self, detail: &str) {
        self.is_stalled = false;
        if self.record_in_session("stop_session", json!({ "source": SOURCE, "source_detail": detail })).is_some() {
            self.server(Instant::now() + RECORDING_DEADLINE).hang_up();
        }
    }

    fn record_in_session(&mut self, tool: &str, mut arguments: Value) -> Option<Value> {
        arguments["session_id"] = self.link.session.clone()?.into();
        self.record(tool, arguments).ok()
    }

    fn record(&mut self, tool: &str, arguments: Value) -> Result<Value, String> {
        if self.is_stalled {
            return Err(self.failed(tool, "skipped, as the last call timed out"));
        }
        let deadline = self.prediction_deadline().min(Instant::now() + RECORDING_DEADLINE);
        self.call(tool, &arguments, deadline).inspect_err(|_| self.is_stalled = Instant::now() >= deadline)
    }

    fn call(&mut self, tool: &str, arguments: &Value, deadline: Instant) -> Result<Value, String> {
        self.server(deadline).call(tool, arguments).map_err(|error| self.failed(tool, &error))
    }

    fn server(&mut self, deadline: Instant) -> Server<'_> {
        let Link { url, handshake, .. } = &mut self.link;
        Server { url, key_header: &self.settings.key_header, key: &self.key, handshake, deadline }
    }

    fn failed(&self, tool: &str, error: &str) -> String {
        let message = format!("{tool}: {}", excerpt(&self.key.scrub(error)));
        tracing::warn!(event = "loop", decision = Decision::Failure.name(), rule = tool, message, session = self.owner);
        message
    }
}
