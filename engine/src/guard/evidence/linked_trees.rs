//! What a project's `.git` folder holds for its worktrees that lie outside it.
//!
//! Their files are left to their own checkpoints: an `undo` here would write over the work of another session.

use super::staging::new_versions;
use crate::guard::disk::is_working_tree;
use crate::hazard::Hazard;
use crate::host::Host;
use crate::paths::{self, is_within};
use crate::stakes::{Item, Need, Stake};

/// `project` is a real path.
pub fn staged_in_linked_trees(host: &dyn Host, project: &str) -> Vec<Stake> {
    let records = format!("{project}/.git/worktrees");
    let staged = |(name, _)| {
        let record = format!("{records}/{name}");
        let link = paths::absolute(&record, host.read_file(&format!("{record}/gitdir"))?.trim_end_matches('\n'));
        let root = Some(paths::parent(&link)).filter(|root| !is_within(root, project))?;
        let ask = || host.git(root, &["diff-index", "--cached", "-z", "--no-renames", "HEAD", "--"]);
        let diff = (is_working_tree(host, root) && !host.rules_out(root, Hazard::StagedWork)).then(ask)??;
        Some(new_versions(&diff, root).collect::<Vec<_>>())
    };
    let versions = host.list_folder(&records).into_iter().flatten().filter_map(staged).flatten();
    versions.map(|version| Stake { item: Item::Staged(version), need: Need::Nothing }).collect()
}
