//! How far a rule reaches, by where it comes from and what it is about.

use serde_json::Value;

use crate::policy::Policy;
use crate::policy::layer::Layer;

const PATH_KEYS: [&str; 5] = ["path", "file", "redirect", "encloses", "staged"];

pub enum Source<'a> {
    BuiltIn,
    User,
    Project(&'a Layer),
    /// The engine's own limits, and the candidates of a replay.
    Other,
}

/// There are several if layers use the same id.
pub fn sources<'a>(policy: &'a Policy, rule: &str) -> Vec<Source<'a>> {
    let source = |number| match policy.layer_of(number) {
        Some(layer) if layer.is_project => Source::Project(layer),
        Some(_) => Source::User,
        None if number == 0 => Source::BuiltIn,
        None => Source::Other,
    };
    let namesakes = policy.guard.rules().list().into_iter().filter(|(_, listed)| listed.id == rule);
    let sources: Vec<_> = namesakes.map(|(number, _)| source(number)).collect();
    if sources.is_empty() { vec![Source::Other] } else { sources }
}

/// Whether each of the rule's conditions is about paths, and names only such as are relative to a project.
pub fn is_about_project_files(policy: &Policy, rule: &str) -> bool {
    let is_relative = |pattern: &&str| pattern.starts_with("{project}") || !pattern.starts_with(['/', '~', '{']);
    policy.guard.rules().conditions(rule).iter().all(|condition| {
        let keys: Value = serde_json::from_str(condition).unwrap_or_default();
        let patterns: Vec<_> = PATH_KEYS.iter().flat_map(|key| strings(&keys[key])).collect();
        !patterns.is_empty() && patterns.iter().all(is_relative)
    })
}

fn strings(one_or_many: &Value) -> impl Iterator<Item = &str> {
    one_or_many.as_array().into_iter().flatten().chain([one_or_many]).filter_map(Value::as_str)
}
