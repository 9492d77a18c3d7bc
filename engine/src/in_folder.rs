//! A host that stands somewhere else than the one that it wraps.

use crate::hazard::Hazard;
use crate::host::{FileKind, Host};
use crate::{paths, windows_paths};

/// The same machine, seen from another folder or as part of another project.
pub struct InFolder<'a> {
    host: &'a dyn Host,
    folder: String,
    project: Option<&'a str>,
}

impl<'a> InFolder<'a> {
    /// `folder` may be relative to the host's own.
    pub fn new(host: &'a dyn Host, folder: &str) -> Self {
        InFolder {
            host,
            folder: paths::absolute(host.folder(), &windows_paths::from_tool(folder, host)),
            project: None,
        }
    }

    /// The host's own folder, with relative patterns starting at `project`.
    pub fn of_project(host: &'a dyn Host, project: &'a str) -> Self {
        InFolder { host, folder: host.folder().to_owned(), project: Some(project) }
    }
}

// A method left to its default would answer "not known".
#[deny(clippy::missing_trait_methods)]
impl Host for InFolder<'_> {
    fn folder(&self) -> &str {
        &self.folder
    }

    fn project(&self) -> &str {
        self.project.unwrap_or_else(|| self.host.project())
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.host.variable(name)
    }

    fn file_kind(&self, path: &str) -> Option<FileKind> {
        self.host.file_kind(path)
    }

    fn read_file(&self, path: &str) -> Option<String> {
        self.host.read_file(path)
    }

    fn real_path(&self, path: &str) -> Option<String> {
        self.host.real_path(path)
    }

    fn ignores_case(&self, path: &str) -> bool {
        self.host.ignores_case(path)
    }

    fn list_folder(&self, path: &str) -> Option<Vec<(String, FileKind)>> {
        self.host.list_folder(path)
    }

    fn file_size(&self, path: &str) -> Option<u64> {
        self.host.file_size(path)
    }

    fn sha256(&self, path: &str) -> Option<String> {
        self.host.sha256(path)
    }

    fn is_out_of_time(&self) -> bool {
        self.host.is_out_of_time()
    }

    fn has_program(&self, name: &str) -> bool {
        self.host.has_program(name)
    }

    fn git(&self, folder: &str, arguments: &[&str]) -> Option<String> {
        self.host.git(folder, arguments)
    }

    fn is_windows(&self) -> bool {
        self.host.is_windows()
    }

    fn rules_out(&self, root: &str, hazard: Hazard) -> bool {
        self.host.rules_out(root, hazard)
    }

    fn modified(&self, path: &str) -> Option<i64> {
        self.host.modified(path)
    }
}
