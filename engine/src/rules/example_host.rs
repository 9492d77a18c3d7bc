//! The place in which the examples that rules carry are judged.

use crate::host::{FileKind, Host};

const PROJECT: &str = "/home/dev/code/project";
const VIDEOS: &str = "/home/dev/Documents/video";

/// The same made-up place for every example: a repository in a home folder, on the branch `main`,
/// with a second branch `feature`, a folder `src` and Husky's hooks. Beside it is `~/Documents/video`, with one
/// large file. What its files hold is not known.
pub struct ExampleHost;

impl Host for ExampleHost {
    fn folder(&self) -> &str {
        PROJECT
    }

    fn variable(&self, name: &str) -> Option<String> {
        (name == "HOME").then(|| "/home/dev".to_owned())
    }

    fn file_kind(&self, path: &str) -> Option<FileKind> {
        let is_folder = path == VIDEOS || matches!(path.strip_prefix(PROJECT), Some("/.git" | "/.git/HEAD" | "/src"));
        if is_folder { Some(FileKind::Folder) } else { self.file_size(path).map(|_| FileKind::File) }
    }

    fn list_folder(&self, path: &str) -> Option<Vec<(String, FileKind)>> {
        (path.trim_end_matches('/') == VIDEOS).then(|| vec![("raw.mov".to_owned(), FileKind::File)])
    }

    fn file_size(&self, path: &str) -> Option<u64> {
        (path.strip_prefix(VIDEOS) == Some("/raw.mov")).then_some(1 << 30)
    }

    fn git(&self, _folder: &str, arguments: &[&str]) -> Option<String> {
        match arguments {
            ["symbolic-ref", "HEAD"] => Some("refs/heads/main".to_owned()),
            ["rev-parse", .., "refs/heads/main" | "refs/heads/feature"] => Some(String::new()),
            ["rev-parse", "--show-toplevel"] => Some(format!("{PROJECT}\n")),
            ["rev-parse", "--symbolic-full-name", "HEAD"] => Some("refs/heads/main".to_owned()),
            ["config", .., "core.hooksPath"] => Some(".husky/_".to_owned()),
            ["clean", .., "-x" | "-X", "--"] => Some("Would remove .husky/_/".to_owned()),
            _ => None,
        }
    }
}
