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
    /// By the commands that are not followed in detail below.
    pub changed: Changed,
    /// A commit or merge was made, and no new branch or tag holds it.
    pub has_committed: bool,
    pub has_stashed: bool,
    pub has_applied_stash: bool,
    /// The working tree and the branch of the last switch, and whether that is sure to have worked.
    pub switch: Option<(String, String, bool)>,
    /// What the `git add` commands take that no commit or stash has followed yet.
    staged: Vec<Keeps>,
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
    /// The newest stash, but not which of its changes were staged.
    Stash,
}

impl Earlier {
    pub fn than(line: &Line<'_>, index: usize) -> Self {
        let (host, mut earlier) = (line.host, Earlier::default());
        if line.has_many_changers_before(index) {
            earlier.changed = Changed::ANYTHING;
        }
        let changers: Vec<&Changer> = line.changers_before(index).collect();
        for Changer { invocation: git, changed, .. } in changers.into_iter().rev() {
            // The branch that was committed to is no longer the current one, and so can be deleted.
            earlier.changed.branches |=
                earlier.has_committed && matches!(git.arguments.subcommand(), "checkout" | "switch");
            let mut follow = || {
                let is_plain_git =
                    git.program == "git" && !git.remote && is_known(&git.folder) && git.writes.is_empty();
                let is_certain = is_plain_git.then(|| line.precedence(git, index))?? == Precedence::Succeeded;
                let tree = disk::working_tree(host, &disk::real(host, &git.folder))?.to_owned();
                let keeps = earlier.follow(git, &tree, is_certain, host)?;
                earlier.safeguards.extend(keeps.into_iter().map(|keeps| Safeguard {
                    tree: tree.clone(),
                    keeps,
                    is_certain,
                }));
                Some(())
            };
            if follow().is_none() {
                earlier.changed |= *changed;
            }
        }
        earlier.changed.files |= !earlier.staged.is_empty();
        earlier
    }

    /// What `git` keeps safe, or `None` if it is not a command that is followed.
    fn follow(&mut self, git: &Invocation, tree: &str, is_certain: bool, host: &dyn Host) -> Option<Vec<Keeps>> {
        let arguments = &git.arguments;
        let files = |paths, with_untracked| Keeps::Files { paths, with_untracked };
        let has_only = |options| arguments.options.iter().all(|option| option.is_any(options));
        let is_unchanged = self.changed == Changed::NOTHING && self.switch.is_none();
        Some(match arguments.positional().collect::<Vec<_>>()[..] {
            ["add", ..] if !arguments.has("-p --patch -i -N --intent-to-add -n --dry-run") => {
                self.staged.push(files(scope(git, 1, tree, host), !arguments.has("-u --update")));
                Vec::new()
            }
            ["commit"] if is_certain && !arguments.has("--amend --dry-run --patch --interactive") => {
                self.has_committed = true;
                let all = arguments.has("--all").then(|| files(vec![tree.to_owned()], false));
                self.staged.drain(..).chain(all).collect()
            }
            _ if let Some(skipped) = stash_operands(git) => {
                self.has_stashed = true;
                let paths = scope(git, skipped, tree, host);
                let mut keeps = if paths == [tree] { std::mem::take(&mut self.staged) } else { Vec::new() };
                keeps.push(files(paths, arguments.has("--include-untracked --all")));
                keeps
            }
            ["stash", "apply"] | ["stash", "apply", "0" | "stash@{0}"] if is_certain => {
                self.has_applied_stash = true;
                vec![Keeps::Stash]
            }
            ["branch" | "tag", _, ref start @ ..]
                if is_unchanged && has_only("--quiet --no-track --annotate --message") =>
            {
                self.has_committed &= !start.is_empty();
                vec![Keeps::Commits(start.first().unwrap_or(&"HEAD").to_string())]
            }
            ["checkout" | "switch", branch]
                if has_only("--quiet") && self.can_follow_switch() && is_branch(host, tree, branch) =>
            {
                self.switch = Some((tree.to_owned(), branch.to_owned(), is_certain));
                Vec::new()
            }
            ["merge", revision] if is_certain && !arguments.has("--no-commit --squash") => {
                (self.changed.files, self.has_committed) = (true, true);
                vec![Keeps::Commits(revision.to_owned())]
            }
            ["push", _, branch]
                if is_certain && has_only("--quiet --set-upstream") && is_branch(host, tree, branch) =>
            {
                self.changed.remotes = true;
                vec![Keeps::Commits(branch.to_owned())]
            }
            _ => return None,
        })
    }

    /// Only one switch is followed, from the branch as it is now.
    fn can_follow_switch(&self) -> bool {
        self.switch.is_none() && !self.has_committed
    }

    /// What `stake` still calls for. A safeguard that may have failed counts only together with a copy.
    pub fn relieve(&self, stake: Stake, host: &dyn Host) -> Stake {
        let covering = self.safeguards.iter().filter(|safeguard| safeguard.covers(&stake.item, host));
        match covering.map(|safeguard| safeguard.is_certain && !matches!(safeguard.keeps, Keeps::Stash)).max() {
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
            (Keeps::Stash, Item::Commits(commits)) => commits.holder.as_deref() == Some("stash@{0}"),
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

fn is_branch(host: &dyn Host, tree: &str, name: &str) -> bool {
    is_known(name) && host.git(tree, &["rev-parse", "--quiet", "--verify", &format!("refs/heads/{name}")]).is_some()
}
