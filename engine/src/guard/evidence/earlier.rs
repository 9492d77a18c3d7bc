//! What earlier git commands on a line put in safety, so that the advice in our own denials passes.

use crate::guard::disk;
use crate::guard::line::{Changed, Changer, Line};
use crate::host::Host;
use crate::paths::{self, is_within};
use crate::shell::{Invocation, Precedence, is_known};
use crate::stakes::{FileState, Item, Need, Stake};

/// The state of a line just before one of its commands.
#[derive(Default)]
pub struct Earlier {
    safeguards: Vec<Safeguard>,
    /// By the commands that are no safeguards.
    pub changed: Changed,
    /// A commit was made, and no new branch or tag holds it.
    pub has_committed: bool,
    pub has_stashed: bool,
}

struct Safeguard {
    tree: String,
    keeps: Keeps,
    /// The later command runs only if this one has succeeded.
    is_certain: bool,
}

enum Keeps {
    /// The changes under these paths.
    Files { paths: Vec<String>, with_untracked: bool },
    /// This revision and its ancestors.
    Commits(String),
}

impl Earlier {
    pub fn than(line: &Line<'_>, index: usize) -> Self {
        let (host, mut earlier) = (line.host, Earlier::default());
        if line.has_many_changers_before(index) {
            earlier.changed = Changed::ANYTHING;
        }
        let mut changers: Vec<&Changer> = line.changers_before(index).collect();
        changers.reverse();
        // The `git add` commands that no commit or stash has followed yet.
        let mut adds: Vec<&Invocation> = Vec::new();
        for Changer { invocation: git, changed, .. } in changers {
            let is_plain_git = git.program == "git" && !git.remote && is_known(&git.folder) && git.writes.is_empty();
            let precedence = is_plain_git.then(|| line.precedence(git, index)).flatten();
            let folder = precedence.map(|_| disk::real(host, &git.folder));
            let tree = folder.as_deref().and_then(|folder| disk::working_tree(host, folder));
            let (Some(precedence), Some(tree)) = (precedence, tree) else {
                earlier.changed |= *changed;
                continue;
            };
            let is_certain = precedence == Precedence::Succeeded;
            let arguments = &git.arguments;
            let words: Vec<&str> = arguments.positional().collect();
            let files = |paths, with_untracked| Keeps::Files { paths, with_untracked };
            let staged = |adds: &mut Vec<&Invocation>| -> Vec<Keeps> {
                let added = |add: &Invocation| files(scope(add, 1, tree, host), !add.arguments.has("-u --update"));
                adds.drain(..).map(added).collect()
            };
            let keeps = match words[..] {
                ["add", ..] if !arguments.has("-p --patch -i -N --intent-to-add -n --dry-run") => {
                    adds.push(git);
                    continue;
                }
                ["commit"] if is_certain && !arguments.has("--amend --dry-run --patch --interactive") => {
                    earlier.has_committed = true;
                    let all = arguments.has("--all").then(|| files(vec![tree.to_owned()], false));
                    staged(&mut adds).into_iter().chain(all).collect()
                }
                _ if let Some(skipped) = stash_operands(git) => {
                    earlier.has_stashed = true;
                    let paths = scope(git, skipped, tree, host);
                    let mut keeps = if paths == [tree] { staged(&mut adds) } else { Vec::new() };
                    keeps.push(files(paths, arguments.has("--include-untracked --all")));
                    keeps
                }
                ["branch" | "tag", _, ref start @ ..] if creates_only(git) && earlier.changed == Changed::NOTHING => {
                    earlier.has_committed &= !start.is_empty();
                    vec![Keeps::Commits(start.first().unwrap_or(&"HEAD").to_string())]
                }
                ["merge", revision] if is_certain && !arguments.has("--no-commit --squash") => {
                    earlier.changed |= *changed;
                    vec![Keeps::Commits(revision.to_owned())]
                }
                _ => {
                    earlier.changed |= *changed;
                    continue;
                }
            };
            earlier.safeguards.extend(keeps.into_iter().map(|keeps| Safeguard {
                tree: tree.to_owned(),
                keeps,
                is_certain,
            }));
        }
        earlier.changed.files |= !adds.is_empty();
        earlier
    }

    /// What `stake` still calls for. A safeguard that may have failed counts only together with a copy.
    pub fn relieve(&self, stake: Stake, host: &dyn Host) -> Stake {
        let covering = self.safeguards.iter().filter(|safeguard| safeguard.covers(&stake.item, host));
        match covering.map(|safeguard| safeguard.is_certain).max() {
            Some(true) => stake.at_most(Need::Nothing),
            Some(false) => stake.at_most(Need::CopyOrStop),
            None => stake,
        }
    }
}

impl Safeguard {
    fn covers(&self, item: &Item, host: &dyn Host) -> bool {
        let is_under = |path: &str, paths: &[String]| paths.iter().any(|above| is_within(path, above));
        match (&self.keeps, item) {
            (Keeps::Files { paths, with_untracked }, Item::File(file)) => {
                let is_taken =
                    file.state == FileState::Changed || (*with_untracked && file.state == FileState::Untracked);
                is_taken && file.tree.as_ref() == Some(&self.tree) && is_under(&file.path, paths)
            }
            (Keeps::Files { paths, .. }, Item::Staged(staged)) => {
                staged.tree == self.tree && is_under(&staged.path, paths)
            }
            (Keeps::Commits(revision), Item::Commits(commits)) => {
                let is_here = disk::working_tree(host, &disk::real(host, &commits.folder)) == Some(&self.tree);
                let is_held =
                    || host.git(&self.tree, &["merge-base", "--is-ancestor", commits.tip(), revision]).is_some();
                commits.holder.is_some() && is_here && is_known(revision) && is_held()
            }
            _ => false,
        }
    }
}

/// For a `git stash` that takes changes out of the working tree, how many words come before its paths.
fn stash_operands(git: &Invocation) -> Option<usize> {
    let arguments = &git.arguments;
    let words: Vec<&str> = arguments.positional().collect();
    match words[..] {
        _ if arguments.has("--patch --staged --pathspec-from-file") => None,
        ["stash", "push", ..] => Some(2),
        ["stash"] | ["stash", "save", ..] => Some(words.len()),
        ["stash", ..] if arguments.before_dashes == Some(0) => Some(1),
        _ => None,
    }
}

/// The paths that follow the first `skipped` words, or with none the whole tree.
fn scope(git: &Invocation, skipped: usize, tree: &str, host: &dyn Host) -> Vec<String> {
    let folder = disk::real(host, &git.folder);
    let named: Vec<_> = git.arguments.positional().skip(skipped).map(|path| paths::absolute(&folder, path)).collect();
    if named.is_empty() { vec![tree.to_owned()] } else { named }
}

/// Whether this `git branch` or `git tag` makes a new ref and touches no other.
fn creates_only(git: &Invocation) -> bool {
    git.arguments.options.iter().all(|option| option.is_any("--quiet --no-track --annotate --message"))
}
