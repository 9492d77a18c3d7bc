//! What switches Claude Code's hooks off, and our plugin.

use std::path::Path;

use super::clients::Findings;
use super::registration::Registration;
use super::{Check, problem, trial};
use crate::clients::Client;
use crate::install::settings::Settings;
use crate::install::{places, plugin};
use crate::sys::dirs;
use crate::sys::machine::Machine;

pub fn examine(files: &[Settings], found: &[Registration], machine: &Machine, findings: &mut Findings) {
    findings.checks.extend(switched_off(files));
    let Some(path) = plugin::enabled_in(machine) else { return };
    findings.is_set_up = true;
    if let Some(entry) = found.first() {
        let (plugin, entry) = (path.display(), entry.path.display());
        findings.checks.push(problem(
            format!("the hook runs twice: from the plugin that {plugin} enables, and from the entry in {entry}"),
            "keep one: run `checkrein uninstall claude` (with --project for the project's), or `claude plugin uninstall checkrein`",
        ));
    }
    findings.checks.push(plugins_binary(&path, machine));
}

fn plugins_binary(path: &Path, machine: &Machine) -> Check {
    if dirs::find_program("checkrein").is_none() {
        let cause =
            format!("{} enables the plugin, but checkrein is not on PATH, so commands go unchecked", path.display());
        return problem(cause, "put checkrein's folder on the PATH that Claude Code starts with");
    }
    let hook = trial::Hook {
        client: Client::Claude,
        path,
        is_project: false,
        program: "checkrein",
        command: "checkrein hook",
    };
    match hook.check(machine) {
        Check::Fine(_) => Check::Fine(format!(
            "Claude Code: {} enables the plugin, whose hook ran and denied a trial command",
            path.display()
        )),
        other => other,
    }
}

fn switched_off(files: &[Settings]) -> Option<Check> {
    let is_managed = |file: &&Settings| places::managed(Client::Claude).iter().any(|path| file.path == Path::new(path));
    let deciding = [
        ("disableAllHooks", files.iter().rfind(|file| file.value["disableAllHooks"].is_boolean())),
        (
            "allowManagedHooksOnly",
            files.iter().filter(is_managed).find(|file| file.value["allowManagedHooksOnly"] == true),
        ),
    ];
    let (key, file) =
        deciding.into_iter().find_map(|(key, file)| Some((key, file.filter(|it| it.value[key] == true)?)))?;
    Some(problem(format!("hooks are switched off by \"{key}\" in {}", file.path.display()), "remove that setting"))
}
