//! Claude Code's settings, and our plugin, which Claude Code itself installs.

use std::io;
use std::path::{Path, PathBuf};

use checkrein_engine::Host;
use serde_json::Value;

use super::version;
use crate::clients::client::Client;
use crate::install::dialect::Dialect;
use crate::install::settings::Settings;
use crate::sys::dirs;

pub const PLUGIN_REMOVAL: &str = "claude plugin uninstall checkrein";

const MANAGED_FOLDERS: [&str; 2] = ["/etc/claude-code", "/Library/Application Support/ClaudeCode"];

pub const DIALECT: Dialect = Dialect {
    local_files: &["settings.local.json"],
    managed_files,
    needs_client_flag: false,
    reads_byte_order_mark: true,
    matcher_separators: "|,",
    allows_spaces_in_matcher: true,
    runs_same_command_once: true,
    refuses_event: version::refuses_event,
    is_matcher: Value::is_string,
    is_group: |group| group["hooks"].is_array(),
    ..Dialect::COMMON
};

fn managed_files() -> Vec<PathBuf> {
    let is_read = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(".json") && !name.starts_with('.')
    };
    let mut files = Vec::new();
    for folder in MANAGED_FOLDERS.map(Path::new) {
        files.push(folder.join("managed-settings.json"));
        files.extend(dirs::listing(&folder.join("managed-settings.d")).unwrap_or_default().into_iter().filter(is_read));
    }
    files
}

pub fn is_managed(path: &Path) -> bool {
    MANAGED_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

pub fn user_folder() -> io::Result<PathBuf> {
    dirs::base("CLAUDE_CONFIG_DIR", ".claude")
}

/// The settings file that has the plugin on, from whichever marketplace, unless a later file switches it off.
pub fn plugin_enabled_in(client: &'static Client, host: &dyn Host) -> Option<PathBuf> {
    let mut enabled: Vec<(String, PathBuf)> = Vec::new();
    for (path, _) in DIALECT.files(client, host) {
        let Ok(settings) = Settings::load(client, &DIALECT, &path) else { continue };
        let plugins = settings.value["enabledPlugins"].as_object().into_iter().flatten();
        for (id, is_on) in plugins.filter(|(id, _)| id.starts_with("checkrein@")) {
            enabled.retain(|(earlier, _)| earlier != id);
            enabled.extend((*is_on == true).then(|| (id.clone(), path.clone())));
        }
    }
    enabled.pop().map(|(_, path)| path)
}
