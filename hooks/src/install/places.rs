//! Where each client keeps its configuration.

use std::io;
use std::path::{Path, PathBuf};

use checkrein_engine::Host;

use crate::clients::Client;
use crate::sys::dirs;
use crate::sys::machine::Machine;

pub fn is_present(client: Client) -> bool {
    dirs::find_program(client.name()).is_some() || user_folder(client).is_ok_and(|folder| folder.is_dir())
}

pub fn user_folder(client: Client) -> io::Result<PathBuf> {
    match client {
        Client::Claude => dirs::claude(),
        Client::Codex => dirs::codex(),
        Client::Gemini => dirs::gemini(),
        Client::Opencode => Ok(dirs::base("XDG_CONFIG_HOME", ".config")?.join("opencode")),
    }
}

pub fn folder(client: Client, for_project: bool, machine: &Machine) -> io::Result<PathBuf> {
    if for_project { Ok(Path::new(machine.project()).join(format!(".{}", client.name()))) } else { user_folder(client) }
}

/// The file that makes the client call the hook.
pub fn hook_file(client: Client, for_project: bool, machine: &Machine) -> io::Result<PathBuf> {
    Ok(folder(client, for_project, machine)?.join(match client {
        Client::Claude | Client::Gemini => "settings.json",
        Client::Codex => "hooks.json",
        Client::Opencode => "plugins/checkrein.js",
    }))
}

/// Every file that the client reads hooks from, in rising order of precedence, and whether it is the project's.
pub fn settings_files(client: Client, machine: &Machine) -> Vec<(PathBuf, bool)> {
    let own = |for_project| Some((hook_file(client, for_project, machine).ok()?, for_project));
    let mut files: Vec<_> = [false, true].into_iter().filter_map(own).collect();
    if client == Client::Claude {
        files.push((Path::new(machine.project()).join(".claude/settings.local.json"), true));
    }
    files.extend(managed(client).iter().map(|path| (PathBuf::from(path), false)));
    // In the home folder, the project's file is the user's.
    files.dedup_by(|a, b| a.0 == b.0);
    files
}

/// An administrator's settings, on Linux and macOS.
pub fn managed(client: Client) -> &'static [&'static str] {
    match client {
        Client::Claude => {
            &["/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json"]
        }
        Client::Gemini => &["/etc/gemini-cli/settings.json", "/Library/Application Support/GeminiCli/settings.json"],
        Client::Codex | Client::Opencode => &[],
    }
}
