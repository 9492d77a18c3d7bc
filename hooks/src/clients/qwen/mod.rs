//! Qwen Code.

mod install;
mod protocol;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;

use super::client::{Capabilities, Client, Setup};
use super::registrars::InSettings;

pub static CLIENT: Client = Client {
    name: "qwen",
    aliases: &["qwen-code"],
    title: "Qwen Code",
    tested_version: Some("0.24.4"),
    user_folder: install::user_folder,
    project_folder: ".qwen",
    // It documents `updatedInput`, and runs the original command all the same.
    can: Capabilities { rewrite: false, add_context: false, ..Capabilities::ALL },
    tools: tools::TOOLS,
    protocol: protocol::PROTOCOL,
    setup: Some(Setup::by(&InSettings { dialect: &install::DIALECT, diagnose: install::diagnose })),
    history: transcript::HISTORY,
};
