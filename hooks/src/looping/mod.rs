//! Keeping an agent on a goal. A loop is one more stage of the Stop path, and belongs to one session.

pub mod answers;
mod consent;
mod mcp;
mod offline;
mod predicted;
pub mod predictor;
pub mod record;
pub mod stage;
mod step;
