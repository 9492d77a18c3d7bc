//! Factory's Droid.

mod install;
mod protocol;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;

use super::client::{Capabilities, Client, Setup};

pub static CLIENT: Client = Client {
    name: "droid",
    aliases: &[],
    title: "Droid",
    tested_version: Some("0.225.2"),
    user_folder: install::user_folder,
    project_folder: ".factory",
    // `droid exec` runs a call that a hook asks about, and does not report its prompt.
    can: Capabilities { ask: false, add_context: false, report_prompts: false, ..Capabilities::ALL },
    tools: tools::TOOLS,
    protocol: protocol::PROTOCOL,
    setup: Some(Setup {
        command_files: |command| vec![(format!("commands/{}.md", command.name), command.markdown_with_arguments())],
        ..Setup::by(&install::WhereItsHooksAre)
    }),
    history: transcript::HISTORY,
};
