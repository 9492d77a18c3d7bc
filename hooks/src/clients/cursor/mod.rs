//! Cursor, as an editor and on the command line.

mod install;
mod protocol;
mod records;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;

use super::client::{Capabilities, Client, Setup};
use super::registrars::InSettings;

pub static CLIENT: Client = Client {
    name: "cursor",
    aliases: &[],
    title: "Cursor",
    tested_version: None,
    user_folder: install::user_folder,
    project_folder: ".cursor",
    // It takes an ask about a tool, and runs the call without asking.
    can: Capabilities { ask: false, add_context: false, add_to_prompt: false, ..Capabilities::ALL },
    tools: tools::TOOLS,
    protocol: protocol::PROTOCOL,
    setup: Some(Setup::by(&InSettings { dialect: &install::DIALECT, diagnose: |_, _| {} })),
    history: transcript::HISTORY,
};
