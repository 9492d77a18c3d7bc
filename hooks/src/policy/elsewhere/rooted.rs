//! The same machine with another project's root, from which that project's relative patterns start.

use checkrein_engine::binary::saves::Hazard;
use checkrein_engine::{FileKind, Host};

pub struct Rooted<'a> {
    pub host: &'a dyn Host,
    pub project: &'a str,
}

// A method left to its default would answer "not known", and only in other projects.
#[deny(clippy::missing_trait_methods)]
impl Host for Rooted<'_> {
    fn folder(&self) -> &str {
        self.host.folder()
    }

    fn project(&self) -> &str {
        self.project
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

    fn rules_out(&self, root: &str, hazard: Hazard) -> bool {
        self.host.rules_out(root, hazard)
    }
}
