//! The branch that a call acts on, and what that branch changes.

use crate::guard::disk;
use crate::guard::evidence::WorkingTree;
use crate::guard::git_arguments::checkout_operands;
use crate::guard::line::Line;
use crate::host::Host;
use crate::paths;
use crate::shell::{CURRENT_BRANCH, Invocation, UNKNOWN, is_known};
use crate::wildcard;

/// Where work is merged, in the order in which they are tried.
const BASES: [&str; 5] = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

/// Those that a push would update, or else the one that is checked out. With a detached HEAD there is none.
pub fn branches(line: &Line<'_>, index: Option<usize>, folder: &str) -> Option<Vec<String>> {
    let run = index.map(|index| &*line.invocations[index]);
    if !is_known(folder) || run.is_some_and(|run| run.remote) {
        return None;
    }
    let current = || checked_out(line, index.unwrap_or(0), folder);
    match run.filter(|run| run.program == "git" && run.arguments.subcommand() == "push") {
        Some(push) => pushed(push, line.host, current),
        None => current().map(Vec::from_iter),
    }
}

fn checked_out(line: &Line<'_>, index: usize, folder: &str) -> Option<Option<String>> {
    let (host, root) = (line.host, disk::working_tree(line.host, folder));
    let mut earlier = line.invocations[..index].iter().rev().take(256);
    let switched = earlier.find_map(|run| switch(run, host).filter(|_| disk::working_tree(host, &run.folder) == root));
    let name = match switched {
        Some(name) if name == "-" => host.git(folder, &["rev-parse", "--abbrev-ref", "@{-1}"])?,
        Some(name) => name,
        None => host
            .git(folder, &["symbolic-ref", "HEAD"])
            .or_else(|| host.git(folder, &["rev-parse", "--symbolic-full-name", "HEAD"]))?,
    };
    let name = name.trim_end().trim_start_matches("refs/heads/");
    is_known(name).then(|| (name != "HEAD").then(|| name.to_owned()))
}

/// The branch that `run` checks out, if it changes that. `HEAD` stands for none.
fn switch(run: &Invocation, host: &dyn Host) -> Option<String> {
    let (arguments, words) = (&run.arguments, run.arguments.positional().collect::<Vec<_>>());
    let named = |name: &str| match name.split_once('/') {
        _ if arguments.has("--detach") => "HEAD".to_owned(),
        Some((_, branch)) if arguments.has("--track") => branch.to_owned(),
        _ => name.to_owned(),
    };
    match (&*run.program, &words[..]) {
        _ if run.remote => None,
        ("gh", ["pr", "checkout", ..]) => Some(UNKNOWN.to_string()),
        ("git", ["checkout" | "switch", ..])
            if let Some(new) = arguments.value("-b -B --create --force-create --orphan") =>
        {
            Some(new.text.clone())
        }
        ("git", ["checkout" | "switch"]) => arguments.has("--detach").then(|| "HEAD".to_owned()),
        ("git", ["switch", name]) => Some(named(name)),
        ("git", ["checkout", name]) => checkout_operands(run, host).1.is_empty().then(|| named(name)),
        ("git", ["branch", name]) => arguments.has("--move -M").then(|| (*name).to_owned()),
        _ => None,
    }
}

fn pushed(push: &Invocation, host: &dyn Host, current: impl Fn() -> Option<Option<String>>) -> Option<Vec<String>> {
    let (arguments, ask) = (&push.arguments, |arguments: &[&str]| host.git(&push.folder, arguments));
    let local = || ask(&["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]);
    let refspecs = arguments.operands.get(1..).unwrap_or_default();
    if arguments.has("--all --branches --mirror") {
        return Some(local()?.lines().map(str::to_owned).collect());
    }
    if refspecs.is_empty() {
        let Some(branch) = current()?.filter(|_| !arguments.has("--tags")) else { return Some(Vec::new()) };
        // With `push.default = upstream`, the branch there may have another name.
        let configured = ask(&["for-each-ref", "--format=%(push:lstrip=3)", &format!("refs/heads/{branch}")]);
        let configured = configured.and_then(|names| Some(names.lines().next()?.to_owned()));
        return Some(vec![configured.filter(|name| !name.is_empty()).unwrap_or(branch)]);
    }
    let mut branches = Vec::new();
    for refspec in refspecs {
        let name = refspec.text.trim_start_matches('+').rsplit(':').next()?;
        let is_tag = || ask(&["rev-parse", "--quiet", "--verify", &format!("refs/tags/{name}")]).is_some();
        match name.strip_prefix("refs/heads/").unwrap_or(name) {
            "HEAD" | "@" | CURRENT_BRANCH => branches.extend(current()?),
            name if !is_known(name) => return None,
            name if name.starts_with("refs/") => {}
            name if name.contains('*') => {
                branches.extend(local()?.lines().filter(|it| wildcard::matches(name, it)).map(str::to_owned));
            }
            _ if is_tag() => {}
            name => branches.push(name.to_owned()),
        }
    }
    Some(branches)
}

/// The paths that differ from where the branch left its base, in commits or in the working tree.
pub fn branch_changes(host: &dyn Host, run: Option<&Invocation>, folder: &str) -> Option<Vec<String>> {
    let root = disk::working_tree(host, folder).filter(|_| run.is_none_or(|run| !run.remote))?;
    let named = run.and_then(|run| run.arguments.value("--base")?.known()).filter(|name| !name.starts_with('-'));
    let named = named.into_iter().flat_map(|name| [format!("origin/{name}"), name.to_owned()]);
    let since =
        |base: String| host.git(root, &["diff", "--name-only", "-z", "--no-renames", &format!("{base}...HEAD"), "--"]);
    let committed = named.chain(BASES.map(str::to_owned)).find_map(since)?;
    let status = WorkingTree { host, root }.status(root, &[], true).unwrap_or_default();
    let uncommitted = status.changes.into_iter().map(|change| change.path).chain(status.untracked);
    Some(committed.split_terminator('\0').map(|name| paths::absolute(root, name)).chain(uncommitted).collect())
}
