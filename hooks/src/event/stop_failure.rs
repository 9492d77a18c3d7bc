//! A turn that an API error ended.

use crate::client::{Event, Outcome};

/// `payload` is `None` if the event was not valid JSON.
pub fn handle(_event: &Event, _payload: Option<&serde_json::Value>) -> Outcome {
    Outcome::default()
}
