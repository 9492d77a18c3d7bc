//! Gemini CLI.

mod doctor;
mod install;
mod protocol;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;
mod wording;

use super::client::{Capabilities, Client, Setup};
use super::registrars::InSettings;

pub static CLIENT: Client = Client {
    name: "gemini",
    aliases: &["gemini-cli"],
    title: "Gemini CLI",
    tested_version: Some("0.72.0"),
    user_folder: install::user_folder,
    project_folder: ".gemini",
    can: Capabilities { ask: false, add_context: false, ..Capabilities::ALL },
    tools: tools::TOOLS,
    protocol: protocol::PROTOCOL,
    setup: Some(Setup {
        command_files: install::command_files,
        ..Setup::by(&InSettings { dialect: &install::DIALECT, diagnose: doctor::diagnose })
    }),
    history: transcript::HISTORY,
};
