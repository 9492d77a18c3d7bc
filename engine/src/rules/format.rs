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
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Gate {
    /// The turn changed such a path.
    pub changed: Many,
    /// Paths that do not count.
    pub unless_changed: Many,
    /// One of these must have succeeded since.
    pub run: Many,
    pub reason: String,
}

/// Holds for an invocation when all of its keys do. A list within a key means any one of its items.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Condition {
    /// The program's name, without its folder.
    pub program: Many,
    /// The words that follow it, such as "stash drop".
    pub subcommand: Many,
    /// Any of these options is in force.
    pub flags: Many,
    /// All of these options are in force.
    pub all_flags: Many,
    /// None of these options is in force.
    pub unless_flags: Many,
    /// An operand after the subcommand matches.
    pub operand: Many,
    /// No operand matches.
    pub unless_operand: Many,
    /// The command line exports one of these variables with a matching value.
    pub env: BTreeMap<String, Many>,
    /// Git is given one of these settings, named in lower case.
    pub git_config: BTreeMap<String, Many>,
    /// `git config` changes this key.
    pub sets_git_config: Many,
    /// An argument, the input or the written text matches.
    pub text: Many,
    /// Output is redirected to this path.
    pub redirect: Many,
    /// A file tool changes this path.
    pub file: Many,
    /// What is done to the path.
    pub effect: Many<Effect>,
    /// This path is changed, by any route.
    pub path: Many,
    /// This path or a folder above it is changed.
    pub encloses: Many,
    /// Paths that are exempt.
    pub unless_path: Many,
    /// Areas that are exempt.
    pub unless_in: Many<Area>,
    /// Take the path as it is when unset variables are empty.
    pub if_empty: bool,
    /// A built-in test.
    pub check: Option<Check>,
    /// Fire only if the repository has this to lose.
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
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Area {
    Project,
    Scratch,
}

/// A test that takes more than patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    BareRepository,
    ChangesHooks,
    CleansHooks,
    CleansUnforced,
    DestructiveSql,
    ForksItself,
    HasHooks,
    HasInput,
    HasKnownInput,
    KillsEverything,
    NamesNoPaths,
    NamesPaths,
    Prints,
    RealDatabase,
    ReplacesBranch,
    ReplacesHookSetting,
    RevertsWorkingTree,
    RunsDownload,
    SkipVariable,
    UnhookedCommit,
    WeakensHookConfig,
}

/// What to look for in the repository. When none of it is there, the rule does not fire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    Changes,
    ChangesAndCommits,
    ChangesOutsideConflicts,
    ChangesToPaths,
    DeletedBranches,
    DroppedCommit,
    Hook,
    LeasedCommits,
    OutsideData,
    RemoteBranches,
    ReplacedBranch,
    Stashes,
    TooLargeToSave,
    Uncommitted,
    Untracked,
    WorkingTree,
}

/// One value or a list of them.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Many_{T}"))]
pub struct Many<T = String>(#[cfg_attr(test, schemars(with = "OneOrList<T>"))] pub Vec<T>);

#[cfg(test)]
#[derive(schemars::JsonSchema)]
#[schemars(untagged, inline)]
#[expect(dead_code, reason = "only its shape is used")]
enum OneOrList<T> {
    One(T),
    List(Vec<T>),
}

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
