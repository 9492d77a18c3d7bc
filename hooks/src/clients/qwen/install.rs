//! Qwen Code's settings, and what switches its hooks off.

use std::io;
use std::path::PathBuf;

use crate::doctor::check::Findings;
use crate::doctor::registration::{ClientSettings, switched_off};
use crate::install::dialect::{Dialect, Matchers};
use crate::sys::dirs;

pub const DIALECT: Dialect = Dialect {
    managed_files,
    matchers: Matchers::Patterns,
    allows_comments: true,
    runs_same_command_once: true,
    drops_only_faulty_handler: true,
    ..Dialect::COMMON
};

fn managed_files() -> Vec<PathBuf> {
    let usual = ["/etc/qwen-code/settings.json", "/Library/Application Support/QwenCode/settings.json"];
    dirs::absolute_variable("QWEN_CODE_SYSTEM_SETTINGS_PATH").map_or(usual.map(PathBuf::from).into(), |path| vec![path])
}

pub fn user_folder() -> io::Result<PathBuf> {
    dirs::base("QWEN_HOME", ".qwen")
}

pub fn diagnose(found: &ClientSettings, Findings { checks, .. }: &mut Findings) {
    checks.extend(found.switched_off_in(found.files.iter().map(|file| file.path.clone()), "disableAllHooks"));
    for switch in ["QWEN_CODE_SAFE_MODE", "QWEN_CODE_SIMPLE"] {
        checks.extend(switched_off(found.client, "hooks", switch, found.host));
    }
}
