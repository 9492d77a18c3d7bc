//! The installed Claude Code's version, told from its files: `install` and `doctor` start no client.

use std::path::Path;

use serde_json::Value;

use super::protocol::SKILL_COMMAND;
use crate::sys::files::RealPath;
use crate::sys::{dirs, files};

type Version = [u32; 3];

/// Before this, one unknown event made it ignore the whole settings file, with the user's permission rules.
const SKIPS_UNKNOWN_EVENTS: Version = [2, 1, 101];

pub fn refuses_event(event: &str) -> bool {
    event == SKILL_COMMAND && installed().is_some_and(|version| version < SKIPS_UNKNOWN_EVENTS)
}

/// npm keeps it in `package.json`. The native installer and Homebrew name the program or its folder for it.
fn installed() -> Option<Version> {
    let program = dirs::find_program("claude")?.real().ok()?;
    program.ancestors().take(3).find_map(|path| of_package(path).or_else(|| of_name(path)))
}

fn of_package(folder: &Path) -> Option<Version> {
    let package: Value = serde_json::from_str(&files::read_text(&folder.join("package.json"), 1 << 20).ok()?).ok()?;
    parse(package["version"].as_str().filter(|_| package["name"] == "@anthropic-ai/claude-code")?)
}

fn of_name(path: &Path) -> Option<Version> {
    let folder = path.parent()?;
    // A version manager's shim lies under that manager's own version.
    let is_its_own = folder.ends_with("claude/versions") || folder.ends_with("claude-code");
    parse(path.file_name()?.to_str().filter(|_| is_its_own)?)
}

fn parse(text: &str) -> Option<Version> {
    text.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}
