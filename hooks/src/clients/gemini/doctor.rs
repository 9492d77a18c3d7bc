//! What switches Gemini CLI's hooks off.

use std::env;
use std::path::{Path, PathBuf};

use super::install::{DIALECT, user_folder};
use crate::clients::client::Client;
use crate::doctor::check::{Check, Findings, problem};
use crate::doctor::registration::ClientSettings;
use crate::install::settings::Settings;
use crate::sys::os_text;

pub fn diagnose(found: &ClientSettings, Findings { checks, .. }: &mut Findings) {
    let ClientSettings { client, host, files, registrations, .. } = found;
    let switch =
        |pointer| files.iter().rev().find_map(|file| Some((file.value.pointer(pointer)?.as_bool()?, &file.path)));
    if let Some((false, path)) = switch("/hooksConfig/enabled") {
        let cause = format!("hooks are switched off by \"hooksConfig.enabled\" in {}", path.display());
        checks.push(problem(cause, "remove that setting"));
    }
    for file in files {
        let is_ours = |name: &str| {
            registrations.iter().any(|it| it.handler.fields["name"].as_str().unwrap_or(&it.handler.command) == name)
        };
        let disabled = file.value["hooksConfig"]["disabled"].as_array().into_iter().flatten();
        if disabled.filter_map(|name| name.as_str()).any(is_ours) {
            let cause = format!("the hook is switched off by \"hooksConfig.disabled\" in {}", file.path.display());
            checks.push(problem(cause, "remove it from that list"));
        }
    }
    if !registrations.is_empty()
        && switch("/security/folderTrust/enabled").is_none_or(|(is_on, _)| is_on)
        && !is_trusted(client, &os_text::to_path(host.folder()))
    {
        let note = format!("Gemini CLI runs no hooks in a folder until you trust it there, as in {}", host.folder());
        checks.push(Check::Note(note));
    }
}

/// The longest path in `trustedFolders.json` that covers the folder decides.
fn is_trusted(client: &'static Client, folder: &Path) -> bool {
    let listed = || {
        let usual = || Some(user_folder().ok()?.join("trustedFolders.json"));
        let path = env::var_os("GEMINI_CLI_TRUSTED_FOLDERS_PATH").map(PathBuf::from).or_else(usual)?;
        let rules = Settings::load(client, &DIALECT, &path).ok()?.value;
        let covering = rules.as_object()?.iter().filter(|(path, level)| {
            let path = Path::new(path);
            folder.starts_with(path.parent().filter(|_| *level == "TRUST_PARENT").unwrap_or(path))
        });
        covering.max_by_key(|(path, _)| path.len()).map(|(_, level)| level != "DO_NOT_TRUST")
    };
    env::var_os("GEMINI_CLI_TRUST_WORKSPACE").is_some_and(|value| value == "true") || listed() == Some(true)
}
