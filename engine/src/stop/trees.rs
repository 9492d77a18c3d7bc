//! Which working tree a change or a run belongs to. A worktree is another copy of the project, and a run in one copy
//! says nothing about the other.

use super::runs::listed;
use crate::guard::{git_folder, working_tree};
use crate::host::Host;
use crate::names::FOLDER_OPTIONS;
use crate::paths::{self, is_within};
use crate::shell::{Invocation, is_known};

/// The folder that `run` works on, which an option such as `-C` may name.
pub fn folder_of(run: &Invocation) -> String {
    let is_folder_option = |word: &str| listed(FOLDER_OPTIONS, &run.program).any(|option| option == word);
    let named = run.words.iter().enumerate().find_map(|(at, word)| match word.text.split_once('=') {
        Some((option, value)) => is_folder_option(option).then_some(value),
        None => run.words.get(at + 1).filter(|_| is_folder_option(&word.text)).map(|next| &*next.text),
    });
    let folder = named.map_or(".", |path| path.trim_end_matches("Cargo.toml").trim_end_matches("pom.xml"));
    paths::absolute(&run.folder, folder)
}

/// Whether a run in `folder` checks the project, whose latest change is at `changed`.
pub fn checks_project(run: &Invocation, folder: &str, changed: Option<&str>, host: &dyn Host) -> bool {
    let (project, own_tree) = (host.project(), working_tree(host, host.project()));
    let changed_tree = changed.and_then(|path| working_tree(host, paths::parent(path)));
    let is_ours = |tree: Option<&str>| tree == own_tree || (tree.is_some() && tree == changed_tree);
    let tree = working_tree(host, folder);
    let is_inside = is_within(folder, project) && is_ours(tree);
    // A workspace's script may reach into its repositories, and a build into its submodules.
    let is_above = is_within(project, folder) && (tree.is_none() || is_submodule(project, host));
    let is_elsewhere =
        |path: String| working_tree(host, &path).is_some_and(|it| !is_ours(Some(it)) && Some(it) != tree);
    !is_known(folder) || ((is_inside || is_above) && !named_paths(run).any(is_elsewhere))
}

/// Whether `path` is in a worktree that lies inside the project.
pub fn is_in_other_worktree(path: &str, host: &dyn Host) -> bool {
    let is_other = |root: &&str| *root != host.project() && is_within(root, host.project());
    working_tree(host, paths::parent(path)).filter(is_other).is_some_and(|root| is_worktree(root, host))
}

fn is_submodule(root: &str, host: &dyn Host) -> bool {
    git_folder(host, root).is_some_and(|folder| !folder.ends_with("/.git")) && !is_worktree(root, host)
}

fn is_worktree(root: &str, host: &dyn Host) -> bool {
    git_folder(host, root).is_some_and(|it| !it.ends_with("/.git") && paths::parent(&it).ends_with("/worktrees"))
}

/// The script, and the operands that are paths and no option's value.
fn named_paths(run: &Invocation) -> impl Iterator<Item = String> {
    let script = run.words.first().filter(|word| word.text.ends_with(".sh"));
    let operands = run.words.windows(2).filter(|pair| !pair[0].text.starts_with('-') || pair[0].text == "--");
    let words = script.into_iter().chain(operands.map(|pair| &pair[1]));
    let paths = words.filter(|word| word.text.contains('/') && !word.text.starts_with('-') && is_known(&word.text));
    paths.map(|word| paths::absolute(&run.folder, &word.text))
}
