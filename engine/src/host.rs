//! The facts about the machine that a verdict can depend on.

use crate::hazard::Hazard;

/// What is at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// Nothing.
    Missing,
    /// A regular file, or anything else that is neither a folder nor a link.
    File,
    /// A folder.
    Folder,
    /// A symbolic link.
    Link,
}

/// Answers the engine's questions about the place where a command would run.
///
/// The engine does no I/O of its own. Only [`folder`](Host::folder) is required; every other
/// method defaults to "not known". Paths are absolute and use `/`.
pub trait Host {
    /// The folder the command starts in.
    fn folder(&self) -> &str;

    /// The root of the project that the agent works on.
    fn project(&self) -> &str {
        self.folder()
    }

    /// A variable of the environment that the command inherits, such as `HOME`.
    fn variable(&self, _name: &str) -> Option<String> {
        None
    }

    /// What is at `path`, without following a final link.
    fn file_kind(&self, _path: &str) -> Option<FileKind> {
        None
    }

    /// The text of the file at `path`, which is empty if there is no such file.
    fn read_file(&self, _path: &str) -> Option<String> {
        None
    }

    /// `path` with every symbolic link in it followed, and its names in the case in which they are stored. Its end need
    /// not exist.
    fn real_path(&self, _path: &str) -> Option<String> {
        None
    }

    /// Whether `path` is on a volume where names that differ only in case are the same, as is usual on macOS. Its
    /// end need not exist.
    fn ignores_case(&self, _path: &str) -> bool {
        false
    }

    /// The name and kind of each entry in the folder at `path`.
    fn list_folder(&self, _path: &str) -> Option<Vec<(String, FileKind)>> {
        None
    }

    /// The size in bytes of the regular file or the link at `path`.
    fn file_size(&self, _path: &str) -> Option<u64> {
        None
    }

    /// The SHA-256 of the file at `path`, in hexadecimal. It shows that a file in Git LFS is unchanged.
    fn sha256(&self, _path: &str) -> Option<String> {
        None
    }

    /// Whether a question has gone unanswered for lack of time. A finding then says so.
    fn is_out_of_time(&self) -> bool {
        false
    }

    /// Whether `name` is a program on `PATH`.
    fn has_program(&self, _name: &str) -> bool {
        false
    }

    /// The output of a read-only git command run in `folder`, or `None` if it failed or was slow.
    ///
    /// With an answer, the guard passes commands that would lose nothing. The repository is not to
    /// be trusted: switch off its file system monitor, filters and lazy fetching.
    fn git(&self, _folder: &str, _arguments: &[&str]) -> Option<String> {
        None
    }

    /// Whether this is Windows itself, and not WSL. Paths are then in Git Bash's form, such as `/c/Users`.
    #[doc(hidden)]
    fn is_windows(&self) -> bool {
        false
    }

    /// Whether the working tree at `root` is known to be free of `hazard` without asking git.
    #[doc(hidden)]
    fn rules_out(&self, _root: &str, _hazard: Hazard) -> bool {
        false
    }

    /// When the file or folder at `path` was last written, in milliseconds since the epoch.
    #[doc(hidden)]
    fn modified(&self, _path: &str) -> Option<i64> {
        None
    }
}

/// Where the home folder is taken to be when the host does not say.
const UNNAMED_HOME: &str = "/home/~";

pub(crate) fn home(host: &dyn Host) -> String {
    host.variable("HOME").filter(|home| home.starts_with('/')).unwrap_or_else(|| UNNAMED_HOME.to_owned())
}
