//! Reads a pack, which is one TOML file of rules.
//!
//! The build script uses this too, so built-in packs and users' packs cannot drift apart.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::format::{
    Body, CommandCheck, Condition, Example, Gate, Kind, Level, Many, Note, Rule, RuleInfo, TextOr, is_name,
};
use super::values::stated_keys;
use crate::problem::{Problem, problem_at, toml_problem, unknown};

const VERSION: u32 = 1;
const RULE_KEYS: [&str; 6] = ["id", "level", "reason", "instead", "match", "not_match"];
/// What gates, checks and notes have beside their own keys.
const COMMON_KEYS: [&str; 4] = ["id", "level", "match", "not_match"];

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
    #[serde(rename = "check")]
    #[cfg_attr(test, schemars(with = "Option<Vec<schema::CheckTable>>"))]
    _checks: Option<Vec<IgnoredAny>>,
    #[serde(rename = "note")]
    #[cfg_attr(test, schemars(with = "Option<Vec<schema::NoteTable>>"))]
    _notes: Option<Vec<IgnoredAny>>,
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
    /// Calls that must fire the rule. For a gate, turns that it must hold, with a call on each line.
    #[serde(default, rename = "match")]
    must_match: Many<TextOr<Example>>,
    /// Calls or turns that must not.
    #[serde(default, rename = "not_match")]
    must_not_match: Many<TextOr<Example>>,
}

/// The key that is at fault, and why.
pub type Fault = (&'static str, String);

/// Finds what the schema cannot.
pub struct Validator {
    pub condition: fn(&Condition) -> Result<(), Fault>,
    pub steps: fn(&Body) -> Result<(), Fault>,
}

type Table<'i> = Spanned<DeTable<'i>>;

struct Reader<'a> {
    name: &'a str,
    text: &'a str,
    validate: &'a Validator,
}

/// The sound rules of the pack `name`, and what is wrong with the others.
pub fn read(name: &str, text: &str, validate: &Validator) -> (Vec<Rule>, Vec<Problem>) {
    let reader = Reader { name, text, validate };
    let (keys, tables) = match reader.pack() {
        Ok(pack) => pack,
        Err(problem) => return (Vec::new(), vec![problem]),
    };
    let (mut rules, mut problems) = (Vec::<Rule>::new(), Vec::new());
    for (kind, table) in tables {
        match reader.rule(kind, table, &keys) {
            Ok(rule) => rules.push(rule),
            Err(problem) => problems.push(problem),
        }
    }
    (rules, problems)
}

impl<'a> Reader<'a> {
    fn pack(&self) -> Result<(PackKeys, Vec<(Kind, Table<'a>)>), Problem> {
        let mut document = DeTable::parse(self.text).map_err(|error| toml_problem(self.text, &error))?;
        let mut tables = Vec::new();
        for kind in Kind::ALL {
            tables.extend(self.tables(document.get_mut(), kind.name())?.into_iter().map(|table| (kind, table)));
        }
        let keys: PackKeys = self.decode(document)?;
        match &keys.version {
            Some(version) if *version.get_ref() != VERSION => {
                let message = format!(
                    "version {} is not one that this checkrein reads; it reads version {VERSION}",
                    version.get_ref()
                );
                Err(problem_at(self.text, version.span().start, message))
            }
            _ => Ok((keys, tables)),
        }
    }

    fn rule(&self, kind: Kind, table: Table<'a>, pack: &PackKeys) -> Result<Rule, Problem> {
        let mut keys: RuleKeys = self.decode(table.clone())?;
        let body = match kind {
            Kind::Rule => Body::Conditions(self.alternatives(table.clone())?),
            Kind::Gate => Body::Gate(Box::new(self.own_keys::<Gate>(table.clone(), &COMMON_KEYS)?)),
            Kind::Check => Body::Check(self.own_keys::<CommandCheck>(table.clone(), &COMMON_KEYS)?),
            Kind::Note => Body::Note(self.own_keys::<Note>(table.clone(), &COMMON_KEYS)?),
        };
        (self.validate.steps)(&body).map_err(|fault| self.located(&table, fault))?;
        keys.reason.get_or_insert_with(|| summary(&body));
        if let Body::Conditions(conditions) = &body
            && let [only] = &conditions[..]
            && !only.unless.is_empty()
            && keys.instead.is_empty()
        {
            keys.instead = format!("It passes with {}.", stated_keys(&only.unless));
        }
        if kind == Kind::Note {
            keys.level = Some(Level::Warn);
        }
        Ok(Rule { info: self.info(kind, keys, table.span().start, pack)?, body })
    }

    fn alternatives(&self, mut table: Table<'a>) -> Result<Vec<Condition>, Problem> {
        let mut alternatives = self.tables(table.get_mut(), "when")?;
        if alternatives.is_empty() {
            alternatives.push(Spanned::new(table.span(), DeTable::new()));
        }
        let condition = |mut alternative: Table<'a>| {
            for (key, value) in table.get_ref() {
                alternative.get_mut().entry(key.clone()).or_insert_with(|| value.clone());
            }
            let condition = self.own_keys::<Condition>(alternative.clone(), &RULE_KEYS)?.with_implied_keys();
            (self.validate.condition)(&condition).map(|()| condition).map_err(|fault| self.located(&alternative, fault))
        };
        let stray =
            alternatives.iter().flat_map(|it| it.get_ref().keys()).find(|key| RULE_KEYS.contains(&&**key.get_ref()));
        if let Some(key) = stray {
            let message = format!("`{}` belongs to the rule; put it above the first [[rule.when]]", key.get_ref());
            return Err(problem_at(self.text, key.span().start, message));
        }
        alternatives.into_iter().map(condition).collect()
    }

    fn info(&self, kind: Kind, keys: RuleKeys, start: usize, pack: &PackKeys) -> Result<RuleInfo, Problem> {
        let id = keys.id.filter(|id| is_name(id));
        let id = id.ok_or_else(|| {
            problem_at(self.text, start, "the rule needs an `id` made of letters, digits, `.` and `-`")
        })?;
        Ok(RuleInfo {
            reason: keys.reason.unwrap_or_default(),
            id,
            kind,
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

    /// Decodes all of `table` but the keys that are `shared` with other kinds.
    fn own_keys<T>(&self, mut table: Table<'a>, shared: &[&str]) -> Result<T, Problem>
    where
        T: Deserialize<'a> + Serialize + Default,
    {
        let known = serde_json::to_value(T::default()).unwrap_or_default();
        let known: Vec<&str> = known.as_object().into_iter().flat_map(|keys| keys.keys()).map(String::as_str).collect();
        shared.iter().for_each(|key| drop(table.get_mut().remove(*key)));
        if let Some(key) = table.get_ref().keys().find(|key| !known.contains(&&**key.get_ref())) {
            let allowed = known.iter().chain(shared).copied().chain((shared == RULE_KEYS).then_some("when"));
            return Err(problem_at(self.text, key.span().start, unknown("key", key.get_ref(), allowed)));
        }
        self.refuse_empty_lists(table.get_ref())?;
        self.decode(table)
    }

    /// An empty list would read as a key that is left out, which holds for everything.
    fn refuse_empty_lists(&self, table: &DeTable<'a>) -> Result<(), Problem> {
        for (key, value) in table {
            let items = value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items);
            if items.is_empty() && key.get_ref() != "unless_changed" {
                return Err(problem_at(self.text, key.span().start, format!("`{}` is an empty list", key.get_ref())));
            }
            if ["unless", "before", "after", "needs_call"].contains(&&**key.get_ref()) {
                items.iter().filter_map(|it| it.get_ref().as_table()).try_for_each(|it| self.refuse_empty_lists(it))?;
            }
        }
        Ok(())
    }

    fn located(&self, table: &Table<'a>, (key, message): Fault) -> Problem {
        problem_at(self.text, table.get_ref().get(key).map_or(table.span(), Spanned::span).start, message)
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

/// Stands in for a `reason`.
fn summary(body: &Body) -> String {
    match body {
        Body::Conditions(_) => "A rule that the user set does not allow this.".to_owned(),
        Body::Gate(gate) => match gate.run.first() {
            Some(run) if !gate.changed.is_empty() => {
                format!("After a change to {}, `{run}` must pass.", gate.changed.join(" or "))
            }
            Some(run) => format!("`{run}` must pass."),
            None => "A gate that the user set must be met.".to_owned(),
        },
        Body::Check(check) => format!("Runs `{}`.", check.run),
        Body::Note(note) => note.say.clone(),
    }
}

/// The reader takes each of these tables apart, and decodes the pieces.
#[cfg(test)]
#[expect(dead_code, reason = "only the shapes are used")]
mod schema {
    use schemars::generate::SchemaSettings;
    use schemars::{JsonSchema, Schema};

    use super::{CommandCheck, Condition, Gate, Note, PackKeys, RuleKeys};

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

    /// Holds the end of a turn, or a call, until something else has been done.
    #[derive(JsonSchema)]
    #[schemars(deny_unknown_fields, transform = without_instead, transform = with_a_need)]
    pub struct GateTable {
        #[serde(flatten)]
        keys: RuleKeys,
        #[serde(flatten)]
        gate: Gate,
    }

    /// A command that checkrein runs, and whose failure the agent is told of.
    #[derive(JsonSchema)]
    #[schemars(deny_unknown_fields, transform = without_instead, extend("required" = ["id", "run"]))]
    pub struct CheckTable {
        #[serde(flatten)]
        keys: RuleKeys,
        #[serde(flatten)]
        check: CommandCheck,
    }

    /// Context for the agent.
    #[derive(JsonSchema)]
    #[schemars(deny_unknown_fields, transform = without_instead, extend("required" = ["id", "say"]))]
    pub struct NoteTable {
        #[serde(flatten)]
        keys: RuleKeys,
        #[serde(flatten)]
        note: Note,
    }

    fn with_a_need(schema: &mut Schema) {
        let needs = ["run", "needs_change", "needs_call", "says", "unless_says", "prompt", "unless_prompt"];
        schema.insert("anyOf".to_owned(), needs.map(|key| serde_json::json!({ "required": [key] })).into());
    }

    fn without_instead(schema: &mut Schema) {
        schema.get_mut("properties").unwrap().as_object_mut().unwrap().remove("instead");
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
