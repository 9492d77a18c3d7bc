//! The hooks that a git command would run, as the repository has them.

use super::disk;
use super::git_arguments::ask_git;
use crate::host::Host;
use crate::paths;
use crate::shell::Invocation;

/// Of a hook and the scripts that it names. A larger file is a program.
const LARGEST_SCRIPT: u64 = 256 << 10;
const MOST_SCRIPTS: usize = 32;

/// The hooks that can refuse what `git` does.
fn events(git: &Invocation) -> &'static [&'static str] {
    match git.arguments.positional().take(2).collect::<Vec<_>>()[..] {
        ["push" | "subtree", ..] => &["pre-push"],
        ["merge" | "pull", ..] => &["pre-merge-commit", "commit-msg"],
        ["rebase", ..] => &["pre-rebase", "pre-commit", "commit-msg"],
        ["am", ..] => &["applypatch-msg", "pre-applypatch"],
        ["history", "fixup"] => &["pre-commit"],
        ["history", ..] => &["commit-msg"],
        _ => &["pre-commit", "prepare-commit-msg", "commit-msg"],
    }
}

/// The repository's settings about hooks, with keys in lower case.
fn settings(git: &Invocation, host: &dyn Host) -> Vec<(String, String)> {
    let listing = ask_git(git, host, &["config", "-z", "--get-regexp", r"^(core\.hookspath|hook\..*)$"]);
    let entries = listing.iter().flat_map(|listing| listing.split('\0')).filter_map(|entry| entry.split_once('\n'));
    // The host's own queries run with the hooks switched off.
    let entries = entries.filter(|entry| *entry != ("core.hookspath", "/dev/null"));
    entries.map(|(key, value)| (key.to_lowercase(), value.to_owned())).collect()
}

/// Whether `git` gives another command or event to a hook that the configuration already has.
pub fn replaces_setting(git: &Invocation, host: &dyn Host) -> bool {
    let changed = git.git_config_change().and_then(|(key, value)| Some((key, value?.to_owned())));
    let present = settings(git, host);
    changed.iter().chain(&git.git_config).any(|setting @ (key, _)| {
        key.starts_with("hook.") && present.iter().any(|(other, _)| other == key) && !present.contains(setting)
    })
}

/// The text of each hook that `git` would run, and of the scripts that those name. `None` if git gives no answer.
pub fn texts(git: &Invocation, host: &dyn Host) -> Option<Vec<String>> {
    let places = ask_git(git, host, &["rev-parse", "--show-toplevel", "--git-common-dir"])?;
    let (root, common) = places.trim_end().split_once('\n')?;
    let (settings, events) = (settings(git, host), events(git));
    let setting = |key: &str| settings.iter().rfind(|(name, _)| name == key).map(|(_, value)| value.clone());
    let folder = match setting("core.hookspath") {
        Some(path) => match path.strip_prefix("~/") {
            Some(below) => paths::absolute(&crate::host::home(host), below),
            None => paths::absolute(root, &path),
        },
        None => paths::absolute(&git.folder, &format!("{common}/hooks")),
    };
    // Husky's own scripts are in `.husky/_`, and start the project's in the folder above.
    let folders = [&*folder, folder.trim_end_matches("/_")];
    let mut scripts = Scripts { host, paths: Vec::new(), texts: Vec::new() };
    for (folder, event) in folders.iter().flat_map(|folder| events.iter().map(move |event| (folder, event))) {
        scripts.add(format!("{folder}/{event}"));
    }
    let configured = settings.iter().filter(|(_, event)| events.contains(&&**event));
    let commands = configured.filter_map(|(key, _)| setting(&format!("{}.command", key.strip_suffix(".event")?)));
    scripts.texts.extend(commands);
    scripts.add_named(&[root, folders[0], folders[1]]);
    Some(scripts.texts)
}

struct Scripts<'a> {
    host: &'a dyn Host,
    paths: Vec<String>,
    texts: Vec<String>,
}

impl Scripts<'_> {
    fn add(&mut self, path: String) {
        let is_small = || self.host.file_size(&disk::real(self.host, &path)).is_some_and(|size| size <= LARGEST_SCRIPT);
        if self.paths.len() < MOST_SCRIPTS && !self.paths.contains(&path) && is_small() {
            self.texts.push(self.host.read_file(&path).unwrap_or_default());
            self.paths.push(path);
        }
    }

    /// Adds the files in `folders` that the texts name, and those that these name in turn.
    fn add_named(&mut self, folders: &[&str]) {
        const MOST_NAMES: usize = 200;
        let mut next = 0;
        while let Some(text) = self.texts.get(next).cloned() {
            let words = text.split(|it: char| !it.is_alphanumeric() && !"./_-".contains(it));
            let names = words.filter(|word| word.contains(['.', '/'])).take(MOST_NAMES);
            for name in names.chain(text.contains("lefthook").then_some("lefthook.yml")) {
                folders.iter().for_each(|folder| self.add(paths::absolute(folder, name.trim_start_matches('/'))));
            }
            next += 1;
        }
    }
}
