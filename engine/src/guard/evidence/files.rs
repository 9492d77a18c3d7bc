//! Uncommitted work: changed files, untracked files and stashes.

use super::{Repository, Stake};
use crate::guard::checks::checkout_operands;
use crate::host::{FileKind, Host};
use crate::paths;
use crate::shell::{Value, is_known};

/// One line of `git status`. The letters are its state in the index and in the working tree.
pub struct Entry {
    pub staged: u8,
    pub unstaged: u8,
    pub path: String,
}

impl Entry {
    /// Whether it has content that is in no commit. A deletion has none.
    pub fn holds_work(&self) -> bool {
        self.staged == b'U' || [self.staged, self.unstaged].iter().any(|state| !matches!(state, b' ' | b'D'))
    }
}

/// The status of `pathspecs`, with paths from the repository's root.
pub fn status(host: &dyn Host, folder: &str, with_untracked: bool, pathspecs: &[&str]) -> Option<Vec<Entry>> {
    // Looking inside a submodule would run the programs that its own configuration names.
    let untracked = if with_untracked { "--untracked-files=all" } else { "--untracked-files=no" };
    let query = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty", untracked, "--"];
    let output = (is_known(folder) && pathspecs.iter().all(|path| is_known(path)))
        .then(|| host.git(folder, &[&query, pathspecs].concat()))??;
    let entry = |line: &str| {
        Some(Entry {
            staged: *line.as_bytes().first()?,
            unstaged: *line.as_bytes().get(1)?,
            path: line.get(3..)?.to_owned(),
        })
    };
    output.split_terminator('\0').map(entry).collect()
}

/// What `git status` does not look into under `pathspecs`.
#[derive(Default)]
pub struct BlindSpots {
    pub submodules: Vec<String>,
    pub assumed_unchanged: Vec<String>,
}

pub fn blind_spots(host: &dyn Host, folder: &str, pathspecs: &[&str]) -> Option<BlindSpots> {
    let listing = host.git(folder, &[&["ls-files", "-z", "--stage", "-v", "--"], pathspecs].concat())?;
    let mut spots = BlindSpots::default();
    for (details, path) in listing.split_terminator('\0').filter_map(|line| line.split_once('\t')) {
        // A sparse checkout marks the files that it leaves out in the same way.
        let is_present = || host.file_kind(&paths::absolute(folder, path)) != Some(FileKind::Missing);
        if details[1..].starts_with(" 160000") {
            spots.submodules.push(path.to_owned());
        } else if details.starts_with(|tag: char| tag.is_lowercase() || tag == 'S') && is_present() {
            spots.assumed_unchanged.push(path.to_owned());
        }
    }
    Some(spots)
}

fn texts(values: &[Value]) -> Vec<&str> {
    values.iter().map(|value| &*value.text).collect()
}

impl Repository<'_> {
    /// For a command that resets the whole working tree to a revision.
    pub(super) fn changes(&self) -> Option<Vec<Stake>> {
        self.overwritten(self.git.arguments.operands.first().map(|revision| &*revision.text), &[":/"], true)
    }

    pub(super) fn changes_to_paths(&self) -> Option<Vec<Stake>> {
        let arguments = &self.git.arguments;
        let (revision, paths) = match arguments.subcommand() {
            "checkout" => {
                let (revisions, paths) = checkout_operands(self.git, self.host);
                (revisions.first(), paths)
            }
            _ => (arguments.value("--source"), &arguments.operands[..]),
        };
        let paths = if paths.is_empty() || arguments.has("--pathspec-from-file") { vec![":/"] } else { texts(paths) };
        let resets_index = match arguments.subcommand() {
            "checkout" => revision.is_some(),
            "restore" => arguments.has("--staged"),
            subcommand => subcommand == "rm",
        };
        self.overwritten(revision.map(|revision| &*revision.text), &paths, resets_index)
    }

    /// The work under `pathspecs` that is lost when they are taken from `revision`, or else from the index.
    fn overwritten(&self, revision: Option<&str>, pathspecs: &[&str], resets_index: bool) -> Option<Vec<Stake>> {
        if self.git.remote {
            return None;
        }
        let entries = status(self.host, &self.git.folder, false, pathspecs)?;
        let lost = entries
            .into_iter()
            .filter(|entry| entry.holds_work() && (resets_index || !matches!(entry.unstaged, b' ' | b'D')));
        let spots = blind_spots(self.host, &self.git.folder, pathspecs)?;
        let enters_submodules = || {
            self.git.arguments.subcommand() == "rm"
                || self.git.arguments.has("--recurse-submodules")
                || self
                    .ask(&["config", "--type=bool", "--default=false", "--get", "submodule.recurse"])
                    .is_none_or(|value| value.trim() != "false")
        };
        let submodules =
            if !spots.submodules.is_empty() && enters_submodules() { spots.submodules } else { Vec::new() };
        Some(vec![
            Stake { what: "changes to", items: lost.map(|entry| entry.path).collect() },
            Stake { what: "any changes that git was told to overlook in", items: spots.assumed_unchanged },
            Stake { what: "any changes inside the submodules", items: submodules },
            Stake {
                what: "the untracked files",
                items: self.untracked_in_the_way(revision.unwrap_or("HEAD"), pathspecs)?,
            },
        ])
    }

    /// Files on disk that git does not track now, and that `revision` has.
    fn untracked_in_the_way(&self, revision: &str, pathspecs: &[&str]) -> Option<Vec<String>> {
        let revision = if revision == "-" { "@{-1}" } else { revision };
        let query = [
            "diff-index",
            "--cached",
            "-z",
            "--name-only",
            "--no-renames",
            "--diff-filter=D",
            "--end-of-options",
            revision,
            "--",
        ];
        let arriving = self.ask(&[&query, pathspecs].concat())?;
        if arriving.is_empty() {
            return Some(Vec::new());
        }
        let root = self.ask(&["rev-parse", "--show-toplevel"])?;
        let kind = |path: &str| self.host.file_kind(&paths::absolute(root.trim_end_matches('\n'), path));
        Some(
            arriving
                .split_terminator('\0')
                .filter(|path| kind(path) != Some(FileKind::Missing))
                .map(str::to_owned)
                .collect(),
        )
    }

    /// For `git clean`. Ignored files are build output, and not counted as work.
    pub(super) fn untracked(&self) -> Option<Vec<Stake>> {
        let arguments = &self.git.arguments;
        let mut query = vec!["clean", "--dry-run", "--force"];
        query.extend(arguments.has("-d").then_some("-d"));
        // A second --force also removes other repositories.
        query.extend(
            (arguments.options.iter().filter(|option| option.is_any("--force")).count() > 1).then_some("--force"),
        );
        query.extend(arguments.values("--exclude").flat_map(|pattern| ["--exclude", &pattern.text]));
        let listing = self.ask(&[&query[..], &["--"], &texts(&arguments.operands)].concat())?;
        let items = listing.lines().filter_map(|line| line.strip_prefix("Would remove ")).map(str::to_owned).collect();
        Some(vec![Stake { what: "the untracked files", items }])
    }

    pub(super) fn stashes(&self) -> Option<Vec<Stake>> {
        let listing = self.ask(&["stash", "list", "--format=%gd (%gs)"])?;
        let dropped = match self.git.arguments.positional().collect::<Vec<_>>()[..] {
            ["stash", "drop"] => Some("0"),
            ["stash", "drop", name] => Some(name.trim_start_matches("stash@{").trim_end_matches('}')),
            _ => None,
        };
        let items = match dropped.map(str::parse::<usize>) {
            Some(Ok(number)) if self.is_applied(&format!("stash@{{{number}}}")) == Some(true) => Vec::new(),
            Some(Ok(number)) => listing.lines().nth(number).map(str::to_owned).into_iter().collect(),
            _ => listing.lines().map(str::to_owned).collect(),
        };
        Some(vec![Stake { what: "the stash", items }])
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

    /// For `git worktree remove` and `git submodule deinit`.
    pub(super) fn work_in_other_tree(&self) -> Option<Vec<Stake>> {
        let [_, trees @ ..] = &self.git.arguments.operands[..] else { return None };
        let mut items = Vec::new();
        for tree in trees {
            let folder = paths::absolute(&self.git.folder, &tree.text);
            self.host
                .file_kind(&format!("{folder}/.git"))
                .filter(|kind| *kind == FileKind::File && !self.git.remote)?;
            items.extend(
                status(self.host, &folder, true, &[])?.into_iter().filter(Entry::holds_work).map(|entry| entry.path),
            );
            let spots = blind_spots(self.host, &folder, &[])?;
            items.extend(spots.submodules.into_iter().chain(spots.assumed_unchanged));
        }
        (!trees.is_empty()).then(|| vec![Stake { what: "changes to", items }])
    }
}
