//! The place in which the examples that rules carry are judged.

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
