//! Judges the end of a turn.
//!
//! A wrong push is worse than a missed one, so a stop is premature only on positive signs: an unmet gate, a failed
//! check that the message passes over, a step named and not taken. Everything else passes.

mod admission;
mod background;
mod changes;
mod check_kind;
mod clipped;
mod closing;
mod conversation;
mod failure;
mod feedback;
mod gates;
mod judge;
mod promise;
mod prose;
mod ruling;
mod runs;
mod same_command;
mod signal;
mod signals;
mod tasks;
mod trees;
mod turn;
mod watch;
mod words;

pub use crate::call::Task;
pub use conversation::{BackgroundTask, Baseline, CallRecord, Entry, PUSH_MARK, Status};
pub use gates::hold;
pub use judge::{declares, mentions_guarded, offers};
pub use ruling::{Attempt, Category, Cause, Need, Ruling, Unmet, excerpt};
pub use turn::{MOST_PUSHES, Turn};
