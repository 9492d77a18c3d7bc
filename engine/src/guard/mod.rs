//! Judges each invocation of a command against the rules that can apply to it.

mod checks;
mod clues;
mod condition;
mod effects;
mod evidence;
mod examples;
mod gate;
mod pack;
mod patterns;
mod places;
mod rule;
mod settings;
mod validate;
mod verdict;

use std::sync::Arc;

use serde_json::value::RawValue;

use crate::accents::composed;
use crate::command::Command;
use crate::limits::Limit;
use crate::problem::Problem;
use crate::table;
use condition::Judge;
pub(crate) use examples::{ExampleHost, file_tool};
pub(crate) use gate::{ActiveGate, changed_files};
use rule::{ABOUT, ANY_EFFECT, ANY_PROGRAM, Condition, Row, VARIABLE};
pub use rule::{Level, RuleInfo};
pub use settings::{Setting, Switch};
pub use verdict::{Finding, Verdict};

static BUILT_IN: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/rules.table"));

/// A set of rules. The default holds the built-in packs.
#[derive(Clone, Default)]
pub struct Guard {
    added: Vec<Arc<dyn AsRef<[u8]> + Send + Sync>>,
    settings: Vec<Setting>,
}

impl Guard {
    /// Every rule that `command` breaks.
    pub fn judge(&self, command: &Command<'_>) -> Verdict {
        let mut verdict = Verdict::default();
        if let Some(limit) = command.resolution.exceeded {
            verdict.add(past(limit));
            return verdict;
        }
        let judge = Judge::new(command.host, &command.resolution.invocations);
        for (index, invocation) in command.resolution.invocations.iter().enumerate() {
            if invocation.arguments.asks_for_help() && invocation.writes.is_empty() {
                continue;
            }
            let (targets, span) = (effects::of(invocation, command.host), invocation.span.range());
            let first_words =
                invocation.arguments.positional().take(1 + invocation.arguments.doubtful_operands.min(16));
            let variables = invocation.environment.keys().map(|name| format!("{VARIABLE}{name}"));
            let program = composed(&invocation.program);
            let longer: Vec<_> =
                first_words.map(|word| format!("{program} {}", composed(word))).chain(variables).collect();
            let named = [&*program].into_iter().chain(longer.iter().map(String::as_str));
            let keys = named
                .filter(|key| !key.starts_with(ABOUT) && ![ANY_EFFECT, ANY_PROGRAM].contains(key))
                .chain([ANY_PROGRAM])
                .chain((!targets.is_empty()).then_some(ANY_EFFECT));
            let rows = self.tables().flat_map(|table| {
                keys.clone().flat_map(move |key| table::find_bytes(table, key).map(move |row| (table, row)))
            });
            for (table, stored) in rows {
                if let Some((clues, json)) =
                    stored.iter().position(|byte| *byte == b'\t').map(|tab| stored.split_at(tab))
                    && let Ok(clues) = std::str::from_utf8(clues)
                    && condition::has_clue(invocation, clues)
                    && let Ok(row) = serde_json::from_slice::<Row<'_, Condition>>(json)
                    && let Some(level) = settings::level(&self.settings, row.rule, row.pack, row.level, row.on)
                    && !verdict.has(row.rule, level, &span)
                    && let Some(detail) = judge.holds(&row.when, index, &targets)
                    && let Some(RuleInfo { id, reason, instead, .. }) = about(table, row.rule)
                {
                    verdict.add(Finding { rule: id, level, reason, detail, instead, span: span.clone() });
                }
            }
        }
        verdict
    }

    fn tables(&self) -> impl Iterator<Item = &[u8]> {
        [BUILT_IN].into_iter().chain(self.added.iter().map(|table| (**table).as_ref()))
    }
}

/// What the binary needs for its layers of configuration and its cache.
#[doc(hidden)]
impl Guard {
    /// Compiles packs, each a name and its TOML, for [`add`](Self::add). A faulty rule is left out,
    /// and reported with the index of its pack.
    pub fn compile(packs: &[(String, String)]) -> (String, Vec<(usize, Problem)>) {
        let (mut rows, mut problems, mut ids) = (Vec::new(), Vec::new(), std::collections::BTreeSet::new());
        for (index, (name, text)) in packs.iter().enumerate() {
            let text = composed(text.trim_start_matches('\u{feff}'));
            let (rules, found) = pack::read(&composed(name), &text, &validate::validate);
            problems.extend(found.into_iter().map(|problem| (index, problem)));
            for rule in &rules {
                let RuleInfo { id, line, .. } = &rule.about;
                let is_new = about(BUILT_IN, id).is_none() && ids.insert(id.clone());
                let taken = (!is_new).then(|| format!("another rule already has the id `{id}`"));
                match taken.or_else(|| rule.gate.as_ref().and_then(examples::unrunnable)) {
                    Some(message) => problems.push((index, Problem { line: *line, message })),
                    None => rows.extend(pack::rows(rule)),
                }
            }
        }
        (table::build(rows), problems)
    }

    pub fn add(&mut self, compiled: impl AsRef<[u8]> + Send + Sync + 'static) {
        self.added.push(Arc::new(compiled));
    }

    /// Later settings override earlier ones.
    pub fn configure(&mut self, setting: Setting) {
        self.settings.push(Setting { name: composed(&setting.name).into_owned(), ..setting });
    }

    /// Every rule, with the number of the [`add`](Self::add) that brought it, or 0 if it is built in.
    pub fn rules(&self) -> Vec<(usize, RuleInfo)> {
        let described = |table| table::rows_under(table, ABOUT).filter_map(|(_, json)| serde_json::from_str(json).ok());
        self.tables()
            .enumerate()
            .flat_map(|(number, table)| described(table).map(move |about| (number, about)))
            .collect()
    }

    /// Whether there is a rule or pack for `setting` to act on.
    pub fn knows(&self, setting: &Setting) -> bool {
        let name = composed(&setting.name);
        let pack = format!("\"pack\":\"{name}\"");
        self.tables().any(|table| {
            if setting.is_pack {
                memchr::memmem::find(table, pack.as_bytes()).is_some()
            } else {
                about(table, &name).is_some()
            }
        })
    }

    /// The level of `rule` after the settings, or `None` if it is off.
    pub fn level(&self, rule: &RuleInfo) -> Option<Level> {
        settings::level(&self.settings, &rule.id, &rule.pack, rule.level, rule.on_by_default)
    }

    /// The conditions of the rule `id`, each as a JSON object of its keys.
    pub fn conditions(&self, id: &str) -> Vec<String> {
        let rows = self
            .tables()
            .flat_map(|table| table::rows_under(table, ""))
            .filter_map(|(_, stored)| serde_json::from_str::<Row<'_, &RawValue>>(stored.split_once('\t')?.1).ok());
        let mut conditions: Vec<String> =
            rows.filter(|row| row.rule == id).map(|row| row.when.get().to_owned()).collect();
        conditions.sort();
        conditions.dedup();
        conditions
    }
}

fn about(table: &[u8], id: &str) -> Option<RuleInfo> {
    table::find(table, &format!("{ABOUT}{id}")).find_map(|json| serde_json::from_str(json).ok())
}

fn past(limit: Limit) -> Finding {
    Finding {
        rule: "limit".to_owned(),
        level: Level::Deny,
        reason: format!("The command is past {limit}, so it cannot be checked."),
        detail: String::new(),
        instead: "Split it into smaller commands, and write large content with the file tools.".to_owned(),
        span: 0..0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_packs_pass_the_checks_that_users_rules_get() {
        for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/packs")).unwrap() {
            let path = file.unwrap().path();
            let (_, problems) = pack::read("pack", &std::fs::read_to_string(&path).unwrap(), &validate::validate);
            assert_eq!(problems, [], "{}", path.display());
        }
    }
}
