//! The tables of `config.toml` that name something outside checkrein. Only the user's own config may.

use std::time::Instant;

use serde::Deserialize;

use crate::sys::process::{self, Error, Streams};
use crate::sys::{dirs, http};

pub const JUDGE_VARIABLE: &str = "CHECKREIN_JUDGE";
/// The client gives up on the hook at 60 seconds, and other calls share them.
const LONGEST_TIMEOUT: f64 = 40.0;

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Model {
    pub api: Api,
    #[serde(default)]
    pub name: String,
    pub url: Option<String>,
    /// The environment variable that holds the key.
    pub key_env: Option<String>,
    /// Gets the prompt on standard input, and prints the reply.
    #[serde(default)]
    pub command: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Api {
    Anthropic,
    Openai,
    Command,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Notify {
    pub command: String,
    /// Error types, or `*` for all.
    pub errors: Vec<String>,
}

#[derive(Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Predictor {
    /// The environment variable that holds the key.
    pub key_env: String,
    pub key_header: String,
    /// Seconds for a prediction.
    #[cfg_attr(test, schemars(range(max = LONGEST_TIMEOUT), extend("exclusiveMinimum" = 0)))]
    pub timeout: f64,
}

impl Default for Predictor {
    fn default() -> Self {
        Predictor { key_env: "CLONE_API_TOKEN".to_owned(), key_header: "X-Clone-API-Key".to_owned(), timeout: 20.0 }
    }
}

/// What the `command` of `[model]` or `[notify]` prints when given `input`.
pub fn run(script: &str, input: &str, variables: &[(&str, &str)], deadline: Instant) -> Result<String, Error> {
    let mut shell = process::shell(script)?;
    // The script may start an agent, whose own stop must not start the script again.
    shell.env(JUDGE_VARIABLE, "off").envs(variables.iter().copied());
    // In a cloned repository, a relative path or `python -m` would run the repository's code.
    shell.current_dir(dirs::config()?);
    let streams = Streams { stdin: process::input(input)?, stdout: None, limit: 1 << 20 };
    Ok(String::from_utf8_lossy(&process::run(&mut shell, streams, deadline)?).into_owned())
}

/// The value is not shown, since the likely mistake is that it is the key itself.
fn variable_mistake(name: &str) -> Option<String> {
    let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (!is_name || checkrein_engine::redact(name) != name)
        .then(|| "`key_env` is the name of an environment variable, such as MY_API_KEY, and not the key".to_owned())
}

impl Model {
    pub fn mistake(&self) -> Option<String> {
        let missing = match self.api {
            Api::Command => self.command.trim().is_empty().then_some("command"),
            _ if self.name.is_empty() => Some("name"),
            Api::Anthropic => self.key_env.is_none().then_some("key_env"),
            Api::Openai => self.url.is_none().then_some("url"),
        };
        missing
            .map(|key| format!("with this `api`, [model] needs `{key}`"))
            .or_else(|| self.url.as_deref().and_then(|url| http::check_url(url).err()))
            .or_else(|| self.key_env.as_deref().and_then(variable_mistake))
    }
}

impl Predictor {
    pub fn mistake(&self) -> Option<String> {
        let is_sound = self.timeout > 0.0 && self.timeout <= LONGEST_TIMEOUT;
        variable_mistake(&self.key_env)
            .or_else(|| (!is_sound).then(|| format!("`timeout` is in seconds, at most {LONGEST_TIMEOUT}")))
    }
}
