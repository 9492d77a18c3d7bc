//! `config.toml`.

use std::path::Path;

use checkrein_engine::internal::{Setting, Switch, unknown};
use checkrein_engine::{Level, Problem};
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use crate::files;

const VERSION: u32 = 1;
const LARGEST: u64 = 1 << 20;

#[derive(Default)]
pub struct Config {
    pub fails_closed: bool,
    pub graphs: Vec<String>,
    /// Packs before rules, so that a rule's own setting wins. Each has its line.
    pub settings: Vec<(Setting, usize)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    version: Option<Spanned<u32>>,
    fail: Option<Fail>,
    #[serde(default)]
    kg: Vec<String>,
    #[serde(rename = "packs")]
    _packs: Option<toml::Table>,
    #[serde(rename = "rules")]
    _rules: Option<toml::Table>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Fail {
    Open,
    Closed,
}

impl Config {
    /// A missing file is an empty one. The error names the file and the line.
    pub fn load(path: &Path) -> Result<Config, String> {
        match files::if_present(files::read_text(path, LARGEST)).map_err(|error| error.to_string())? {
            Some(text) => Config::parse(&text).map_err(|problem| super::located(path, &problem)),
            None => Ok(Config::default()),
        }
    }

    /// What is kept of a file with a mistake: only the choice to fail closed, which a typo must not undo.
    pub fn salvaged(path: &Path) -> Config {
        let text = files::read_text(path, LARGEST).unwrap_or_default();
        let fails_closed = text.lines().any(|line| Config::parse(line).is_ok_and(|alone| alone.fails_closed));
        Config { fails_closed, ..Config::default() }
    }

    fn parse(text: &str) -> Result<Config, Problem> {
        let problem = |error| Problem::from_toml(text, &error);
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
            return Err(Problem::at(text, version.span().start, message));
        }
        Ok(Config { fails_closed: keys.fail == Some(Fail::Closed), graphs: keys.kg, settings })
    }
}

fn read_settings(
    text: &str,
    table: &DeTable<'_>,
    prefix: &str,
    is_pack: bool,
    settings: &mut Vec<(Setting, usize)>,
) -> Result<(), Problem> {
    const SWITCHES: [(&str, Switch); 5] = [
        ("off", Switch::Off),
        ("on", Switch::On),
        ("warn", Switch::To(Level::Warn)),
        ("ask", Switch::To(Level::Ask)),
        ("deny", Switch::To(Level::Deny)),
    ];
    for (key, value) in table {
        let name = format!("{prefix}{}", key.get_ref());
        let here = |message: String| Problem::at(text, key.span().start, message);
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
