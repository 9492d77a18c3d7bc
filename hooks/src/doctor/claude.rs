//! Claude Code's settings files, and what in them switches hooks off.

use std::path::{Path, PathBuf};

use checkrein_engine::Host;

use super::registration::{self, Registration};
use super::{Check, problem};
use crate::client::Client;
use crate::install::places;
use crate::install::settings::Settings;
use crate::machine::Machine;

const MANAGED: [&str; 2] =
    ["/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json"];

pub fn checks(machine: &Machine) -> Vec<Check> {
    let project = Path::new(machine.project()).join(".claude");
    // In rising order of precedence.
    let mut places: Vec<_> =
        places::hook_file(Client::Claude, false, machine).into_iter().map(|path| (path, false)).collect();
    places.extend(["settings.json", "settings.local.json"].map(|name| (project.join(name), true)));
    places.extend(MANAGED.map(|path| (PathBuf::from(path), false)));
    places.dedup_by(|a, b| a.0 == b.0);

    let (mut checks, mut found, mut switched_off) = (Vec::new(), Vec::new(), None);
    for (path, is_project) in places {
        let settings = match Settings::load(Client::Claude, &path) {
            Ok(settings) => settings,
            Err(error) => {
                checks.push(problem(error, "correct the file: Claude Code ignores all of it, hooks included"));
                continue;
            }
        };
        for key in ["disableAllHooks", "allowManagedHooksOnly"] {
            if let Some(is_off) = settings.value[key].as_bool().filter(|is_off| {
                key == "disableAllHooks" || (*is_off && MANAGED.iter().any(|managed| path == Path::new(managed)))
            }) {
                switched_off = is_off.then(|| {
                    problem(format!("hooks are switched off by \"{key}\" in {}", path.display()), "remove that setting")
                });
            }
        }
        checks.extend(registration::mistyped(&settings));
        found.extend(Registration::all_in(&settings, is_project));
    }
    checks.extend(switched_off);
    if found.is_empty() {
        checks.push(problem("the hook is not registered with Claude Code", "run `checkrein install claude`"));
    }
    checks.extend(registration::checks(&found, machine));
    checks
}
