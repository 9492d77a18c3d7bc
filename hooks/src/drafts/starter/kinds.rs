//! What we know about kinds of projects. `rules/projects.toml` explains each key.

use checkrein_engine::binary::PROJECT_KINDS;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kinds {
    pub sources: String,
    pub foreign_folders: String,
    pub generated_mark: String,
    #[serde(rename = "manager")]
    pub managers: Vec<Manager>,
    #[serde(rename = "check")]
    pub checks: Vec<CheckCommand>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Manager {
    pub name: String,
    pub also: Vec<String>,
    pub family: Option<String>,
    pub locks: Vec<String>,
    pub adds: String,
    pub installs: Vec<String>,
    pub installs_when_bare: bool,
    pub prefix: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CheckCommand {
    pub files: Vec<String>,
    pub pattern: Option<String>,
    pub tasks: Vec<String>,
    pub placeholder: Option<String>,
    pub family: Option<String>,
    pub default_manager: String,
    pub run: Vec<String>,
    pub not_commands: Vec<String>,
}

impl Kinds {
    pub fn built_in() -> Kinds {
        toml::from_str(PROJECT_KINDS).expect("every test of `init` reads this file")
    }
}
