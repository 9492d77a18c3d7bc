//! Codex CLI.

mod doctor;
mod install;
mod protocol;
mod shell_patch;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;
mod wording;

use super::client::{Capabilities, Client, Setup};
use super::registrars::InSettings;

pub static CLIENT: Client = Client {
    name: "codex",
    aliases: &[],
    title: "Codex CLI",
    tested_version: Some("0.177.3"),
    user_folder: install::user_folder,
    project_folder: ".codex",
    can: Capabilities { ask: false, ..Capabilities::ALL },
    tools: tools::TOOLS,
    protocol: protocol::PROTOCOL,
    setup: Some(Setup {
        command_prefix: '$',
        command_files: install::skill,
        next_step: Some(
            "Codex CLI skips a new or changed hook until you trust it: start `codex`, and review it with /hooks.",
        ),
        ..Setup::by(&InSettings { dialect: &install::DIALECT, diagnose: doctor::diagnose })
    }),
    history: transcript::HISTORY,
};
