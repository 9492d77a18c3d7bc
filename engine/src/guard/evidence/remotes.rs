//! Commits that a push would take off a remote branch, as far as the last fetch shows them.

use super::commits::MAINLINES;
use super::history;
use super::repository::Repository;
use crate::shell::Invocation;
use crate::stakes::{Doubt, Need, Stake};

/// One branch that a push changes.
pub(super) struct Update {
    /// What is pushed. Empty for a deletion.
    source: String,
    pub branch: String,
    /// The ref that shows the remote branch here.
    tracking: String,
}

impl Repository<'_> {
    pub(super) fn updates(&self) -> Option<Vec<Update>> {
        let arguments = &self.git.arguments;
        let operands: Vec<&str> = arguments.positional().skip(1).collect();
        if arguments.subcommand() != "push" || arguments.has("--all --branches --mirror --prune") {
            return None;
        }
        let head = self.head()?;
        let current = head.trim_start_matches("refs/heads/");
        let Some((remote, refspecs)) = operands.split_first() else {
            let listing = self.ask(&["for-each-ref", "--format=%(push) %(upstream)", &head])?;
            let tracking = listing.split_whitespace().next()?.to_owned();
            return Some(vec![Update { source: head.clone(), branch: current.to_owned(), tracking }]);
        };
        let update = |refspec: &&str| {
            let refspec = refspec.trim_start_matches('+');
            let (source, branch) = refspec.split_once(':').unwrap_or((refspec, refspec));
            let branch = if branch == "HEAD" { current } else { branch.trim_start_matches("refs/heads/") };
            let source = match source {
                _ if arguments.has("--delete") => "",
                "HEAD" => &head,
                other => other,
            };
            Update {
                source: source.to_owned(),
                branch: branch.to_owned(),
                tracking: format!("refs/remotes/{remote}/{branch}"),
            }
        };
        Some(if refspecs.is_empty() { &["HEAD"] } else { refspecs }.iter().map(update).collect())
    }

    /// For a push that deletes branches: their commits, unless a mainline has them or their changes.
    pub(super) fn commits_of_remote_branches(&self) -> Option<Vec<Stake>> {
        let defaults = self.ask(&["for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD"])?;
        let mut stakes = Vec::new();
        for Update { branch, tracking, .. } in self.updates()?.iter().filter(|update| update.source.is_empty()) {
            if MAINLINES.contains(&&**branch) || defaults.lines().any(|default| default == tracking) {
                stakes.push(Stake::unknown(Doubt::Mainline(branch.clone()), Need::Stop));
                continue;
            }
            let mainlines = self.mainlines(&[branch])?;
            let range: Vec<&str> =
                [tracking, "--not"].into_iter().chain(mainlines.iter().map(String::as_str)).collect();
            for stake in history::commits(self.host, self.folder_for(&range)?, Some(tracking), &range)? {
                let is_merged =
                    mainlines.iter().any(|target| self.is_merged_by_content(tracking, target) == Some(true));
                stakes.push(stake.at_most(if is_merged { Need::Copy } else { Need::Stop }));
            }
        }
        Some(stakes)
    }

    /// For a forced push: the commits on the remote branch that what is pushed has never had.
    pub(super) fn commits_never_had(&self) -> Option<Vec<Stake>> {
        let mut stakes = Vec::new();
        for Update { source, tracking, .. } in self.updates()?.iter().filter(|update| !update.source.is_empty()) {
            let past = self.ask(&["rev-list", "--walk-reflogs", "--max-count=500", "--end-of-options", source, "--"]);
            let mut range = vec!["--ignore-missing", tracking, "--not", "--end-of-options", source];
            range.extend(past.iter().flat_map(|ids| ids.lines()));
            stakes.extend(history::commits(self.host, self.folder_for(&range)?, Some(tracking), &range)?);
        }
        Some(stakes)
    }

    /// Whether git itself makes sure that the push drops no commit unseen.
    pub(super) fn checks_its_lease(&self) -> bool {
        let arguments = &self.git.arguments;
        let names_commit = arguments.values("--force-with-lease").any(|lease| lease.text.contains(':'));
        let configured = || self.ask(&["config", "--type=bool", "--get", "push.useForceIfIncludes"]);
        names_commit || (!arguments.has("--no-force-if-includes") && configured().is_some_and(|it| it.trim() == "true"))
    }
}

/// Whether `git` may bring `branch` up to date from its remote without taking the commits in.
pub(super) fn fetches(git: &Invocation, branch: &str) -> bool {
    let words: Vec<&str> = git.arguments.positional().collect();
    match words[..] {
        _ if git.program != "git" => false,
        ["fetch", _, ref refspecs @ ..] if !refspecs.is_empty() && !git.arguments.has("--multiple") => {
            refspecs.iter().any(|refspec| refspec.contains(branch) || refspec.contains('*'))
        }
        ["fetch", ..] | ["remote", "update", ..] => true,
        _ => false,
    }
}

/// Whether `git` takes the commits of the remote's `branch` into the current one.
pub(super) fn integrates(git: &Invocation, branch: &str) -> bool {
    match git.arguments.positional().collect::<Vec<_>>()[..] {
        _ if git.program != "git" || git.arguments.has("--onto --abort --continue --skip --squash") => false,
        ["rebase" | "merge" | "pull"] | ["rebase" | "merge", "@{u}" | "@{upstream}"] => true,
        ["rebase" | "merge", revision] => revision.split_once('/').is_some_and(|(_, name)| name == branch),
        ["pull", _, name] => name == branch,
        _ => false,
    }
}
