//! Gemini CLI's settings and commands.

use std::io;
use std::path::PathBuf;

use crate::clients::client::SlashCommand;
use crate::install::dialect::Dialect;
use crate::sys::dirs;

pub const DIALECT: Dialect = Dialect {
    managed_files: &["/etc/gemini-cli/settings.json", "/Library/Application Support/GeminiCli/settings.json"],
    timeout_units_per_second: 1000,
    blocks_on_missing_binary: true,
    allows_comments: true,
    drops_only_faulty_handler: true,
    ..Dialect::COMMON
};

pub fn user_folder() -> io::Result<PathBuf> {
    Ok(dirs::base("GEMINI_CLI_HOME", "")?.join(".gemini"))
}

pub fn command_files(SlashCommand { name, description, body, .. }: &SlashCommand) -> Vec<(String, String)> {
    vec![(format!("commands/{name}.toml"), format!("description = \"{description}\"\nprompt = '''\n{body}'''\n"))]
}
