//! The end of a turn.

use super::Options;
use crate::client::{Event, Outcome, TurnEnd};

pub fn handle(_event: &Event, _end: &TurnEnd, _options: &Options) -> Outcome {
    Outcome::default()
}
