//! GitHub Copilot CLI, and VS Code's own agent, which runs the hooks in the same folders.

mod install;
mod protocol;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;

use super::client::{Capabilities, Client, Setup};
use super::registrars::InSettings;

pub static CLI: Client = Client {
    name: "copilot",
    aliases: &["copilot-cli"],
    title: "Copilot CLI",
    tested_version: Some("1.0.102"),
    user_folder: install::user_folder,
    project_folder: ".github",
    can: Capabilities::ALL,
    tools: tools::CLI,
    protocol: protocol::CLI,
    setup: Some(Setup {
        command_files: install::skill,
        shares_project_folder: true,
        ..Setup::by(&InSettings { dialect: &install::DIALECT, diagnose: install::diagnose })
    }),
    history: transcript::CLI,
};

pub static EDITOR: Client = Client {
    name: "vscode",
    aliases: &[],
    title: "VS Code",
    tested_version: None,
    user_folder: install::user_folder,
    project_folder: ".github",
    can: Capabilities::ALL,
    tools: tools::EDITOR,
    protocol: protocol::EDITOR,
    setup: None,
    history: transcript::EDITOR,
};
