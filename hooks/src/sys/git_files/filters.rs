//! Ruling out content filters from the files of git's configuration.

use std::env;
use std::path::{Path, PathBuf};

use super::REDIRECTING;
use super::layout::small_file;
use crate::sys::files::RealPath;
use crate::sys::{dirs, os};

/// The last two bring in other files.
const TELLING_WORDS: [&str; 3] = ["filter", "include", "worktreeconfig"];

/// Whether neither the user nor any repository around `folder` can have configured one.
///
/// A git that is installed outside `/usr` has a system file that is not read here. No repository can write to it.
pub fn has_no_filters(folder: &Path) -> bool {
    let is_redirected = env::vars_os().any(|(name, _)| {
        name.as_encoded_bytes().starts_with(b"GIT_CONFIG") || REDIRECTING.iter().any(|it| name == *it)
    });
    !os::IS_WINDOWS
        && !is_redirected
        && config_files(folder).is_some_and(|files| files.iter().all(|file| is_silent(file)))
}

/// Git passes over a `.git` that it finds unfit, so every one above the folder counts.
fn config_files(folder: &Path) -> Option<Vec<PathBuf>> {
    let mut files = vec![
        "/etc/gitconfig".into(),
        dirs::home().ok()?.join(".gitconfig"),
        dirs::base("XDG_CONFIG_HOME", ".config").ok()?.join("git/config"),
    ];
    for above in folder.real().ok()?.ancestors() {
        // As files, these make a linked tree or a bare repository, whose settings are elsewhere.
        let is_elsewhere =
            [".git", ".git/commondir", "HEAD"].iter().any(|name| small_file(&above.join(name)) != Some(None));
        if is_elsewhere || above.join(".git/lfs").exists() {
            return None;
        }
        files.push(above.join(".git/config"));
    }
    Some(files)
}

fn is_silent(file: &Path) -> bool {
    let text = small_file(file).map(|text| text.unwrap_or_default().to_ascii_lowercase());
    text.is_some_and(|text| !TELLING_WORDS.iter().any(|word| text.contains(word)))
}
