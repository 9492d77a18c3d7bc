//! Reads a pack, which is one TOML file of rules.
//!
//! The build script uses this too, so built-in packs and users' packs cannot drift apart.

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::format::{Condition, Gate, Level, Many, Rule, RuleInfo, is_name};
use crate::problem::{Problem, problem_at, toml_problem, unknown};

const VERSION: u32 = 1;
const RULE_KEYS: [&str; 6] = ["id", "level", "reason", "instead", "match", "not_match"];
const GATE_KEYS: [&str; 8] = ["id", "level", "reason", "match", "not_match", "changed", "unless_changed", "run"];

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "checkrein rules"))]
#[serde(deny_unknown_fields)]
struct PackKeys {
    #[cfg_attr(test, schemars(with = "Option<u32>", extend("const" = VERSION)))]
    version: Option<Spanned<u32>>,
    #[serde(default)]
    description: String,
    /// The level of rules that state none.
    level: Option<Level>,
    /// Whether the pack is on without being named in config.toml.
    enabled: Option<bool>,
    #[serde(rename = "rule")]
    #[cfg_attr(test, schemars(with = "Option<Vec<schema::RuleTable>>"))]
    _rules: Option<Vec<IgnoredAny>>,
    #[serde(rename = "gate")]
    #[cfg_attr(test, schemars(with = "Option<Vec<schema::GateTable>>"))]
    _gates: Option<Vec<IgnoredAny>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct RuleKeys {
    /// A stable name, shown in denials and feedback, and used in config.toml.
    #[cfg_attr(test, schemars(with = "String"))]
    id: Option<String>,
    level: Option<Level>,
    /// What would be lost.
    reason: Option<String>,
    /// The safe way to the same end.
    #[serde(default)]
    instead: String,
    /// Commands that must fire the rule. For a gate, turns that it must hold, with a call on each line.
    #[serde(default, rename = "match")]
    must_match: Many,
    /// Commands or turns that must not.
    #[serde(default, rename = "not_match")]
    must_not_match: Many,
}

/// Finds what the schema cannot. A fault is the key it is in, and a message.
pub type Validator<'a> = &'a dyn Fn(&Condition) -> Result<(), (&'static str, String)>;

type Table<'i> = Spanned<DeTable<'i>>;

struct Reader<'a> {
    name: &'a str,
    text: &'a str,
    validate: Validator<'a>,
}

/// The sound rules of the pack `name`, and what is wrong with the others.
pub fn read(name: &str, text: &str, validate: Validator<'_>) -> (Vec<Rule>, Vec<Problem>) {
    let reader = Reader { name, text, validate };
    let (keys, rule_tables, gate_tables) = match reader.pack() {
        Ok(pack) => pack,
        Err(problem) => return (Vec::new(), vec![problem]),
    };
    let (mut rules, mut problems) = (Vec::<Rule>::new(), Vec::new());
    let gates = gate_tables.into_iter().map(|table| reader.gate(table, &keys));
    for rule in rule_tables.into_iter().map(|table| reader.rule(table, &keys)).chain(gates) {
        match rule {
            Ok(rule) => rules.push(rule),
            Err(problem) => problems.push(problem),
        }
    }
    (rules, problems)
}

impl<'a> Reader<'a> {
    fn pack(&self) -> Result<(PackKeys, Vec<Table<'a>>, Vec<Table<'a>>), Problem> {
        let mut document = DeTable::parse(self.text).map_err(|error| toml_problem(self.text, &error))?;
        let rules = self.tables(document.get_mut(), "rule")?;
        let gates = self.tables(document.get_mut(), "gate")?;
        let keys: PackKeys = self.decode(document)?;
        match &keys.version {
            Some(version) if *version.get_ref() != VERSION => {
                let message = format!(
                    "version {} is not one that this checkrein reads; it reads version {VERSION}",
                    version.get_ref()
                );
                Err(problem_at(self.text, version.span().start, message))
            }
            _ => Ok((keys, rules, gates)),
        }
    }

    fn rule(&self, mut table: Table<'a>, pack: &PackKeys) -> Result<Rule, Problem> {
        let start = table.span().start;
        let keys: RuleKeys = self.decode(table.clone())?;
        let mut alternatives = self.tables(table.get_mut(), "when")?;
        if alternatives.is_empty() {
            alternatives.push(Spanned::new(table.span(), DeTable::new()));
        }
        let mut conditions = Vec::new();
        for mut alternative in alternatives {
            for (key, value) in table.get_ref().iter().filter(|(key, _)| !RULE_KEYS.contains(&&**key.get_ref())) {
                alternative.get_mut().entry(key.clone()).or_insert_with(|| value.clone());
            }
            conditions.push(self.condition(alternative)?);
        }
        Ok(Rule { info: self.info(keys, start, pack)?, conditions, gate: None })
    }

    fn gate(&self, table: Table<'a>, pack: &PackKeys) -> Result<Rule, Problem> {
        let start = table.span().start;
        let at = |key: &str, message: String| {
            problem_at(self.text, table.get_ref().get(key).map_or(start, |value| value.span().start), message)
        };
        if let Some(key) = table.get_ref().keys().map(|key| &**key.get_ref()).find(|key| !GATE_KEYS.contains(key)) {
            return Err(at(key, unknown("key", key, GATE_KEYS)));
        }
        let (mut keys, gate): (RuleKeys, Gate) = (self.decode(table.clone())?, self.decode(table.clone())?);
        let Some(command) = gate.run.first().filter(|_| !gate.changed.is_empty()) else {
            return Err(at("", "a gate needs `changed`, the files that it covers, and `run`, its command".to_owned()));
        };
        let paths =
            Condition { path: gate.changed.clone(), unless_path: gate.unless_changed.clone(), ..Condition::default() };
        (self.validate)(&paths).map_err(|(key, message)| at(&key.replace("path", "changed"), message))?;
        keys.reason
            .get_or_insert_with(|| format!("After a change to {}, `{command}` must pass.", gate.changed.join(" or ")));
        Ok(Rule { info: self.info(keys, start, pack)?, conditions: Vec::new(), gate: Some(gate) })
    }

    fn info(&self, keys: RuleKeys, start: usize, pack: &PackKeys) -> Result<RuleInfo, Problem> {
        let id = keys.id.filter(|id| is_name(id));
        let id = id.ok_or_else(|| {
            problem_at(self.text, start, "the rule needs an `id` made of letters, digits, `.` and `-`")
        })?;
        Ok(RuleInfo {
            reason: keys.reason.unwrap_or_else(|| "A rule that the user set does not allow this.".to_owned()),
            id,
            pack: self.name.replace(|character: char| character.is_control() || "\"\\".contains(character), "_"),
            pack_description: pack.description.clone(),
            level: keys.level.or(pack.level).unwrap_or(Level::Deny),
            on_by_default: pack.enabled.unwrap_or(true),
            instead: keys.instead,
            line: problem_at(self.text, start, "").line,
            must_match: keys.must_match.0,
            must_not_match: keys.must_not_match.0,
        })
    }

    fn condition(&self, table: Table<'a>) -> Result<Condition, Problem> {
        let known = serde_json::to_value(Condition::default()).unwrap_or_default();
        let known: Vec<&str> = known.as_object().into_iter().flat_map(|keys| keys.keys()).map(String::as_str).collect();
        for (key, value) in table.get_ref() {
            let (name, at) = (&**key.get_ref(), key.span().start);
            if !known.contains(&name) {
                let allowed = known.iter().copied().chain(RULE_KEYS).chain(["when"]);
                return Err(problem_at(self.text, at, unknown("key", name, allowed)));
            }
            if value.get_ref().as_array().is_some_and(|items| items.is_empty()) {
                return Err(problem_at(self.text, at, format!("`{name}` is an empty list")));
            }
        }
        let condition = self.decode(table.clone())?;
        (self.validate)(&condition).map(|()| condition).map_err(|(key, message)| {
            problem_at(self.text, table.get_ref().get(key).map_or(table.span(), Spanned::span).start, message)
        })
    }

    /// Takes the array of tables `key` out of `parent`.
    fn tables(&self, parent: &mut DeTable<'a>, key: &str) -> Result<Vec<Table<'a>>, Problem> {
        let Some(value) = parent.remove(key) else { return Ok(Vec::new()) };
        let header = if key == "when" { "rule.when" } else { key };
        let misshapen = problem_at(self.text, value.span().start, format!("start each `{key}` with [[{header}]]"));
        let DeValue::Array(items) = value.into_inner() else { return Err(misshapen) };
        let table = |item: Spanned<DeValue<'a>>| match (item.span(), item.into_inner()) {
            (span, DeValue::Table(table)) => Ok(Spanned::new(span, table)),
            _ => Err(misshapen.clone()),
        };
        items.into_iter().map(table).collect()
    }

    fn decode<T: Deserialize<'a>>(&self, table: Table<'a>) -> Result<T, Problem> {
        T::deserialize(Deserializer::from(table)).map_err(|error| toml_problem(self.text, &error))
    }
}

/// The reader takes each of these tables apart, and decodes the pieces.
#[cfg(test)]
#[expect(dead_code, reason = "only the shapes are used")]
mod schema {
    use schemars::generate::SchemaSettings;
    use schemars::{JsonSchema, Schema};

    use super::{Condition, GATE_KEYS, Gate, PackKeys, RuleKeys};

    /// Stops a call for which all of its keys hold.
    #[derive(JsonSchema)]
    #[serde(deny_unknown_fields)]
    pub struct RuleTable {
        #[serde(flatten)]
        keys: RuleKeys,
        #[serde(flatten)]
        condition: Condition,
        /// Alternative conditions, each on top of the rule's own keys.
        when: Option<Vec<Condition>>,
    }

    /// Holds a turn that changed certain files until a command has succeeded.
    #[derive(JsonSchema)]
    #[schemars(deny_unknown_fields, transform = only_gate_keys, extend("required" = ["id", "changed", "run"]))]
    pub struct GateTable {
        #[serde(flatten)]
        keys: RuleKeys,
        #[serde(flatten)]
        gate: Gate,
    }

    fn only_gate_keys(schema: &mut Schema) {
        let keys = schema.get_mut("properties").unwrap().as_object_mut().unwrap();
        keys.retain(|key, _| GATE_KEYS.contains(&key.as_str()));
    }

    #[test]
    fn the_schema_in_the_docs_is_current() {
        let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<PackKeys>();
        let (path, text) = ("../hooks/schema/rules.json", format!("{:#}\n", schema.as_value()));
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(path, &text).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == text, "run `UPDATE_DOCS=1 cargo test docs`");
    }
}
