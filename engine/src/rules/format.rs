//! A rule as data. `docs/rules.md` describes each key.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, IntoDeserializer};
use serde::{Deserialize, Serialize};

/// Starts a pattern that is a regular expression.
pub const REGEX_PREFIX: &str = "re:";

/// Whether `text` can be a rule's id, or is a program's name without any wildcard.
pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|character| character.is_alphanumeric() || "._-:/".contains(character))
}

/// What happens when a rule fires. Later variants are stricter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// The command runs, and the agent is told.
    Warn,
    /// The person decides.
    Ask,
    /// The command does not run.
    Deny,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Level::Warn => "warn",
            Level::Ask => "ask",
            Level::Deny => "deny",
        })
    }
}

/// Everything about a rule but its conditions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleInfo {
    pub id: String,
    pub pack: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub pack_description: String,
    /// Where the rule starts in its file.
    pub line: usize,
    pub level: Level,
    pub on_by_default: bool,
    pub reason: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub instead: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub must_match: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub must_not_match: Vec<String>,
}

pub struct Rule {
    pub info: RuleInfo,
    /// The rule fires when any one holds.
    pub conditions: Vec<Condition>,
    /// A gate has this in place of conditions.
    pub gate: Option<Gate>,
}

/// If a file matching `changed` changed in a turn, one of `run` must have succeeded since.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Gate {
    pub changed: Many,
    pub unless_changed: Many,
    pub run: Many,
    pub reason: String,
}

/// Holds for an invocation when all of its keys do. A list within a key means any one of its items.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Condition {
    pub program: Many,
    pub subcommand: Many,
    pub flags: Many,
    pub all_flags: Many,
    pub unless_flags: Many,
    pub operand: Many,
    pub unless_operand: Many,
    pub env: BTreeMap<String, Many>,
    pub git_config: BTreeMap<String, Many>,
    pub sets_git_config: Many,
    pub text: Many,
    pub redirect: Many,
    pub file: Many,
    pub effect: Many<Effect>,
    pub path: Many,
    pub encloses: Many,
    pub unless_path: Many,
    pub unless_in: Many<Area>,
    pub if_empty: bool,
    pub check: Option<Check>,
    pub loss: Option<Loss>,
}

impl Condition {
    pub fn concerns_files(&self) -> bool {
        !self.effect.is_empty()
            || [&self.redirect, &self.file, &self.path, &self.encloses].iter().any(|paths| !paths.is_empty())
    }

    /// Whether it asks for something that only a program can have.
    pub fn concerns_arguments(&self) -> bool {
        let lists = [&self.subcommand, &self.flags, &self.all_flags, &self.operand, &self.sets_git_config];
        lists.iter().any(|list| !list.is_empty()) || !self.env.is_empty() || !self.git_config.is_empty()
    }

    /// Set if its paths are the operands themselves, whatever is done to them.
    pub fn operand_effect(&self) -> Option<Effect> {
        self.effect.iter().copied().find(|effect| matches!(effect, Effect::Operand | Effect::LaterOperand))
    }
}

/// What an invocation does to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Remove,
    /// Removes a folder with all that is in it, or all that is in it.
    RemoveTree,
    /// Moves it away.
    Move,
    Write,
    Append,
    Edit,
    /// Takes away the permission to execute it.
    Disarm,
    /// Changes the owner or permissions of all that is in a folder.
    PermissionsTree,
    /// Names it in any operand.
    Operand,
    /// Names it in an operand after the first, which is a pattern or script.
    LaterOperand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Area {
    Project,
    Scratch,
}

/// A test that takes more than patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    ChangesHooks,
    CleansHooks,
    CleansUnforced,
    DestructiveSql,
    ForksItself,
    HasInput,
    NamesNoPaths,
    NamesPaths,
    Prints,
    ReplacesBranch,
    RevertsWorkingTree,
    RunsDownload,
    UnhookedCommit,
}

/// What to look for in the repository. When none of it is there, the rule does not fire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    Changes,
    ChangesAndCommits,
    ChangesOutsideConflicts,
    ChangesToPaths,
    DeletedBranches,
    ReplacedBranch,
    Stashes,
    Uncommitted,
    Untracked,
    WorkingTree,
}

/// One value or a list of them.
#[derive(Clone, Debug, Serialize)]
pub struct Many<T = String>(pub Vec<T>);

impl<T> Default for Many<T> {
    fn default() -> Self {
        Many(Vec::new())
    }
}

impl<T> std::ops::Deref for Many<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Many<T> {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
            type Value = Many<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("text in quotes, or a list of such texts")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Many<T>, E> {
                T::deserialize(text.into_deserializer()).map(|one| Many(vec![one]))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Many<T>, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Many)
            }
        }

        deserializer.deserialize_any(Visitor(PhantomData))
    }
}
