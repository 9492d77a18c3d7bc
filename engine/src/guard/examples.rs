//! Runs the examples that a rule carries.

use super::{About, Guard, Setting, Switch};
use crate::command::Command;
use crate::host::{FileKind, Host};

const PROJECT: &str = "/home/dev/code/project";

/// The same made-up place for every example: a repository in a home folder, on the branch `main`,
/// with a second branch `feature`, a folder `src` and Husky's hooks. What its files hold is not known.
struct ExampleHost;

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

/// A shell command, or a file tool's call written as `Write(path)` or `Edit(path)`.
fn example(text: &str) -> Command<'static> {
    match text.strip_suffix(')').and_then(|call| call.split_once('(')) {
        Some((tool @ ("Write" | "Edit"), path)) => Command::file_change(
            tool,
            &[path.to_owned()],
            &[((tool == "Edit").then(String::new), String::new())],
            &ExampleHost,
        ),
        _ => Command::new(text, &ExampleHost),
    }
}

impl Guard {
    /// A line for each example of `rule` that does not behave as the rule says, whether it is on or off.
    #[doc(hidden)]
    pub fn failing_examples(&self, rule: &About) -> Vec<String> {
        let mut guard = self.clone();
        guard.configure(Setting { name: rule.id.clone(), is_pack: false, switch: Switch::On, is_untrusted: false });
        let fires = |text: &str| guard.judge(&example(text)).findings().iter().any(|finding| finding.rule == rule.id);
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
