//! Where a project's refs stand. They are read from git's files if they can be, since each git that a checkpoint
//! starts takes about a third of the time of `git status`.

use super::record::SavedRef;
use crate::sys::git::Queries;
use crate::sys::git_files::GitFiles;
use crate::sys::os_text;

const STASH: &str = "refs/stash";

/// The branches, the stashes and a detached HEAD.
pub fn local(git: &Queries, project: &str) -> Option<Vec<SavedRef>> {
    let read = GitFiles::of(&os_text::to_path(project)).and_then(|files| read_branches(&files));
    let (mut refs, has_stash) = read.or_else(|| ask_for_branches(git, project))?;
    let is_on_branch = refs.iter().any(|saved| saved.is_current);
    if has_stash {
        let stashes = git.ask(project, &["log", "--walk-reflogs", "--format=%H %gd %gs", "stash", "--"])?;
        refs.extend(stashes.lines().filter_map(parse));
    }
    if !is_on_branch {
        let head = git.ask(project, &["log", "-1", "--format=%H HEAD %s"]);
        refs.extend(head.and_then(|line| parse(line.trim_end_matches('\n'))));
    }
    Some(refs)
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
