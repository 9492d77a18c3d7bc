//! The settings and variables that switch Claude Code's hooks off, and how far each reaches.

use std::env;
use std::path::PathBuf;

use serde_json::Value;

use super::install::{DIALECT, is_managed, user_folder};
use crate::doctor::check::{Check, problem};
use crate::doctor::registration::ClientSettings;
use crate::install::settings::Settings;
use crate::sys::dirs;

const ALL_OFF: &str = "disableAllHooks";
const MANAGED_ONLY: &str = "allowManagedHooksOnly";
const PLUGINS_ONLY: &str = "strictPluginOnlyCustomization";
/// What `--bare` and `--safe-mode` set.
const MODES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];
/// What `--restricted` sets. In settings it has no effect.
const RESTRICTED: &str = "CLAUDE_CODE_RESTRICTED";

/// Where a hook comes from. What switches one source off also does so for those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Source {
    Settings,
    Plugin,
    Managed,
}

/// A problem for each switch that reaches our hook, which comes from `source`.
pub fn problems(found: &ClientSettings, source: Source) -> Vec<Check> {
    let (managed, unmanaged): (Vec<_>, Vec<_>) = found.files.iter().partition(|file| is_managed(&file.path));
    let all: Vec<_> = found.files.iter().collect();
    let mut problems = Vec::new();
    let reach = |file: &Settings| if is_managed(&file.path) { Source::Managed } else { Source::Plugin };
    let all_off = last_with(&all, ALL_OFF).filter(|file| file.value[ALL_OFF] == true && source <= reach(file));
    problems.extend(all_off.map(|file| by_setting(ALL_OFF, file)));
    if source < Source::Managed {
        // Claude Code takes a value of the wrong type for true.
        let managed_only = last_with(&managed, MANAGED_ONLY).filter(|file| file.value[MANAGED_ONLY] != false);
        problems.extend(managed_only.map(|file| by_setting(MANAGED_ONLY, file)));
        problems.extend(modes(found, &unmanaged, &managed));
    }
    if source < Source::Plugin {
        problems.extend(locked_to_plugins(&managed).map(|file| by_setting(PLUGINS_ONLY, file)));
    }
    problems
}

fn last_with<'a>(files: &[&'a Settings], key: &str) -> Option<&'a Settings> {
    files.iter().copied().rfind(|file| !file.value[key].is_null())
}

/// Lists add up from file to file, and any other value replaces what came before.
fn locked_to_plugins<'a>(managed: &[&'a Settings]) -> Option<&'a Settings> {
    managed.iter().fold(None, |locking: Option<&Settings>, file| match &file.value[PLUGINS_ONLY] {
        Value::Null => locking,
        Value::Bool(false) => None,
        Value::Array(locked) if !locked.contains(&"hooks".into()) => {
            locking.filter(|earlier| earlier.value[PLUGINS_ONLY].is_array())
        }
        _ => Some(file),
    })
}

fn modes(found: &ClientSettings, unmanaged: &[&Settings], managed: &[&Settings]) -> Vec<Check> {
    let state = state_file().and_then(|path| Settings::load(found.client, &DIALECT, &path).ok());
    let is_users = |file: &&Settings| user_folder().is_ok_and(|folder| file.path == folder.join(DIALECT.file));
    let (users, projects): (Vec<_>, Vec<_>) = unmanaged.iter().copied().partition(is_users);
    let heeded: Vec<_> = state.iter().chain(users).chain(managed.iter().copied()).collect();
    let mut problems = Vec::new();
    for name in MODES {
        let turns_on = |file: &&Settings| match &file.value["env"][name] {
            Value::String(text) => is_true(text),
            other => is_true(&other.to_string()),
        };
        problems.extend(match heeded.iter().copied().rfind(|file| !file.value["env"][name].is_null()) {
            Some(file) => turns_on(&file).then(|| by_setting(&format!("env.{name}"), file)),
            None => by_variable(name),
        });
        problems.extend(projects.iter().copied().filter(turns_on).map(|file| {
            let cause = format!(
                "\"env.{name}\" in {} switches hooks off in older versions of Claude Code",
                file.path.display()
            );
            problem(cause, "remove that setting, which newer ones ignore there")
        }));
    }
    problems.extend(by_variable(RESTRICTED));
    problems
}

/// It holds no hooks, but its `env` counts.
fn state_file() -> Option<PathBuf> {
    Some(dirs::base("CLAUDE_CONFIG_DIR", "").ok()?.join(".claude.json"))
}

fn is_true(value: &str) -> bool {
    matches!(&*value.trim().to_lowercase(), "1" | "true" | "yes" | "on")
}

fn by_variable(name: &str) -> Option<Check> {
    env::var(name).ok().filter(|value| is_true(value))?;
    Some(problem(
        format!("hooks are switched off by {name} in the environment"),
        "unset it before you start Claude Code",
    ))
}

fn by_setting(key: &str, file: &Settings) -> Check {
    let fix = match key {
        PLUGINS_ONLY => "use the checkrein plugin instead, or have your administrator remove that setting",
        _ if is_managed(&file.path) => "have your administrator remove that setting",
        _ => "remove that setting",
    };
    problem(format!("hooks are switched off by \"{key}\" in {}", file.path.display()), fix)
}
