//! Bash, zsh, PowerShell and cmd, understood without running them: text to syntax tree to the invocations that would run.

mod ast;
mod cmd;
mod escapes;
mod exit;
mod invocation;
mod names;
mod outline;
mod parse;
mod powershell;
mod precedence;
mod resolve;
mod state;
mod value;
pub(crate) mod written;

pub(crate) use ast::{Quoting, Span};
pub(crate) use escapes::decode as decode_escape;
pub(crate) use exit::decides_exit;
pub(crate) use invocation::{Invocation, Resolution};
pub use outline::{is_zsh, outline};
pub use powershell::{WrittenCommand, is_only_bash, written_commands};
pub(crate) use precedence::{Precedence, precedence};
pub(crate) use resolve::{
    CURRENT_BRANCH, DOWNLOAD, TEMPORARY_NAME, UNHOOKED_COMMIT, WORKING_TREE_DIFF, resolve, resolve_as, split_echo_flags,
};
pub(crate) use value::{MAYBE_EMPTY, Origin, SourceId, UNKNOWN, Value, is_known, readable};
