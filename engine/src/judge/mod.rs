//! Judges the end of a turn.

mod conversation;

pub use conversation::{Action, Call, Entry, FileChange, PUSH_MARK, Status, Task};
