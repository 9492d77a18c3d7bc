//! What a rule asks of a call. `docs/rules.md` describes each key.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::values::Many;

/// What `tool` can be. `fetch`, `agent`, `skill` and `mcp` may go on with `:` and a name.
pub const TOOL_KINDS: [&str; 13] = [
    "shell",
    "read",
    "search",
    "write",
    "edit",
    "delete",
    "move",
    "fetch",
    "web-search",
    "agent",
    "skill",
    "tasks",
    "mcp",
];

/// Holds for a program or a tool's operation when all of its keys do. A list within a key means any one of its items.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Condition {
    /// The kind of call, such as "read" or "mcp:server/tool".
    pub tool: Many,
    /// Each of these arguments of the tool matches.
    pub input: BTreeMap<String, Many>,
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
    /// The whole command as typed matches.
    pub line: Many,
    /// The program is started by this one, such as "uv run".
    pub wrapper: Many,
    /// It runs in this folder.
    pub folder: Many,
    /// The branch that is checked out, or that a push would update.
    pub branch: Many,
    /// The branch changes such a path, in its commits or in the working tree.
    pub branch_changes: Many,
    /// The commit would hold such a path.
    pub staged: Many,
    /// The whole text of the commit, pull request or comment matches.
    pub message: Many,
    /// Its first line or title matches.
    pub subject: Many,
    /// The change leaves more matches in the file than there were.
    pub adds: Many,
    /// The change leaves fewer matches in the file than there were.
    pub removes: Many,
    /// The resulting file has a match.
    pub contains: Many,
    /// The resulting file has more lines than this.
    pub longer_than: Option<usize>,
    /// Whether the path is there before the call.
    pub exists: Option<bool>,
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
    /// The rule does not fire if all of these conditions hold. In a list, any one table will do.
    pub unless: Many<Condition>,
}

impl Condition {
    pub fn concerns_files(&self) -> bool {
        !self.effect.is_empty()
            || !self.staged.is_empty()
            || self.exists.is_some()
            || self.names_paths()
            || self.concerns_content()
    }

    pub fn names_paths(&self) -> bool {
        [&self.redirect, &self.file, &self.path, &self.encloses].iter().any(|paths| !paths.is_empty())
    }

    pub fn concerns_content(&self) -> bool {
        self.longer_than.is_some() || [&self.adds, &self.removes, &self.contains].iter().any(|it| !it.is_empty())
    }

    pub fn concerns_message(&self) -> bool {
        !self.message.is_empty() || !self.subject.is_empty()
    }

    pub fn concerns_reads(&self) -> bool {
        self.effect.contains(&Effect::Read)
    }

    /// Whether it can hold for a call that neither runs a command nor changes a file.
    pub fn reaches_other_tools(&self) -> bool {
        !self.tool.is_empty()
            || !self.input.is_empty()
            || self.concerns_reads()
            || self.program.iter().any(|it| it == "Read")
    }

    /// `git add` and `git commit` change no file, so what a rule about them says of files is about the staged ones.
    pub fn with_implied_keys(mut self) -> Self {
        let stages = !self.subcommand.is_empty() && self.subcommand.iter().all(|it| it == "add" || it == "commit");
        let names_files = self.concerns_content() || !self.path.is_empty();
        if stages && names_files && self.program[..] == ["git"] && self.staged.is_empty() && self.effect.is_empty() {
            self.staged = Many(vec!["**".to_owned()]);
        }
        self
    }

    /// Whether it asks for something that only a program can have.
    pub fn concerns_arguments(&self) -> bool {
        let lists = [&self.subcommand, &self.flags, &self.all_flags, &self.operand, &self.sets_git_config];
        let others = [&self.line, &self.wrapper, &self.staged, &self.message, &self.subject];
        lists.iter().chain(&others).any(|list| !list.is_empty()) || !self.env.is_empty() || !self.git_config.is_empty()
    }

    /// Set if its paths are the operands themselves, whatever is done to them.
    pub fn operand_effect(&self) -> Option<Effect> {
        self.effect.iter().copied().find(|effect| matches!(effect, Effect::Operand | Effect::LaterOperand))
    }
}

/// What an invocation does to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
    /// Shows its text, or hands that to a program.
    Read,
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
    HeadIsPushed,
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
