//! Claude Code.

mod doctor;
mod install;
mod protocol;
mod switches;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;
mod version;
mod wording;
mod worktree;

use super::client::{Capabilities, Client, Plugin, Setup};
use super::registrars::InSettings;

pub static CLIENT: Client = Client {
    name: "claude",
    aliases: &["claude-code"],
    title: "Claude Code",
    tested_version: Some("2.1.358"),
    user_folder: install::user_folder,
    project_folder: ".claude",
    can: Capabilities::ALL,
    tools: tools::TOOLS,
    protocol: protocol::PROTOCOL,
    setup: Some(Setup {
        command_files: |command| vec![(format!("commands/{}.md", command.name), command.source.to_owned())],
        plugin: Some(Plugin { enabled_in: install::plugin_enabled_in, removal_command: install::PLUGIN_REMOVAL }),
        ..Setup::by(&InSettings { dialect: &install::DIALECT, diagnose: doctor::diagnose })
    }),
    history: transcript::HISTORY,
};
