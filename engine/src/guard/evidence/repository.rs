//! The repository that a git command would work on.

use crate::guard::disk;
use crate::guard::git_arguments::{ask_git, can_ask_git, may_have};
use crate::hazard::Hazard;
use crate::host::Host;
use crate::shell::Invocation;

/// The repository that one git invocation would work on.
#[derive(Clone, Copy)]
pub struct Repository<'a> {
    pub git: &'a Invocation,
    pub host: &'a dyn Host,
    /// No earlier command on the line fetches or pushes.
    pub remotes_are_settled: bool,
    /// The branch that an earlier command on the line checks out.
    pub switched_to: Option<&'a str>,
}

impl<'a> Repository<'a> {
    pub fn new(git: &'a Invocation, host: &'a dyn Host) -> Self {
        Repository { git, host, remotes_are_settled: true, switched_to: None }
    }

    /// `revision`, in words that mean now what it will mean when the command runs.
    pub fn after_switch(&self, revision: &str) -> String {
        let from_head =
            revision.strip_prefix("HEAD").or(revision.strip_prefix('@').filter(|rest| !rest.starts_with('{')));
        match (self.switched_to, from_head) {
            (Some(branch), Some(rest)) => format!("{branch}{rest}"),
            (Some(branch), None) if revision.starts_with("@{") => format!("{branch}{revision}"),
            _ => revision.to_owned(),
        }
    }

    pub fn ask(&self, arguments: &[&str]) -> Option<String> {
        ask_git(self.git, self.host, arguments)
    }

    /// `self`, unless `hazard` is ruled out.
    pub fn at_risk_of(&self, hazard: Hazard) -> Option<&Self> {
        may_have(self.git, self.host, hazard).then_some(self)
    }

    /// The folder in which git can be asked with `arguments`, if all of them are known.
    pub fn folder_for(&self, arguments: &[&str]) -> Option<&str> {
        can_ask_git(self.git, arguments).then_some(&self.git.folder)
    }

    /// The real path of the working tree.
    pub fn root(&self) -> Option<String> {
        let folder = disk::real(self.host, self.folder_for(&[])?);
        if let Some(root) = disk::working_tree(self.host, &folder)
            && self.host.rules_out(root, Hazard::OtherTop)
        {
            return Some(root.to_owned());
        }
        Some(self.ask(&["rev-parse", "--show-toplevel"])?.strip_suffix('\n')?.to_owned())
    }

    /// The full name of the current branch, or `HEAD` if it is detached.
    pub fn head(&self) -> Option<String> {
        if let Some(branch) = self.switched_to {
            return Some(format!("refs/heads/{branch}"));
        }
        Some(self.ask(&["rev-parse", "--symbolic-full-name", "HEAD"])?.trim_end().to_owned())
    }

    /// Whether the command is sure to see the repository as our own queries do.
    pub fn is_plain(&self) -> bool {
        let redirecting = [
            "GIT_DIR",
            "GIT_WORK_TREE",
            "GIT_INDEX_FILE",
            "GIT_COMMON_DIR",
            "GIT_NAMESPACE",
            "GIT_CONFIG_",
            "HOME",
            "XDG_",
        ];
        let is_redirecting =
            |name: &String| redirecting.iter().any(|prefix| name.starts_with(prefix)) || name.ends_with("_PATHSPECS");
        let is_cosmetic = |key: &str| {
            matches!(key, "core.pager" | "core.quotepath")
                || ["alias.", "user.", "color.", "advice.", "clean."].iter().any(|section| key.starts_with(section))
        };
        !self.git.environment.keys().any(is_redirecting)
            && self.git.git_config.iter().all(|(key, _)| is_cosmetic(key))
            && self
                .git
                .arguments
                .outer_options
                .iter()
                .all(|option| option.is_any("-C -c --no-pager --no-optional-locks"))
    }
}
