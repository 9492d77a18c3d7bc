//! Listing commits that only some refs hold.

use crate::host::Host;
use crate::stakes::{Commits, Item, Need, Stake};

const MOST_LISTED: usize = 1000;

/// The commits in `range`, as one stake or none. `None` if git gives no answer.
pub fn commits(host: &dyn Host, folder: &str, holder: Option<&str>, range: &[&str]) -> Option<Vec<Stake>> {
    let most = format!("--max-count={MOST_LISTED}");
    let query = ["rev-list", &most, "--boundary", "--oneline", "--no-abbrev-commit"];
    let listing = host.git(folder, &[&query, range, &["--"]].concat())?;
    let (mut listed, mut bases) = (Vec::new(), Vec::new());
    for line in listing.lines() {
        let (id, subject) = line.split_once(' ').unwrap_or((line, ""));
        match id.strip_prefix('-') {
            Some(base) => bases.push(base.to_owned()),
            None => listed.push((id.to_owned(), subject.to_owned())),
        }
    }
    match listed.len() {
        0 => return Some(Vec::new()),
        // The list was cut, so these are no bases.
        MOST_LISTED => bases.clear(),
        _ => {}
    }
    let commits = Commits { folder: folder.to_owned(), holder: holder.map(str::to_owned), listed, bases };
    Some(vec![Stake { item: Item::Commits(commits), need: Need::Stop }])
}

/// What a detached HEAD alone holds.
pub fn detached(host: &dyn Host, folder: &str) -> Option<Vec<Stake>> {
    commits(host, folder, Some("HEAD"), &["--ignore-missing", "HEAD", "--not", "--branches", "--tags", "--remotes"])
}

/// The commit at which a rebase has stopped, and those before it, as they were.
pub fn being_rebased(host: &dyn Host, folder: &str) -> Option<Vec<Stake>> {
    commits(host, folder, Some("HEAD"), &["REBASE_HEAD", "--not", "HEAD", "--tags", "--remotes"])
}

/// Each stash, the newest first.
pub fn stashes(host: &dyn Host, folder: &str) -> Option<Vec<Commits>> {
    let listing = host.git(folder, &["stash", "list", "--format=%H%x00%P%x00%gs"])?;
    let stash = |(number, line): (usize, &str)| {
        let [id, parents, subject] = line.splitn(3, '\0').collect::<Vec<_>>()[..] else { return None };
        Some(Commits {
            folder: folder.to_owned(),
            holder: Some(format!("stash@{{{number}}}")),
            listed: vec![(id.to_owned(), subject.to_owned())],
            bases: parents.split(' ').take(1).map(str::to_owned).collect(),
        })
    };
    listing.lines().enumerate().map(stash).collect()
}

/// What goes with the whole repository at `folder`: all that no remote has.
pub fn unpushed(host: &dyn Host, folder: &str) -> Option<Vec<Stake>> {
    if host.git(folder, &["remote"])?.is_empty() {
        return commits(host, folder, None, &["--all"]);
    }
    // A tag is no backup of its own repository. But one that no branch has reached was most likely fetched.
    let mut stakes = commits(host, folder, None, &["--branches", "--not", "--remotes"])?;
    let others = ["--all", "--not", "--branches", "--remotes", "--tags"];
    stakes.extend(commits(host, folder, None, &[&["--exclude=refs/*"], &others[..]].concat())?);
    let stashes = stashes(host, folder).unwrap_or_default().into_iter();
    stakes.extend(
        stashes.map(|stash| Stake { item: Item::Commits(Commits { holder: None, ..stash }), need: Need::Stop }),
    );
    Some(stakes)
}
