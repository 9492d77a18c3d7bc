//! An example that a rule carries, as data.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::values::{Many, TextOr};

/// A call, with what came before it and the repository that it is made in.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Example {
    /// A command, or a call such as `Edit(path)`, `Fetch(url)`, `Agent(name)` or `mcp:server/tool`.
    pub call: String,
    /// The text that an edit replaces.
    pub old: String,
    /// The text that is written.
    pub new: String,
    /// The tool's arguments.
    pub input: BTreeMap<String, serde_json::Value>,
    /// The call did not succeed.
    pub failed: bool,
    /// The calls before it, in order.
    pub earlier: Many<TextOr<Example>>,
    /// The agent's final message.
    pub says: String,
    /// The person's message.
    pub prompt: String,
    /// The branch that is checked out, if not main.
    pub branch: String,
    /// The last commit is on a remote.
    pub pushed: bool,
    /// Committed files, each with its text.
    pub files: BTreeMap<String, String>,
    /// Files with changes that are not staged.
    pub changed: BTreeMap<String, String>,
    /// Files with staged changes.
    pub staged: BTreeMap<String, String>,
    /// Paths that the branch's commits change.
    pub branch_changes: Many,
    /// The file that the call names has this many lines, beside `old`.
    pub lines: Option<usize>,
}
