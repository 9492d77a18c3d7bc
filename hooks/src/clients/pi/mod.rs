//! pi, and omp, which grew out of it. Both call the hook through one extension of ours.

mod hashline;
mod install;
mod protocol;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;

use super::client::{Capabilities, Client, Setup};
use crate::sys::dirs;

pub const PI: Client = Client {
    name: "pi",
    aliases: &[],
    title: "pi",
    tested_version: Some("1.10.0"),
    user_folder: || dirs::base(transcript::FOLDER_VARIABLE, ".pi/agent"),
    project_folder: ".pi",
    can: Capabilities::ALL,
    tools: tools::PI,
    protocol: protocol::PI,
    setup: Some(Setup { command_files: install::prompt_template, ..Setup::by(&install::EXTENSION) }),
    history: transcript::PI,
};

pub const OMP: Client = Client {
    name: "omp",
    title: "omp",
    tested_version: Some("18.2.3"),
    user_folder: || dirs::base(transcript::FOLDER_VARIABLE, ".omp/agent"),
    project_folder: ".omp",
    tools: tools::OMP,
    protocol: protocol::OMP,
    setup: Some(Setup { command_files: install::command_file, ..Setup::by(&install::EXTENSION) }),
    history: transcript::OMP,
    ..PI
};
