//! Runs the examples that a rule carries.

use super::rule::Gate;
use super::{Guard, RuleInfo, Setting, Switch};
use crate::command::Command;
use crate::host::{FileKind, Host};

const PROJECT: &str = "/home/dev/code/project";

/// The same made-up place for every example: a repository in a home folder, on the branch `main`,
/// with a second branch `feature`, a folder `src` and Husky's hooks. What its files hold is not known.
pub struct ExampleHost;

impl Host for ExampleHost {
    fn folder(&self) -> &str {
        PROJECT
    }

    fn variable(&self, name: &str) -> Option<String> {
        (name == "HOME").then(|| "/home/dev".to_owned())
    }

    fn file_kind(&self, path: &str) -> Option<FileKind> {
        matches!(path.strip_prefix(PROJECT), Some("/.git" | "/.git/HEAD" | "/src")).then_some(FileKind::Folder)
    }

    fn git(&self, _folder: &str, arguments: &[&str]) -> Option<String> {
        match arguments {
            ["symbolic-ref", "HEAD"] => Some("refs/heads/main".to_owned()),
            ["rev-parse", .., "refs/heads/main" | "refs/heads/feature"] => Some(String::new()),
            ["rev-parse", "--show-toplevel"] => Some(PROJECT.to_owned()),
            ["config", .., "core.hooksPath"] => Some(".husky/_".to_owned()),
            ["clean", .., "-x" | "-X", "--"] => Some("Would remove .husky/_/".to_owned()),
            _ => None,
        }
    }
}

/// The tool and the path of a file tool's call, which is written as `Write(path)` or `Edit(path)`.
pub fn file_tool(text: &str) -> Option<(&str, &str)> {
    text.strip_suffix(')')?.split_once('(').filter(|(tool, _)| matches!(*tool, "Write" | "Edit"))
}

fn example(text: &str) -> Command<'static> {
    let Some((tool, path)) = file_tool(text) else { return Command::new(text, &ExampleHost) };
    Command::file_change(tool, &[path.to_owned()], &[((tool == "Edit").then(String::new), String::new())], &ExampleHost)
}

/// Why no agent could ever meet `gate`, if that is so.
pub fn unrunnable(gate: &Gate) -> Option<String> {
    gate.run.iter().find_map(|text| {
        let command = Command::new(text, &ExampleHost);
        let runs = &command.resolution.invocations;
        match command.syntax_error() {
            Some((_, expected)) => Some(format!("`{text}` is not a whole command: bash expects {expected}")),
            None if runs.iter().all(|run| run.words.is_empty()) => Some(format!("`{text}` starts no program")),
            None => {
                (!runs.iter().all(|run| run.is_wrapper || crate::shell::decides_exit(&command.resolution, run.span)))
                    .then(|| format!("`{text}` can succeed although a part of it fails; join the parts with `&&`"))
            }
        }
    })
}

impl Guard {
    /// A line for each example of `rule` that does not behave as the rule says, whether it is on or off.
    #[doc(hidden)]
    pub fn failing_examples(&self, rule: &RuleInfo) -> Vec<String> {
        self.examples_against(rule, |guard, text| {
            guard.judge(&example(text)).findings().iter().any(|finding| finding.rule == rule.id)
        })
    }

    pub(crate) fn examples_against(&self, rule: &RuleInfo, fires: impl Fn(&Guard, &str) -> bool) -> Vec<String> {
        let mut guard = self.clone();
        guard.configure(Setting { name: rule.id.clone(), is_pack: false, switch: Switch::On, is_untrusted: false });
        let fires = |text: &str| fires(&guard, text);
        let missed =
            rule.must_match.iter().filter(|example| !fires(example)).map(|example| format!("should match: {example}"));
        let wrong = rule
            .must_not_match
            .iter()
            .filter(|example| fires(example))
            .map(|example| format!("should not match: {example}"));
        missed.chain(wrong).collect()
    }
}
