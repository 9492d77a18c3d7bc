//! What is saved besides, where the disk as it is now does not tell all that a line will destroy.
//!
//! No rule sees these stakes: they are too wide to stop a call for. Following one command's effect on the next
//! would be exact only for the pairs that someone thought of, so the answer is a checkpoint.

use std::collections::BTreeSet;

use super::disposable::{is_build_output, is_in_cache, is_log};
use super::removal::destroys;
use super::survey::Survey;
use crate::guard::disk;
use crate::guard::effects::Target;
use crate::guard::git_arguments::checkout_operands;
use crate::guard::line::{Changer, Line};
use crate::guard::places::Places;
use crate::guard::subject::{Act, Subject};
use crate::host::Host;
use crate::paths::{self, is_within};
use crate::rules::format::Effect;
use crate::shell::{Invocation, is_known};
use crate::stakes::{Doubt, Item, Need, Stake};

/// Gathered over a whole line, so that nothing is surveyed twice.
#[derive(Default)]
pub struct Precautions {
    /// Paths whose working trees get a checkpoint.
    unclear: BTreeSet<String>,
    /// Folders of which anything may go.
    listed: BTreeSet<String>,
    /// The place on the line of the last command that may destroy something.
    last_destroyer: Option<usize>,
    /// The same for one whose folder or paths are only known at run time.
    last_unplaced: Option<usize>,
}

impl Precautions {
    /// `foreseen` is what `subject` was found to destroy.
    pub fn note(&mut self, line: &Line<'_>, subject: &Subject<'_>, foreseen: &[Stake]) {
        let Act::Run { invocation, index } = subject.act else { return };
        if invocation.remote {
            return;
        }
        let targets: Vec<&Target> = subject.targets.iter().filter(|it| may_destroy(line, index, it)).collect();
        let is_discard = is_discard(invocation, line.host);
        let is_unclear =
            foreseen.iter().any(|it| matches!(&it.item, Item::Unknown(doubt) if doubt.calls_for_checkpoint()));
        if targets.is_empty() && !is_discard && !is_unclear {
            return;
        }
        self.last_destroyer = Some(index);
        if (is_discard && !is_known(&invocation.folder)) || targets.iter().any(|it| !is_known(&it.spelling.path)) {
            self.last_unplaced = Some(index);
        }

        // A listing is read as a `*`, but takes in hidden files and every depth.
        for folder in targets.iter().filter_map(|target| listed_folder(line.host, target)) {
            if line.invocations.iter().any(|run| lists_ignored(run)) {
                self.listed.insert(folder);
            } else if line.invocations.iter().any(|run| is_ls_files(run)) {
                self.unclear.insert(folder);
            }
        }

        // A file that git's index has is not copied when it is removed, so a discard then takes its last version.
        let resets_files =
            is_discard && !matches!(invocation.arguments.subcommand(), "branch" | "update-ref" | "stash");
        let removes = |earlier: &Changer| earlier.targets.iter().any(|it| destroys(it) && !is_litter(line, it));
        let earlier = line.changers_before(index).filter(|it| rearranges(line, it) || (resets_files && removes(it)));
        let earlier: Vec<&Invocation> = earlier.map(|it| &*it.invocation).collect();
        if is_unclear || !earlier.is_empty() || takes_staged(invocation, &targets) {
            let gits = earlier.into_iter().chain([invocation]).filter(|run| run.program == "git");
            self.unclear.extend(gits.map(|git| git.folder.clone()));
            self.unclear.extend(targets.iter().map(|target| target.spelling.path.clone()));
        }
    }

    pub fn stakes(self, line: &Line<'_>) -> Vec<Stake> {
        let mut trees: BTreeSet<String> = self.unclear.iter().filter_map(|path| tree_around(line, path)).collect();
        trees.extend(self.last_unplaced.into_iter().flat_map(|index| trees_named_before(line, index)));
        let mut stakes: Vec<_> = trees.into_iter().map(|it| Stake::unknown(Doubt::Anywhere(it), Need::Copy)).collect();
        stakes.extend(surveyed(line, self.listed, Need::Copy));

        // What was moved or linked to may come from a place that no checkpoint covers.
        let earlier = self.last_destroyer.into_iter().flat_map(|index| line.changers_before(index));
        let targets = earlier.filter(|it| gives_new_name(it)).flat_map(|it| &it.targets);
        let transfers = targets.filter(|it| is_known(&it.path)).flat_map(|it| disk::transfers(line.host, it));
        stakes.extend(surveyed(line, transfers.map(|(from, _)| from).collect(), Need::Nothing));
        stakes
    }
}

/// A write to a new file destroys nothing, unless an earlier command puts something there.
fn may_destroy(line: &Line<'_>, index: usize, target: &Target) -> bool {
    let fills = |earlier: &Changer| {
        earlier.targets.iter().any(|it| it.source.is_some() && is_within(&target.path, &it.path))
            || matches!(git_words(&earlier.invocation)[..], ["stash", "pop"])
    };
    let is_occupied =
        || target.is_glob || disk::exists(line.host, &target.path) || line.changers_before(index).any(fills);
    destroys(target) && !is_litter(line, target) && (target.effect != Effect::Write || is_occupied())
}

fn is_litter(line: &Line<'_>, Target { path, .. }: &Target) -> bool {
    is_within(path, "/dev")
        || is_log(path)
        || is_build_output(path)
        || is_in_cache(path, line.host.project())
        || Places::new(line.host).is_scratch(path, line)
}

fn git_words(run: &Invocation) -> Vec<&str> {
    if run.program == "git" { run.arguments.positional().take(2).collect() } else { Vec::new() }
}

/// Whether `run` is a git command that destroys work in some state of the repository.
fn is_discard(run: &Invocation, host: &dyn Host) -> bool {
    let arguments = &run.arguments;
    match git_words(run)[..] {
        [] => false,
        _ if arguments.has("--dry-run") => false,
        ["reset" | "restore" | "rm" | "clean" | "read-tree" | "checkout-index" | "update-ref", ..] => true,
        ["stash", "drop" | "clear"] | ["worktree", "remove"] | ["submodule", "deinit"] => true,
        [subcommand @ ("checkout" | "switch" | "branch" | "submodule"), ..] => {
            arguments.has("--force --discard-changes --force-create -B -D -M")
                || (subcommand == "checkout" && !checkout_operands(run, host).1.is_empty())
        }
        _ => arguments.has("--abort --skip"),
    }
}

/// Whether `earlier` can take work from where it is now to where a later command reaches it.
fn rearranges(line: &Line<'_>, earlier: &Changer) -> bool {
    let run = &*earlier.invocation;
    match git_words(run)[..] {
        _ if run.remote => false,
        [] => gives_new_name(earlier),
        // These only add to what git has.
        ["add" | "commit" | "tag" | "fetch" | "push" | "clone" | "init" | "config", ..] => false,
        ["branch", ..] => run.arguments.has("--force --delete --move -D -M"),
        _ => {
            let changed = line.changed_by(run, &[]);
            changed.files || changed.branches
        }
    }
}

fn gives_new_name(Changer { invocation, targets, .. }: &Changer) -> bool {
    let is_link = matches!(&*invocation.program, "ln" | "gln");
    !invocation.remote && (is_link || targets.iter().any(|target| target.effect == Effect::Move))
}

/// Staged versions go with the `.git` folder, the entry that `git mv` replaces, and a conflict that is made anew.
fn takes_staged(run: &Invocation, targets: &[&Target]) -> bool {
    match git_words(run)[..] {
        ["mv", ..] => run.arguments.has("--force"),
        ["checkout" | "restore", ..] => run.arguments.has("--merge --conflict"),
        _ => targets.iter().any(|target| paths::file_name(&target.path) == ".git"),
    }
}

/// The folder, if `target` is all that `find` or `git ls-files` may list in one.
fn listed_folder(host: &dyn Host, target: &Target) -> Option<String> {
    let pattern = Some(&target.spelling.path).filter(|path| target.is_glob && is_known(path))?;
    let folder = pattern.strip_suffix("/*").or(pattern.strip_suffix("/[!.]*"))?;
    Some(disk::real(host, &format!("{folder}/")))
}

fn is_ls_files(run: &Invocation) -> bool {
    git_words(run).first() == Some(&"ls-files")
}

/// Whether `run` lists ignored files too, of which a checkpoint keeps only the small ones.
fn lists_ignored(run: &Invocation) -> bool {
    matches!(&*run.program, "find" | "gfind")
        || (is_ls_files(run) && run.arguments.has("-o --others") && !run.arguments.has("--exclude-standard"))
}

fn surveyed(line: &Line<'_>, paths: BTreeSet<String>, need: Need) -> Vec<Stake> {
    let paths: Vec<_> = paths.into_iter().filter(|path| !Places::new(line.host).is_scratch(path, line)).collect();
    let found = if paths.is_empty() { Vec::new() } else { Survey::new(line.host).of(&paths) };
    // What is only spare is not worth a warning that there may be more.
    let found = found.into_iter().filter(|it| need > Need::Nothing || !matches!(it.item, Item::Unknown(_)));
    found.map(|stake| stake.at_most(need)).collect()
}

/// The working trees to which a path that is made at run time may lead: those that the commands before `index` work
/// in or name, in their words or in a short file that they read.
fn trees_named_before(line: &Line<'_>, index: usize) -> BTreeSet<String> {
    const MOST_PATHS: usize = 200;
    const LARGEST_LIST: u64 = 16 << 10;
    let host = line.host;
    let named_by = |run: &Invocation| {
        let words = run.words.iter().skip(1).chain(&run.reads).filter_map(|word| word.known());
        let named: Vec<_> = words.take(MOST_PATHS).map(|word| paths::absolute(&run.folder, word)).collect();
        let lists = named.iter().filter(|path| host.file_size(path).is_some_and(|size| size <= LARGEST_LIST));
        let lists: Vec<_> = lists.filter_map(|path| host.read_file(path)).collect();
        let listed = lists.iter().flat_map(|list| list.split(['\n', '\0'])).take(MOST_PATHS);
        let listed: Vec<_> = listed.map(|path| paths::absolute(&run.folder, path)).collect();
        [vec![run.folder.clone()], named, listed].concat()
    };
    let earlier = line.invocations[..index].iter().rev().filter(|run| !run.remote);
    let named: BTreeSet<_> = earlier.flat_map(|run| named_by(run)).take(MOST_PATHS).collect();
    named.iter().filter(|path| disk::exists(host, path)).filter_map(|path| tree_around(line, path)).collect()
}

/// The working tree that `path` is in, as far as that is known, or the project if it has no git.
fn tree_around(line: &Line<'_>, path: &str) -> Option<String> {
    let host = line.host;
    let known = paths::ancestors(path).find(|above| is_known(above) && paths::file_name(above) != ".git")?;
    let (path, project) = (disk::real(host, known), disk::real(host, host.project()));
    let root = disk::working_tree(host, &path).or(is_within(&path, &project).then_some(&project))?;
    (!Places::new(host).is_scratch(root, line)).then(|| root.to_owned())
}
