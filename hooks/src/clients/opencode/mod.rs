//! opencode, which calls the hook through a plugin of ours.

mod database;
mod install;
mod protocol;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;
mod wording;

use super::client::{Capabilities, Client, Setup};

pub static CLIENT: Client = Client {
    name: "opencode",
    aliases: &[],
    title: "opencode",
    tested_version: Some("1.19.5"),
    user_folder: install::user_folder,
    project_folder: ".opencode",
    can: Capabilities { ask: false, ..Capabilities::ALL },
    tools: tools::TOOLS,
    protocol: protocol::PROTOCOL,
    setup: Some(Setup { command_files: install::command_files, ..Setup::by(&install::PLUGIN) }),
    history: database::HISTORY,
};
