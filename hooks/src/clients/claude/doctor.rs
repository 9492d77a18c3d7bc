//! What switches Claude Code's hooks off, and our plugin.

use std::path::Path;

use super::install::{DIALECT, PLUGIN_REMOVAL, plugin_enabled_in};
use crate::doctor::check::{Check, Findings, problem};
use crate::doctor::registration::ClientSettings;
use crate::doctor::trial::Trial;
use crate::install::settings::Settings;
use crate::sys::dirs;

pub fn diagnose(found: &ClientSettings, findings: &mut Findings) {
    findings.checks.extend(switched_off(&found.files));
    let Some(path) = plugin_enabled_in(found.client, found.host) else { return };
    findings.is_set_up = true;
    if let Some(entry) = found.registrations.first() {
        let (plugin, entry) = (path.display(), entry.path.display());
        findings.checks.push(problem(
            format!("the hook runs twice: from the plugin that {plugin} enables, and from the entry in {entry}"),
            format!(
                "keep one: run `checkrein uninstall claude` (with --project for the project's), or `{PLUGIN_REMOVAL}`"
            ),
        ));
    }
    findings.checks.push(try_plugin(&path, found));
}

fn try_plugin(path: &Path, ClientSettings { client, host, .. }: &ClientSettings) -> Check {
    let enables = format!("{} enables the plugin", path.display());
    if dirs::find_program("checkrein").is_none() {
        let cause = format!("{enables}, but checkrein is not on PATH, so commands go unchecked");
        return problem(cause, "put checkrein's folder on the PATH that Claude Code starts with");
    }
    match (Trial { client, path, is_project: false, program: "checkrein", command: "checkrein hook" }).run(*host) {
        Check::Fine(_) => Check::Fine(format!("Claude Code: {enables}, whose hook ran and denied a trial command")),
        other => other,
    }
}

fn switched_off(files: &[Settings]) -> Option<Check> {
    const ALL_OFF: &str = "disableAllHooks";
    const MANAGED_ONLY: &str = "allowManagedHooksOnly";
    let is_managed = |file: &Settings| DIALECT.managed_files.iter().any(|path| file.path == Path::new(path));
    let (key, file) = match files.iter().rfind(|file| file.value[ALL_OFF].is_boolean()) {
        Some(file) if file.value[ALL_OFF] == true => (ALL_OFF, file),
        _ => (MANAGED_ONLY, files.iter().find(|file| is_managed(file) && file.value[MANAGED_ONLY] == true)?),
    };
    Some(problem(format!("hooks are switched off by \"{key}\" in {}", file.path.display()), "remove that setting"))
}
