//! The command with which a project checks itself.

use regex::Regex;
use serde_json::Value;

use super::kinds::{CheckCommand, Kinds};
use super::project::Project;

/// The file that shows it, and the ways to run it, of which there is at least one.
pub fn find<'k>(project: &Project, kinds: &'k Kinds) -> Option<(&'k str, Vec<String>)> {
    let mut candidates = kinds.checks.iter().flat_map(|check| check.files.iter().map(move |file| (check, file)));
    candidates.find_map(|(check, file)| {
        let task = task(check, &project.read(file)?)?;
        let manager = check.family.as_deref().and_then(|family| project.manager_of(family));
        let filled = |command: &String| {
            command
                .replace("{task}", task)
                .replace("{manager}", manager.map_or(&check.default_manager, |manager| &manager.name))
                .replace("{prefix}", manager.map_or("", |manager| &manager.prefix))
        };
        let mut commands: Vec<_> = check.run.iter().map(filled).filter(|it| !check.not_commands.contains(it)).collect();
        commands.dedup();
        (!commands.is_empty()).then_some((file.as_str(), commands))
    })
}

/// The first of the check's tasks that the file defines. It is empty for a check that has no tasks.
fn task<'k>(check: &'k CheckCommand, text: &str) -> Option<&'k str> {
    let is_placeholder = |script: &str| check.placeholder.as_ref().is_some_and(|words| script.contains(words));
    let has_script = |task: &str| {
        let manifest: Value = serde_json::from_str(text).unwrap_or_default();
        manifest["scripts"][task].as_str().is_some_and(|script| !is_placeholder(script))
    };
    let is_defined = |task: &&str| match &check.pattern {
        Some(pattern) => Regex::new(&pattern.replace("{task}", task)).is_ok_and(|pattern| pattern.is_match(text)),
        None => task.is_empty() || has_script(task),
    };
    check.tasks.iter().map(String::as_str).chain(check.tasks.is_empty().then_some("")).find(is_defined)
}
