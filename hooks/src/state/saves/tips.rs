//! Where a project's refs stand. They are read from git's files if they can be, since each git that a checkpoint
//! starts takes about a third of the time of `git status`.

use std::fs;

use super::record::SavedRef;
use crate::sys::git::Queries;
use crate::sys::git_files::GitFiles;
use crate::sys::{files, os_text};

const STASH: &str = "refs/stash";

/// The branches, the stashes and each detached HEAD, also of a linked worktree.
pub fn local(git: &Queries, project: &str) -> Option<Vec<SavedRef>> {
    let files = GitFiles::of(&os_text::to_path(project));
    let (mut refs, has_stash) = files.as_ref().and_then(read_branches).or_else(|| ask_for_branches(git, project))?;
    let is_on_branch = refs.iter().any(|saved| saved.is_current);
    if has_stash {
        let stashes = git.ask(project, &["log", "--walk-reflogs", "--format=%H %gd %gs", "stash", "--"])?;
        refs.extend(stashes.lines().filter_map(parse));
    }
    let head = |name: String| {
        let read = files.as_ref().and_then(|files| files.tip(&name));
        let ask = || {
            let line = git.ask(project, &["log", "-1", "--format=%H %s", &name, "--"])?;
            line.trim_end_matches('\n').split_once(' ').map(|(id, subject)| (id.to_owned(), subject.to_owned()))
        };
        let (id, subject) = read.or_else(ask)?;
        Some(SavedRef { name, id, subject, is_current: false })
    };
    let own = (!is_on_branch).then(|| "HEAD".to_owned());
    refs.extend(own.into_iter().chain(detached_worktrees(project)).filter_map(head));
    Some(refs)
}

/// The names of their HEADs. With reftable, a HEAD's file does not tell, so those on a branch are among them.
fn detached_worktrees(project: &str) -> Vec<String> {
    let is_detached = |record: &fs::DirEntry| {
        let head = files::read_text(&record.path().join("HEAD"), 64 << 10);
        head.is_ok_and(|head| !head.starts_with("ref:") || head.trim_end().ends_with("/.invalid"))
    };
    let records = fs::read_dir(os_text::to_path(project).join(".git/worktrees")).into_iter().flatten().flatten();
    let name = |record: fs::DirEntry| format!("worktrees/{}/HEAD", os_text::from_os(record.file_name()));
    let mut names: Vec<_> = records.filter(is_detached).map(name).collect();
    names.sort();
    names
}

/// The ids at which the remotes' branches stand.
pub fn pushed(git: &Queries, project: &str) -> Vec<String> {
    match GitFiles::of(&os_text::to_path(project)).and_then(|files| files.refs_in("refs/remotes")) {
        Some(refs) => refs.into_iter().map(|(_, id)| id).collect(),
        None => {
            let listing = git.ask(project, &["for-each-ref", "--format=%(objectname)", "refs/remotes"]);
            listing.unwrap_or_default().lines().map(str::to_owned).collect()
        }
    }
}

/// Also tells whether there is a stash.
fn read_branches(files: &GitFiles) -> Option<(Vec<SavedRef>, bool)> {
    let head = files.head_name()?;
    let saved = |(name, id): (String, String)| {
        Some(SavedRef { is_current: name == head, subject: files.subject(&id)?, name, id })
    };
    Some((files.refs_in("refs/heads")?.into_iter().map(saved).collect::<Option<_>>()?, files.has_ref(STASH)?))
}

fn ask_for_branches(git: &Queries, project: &str) -> Option<(Vec<SavedRef>, bool)> {
    let format = "--format=%(HEAD)%(objectname) %(refname) %(subject)";
    let listing = git.ask(project, &["for-each-ref", format, "refs/heads", STASH])?;
    let saved = |line: &str| Some(SavedRef { is_current: line.starts_with('*'), ..parse(line.get(1..)?)? });
    let mut refs: Vec<_> = listing.lines().filter_map(saved).collect();
    let has_stash = refs.pop_if(|last| last.name == STASH).is_some();
    Some((refs, has_stash))
}

fn parse(line: &str) -> Option<SavedRef> {
    let [id, name, subject] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { return None };
    Some(SavedRef { name: name.to_owned(), id: id.to_owned(), subject: subject.to_owned(), is_current: false })
}
