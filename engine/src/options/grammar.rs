//! What we know about a program, from `rules/programs/`. `rules/README.md` describes each key.

use serde::Deserialize;

use crate::table;

static PROGRAMS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/programs.table"));

/// Lists are space-separated text, so that decoding a grammar allocates nothing.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grammar {
    pub options: &'static str,
    pub abbreviations: bool,
    pub negation: bool,
    pub whole_words: bool,
    pub slash_options: bool,
    pub exclusive: &'static str,
    pub shortcuts: &'static str,
    pub subcommands: bool,
    pub builtins: &'static str,
    pub versioned: bool,
    pub subcommand_prefixes: bool,
    pub separate_values: &'static str,
    pub semicolons: bool,

    pub runs: Option<Runs>,
    pub runs_tools: bool,
    pub same_as: &'static str,
    pub own_operands: usize,
    pub assignments: bool,
    pub idle_with: &'static str,
    pub script_option: &'static str,
    pub rest_option: &'static str,
    pub split_option: &'static str,
    pub folder_option: &'static str,
    pub set_option: &'static str,
    pub unset_option: &'static str,
    pub clear_option: &'static str,
    pub own_path: bool,
    pub remote: bool,
    pub remote_with: &'static str,
    pub roams: bool,
    pub elsewhere: bool,
    pub here_with: &'static str,
    pub runs_input: bool,
    pub language: Option<Language>,
    pub dialect: Option<Dialect>,

    pub files: Option<Files>,
    pub files_with: &'static str,
    pub recursive_with: &'static str,
    pub append_with: &'static str,
    pub target_option: &'static str,
    pub creates: bool,
    pub silent: bool,
    pub changes: Option<Changes>,

    pub environments: &'static str,
    pub environment_file: &'static str,
    pub cached_config: &'static str,

    pub messages: &'static str,
    pub message_file: &'static str,
    pub prints_message: bool,
}

/// How a program runs what its operands say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Runs {
    /// As a program and its arguments.
    Command,
    /// Joined with spaces, as a shell script.
    Script,
    /// Each as a shell script.
    Scripts,
    /// One as a shell script, and several as a program and its arguments.
    ScriptOrCommand,
    /// Typed into a terminal, each as the name of a key or else as text.
    Keys,
    /// Typed into a terminal, with escapes such as `\n` and `^M`.
    Typing,
    /// As a program and its arguments, from `--` on.
    AfterDashes,
    Shell,
    Powershell,
    Cmd,
    /// Copies trees, as robocopy does.
    Copier,
    /// Changes who may use files, as icacls does.
    Permissions,
    /// Runs a line of cmd for each file, as forfiles does.
    EachFile,
    Interpreter,
    Xargs,
    Find,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Language {
    Python,
    Javascript,
    Perl,
    Ruby,
    Php,
    Awk,
    Applescript,
}

/// The grammar of a shell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dialect {
    Bash,
    Zsh,
    Powershell,
    Cmd,
}

impl Dialect {
    pub fn is_of_windows(self) -> bool {
        matches!(self, Dialect::Powershell | Dialect::Cmd)
    }
}

/// What a program does to the files that its arguments name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Files {
    Remove,
    RemoveTree,
    /// Removes them, but keeps their content elsewhere.
    Untrack,
    Write,
    /// Changes its operands in place.
    Edit,
    Move,
    Copy,
    /// Writes only where `target_option` says.
    Output,
    /// Copies, and with `recursive_with` removes what the source lacks.
    Sync,
    Chmod,
    Chown,
    Dd,
}

/// The most that a program can change in a repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Changes {
    Nothing,
    Files,
    Remotes,
    FilesAndRemotes,
}

/// One entry of `options`.
#[derive(Clone, Copy)]
pub struct Declared {
    pub spellings: &'static str,
    pub takes: Takes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    Value,
    /// A value only if it is attached, as in `-uno` or `--signed=yes`.
    AttachedValue,
}

impl Grammar {
    /// The grammar for `name`, which is a program followed by any subcommands.
    pub fn named(name: &str) -> Option<Grammar> {
        table::find(PROGRAMS, name).next().and_then(|json| serde_json::from_str(json).ok())
    }

    /// A grammar whose name starts with `prefix`.
    pub fn starting_with(prefix: &str) -> Option<Grammar> {
        table::rows_under(PROGRAMS, prefix).next().and_then(|(_, json)| serde_json::from_str(json).ok())
    }

    pub fn of_program(program: &str) -> Option<Grammar> {
        Grammar::named(program).or_else(|| {
            let version = program.find(|character: char| character == '.' || character.is_ascii_digit())?;
            Grammar::named(&program[..version]).filter(|grammar| grammar.versioned)
        })
    }

    pub fn declared(&self) -> impl Iterator<Item = Declared> + use<> {
        items(self.options, b' ').map(|entry| {
            if let Some(spellings) = entry.strip_suffix("[=]") {
                Declared { spellings, takes: Takes::AttachedValue }
            } else if let Some(spellings) = entry.strip_suffix('=') {
                Declared { spellings, takes: Takes::Value }
            } else {
                Declared { spellings: entry, takes: Takes::Nothing }
            }
        })
    }

    pub fn has_builtin(&self, name: &str) -> bool {
        items(self.builtins, b' ').any(|builtin| builtin == name)
    }
}

/// The pieces of a short list. `str::split` takes longer to set up than these take to read.
pub(super) fn items(mut list: &str, separator: u8) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = (!list.is_empty()).then(|| list.bytes().position(|byte| byte == separator).unwrap_or(list.len()))?;
        let item = &list[..end];
        list = list.get(end + 1..).unwrap_or("");
        Some(item)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_grammar_decodes() {
        for (name, json) in table::rows_under(PROGRAMS, "") {
            serde_json::from_str::<Grammar>(json).unwrap_or_else(|error| panic!("{name}: {error}"));
            assert_eq!(table::find(PROGRAMS, name).count(), 1, "{name} is described twice");
        }
    }
}
