//! The checks that only Claude Code needs: its switches, and our plugin.

use std::path::Path;

use super::install::{PLUGIN_REMOVAL, is_managed, plugin_enabled_in};
use super::switches::{self, Source};
use crate::clients::common::PRE_TOOL_USE;
use crate::doctor::check::{Check, Findings, problem};
use crate::doctor::registration::{ClientSettings, Registration};
use crate::doctor::trial::Trial;
use crate::sys::dirs;

pub fn diagnose(found: &ClientSettings, findings: &mut Findings) {
    let plugin = plugin_enabled_in(found.client, found.host);
    findings.checks.extend(switches::problems(found, source(found, plugin.as_deref())));
    let Some(path) = plugin else { return };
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

/// The source that is hardest to switch off, among those that have the hook.
fn source(found: &ClientSettings, plugin: Option<&Path>) -> Source {
    let is_guard = |registration: &&Registration| registration.handler.event == PRE_TOOL_USE;
    let guards = found.registrations.iter().filter(is_guard).map(|registration| &*registration.path);
    if guards.chain(plugin).any(is_managed) {
        Source::Managed
    } else if plugin.is_some() {
        Source::Plugin
    } else {
        Source::Settings
    }
}
