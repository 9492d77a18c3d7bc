//! The rules in force: compiled packs, and the settings that switch them.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::format::{CommandCheck, Condition, Gate, Kind, Level, Note, RuleInfo};
use super::index::{self, CHECK, GATE, INFO, NOTE, Row};
use super::pack::Validator;
use super::settings::{self, Setting};
use super::{pack, validate, validate_steps};
use crate::accents::composed;
use crate::problem::Problem;
use crate::table;

static BUILT_IN: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/rules.table"));

const VALIDATOR: Validator = Validator { condition: validate::condition, steps: validate_steps::steps };

/// The default holds the built-in packs.
#[derive(Clone, Default)]
pub struct RuleSet {
    added: Vec<Arc<dyn AsRef<[u8]> + Send + Sync>>,
    settings: Vec<Setting>,
}

/// A condition of a rule that is switched on.
pub struct Candidate<'a> {
    pub rule: &'a str,
    pub level: Level,
    pub condition: Condition,
    /// The condition is a gate's `before`.
    pub is_gate: bool,
    table: &'a [u8],
}

/// A gate, check or note that is switched on.
pub struct Active<T> {
    pub id: String,
    pub level: Level,
    /// The number of the [`add`](RuleSet::add) that brought it.
    pub source: usize,
    pub when: T,
}

impl Candidate<'_> {
    pub fn info(&self) -> Option<RuleInfo> {
        info(self.table, self.rule)
    }

    pub fn is_built_in(&self) -> bool {
        std::ptr::eq(self.table, BUILT_IN)
    }
}

impl RuleSet {
    /// Compiles packs, each a name and its TOML, for [`add`](Self::add). A faulty rule is left out,
    /// and reported with the index of its pack.
    pub fn compile(packs: &[(String, String)]) -> (String, Vec<(usize, Problem)>) {
        let (mut rows, mut problems, mut ids) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (number, (name, text)) in packs.iter().enumerate() {
            let text = composed(text.trim_start_matches('\u{feff}'));
            let (rules, found) = pack::read(&composed(name), &text, &VALIDATOR);
            problems.extend(found.into_iter().map(|problem| (number, problem)));
            for rule in &rules {
                let RuleInfo { id, line, .. } = &rule.info;
                let is_new = info(BUILT_IN, id).is_none() && ids.insert(id.clone());
                if is_new {
                    rows.extend(index::rows(rule));
                } else {
                    let message = format!("another rule already has the id `{id}`");
                    problems.push((number, Problem { line: *line, message }));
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
    pub fn list(&self) -> Vec<(usize, RuleInfo)> {
        let infos = |table| table::rows_under(table, INFO).filter_map(|(_, json)| serde_json::from_str(json).ok());
        self.tables().enumerate().flat_map(|(number, table)| infos(table).map(move |info| (number, info))).collect()
    }

    /// Whether there is a rule or pack for `setting` to act on.
    pub fn knows(&self, setting: &Setting) -> bool {
        let name = composed(&setting.name);
        if !setting.is_pack {
            return self.tables().any(|table| info(table, &name).is_some());
        }
        let pack = format!("\"pack\":\"{name}\"");
        self.tables().any(|table| memchr::memmem::find(table, pack.as_bytes()).is_some())
    }

    /// The level of `rule` after the settings, or `None` if it is off.
    pub fn level(&self, rule: &RuleInfo) -> Option<Level> {
        settings::level(&self.settings, &rule.id, &rule.pack, rule.level, rule.on_by_default)
    }

    /// The conditions of the rule `id`, each as a JSON object of its keys.
    pub fn conditions(&self, id: &str) -> Vec<String> {
        let stored = self.tables().flat_map(|table| table::rows_under(table, ""));
        // A gate's `before` is stored again under the keys that reach it.
        let is_gate = self.tables().find_map(|table| info(table, id)).is_some_and(|rule| rule.kind == Kind::Gate);
        let stored = stored.filter(|(key, _)| !is_gate || *key == GATE);
        let rows = stored.filter_map(|(_, value)| serde_json::from_str(value.split_once('\t')?.1).ok());
        let of_rule = rows.filter(|row: &Row<'_, &RawValue>| row.rule == id);
        of_rule.map(|row| row.when.get().to_owned()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn gates(&self) -> Vec<Active<Gate>> {
        self.active(GATE)
    }

    pub fn has_gates(&self) -> bool {
        !self.active::<&RawValue>(GATE).is_empty()
    }

    /// In the order of their packs and lines.
    pub fn checks(&self) -> Vec<Active<CommandCheck>> {
        self.in_written_order(self.active(CHECK))
    }

    pub fn notes(&self) -> Vec<Active<Note>> {
        self.in_written_order(self.active(NOTE))
    }

    /// One that is off is not decoded.
    fn active<'a, T: Deserialize<'a>>(&'a self, key: &'a str) -> Vec<Active<T>> {
        let active = |source: usize, json: &'a str| {
            let row: Row<'_, &RawValue> = serde_json::from_str(json).ok()?;
            let level = self.row_level(&row)?;
            Some(Active { id: row.rule.to_owned(), level, source, when: serde_json::from_str(row.when.get()).ok()? })
        };
        let stored = self.tables().enumerate().flat_map(|(at, table)| table::find(table, key).map(move |it| (at, it)));
        stored.filter_map(|(source, json)| active(source, json)).collect()
    }

    fn in_written_order<T>(&self, mut all: Vec<Active<T>>) -> Vec<Active<T>> {
        let place = |it: &Active<T>| info(self.tables().nth(it.source)?, &it.id).map(|rule| (rule.pack, rule.line));
        all.sort_by_cached_key(|it| (it.source, place(it)));
        all
    }

    /// The conditions under any of `keys` whose prefilter `passes`. Only those are decoded.
    pub(crate) fn candidates<'a>(
        &'a self,
        keys: &'a [impl AsRef<str>],
        passes: impl Fn(&str) -> bool + Copy + 'a,
    ) -> impl Iterator<Item = Candidate<'a>> {
        self.tables().flat_map(move |table| {
            let stored = keys.iter().flat_map(move |key| table::find_bytes(table, key.as_ref()));
            stored.filter_map(move |value| {
                let (prefilter, json) = value.split_at(memchr::memchr(b'\t', value)?);
                if !passes(str::from_utf8(prefilter).ok()?) {
                    return None;
                }
                let row: Row<'_, Condition> = serde_json::from_slice(json).ok()?;
                Some(Candidate {
                    rule: row.rule,
                    level: self.row_level(&row)?,
                    condition: row.when,
                    is_gate: row.gate,
                    table,
                })
            })
        })
    }

    /// Every condition of the added rules that are on. One that several keys reach comes once for each.
    #[cfg(feature = "binary")]
    pub(crate) fn added_conditions(&self) -> impl Iterator<Item = Candidate<'_>> {
        self.tables().skip(1).flat_map(move |table| {
            let rows = table::rows_under(table, "").filter(|(key, _)| ![GATE, CHECK, NOTE].contains(key));
            rows.filter_map(move |(_, value)| {
                let row: Row<'_, Condition> = serde_json::from_str(value.split_once('\t')?.1).ok()?;
                let level = self.row_level(&row).filter(|_| !row.gate)?;
                Some(Candidate { rule: row.rule, level, condition: row.when, is_gate: false, table })
            })
        })
    }

    fn row_level<When>(&self, row: &Row<'_, When>) -> Option<Level> {
        settings::level(&self.settings, row.rule, row.pack, row.level, row.on)
    }

    fn tables(&self) -> impl Iterator<Item = &[u8]> {
        [BUILT_IN].into_iter().chain(self.added.iter().map(|table| (**table).as_ref()))
    }
}

fn info(table: &[u8], id: &str) -> Option<RuleInfo> {
    table::find(table, &format!("{INFO}{id}")).find_map(|json| serde_json::from_str(json).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_packs_pass_the_checks_that_users_rules_get() {
        for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/packs")).unwrap() {
            let path = file.unwrap().path();
            let (_, problems) = pack::read("pack", &std::fs::read_to_string(&path).unwrap(), &VALIDATOR);
            assert_eq!(problems, [], "{}", path.display());
        }
    }
}
