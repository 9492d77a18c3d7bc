//! Stashes that hold work which is nowhere else.

use super::history;
use super::repository::Repository;
use crate::stakes::{Commits, Item, Need, Stake};

impl Repository<'_> {
    pub(super) fn stashes(&self) -> Option<Vec<Stake>> {
        let stashes = history::stashes(self.host, self.folder_for(&[])?)?;
        let dropped = match self.git.arguments.positional().collect::<Vec<_>>()[..] {
            ["stash", "drop"] => Some("0"),
            ["stash", "drop", name] => Some(name.trim_start_matches("stash@{").trim_end_matches('}')),
            _ => None,
        };
        // In a loop it goes on to the next stash.
        let dropped = dropped.filter(|_| !self.git.is_unordered).and_then(|number| number.parse::<usize>().ok());
        let stashes = stashes.into_iter().enumerate().filter(|(number, _)| dropped.is_none_or(|it| it == *number));
        let stake = |(_, stash): (usize, Commits)| {
            let is_applied = dropped.is_some() && self.is_applied(stash.tip()) == Some(true);
            Stake { item: Item::Commits(stash), need: if is_applied { Need::Copy } else { Need::Stop } }
        };
        Some(stashes.map(stake).collect())
    }

    /// Whether the working tree already has every file as the stash has it, as after `git stash apply`.
    fn is_applied(&self, stash: &str) -> Option<bool> {
        let changed =
            |from: &str, to: &str| self.ask(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to]);
        let (base, index) = (format!("{stash}^1"), format!("{stash}^2"));
        let has_untracked = self.ask(&["rev-list", "--no-walk", "--parents", stash])?.split(' ').count() > 3;
        let (stashed, staged, restaged) = (changed(&base, stash)?, changed(&base, &index)?, changed(&index, stash)?);
        let has_two_versions =
            staged.split_terminator('\0').any(|path| restaged.split_terminator('\0').any(|other| other == path));
        let differing =
            self.ask(&["diff-index", "-z", "--name-only", "--no-renames", "--ignore-submodules=dirty", stash, "--"])?;
        let mut suspects =
            differing.split_terminator('\0').filter(|path| stashed.split_terminator('\0').any(|other| other == *path));
        // diff-index lists any file that differs from the index, so the content is compared too.
        let differs = |path| {
            let pathspec = format!(":(top,literal){path}");
            self.ask(&["diff-index", "--patch", "--no-ext-diff", "--no-textconv", stash, "--", &pathspec])
                .is_none_or(|patch| !patch.is_empty())
        };
        Some(!has_untracked && !has_two_versions && !suspects.any(differs))
    }
}
