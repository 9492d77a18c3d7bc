//! Commits as packs in the store, out of reach of `git gc`, and back into a repository.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use checkrein_engine::binary::saves::LARGEST_FILE;

use super::gap::Gap;
use super::record::{History, SavedRef};
use super::store::Store;
use crate::sys::files::RealPath;
use crate::sys::git::Queries;
use crate::sys::os_text;
use crate::sys::process::{self, Streams};

/// A history of `refs` in the repository around `folder`, as yet without packs.
pub fn history(git: &Queries, folder: &str, refs: Vec<SavedRef>) -> Result<History, Gap> {
    let repository = os_text::from_os(common_folder(git, folder)?.real()?);
    Ok(History { repository, refs, packs: Vec::new(), is_whole: false })
}

/// Git is asked only where the answer is not plain, since starting it is most of a checkpoint's time.
fn common_folder(git: &Queries, folder: &str) -> Result<PathBuf, Gap> {
    let usual = os_text::to_path(folder).join(".git");
    if usual.join("objects").is_dir() {
        return Ok(usual);
    }
    let output = git.run(folder, &["rev-parse", "--git-common-dir"], Streams::default())?;
    let relative = os_text::from_bytes(output.strip_suffix(b"\n").unwrap_or(&output));
    Ok(os_text::to_path(folder).join(os_text::to_path(&relative)))
}

/// Stores what the refs of `history` have and `bases` lack, and returns the pack's name.
pub fn pack(store: &Store, git: &Queries, history: &History, bases: &[String]) -> Result<String, Gap> {
    let tips = history.refs.iter().map(|saved| format!("{}\n", saved.id));
    let revisions: String = tips.chain(bases.iter().map(|base| format!("^{base}\n"))).collect();
    let streams = Streams { stdin: process::input(revisions)?, limit: LARGEST_FILE, ..Streams::default() };
    let arguments = ["pack-objects", "--revs", "--stdout", "--quiet", "--delta-base-offset", "--compression=1"];
    Ok(store.put_content(&git.run(&history.repository, &arguments, streams)?)?)
}

/// A repository into which `undo` puts commits. The person is waiting, so the deadline is only against a hang.
pub struct Receiver<'a> {
    history: &'a History,
    git: Queries,
}

impl<'a> Receiver<'a> {
    pub fn new(history: &'a History) -> Self {
        Receiver { history, git: Queries::until(Instant::now() + Duration::from_secs(600)) }
    }

    fn ask(&self, arguments: &[&str]) -> Option<String> {
        self.git.ask(&self.history.repository, arguments)
    }

    fn run(&self, folder: &str, arguments: &[&str], streams: Streams) -> io::Result<()> {
        let failure = |error| io::Error::other(format!("git {}: {error}", arguments[0]));
        self.git.run(folder, arguments, streams).map(drop).map_err(failure)
    }

    /// Whether a branch, a tag or a HEAD has this commit, or it is still a stash.
    pub fn holds(&self, saved: &SavedRef) -> bool {
        if self.ask(&["for-each-ref", "--format=%(objectname)"]).is_some_and(|tips| tips.contains(&saved.id)) {
            return true;
        }
        let is_stashed =
            || self.ask(&["rev-list", "--walk-reflogs", "refs/stash", "--"]).is_some_and(|it| it.contains(&saved.id));
        let unheld =
            self.ask(&["rev-list", "--max-count=1", &saved.id, "--not", "--exclude=refs/stash", "--all", "--"]);
        unheld.is_some_and(|commits| commits.is_empty()) || (saved.is_stash() && is_stashed())
    }

    /// The branch's own name if that is free, and otherwise one with `mark` in it.
    pub fn free_branch(&self, saved: &SavedRef, mark: &str) -> String {
        let taken = self.ask(&["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]).unwrap_or_default();
        let is_free = |name: &str| {
            !taken.lines().any(|other| Path::new(other).starts_with(name) || Path::new(name).starts_with(other))
        };
        match saved.branch() {
            Some(name) if is_free(name) => name.to_owned(),
            None if saved.name == "HEAD" => format!("detached-undo-{mark}"),
            name => format!("{}-undo-{mark}", name.unwrap_or(&saved.name).replace('/', "-")),
        }
    }

    /// Puts `saved` back as `branch`, or with none as a stash. No existing branch is moved.
    pub fn restore(&self, store: &Store, saved: &SavedRef, branch: Option<&str>) -> io::Result<()> {
        let repository = &self.history.repository;
        self.make_if_gone()?;
        let walk = ["rev-list", "--quiet", "--objects", &saved.id, "--not", "--all"];
        let is_complete = || self.run(repository, &walk, Streams::default()).is_ok();
        if !is_complete() {
            self.history.packs.iter().try_for_each(|pack| self.unpack(store, pack))?;
        }
        // The commits on which these rest may have been discarded too, by another call.
        let records = if is_complete() { Vec::new() } else { store.records()?.0 };
        let others =
            records.iter().flat_map(|stored| &stored.record.kept.histories).filter(|it| it.repository == *repository);
        for pack in others.flat_map(|history| &history.packs).take_while(|_| !is_complete()) {
            _ = self.unpack(store, pack);
        }
        if !is_complete() {
            let cause = "some of its commits are neither saved nor in the repository; fetch, and try again";
            return Err(io::Error::other(cause));
        }
        let reference = branch.map(|branch| format!("refs/heads/{branch}"));
        let arguments = match &reference {
            Some(reference) => vec!["update-ref", "-m", "checkrein undo", reference, &saved.id, ""],
            None => vec!["update-ref", "--create-reflog", "-m", &saved.subject, "refs/stash", &saved.id],
        };
        self.run(repository, &arguments, Streams::default())?;
        let is_new = !os_text::to_path(repository).join("index").exists();
        match (reference.filter(|_| saved.is_current && is_new), repository.strip_suffix("/.git")) {
            (Some(reference), Some(root)) => self.check_out(root, &reference),
            _ => Ok(()),
        }
    }

    fn unpack(&self, store: &Store, pack: &str) -> io::Result<()> {
        let stdin = process::input(store.content(pack)?)?;
        self.run(&self.history.repository, &["index-pack", "--stdin"], Streams { stdin, ..Streams::default() })
    }

    /// For a repository that was made anew. Only the files that are missing are written.
    fn check_out(&self, root: &str, branch: &str) -> io::Result<()> {
        self.run(root, &["symbolic-ref", "HEAD", branch], Streams::default())?;
        self.run(root, &["read-tree", "HEAD"], Streams::default())?;
        // It fails for each file that it leaves as it is.
        _ = self.run(root, &["checkout-index", "--all", "--quiet"], Streams::default());
        Ok(())
    }

    fn make_if_gone(&self) -> io::Result<()> {
        let History { repository, is_whole, .. } = self.history;
        if os_text::to_path(repository).join("HEAD").exists() {
            return Ok(());
        }
        match repository.strip_suffix("/.git").filter(|_| *is_whole) {
            Some(root) => self.run("/", &["init", "--quiet", root], Streams::default()),
            None => Err(io::Error::other(format!("{repository} is gone; clone it there again, and run this again"))),
        }
    }
}
