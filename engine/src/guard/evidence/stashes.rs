//! Stashes that hold work which is nowhere else.

use super::repository::Repository;
use super::stakes::Stake;

impl Repository<'_> {
    pub(super) fn stashes(&self) -> Option<Vec<Stake>> {
        let listing = self.ask(&["stash", "list", "--format=%gd %gs"])?;
        let dropped = match self.git.arguments.positional().collect::<Vec<_>>()[..] {
            ["stash", "drop"] => Some("0"),
            ["stash", "drop", name] => Some(name.trim_start_matches("stash@{").trim_end_matches('}')),
            _ => None,
        };
        // In a loop it goes on to the next stash.
        let items: Vec<String> = match dropped.filter(|_| !self.git.is_unordered).map(str::parse::<usize>) {
            Some(Ok(number)) if self.is_applied(&format!("stash@{{{number}}}")) == Some(true) => Vec::new(),
            Some(Ok(number)) => listing.lines().nth(number).map(str::to_owned).into_iter().collect(),
            _ => listing.lines().map(str::to_owned).collect(),
        };
        let stash = |(name, subject): (&str, &str)| Stake::Stash { name: name.to_owned(), subject: subject.to_owned() };
        Some(items.iter().filter_map(|line| line.split_once(' ')).map(stash).collect())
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
