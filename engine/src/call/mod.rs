//! One model of a tool call, whichever client made it, and whether it is about to run or is read from a transcript.

mod file_operation;
pub(crate) mod input;
mod patch;
mod tool_call;

pub use file_operation::{FileOperation, Replacement};
#[cfg(feature = "binary")]
pub use patch::patch_with;
#[cfg(feature = "binary")]
pub use tool_call::Task;
pub use tool_call::{Action, Syntax, ToolCall};
