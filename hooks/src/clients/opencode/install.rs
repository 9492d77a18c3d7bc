//! Our plugin for opencode, and its commands.

use std::io;
use std::path::PathBuf;

use crate::clients::client::SlashCommand;
use crate::install::script::Script;
use crate::sys::dirs;

pub const PLUGIN: Script = Script {
    file: "plugins/checkrein.js",
    source: include_str!("../../../assets/opencode.js"),
    off_switch: Some("OPENCODE_PURE"),
};

pub fn user_folder() -> io::Result<PathBuf> {
    Ok(dirs::base("XDG_CONFIG_HOME", ".config")?.join("opencode"))
}

/// A placeholder that stays empty keeps opencode from adding the arguments. Our plugin adds them.
pub fn command_files(command: &SlashCommand) -> Vec<(String, String)> {
    vec![(format!("commands/{}.md", command.name), command.markdown() + "\n<!-- arguments -->$99999\n")]
}
