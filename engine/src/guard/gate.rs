//! The gates in force, and the changes that they cover. The judge follows them through a turn.

use super::places::Places;
use super::rule::{Effect, GATE, Gate, Row};
use super::{Guard, Level, effects, settings};
use crate::host::Host;
use crate::paths::is_within;
use crate::shell::{Invocation, is_known};
use crate::table;

/// What tools leave among the sources. Tidying it away changes nothing.
const LITTER: [&str; 6] = ["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", "node_modules", ".DS_Store"];

pub struct ActiveGate {
    pub id: String,
    pub level: Level,
    pub when: Gate,
}

impl Guard {
    #[doc(hidden)]
    pub fn has_gates(&self) -> bool {
        !self.gates().is_empty()
    }

    /// Whether `id` names a gate, in force or not.
    pub(crate) fn is_gate(&self, id: &str) -> bool {
        let has_id = |stored: &str| serde_json::from_str::<Row<'_, Gate>>(stored).is_ok_and(|row| row.rule == id);
        self.tables().flat_map(|table| table::find(table, GATE)).any(has_id)
    }

    pub(crate) fn gates(&self) -> Vec<ActiveGate> {
        let active = |stored: &str| {
            let row: Row<'_, Gate> = serde_json::from_str(stored).ok()?;
            let level = settings::level(&self.settings, row.rule, row.pack, row.level, row.on)?;
            Some(ActiveGate { id: row.rule.to_owned(), level, when: row.when })
        };
        self.tables().flat_map(|table| table::find(table, GATE)).filter_map(active).collect()
    }
}

/// The files that `run` changes and `gate` covers. A relative pattern covers nothing outside the project.
pub fn changed_files(run: &Invocation, host: &dyn Host, gate: &Gate) -> Vec<String> {
    let places = Places::new(host);
    let mut targets = effects::of(run, host);
    targets.retain(|target| {
        let covers = |pattern: &String| {
            (pattern.starts_with(['/', '~', '{']) || is_within(&target.path, host.project()))
                && places.may_match(pattern, target)
        };
        !matches!(target.effect, Effect::Disarm | Effect::PermissionsTree)
            && !target.path.split('/').any(|name| LITTER.contains(&name) || name.ends_with(".pyc"))
            && !run.remote
            && !target.if_empty
            && is_known(&target.path)
            && gate.changed.iter().any(covers)
            && !gate.unless_changed.iter().any(|pattern| places.covers(pattern, target))
    });
    targets.into_iter().map(|target| target.path).collect()
}
