//! Gemini CLI's settings and commands.

use std::io;
use std::path::PathBuf;

use crate::clients::client::SlashCommand;
use crate::install::dialect::Dialect;
use crate::sys::dirs;

pub const DIALECT: Dialect = Dialect {
    default_files,
    managed_files,
    runs_same_command_once: true,
    timeout_units_per_second: 1000,
    blocks_on_missing_binary: true,
    allows_comments: true,
    drops_only_faulty_handler: true,
    ..Dialect::COMMON
};

fn managed_files() -> Vec<PathBuf> {
    let usual = ["/etc/gemini-cli/settings.json", "/Library/Application Support/GeminiCli/settings.json"];
    dirs::absolute_variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
        .map_or(usual.map(PathBuf::from).into(), |path| vec![path])
}

fn default_files() -> Vec<PathBuf> {
    match dirs::absolute_variable("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") {
        Some(path) => vec![path],
        None => managed_files().iter().map(|path| path.with_file_name("system-defaults.json")).collect(),
    }
}

pub fn user_folder() -> io::Result<PathBuf> {
    Ok(dirs::base("GEMINI_CLI_HOME", "")?.join(".gemini"))
}

pub fn command_files(SlashCommand { name, description, body, .. }: &SlashCommand) -> Vec<(String, String)> {
    vec![(format!("commands/{name}.toml"), format!("description = \"{description}\"\nprompt = '''\n{body}'''\n"))]
}
