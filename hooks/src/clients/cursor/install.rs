//! Cursor's `hooks.json`.

use std::io;
use std::path::PathBuf;

use crate::install::dialect::{Dialect, Matchers};
use crate::sys::dirs;

pub const DIALECT: Dialect = Dialect {
    file: "hooks.json",
    empty_file: Some("{\n  \"version\": 1\n}\n"),
    managed_files: || {
        ["/etc/cursor/hooks.json", "/Library/Application Support/Cursor/hooks.json"].map(PathBuf::from).into()
    },
    has_groups: false,
    matchers: Matchers::Patterns,
    push_limit_key: Some("loop_limit"),
    runs_same_command_once: true,
    ..Dialect::COMMON
};

pub fn user_folder() -> io::Result<PathBuf> {
    Ok(dirs::home()?.join(".cursor"))
}
