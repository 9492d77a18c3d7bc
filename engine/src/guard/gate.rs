//! The changes that a gate covers. The stop judge follows them through a turn.

use super::effects::Target;
use super::evidence::is_in_cache;
use super::places::Places;
use crate::host::Host;
use crate::paths::is_within;
use crate::rules::format::{Effect, Gate};
use crate::shell::is_known;

/// The last of `targets` that `gate` covers. A relative pattern covers nothing outside the project.
pub fn covered_change<'t>(targets: &'t [Target], gate: &Gate, host: &dyn Host) -> Option<&'t str> {
    let places = Places::new(host);
    let is_covered = |target: &&Target| {
        let is_in_project = is_within(&target.path, host.project());
        let covers = |pattern: &String| {
            (is_in_project || pattern.starts_with(['/', '~', '{'])) && places.may_match(pattern, target)
        };
        !matches!(target.effect, Effect::Disarm | Effect::PermissionsTree)
            && !is_in_cache(&target.path, host.project())
            && !target.if_empty
            && is_known(&target.path)
            && gate.changed.iter().any(covers)
            && !gate.unless_changed.iter().any(|pattern| places.covers(pattern, target))
    };
    targets.iter().rfind(is_covered).map(|target| &*target.path)
}
