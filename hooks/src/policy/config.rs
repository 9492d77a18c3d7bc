//! `config.toml`.

use std::path::Path;

use checkrein_engine::binary::rules::{Setting, Switch};
use checkrein_engine::binary::text::{problem_at, toml_problem, unknown};
use checkrein_engine::{Level, Problem};
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::problem::located;
use super::services::{Model, Notify, Predictor};
use crate::sys::files;

const VERSION: u32 = 1;
const LARGEST: u64 = 1 << 20;
const OFF_WORDS: [&str; 4] = ["off", "0", "false", "no"];
const ON_WORDS: [&str; 4] = ["on", "1", "true", "yes"];
const SWITCHES: [(&str, Switch); 5] = [
    ("off", Switch::Off),
    ("on", Switch::On),
    ("warn", Switch::To(Level::Warn)),
    ("ask", Switch::To(Level::Ask)),
    ("deny", Switch::To(Level::Deny)),
];

#[derive(Default)]
pub struct Config {
    pub fails_closed: bool,
    pub saves_nothing: bool,
    pub omits_arguments: bool,
    pub graphs: Vec<String>,
    /// Packs before rules, so that a rule's own setting wins. Each has its line.
    pub settings: Vec<(Setting, usize)>,
    pub judge: Option<JudgeMode>,
    pub model: Option<Model>,
    pub notify: Option<Notify>,
    pub predictor: Option<Predictor>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum JudgeMode {
    Off,
    #[default]
    On,
    /// Also pushes on "Want me to…?".
    Strict,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "checkrein config.toml"))]
#[serde(deny_unknown_fields)]
struct Keys {
    #[cfg_attr(test, schemars(with = "Option<u32>", extend("const" = VERSION)))]
    version: Option<Spanned<u32>>,
    /// What a fault of checkrein's own does to the call.
    fail: Option<Fail>,
    /// Whether what a call destroys is saved for `undo`.
    #[serde(default, deserialize_with = "switch")]
    #[cfg_attr(test, schemars(schema_with = "schema::switch"))]
    save: Option<bool>,
    /// Whether the arguments of a call that simply passes are recorded.
    #[serde(default, deserialize_with = "switch")]
    #[cfg_attr(test, schemars(schema_with = "schema::switch"))]
    log_arguments: Option<bool>,
    /// Starter graphs, folders of concepts and thesaurus JSON files.
    #[serde(default)]
    kg: Vec<String>,
    /// Switches packs on or off, or sets the level of all their rules.
    #[serde(rename = "packs")]
    #[cfg_attr(test, schemars(with = "Option<schema::Switches>"))]
    _packs: Option<toml::Table>,
    /// Switches rules on or off, or sets their level.
    #[serde(rename = "rules")]
    #[cfg_attr(test, schemars(with = "Option<schema::Switches>"))]
    _rules: Option<toml::Table>,
    /// Whether an agent that stops early is pushed on.
    #[serde(default, deserialize_with = "mode_or_switch")]
    #[cfg_attr(test, schemars(schema_with = "schema::judge_mode"))]
    judge: Option<JudgeMode>,
    /// A model that judges stops in place of the offline judge.
    #[cfg_attr(test, schemars(with = "Option<Model>"))]
    model: Option<Spanned<Model>>,
    /// A command to run when an API error ends a turn.
    notify: Option<Notify>,
    /// How a loop calls its predictor.
    #[cfg_attr(test, schemars(with = "Option<Predictor>"))]
    predictor: Option<Spanned<Predictor>>,
}

/// `judge = false` reads as it does under `[rules]`.
fn mode_or_switch<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<JudgeMode>, D::Error> {
    let mode = match toml::Value::deserialize(deserializer)? {
        toml::Value::Boolean(is_on) => Ok(if is_on { JudgeMode::On } else { JudgeMode::Off }),
        other => JudgeMode::parse(other.as_str().unwrap_or(other.type_str())),
    };
    mode.map(Some).map_err(serde::de::Error::custom)
}

fn switch<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<bool>, D::Error> {
    let value = toml::Value::deserialize(deserializer)?;
    match (value.as_bool(), value.as_str().unwrap_or(value.type_str())) {
        (Some(true), _) | (_, "on") => Ok(Some(true)),
        (Some(false), _) | (_, "off") => Ok(Some(false)),
        (_, word) => Err(serde::de::Error::custom(unknown("value", word, ["on", "off"]))),
    }
}

impl JudgeMode {
    pub fn parse(word: &str) -> Result<JudgeMode, String> {
        match &*word.trim().to_lowercase() {
            word if OFF_WORDS.contains(&word) => Ok(JudgeMode::Off),
            word if ON_WORDS.contains(&word) => Ok(JudgeMode::On),
            "strict" => Ok(JudgeMode::Strict),
            _ => Err(unknown("value", word, ["on", "off", "strict"])),
        }
    }
}

#[derive(Deserialize, PartialEq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum Fail {
    Open,
    Closed,
}

impl Config {
    /// A missing file is an empty one. The error names the file and the line.
    pub fn load(path: &Path) -> Result<Config, String> {
        match files::if_present(files::read_lines(path, LARGEST)).map_err(|error| error.to_string())? {
            Some(text) => Config::parse(&text).map_err(|problem| located(path, &problem)),
            None => Ok(Config::default()),
        }
    }

    /// What is kept of a file with a mistake: the choices to fail closed, to save nothing, to log no arguments and
    /// to have no judge, which a typo must not undo.
    pub fn salvaged(path: &Path) -> Config {
        let text = files::read_lines(path, LARGEST).unwrap_or_default();
        let lines = || text.lines().filter_map(|line| Config::parse(line).ok());
        let judge = lines().find_map(|alone| alone.judge.filter(|mode| *mode == JudgeMode::Off));
        Config {
            fails_closed: lines().any(|alone| alone.fails_closed),
            saves_nothing: lines().any(|alone| alone.saves_nothing),
            omits_arguments: lines().any(|alone| alone.omits_arguments),
            judge,
            ..Config::default()
        }
    }

    fn parse(text: &str) -> Result<Config, Problem> {
        let problem = |error| toml_problem(text, &error);
        let document = DeTable::parse(text).map_err(problem)?;
        let mut settings = Vec::new();
        for (key, is_pack) in [("packs", true), ("rules", false)] {
            if let Some(DeValue::Table(table)) = document.get_ref().get(key).map(Spanned::get_ref) {
                read_settings(text, table, "", is_pack, &mut settings)?;
            }
        }
        let keys = Keys::deserialize(Deserializer::from(document)).map_err(problem)?;
        if let Some(version) = keys.version.filter(|version| *version.get_ref() != VERSION) {
            let message = format!(
                "version {} is not one that this checkrein reads; it reads version {VERSION}",
                version.get_ref()
            );
            return Err(problem_at(text, version.span().start, message));
        }
        let mistakes = [
            keys.model.as_ref().and_then(|model| Some((model.span(), model.get_ref().mistake()?))),
            keys.predictor.as_ref().and_then(|predictor| Some((predictor.span(), predictor.get_ref().mistake()?))),
        ];
        if let Some((span, mistake)) = mistakes.into_iter().flatten().next() {
            return Err(problem_at(text, span.start, mistake));
        }
        Ok(Config {
            fails_closed: keys.fail == Some(Fail::Closed),
            saves_nothing: keys.save == Some(false),
            omits_arguments: keys.log_arguments == Some(false),
            graphs: keys.kg,
            settings,
            judge: keys.judge,
            model: keys.model.map(Spanned::into_inner),
            notify: keys.notify,
            predictor: keys.predictor.map(Spanned::into_inner),
        })
    }
}

fn read_settings(
    text: &str,
    table: &DeTable<'_>,
    prefix: &str,
    is_pack: bool,
    settings: &mut Vec<(Setting, usize)>,
) -> Result<(), Problem> {
    for (key, value) in table {
        let name = format!("{prefix}{}", key.get_ref());
        let here = |message: String| problem_at(text, key.span().start, message);
        let switch = match value.get_ref() {
            // Without quotes, TOML reads `git.clean` as a table inside a table.
            DeValue::Table(inner) => {
                read_settings(text, inner, &format!("{name}."), is_pack, settings)?;
                continue;
            }
            DeValue::Boolean(true) => Switch::On,
            DeValue::Boolean(false) => Switch::Off,
            other => {
                let word = other.as_str().unwrap_or(&text[value.span()]);
                let found = SWITCHES.iter().find(|(known, _)| *known == word);
                found.ok_or_else(|| here(unknown("level", word, SWITCHES.map(|(known, _)| known))))?.1
            }
        };
        settings.push((Setting { name, is_pack, switch, is_untrusted: false }, here(String::new()).line));
    }
    Ok(())
}

#[cfg(test)]
mod schema {
    use std::collections::BTreeMap;

    use schemars::generate::SchemaSettings;
    use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

    /// Without quotes, a dotted name is a table inside a table.
    #[derive(JsonSchema)]
    #[expect(dead_code, reason = "only its shape is used")]
    pub struct Switches(BTreeMap<String, SwitchOrTable>);

    #[derive(JsonSchema)]
    #[serde(untagged)]
    #[expect(dead_code, reason = "only its shape is used")]
    enum SwitchOrTable {
        Word(#[schemars(extend("enum" = super::SWITCHES.map(|(word, _)| word)))] String),
        OnOrOff(bool),
        Table(Switches),
    }

    pub fn switch(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "enum": ["on", "off", true, false] })
    }

    pub fn judge_mode(_: &mut SchemaGenerator) -> Schema {
        let either_case = |letter: char| format!("[{letter}{}]", letter.to_ascii_uppercase());
        let words = [super::OFF_WORDS, super::ON_WORDS].into_iter().flatten().chain(["strict"]);
        let words: Vec<String> = words.map(|word| word.chars().map(either_case).collect()).collect();
        let pattern = format!(r"^\s*({})\s*$", words.join("|"));
        json_schema!({ "type": ["string", "boolean"], "pattern": pattern, "examples": ["on", "off", "strict"] })
    }

    #[test]
    fn the_schema_in_the_docs_is_current() {
        let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<super::Keys>();
        let (path, text) = ("schema/config.json", format!("{:#}\n", schema.as_value()));
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(path, &text).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == text, "run `UPDATE_DOCS=1 cargo test docs`");
    }
}
