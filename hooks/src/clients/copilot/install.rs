//! Our file among Copilot's hooks, its skills, and what switches its hooks off.

use std::io;
use std::path::PathBuf;

use crate::clients::client::SlashCommand;
use crate::doctor::check::Findings;
use crate::doctor::registration::ClientSettings;
use crate::install::dialect::{Dialect, Matchers};
use crate::sys::dirs;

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
}
