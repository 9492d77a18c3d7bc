//! Our Claude Code plugin, which Claude Code itself installs.

use std::path::PathBuf;

use super::places;
use super::settings::Settings;
use crate::clients::Client;
use crate::sys::machine::Machine;

/// The settings file that has the plugin on, from whichever marketplace, unless a later file switches it off.
pub fn enabled_in(machine: &Machine) -> Option<PathBuf> {
    let mut enabled: Vec<(String, PathBuf)> = Vec::new();
    for (path, _) in places::settings_files(Client::Claude, machine) {
        let Ok(settings) = Settings::load(Client::Claude, &path) else { continue };
        let plugins = settings.value["enabledPlugins"].as_object().into_iter().flatten();
        for (id, is_on) in plugins.filter(|(id, _)| id.starts_with("checkrein@")) {
            enabled.retain(|(earlier, _)| earlier != id);
            enabled.extend((*is_on == true).then(|| (id.clone(), path.clone())));
        }
    }
    enabled.pop().map(|(_, path)| path)
}
