//! A project that a call acts in, and that is not the session's.

use std::path::{Path, PathBuf};

use checkrein_engine::Host;
use checkrein_engine::binary::rules::Setting;

use super::sites::Site;
use crate::policy::Policy;
use crate::sys::{checkouts, os_text};

pub struct Project {
    pub site: PathBuf,
    pub root: String,
    pub policy: Policy,
    /// The session's patterns reach into it, as into a submodule. A worktree is a copy of the project, and no part of it.
    pub is_part_of_session: bool,
    /// A built-in rule, or one of the user's, may have another level there.
    pub has_other_settings: bool,
}

impl Project {
    pub fn load(site: &Path, session: &Policy, host: &dyn Host) -> Project {
        let mut policy = Policy::load(site, &[]);
        policy.load_rules(policy.own_layers());
        let mut has_other_settings =
            policy.layers_missing_from(session).iter().any(|layer| !layer.config.settings.is_empty());
        // What the session's project tightens stays tight, and what it loosens does not come along.
        for (setting, _) in session.layers_missing_from(&policy).iter().flat_map(|layer| &layer.config.settings) {
            policy.guard.rules_mut().configure(Setting { is_untrusted: true, ..setting.clone() });
            has_other_settings = true;
        }
        let root = checkouts::marked_folder(site).unwrap_or(site);
        let project = os_text::to_path(host.project());
        let is_own_root = root == project;
        let is_part_of_session = is_own_root || (root.starts_with(&project) && !checkouts::is_linked_worktree(root));
        Project { site: site.to_owned(), root: os_text::from_os(root), policy, is_part_of_session, has_other_settings }
    }

    pub fn is_among(&self, sites: &[Site]) -> bool {
        sites.iter().flatten().any(|site| *site == self.site)
    }
}
