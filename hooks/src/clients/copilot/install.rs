//! Our file among Copilot's hooks, its skills, and what switches its hooks off.

use std::io;
use std::path::PathBuf;

use crate::clients::client::SlashCommand;
use crate::doctor::check::{Check, Findings, problem};
use crate::doctor::registration::ClientSettings;
use crate::install::dialect::{Dialect, Matchers};
use crate::install::settings;
use crate::sys::{dirs, os_text};

pub const DIALECT: Dialect = Dialect {
    file: "hooks/checkrein.json",
    empty_file: Some("{\n  \"version\": 1\n}\n"),
    has_groups: false,
    // VS Code would run each of an event's handlers for every tool.
    matchers: Matchers::Ignored,
    timeout_key: "timeoutSec",
    needs_fallback: true,
    ..Dialect::COMMON
};

pub fn user_folder() -> io::Result<PathBuf> {
    dirs::base("COPILOT_HOME", ".copilot")
}

/// Where VS Code keeps a user's settings and state, on Linux, macOS and Windows.
pub fn editor_folders() -> io::Result<[PathBuf; 3]> {
    let library = dirs::home()?.join("Library/Application Support");
    let bases = [dirs::base("XDG_CONFIG_HOME", ".config")?, library, dirs::base("APPDATA", "AppData/Roaming")?];
    Ok(bases.map(|base| base.join("Code/User")))
}

/// It has no commands of the user's own. A skill that only the user can call is the nearest thing.
pub fn skill(SlashCommand { name, description, body, .. }: &SlashCommand) -> Vec<(String, String)> {
    let front = format!("name: {name}\ndescription: {description}\ndisable-model-invocation: true");
    vec![(format!("skills/{name}/SKILL.md"), format!("---\n{front}\n---\n{body}"))]
}

pub fn diagnose(found: &ClientSettings, Findings { checks, .. }: &mut Findings) {
    const SWITCH: &str = "disableAllHooks";
    let places = [
        (false, "config.json"),
        (false, "settings.json"),
        (true, "copilot/settings.json"),
        (true, "copilot/settings.local.json"),
    ];
    let settings = places
        .iter()
        .filter_map(|(for_project, file)| Some(found.client.folder(*for_project, found.host).ok()?.join(file)));
    checks.extend(found.switched_off_in(settings, SWITCH));
    for file in found.files.iter().filter(|file| !file.our_handlers().is_empty()) {
        checks.extend(found.switched_off_in([file.path.clone()], SWITCH));
    }
    checks.extend(switched_off_in_editor(found));
}

fn switched_off_in_editor(found: &ClientSettings) -> Option<Check> {
    const SWITCH: &str = "chat.useHooks";
    let project = os_text::to_path(found.host.project()).join(".vscode");
    let files = editor_folders().ok()?.into_iter().chain([project]).map(|folder| folder.join("settings.json"));
    let (is_on, path) = files.rev().find_map(|path| Some((settings::peek(&path)[SWITCH].as_bool()?, path)))?;
    let cause = format!("VS Code's hooks are switched off by \"{SWITCH}\" in {}", path.display());
    (!is_on).then(|| problem(cause, "remove that setting"))
}
