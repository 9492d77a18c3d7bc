//! What switches Gemini CLI's hooks off.

use std::env;
use std::path::{Path, PathBuf};

use super::registration::Registration;
use super::{Check, problem};
use crate::clients::Client;
use crate::install::places;
use crate::install::settings::Settings;
use crate::sys::machine::Machine;

pub fn checks(files: &[Settings], found: &[Registration], machine: &Machine) -> Vec<Check> {
    let switch =
        |pointer| files.iter().rev().find_map(|file| Some((file.value.pointer(pointer)?.as_bool()?, &file.path)));
    let mut checks = Vec::new();
    if let Some((false, path)) = switch("/hooksConfig/enabled") {
        let cause = format!("hooks are switched off by \"hooksConfig.enabled\" in {}", path.display());
        checks.push(problem(cause, "remove that setting"));
    }
    for file in files {
        let is_ours =
            |name: &str| found.iter().any(|it| it.entry.fields["name"].as_str().unwrap_or(&it.entry.command) == name);
        let disabled = file.value["hooksConfig"]["disabled"].as_array().into_iter().flatten();
        if disabled.filter_map(|name| name.as_str()).any(is_ours) {
            let cause = format!("the hook is switched off by \"hooksConfig.disabled\" in {}", file.path.display());
            checks.push(problem(cause, "remove it from that list"));
        }
    }
    if !found.is_empty()
        && switch("/security/folderTrust/enabled").is_none_or(|(is_on, _)| is_on)
        && !is_trusted(machine.path())
    {
        let folder = machine.path().display();
        checks.push(Check::Note(format!(
            "Gemini CLI runs no hooks in a folder until you trust it there, as in {folder}"
        )));
    }
    checks
}

/// The longest path in `trustedFolders.json` that covers the folder decides.
fn is_trusted(folder: &Path) -> bool {
    let listed = || {
        let usual = || Some(places::user_folder(Client::Gemini).ok()?.join("trustedFolders.json"));
        let path = env::var_os("GEMINI_CLI_TRUSTED_FOLDERS_PATH").map(PathBuf::from).or_else(usual)?;
        let rules = Settings::load(Client::Gemini, &path).ok()?.value;
        let covering = rules.as_object()?.iter().filter(|(path, level)| {
            let path = Path::new(path);
            folder.starts_with(path.parent().filter(|_| *level == "TRUST_PARENT").unwrap_or(path))
        });
        covering.max_by_key(|(path, _)| path.len()).map(|(_, level)| level != "DO_NOT_TRUST")
    };
    env::var_os("GEMINI_CLI_TRUST_WORKSPACE").is_some_and(|value| value == "true") || listed() == Some(true)
}
