//! Codex CLI's `hooks.json` and skills.

use std::io;
use std::path::PathBuf;

use serde_json::Value;

use crate::clients::client::SlashCommand;
use crate::install::dialect::Dialect;
use crate::sys::dirs;

pub const DIALECT: Dialect = Dialect {
    file: "hooks.json",
    ignores_args: true,
    top_level_keys: Some(&["hooks", "description"]),
    is_event: Value::is_array,
    is_group: |group| group.is_object() && group.get("hooks").is_none_or(Value::is_array),
    is_timeout: |timeout| timeout.is_u64() || timeout.is_null(),
    ..Dialect::COMMON
};

pub fn user_folder() -> io::Result<PathBuf> {
    dirs::base("CODEX_HOME", ".codex")
}

/// Codex CLI has no commands of the user's own. A skill that only the user can call is the nearest thing.
pub fn skill(SlashCommand { name, description, body, .. }: &SlashCommand) -> Vec<(String, String)> {
    vec![
        (format!("skills/{name}/SKILL.md"), format!("---\nname: {name}\ndescription: {description}\n---\n{body}")),
        (format!("skills/{name}/agents/openai.yaml"), "policy:\n  allow_implicit_invocation: false\n".to_owned()),
    ]
}
