//! pi, and omp, which grew out of it. Only their histories are read.

#[cfg(test)]
mod tests;
mod tools;
mod transcript;

use super::client::{Capabilities, Client};
use super::common;
use crate::sys::dirs;

pub const PI: Client = Client {
    name: "pi",
    aliases: &[],
    title: "pi",
    tested_version: None,
    user_folder: || dirs::base(transcript::FOLDER_VARIABLE, ".pi/agent"),
    project_folder: ".pi",
    can: Capabilities::ALL,
    tools: tools::TOOLS,
    protocol: common::PROTOCOL,
    setup: None,
    history: transcript::PI,
};

pub const OMP: Client = Client {
    name: "omp",
    title: "omp",
    user_folder: || dirs::base(transcript::FOLDER_VARIABLE, ".omp/agent"),
    project_folder: ".omp",
    history: transcript::OMP,
    ..PI
};
