//! Git's own layer of indirection: global options, configuration and aliases.

use super::child::Child;
use super::{Context, Resolved, Resolver};
use crate::host::FileKind;
use crate::options::Grammar;
use crate::paths;
use crate::shell::invocation::Invocation;
use crate::shell::state::Shell;
use crate::shell::value::{UNKNOWN, Value, is_known};

fn is_builtin(subcommand: &str) -> bool {
    Grammar::named("git").is_some_and(|git| git.has_builtin(subcommand))
}

/// `reset` for the helper executable `git-reset`.
pub(super) fn dashed_subcommand(program: &str) -> Option<&str> {
    program.strip_prefix("git-").filter(|subcommand| is_builtin(subcommand))
}

/// A `key=value` setting. A key alone means true.
fn setting(text: &str) -> (String, String) {
    let (key, value) = text.split_once('=').unwrap_or((text, "true"));
    (key.to_lowercase(), value.to_owned())
}

/// The settings in the text of a git configuration file.
fn settings_in_file(text: &str) -> Vec<(String, String)> {
    let mut section = String::new();
    let mut settings = Vec::new();
    for mut line in text.lines().map(str::trim) {
        if let Some((header, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            section = header.replace('"', "").replace(' ', ".");
            line = rest;
        }
        if let Some((key, value)) = line.split_once('=') {
            settings.push((format!("{section}.{}", key.trim()).to_lowercase(), value.trim().to_owned()));
        }
    }
    settings
}

/// Git again, with other `arguments`. The folder and the settings are handed down already; which repository is meant is not.
fn same_repository(git: &Invocation, arguments: impl Iterator<Item = Value>) -> Child {
    let location = git.arguments.outer_options.iter().filter(|option| option.is_any("--git-dir --work-tree"));
    let location = location.map(|_| format!("--git-dir={UNKNOWN}").into());
    Child::by(git, std::iter::once("git".into()).chain(location).chain(arguments).collect())
}

impl Resolver<'_> {
    /// Fills in the folder and the settings that git takes from its environment and global options.
    pub(super) fn apply_git_options(&self, git: &mut Invocation, context: &Context) {
        let variable = |name: &str| git.environment.get(name);
        let mut config = self.stored_git_config.clone();
        config.extend_from_slice(&context.git_config);
        for file in ["GIT_CONFIG_SYSTEM", "GIT_CONFIG_GLOBAL"].into_iter().filter_map(variable) {
            config.extend(self.written_file(&git.folder, file).iter().flat_map(|file| settings_in_file(&file.text)));
        }
        let count = variable("GIT_CONFIG_COUNT").map_or(0, |count| count.parse().unwrap_or(usize::MAX));
        config.extend((0..count).map_while(|index| {
            let key = variable(&format!("GIT_CONFIG_KEY_{index}"))?;
            Some((key.to_lowercase(), variable(&format!("GIT_CONFIG_VALUE_{index}"))?.clone()))
        }));
        let parameters = variable("GIT_CONFIG_PARAMETERS").and_then(|text| shell_words::split(text).ok());
        config.extend(parameters.iter().flatten().map(|text| setting(text)));

        for option in &git.arguments.outer_options {
            let Some(Value { text, .. }) = &option.value else { continue };
            if option.is_any("-C") {
                git.folder = paths::absolute(&git.folder, text);
            } else if option.is_any("-c") {
                config.push(setting(text));
            } else if option.is_any("--config-env") {
                let (key, name) = setting(text);
                config.push((key, variable(&name).cloned().unwrap_or_else(|| UNKNOWN.into())));
            }
        }
        git.git_config = config;
    }

    pub(super) fn follow_git(&mut self, git: &Invocation, caller: &Shell, context: &Context) -> Resolved<()> {
        let arguments = &git.arguments;
        let subcommand = arguments.subcommand();
        if let Some((key, Some(value))) = git.git_config_change()
            && key.starts_with("alias.")
        {
            self.stored_git_config.push((key, value.to_owned()));
        }
        if !arguments.grammar.same_as.is_empty() {
            let words = arguments.grammar.same_as.split(' ').map(Value::from).chain(arguments.operands.clone());
            return self.launch(same_repository(git, words), caller, context);
        }
        let has_grammar = !arguments.grammar.options.is_empty() || arguments.grammar.changes.is_some();
        if subcommand.is_empty() || has_grammar || is_builtin(subcommand) {
            return Ok(());
        }
        let key = format!("alias.{}", subcommand.to_lowercase());
        let given = git.git_config.iter().rfind(|(found, _)| *found == key).map(|(_, alias)| alias.clone());
        let Some(alias) = given.or_else(|| self.configured_alias(git, &key)) else { return Ok(()) };
        let rest = git.words[arguments.subcommand_at + 2..].to_vec();
        let expand = |resolver: &mut Self| match alias.strip_prefix('!') {
            Some(script) => {
                let script = if rest.is_empty() { script.to_owned() } else { format!("{script} \"$@\"") };
                let root = resolver.host.git(&git.folder, &["rev-parse", "--show-toplevel"]).filter(|_| !git.remote);
                let folder = root.map_or_else(|| git.folder.clone(), |root| root.trim_end_matches('\n').to_owned());
                resolver.run_shell(script.into(), Child { folder, ..Child::by(git, rest) }.into_shell(), context)
            }
            None => {
                let expansion = shell_words::split(&alias).unwrap_or_default().into_iter().map(Value::from);
                resolver.launch(same_repository(git, expansion.chain(rest)), caller, context)
            }
        };
        self.once(key, expand).map(drop)
    }

    /// An alias from the user's or the repository's configuration.
    fn configured_alias(&self, git: &Invocation, key: &str) -> Option<String> {
        if git.remote || !is_known(key) {
            return None;
        }
        let exists = self.host.file_kind(&git.folder).is_some_and(|kind| kind != FileKind::Missing);
        let folder = if exists { &git.folder } else { self.host.folder() };
        self.host.git(folder, &["config", "--get", key]).map(|alias| alias.trim_end().to_owned())
    }
}

impl Invocation {
    /// The key that this `git config` changes, in lower case, and its new value unless it is removed.
    /// A whole section is given as `section.*`.
    pub fn git_config_change(&self) -> Option<(String, Option<&str>)> {
        let arguments = &self.arguments;
        if self.program != "git" || arguments.subcommand() != "config" {
            return None;
        }
        let operands: Vec<&str> = arguments.positional().skip(1).collect();
        let (key, value) = match operands[..] {
            ["get" | "list" | "edit", ..] => return None,
            _ if arguments.has("--get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool --list") => {
                return None;
            }
            ["remove-section" | "rename-section", section, ..] => (format!("{section}.*"), None),
            [section, ..] if arguments.has("--remove-section --rename-section") => (format!("{section}.*"), None),
            ["unset", key, ..] => (key.to_owned(), None),
            [key, ..] if arguments.has("--unset --unset-all") => (key.to_owned(), None),
            ["set", key, value, ..] | [key, value, ..] => (key.to_owned(), Some(value)),
            _ => return None,
        };
        Some((key.to_lowercase(), value))
    }
}
