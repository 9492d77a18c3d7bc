//! What the other commands on a line may have changed by the time one of them runs.

use std::cell::OnceCell;
use std::ops::BitOrAssign;
use std::rc::Rc;

use super::effects::{self, Target};
use super::git_arguments::checkout_operands;
use crate::call::input;
use crate::host::{FileKind, Host};
use crate::options::Changes;
use crate::paths::is_within;
use crate::shell::{Invocation, Precedence, Resolution, TEMPORARY_NAME, is_known, precedence};

const NEAREST: usize = 256;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Changed {
    /// The working tree, the index, the stash or which commit is checked out.
    pub files: bool,
    pub branches: bool,
    pub remotes: bool,
}

impl Changed {
    pub const NOTHING: Changed = Changed { files: false, branches: false, remotes: false };
    const FILES: Changed = Changed { files: true, ..Changed::NOTHING };
    pub const ANYTHING: Changed = Changed { files: true, branches: true, remotes: true };
}

impl BitOrAssign for Changed {
    fn bitor_assign(&mut self, other: Changed) {
        self.files |= other.files;
        self.branches |= other.branches;
        self.remotes |= other.remotes;
    }
}

/// An invocation that changes something.
pub struct Changer {
    pub index: usize,
    pub invocation: Rc<Invocation>,
    pub targets: Vec<Target>,
    pub changed: Changed,
}

pub struct Line<'a> {
    pub invocations: &'a [Rc<Invocation>],
    pub host: &'a dyn Host,
    resolution: &'a Resolution,
    /// The tool's arguments in JSON.
    json: &'a str,
    input: OnceCell<Vec<(String, String)>>,
    changers: OnceCell<Vec<Changer>>,
    writers: OnceCell<Vec<Changer>>,
    new_repositories: OnceCell<Vec<String>>,
}

impl<'a> Line<'a> {
    pub fn new(resolution: &'a Resolution, host: &'a dyn Host) -> Self {
        Line {
            invocations: &resolution.invocations,
            host,
            resolution,
            json: "",
            input: OnceCell::new(),
            changers: OnceCell::new(),
            writers: OnceCell::new(),
            new_repositories: OnceCell::new(),
        }
    }

    pub fn with_input(self, json: &'a str) -> Self {
        Line { json, ..self }
    }

    /// Each of the tool's arguments as text, by its dotted name.
    pub fn input(&self) -> &[(String, String)] {
        self.input.get_or_init(|| match self.json {
            "" if !self.invocations.is_empty() => vec![("command".to_owned(), self.text().to_owned())],
            json => input::flattened(json),
        })
    }

    /// The programs by which `invocation` is started, innermost first.
    pub fn wrappers(&self, invocation: &Invocation) -> impl Iterator<Item = &'a Invocation> {
        let (all, first) = (self.invocations, invocation.started_by);
        std::iter::successors(first, move |index| all.get(*index)?.started_by)
            .filter_map(move |index| Some(&**all.get(index)?))
    }

    /// The command as typed.
    pub fn text(&self) -> &str {
        self.resolution.sources.first().map_or("", |source| &source.text)
    }

    /// Whether `path` is in a repository that this line makes in a folder that does not exist yet.
    pub fn creates_repository_around(&self, path: &str) -> bool {
        let created = |git: &Rc<Invocation>| git.created_paths().pop().filter(|_| git.program == "git" && !git.remote);
        let is_new = |folder: &String| {
            folder.contains(TEMPORARY_NAME)
                || (is_known(folder)
                    && !is_within(self.host.project(), folder)
                    && matches!(self.host.file_kind(folder), None | Some(FileKind::Missing)))
        };
        let folders = self.new_repositories.get_or_init(|| {
            // What is moved in may be the only copy.
            let moves = self.invocations.iter().any(|invocation| invocation.program == "mv");
            self.invocations.iter().filter(|_| !moves).filter_map(created).filter(is_new).collect()
        });
        folders.iter().any(|folder| is_within(path, folder))
    }

    /// The invocations that may run before the one at `index` and change something. On a very long
    /// line these are the nearest few hundred, which keeps judging it linear.
    pub fn changers_before(&self, index: usize) -> impl Iterator<Item = &Changer> {
        self.all_changers_before(index).iter().rev().filter(move |changer| changer.index != index).take(NEAREST)
    }

    /// The same for those that stand before it and change any file, even one that is nothing to a repository.
    pub fn writers_before(&self, index: usize) -> impl Iterator<Item = &Changer> {
        let writers =
            self.writers.get_or_init(|| self.each_with_changes().filter(|it| !it.targets.is_empty()).collect());
        writers[..writers.partition_point(|writer| writer.index < index)].iter().rev().take(NEAREST)
    }

    fn each_with_changes(&self) -> impl Iterator<Item = Changer> {
        self.invocations.iter().enumerate().map(|(index, invocation)| {
            let targets = effects::of_run(invocation, self.host);
            Changer {
                index,
                changed: self.changed_by(invocation, &targets),
                invocation: Rc::clone(invocation),
                targets,
            }
        })
    }

    fn all_changers_before(&self, index: usize) -> &[Changer] {
        let changers = self
            .changers
            .get_or_init(|| self.each_with_changes().filter(|it| it.changed != Changed::NOTHING).collect());
        let end = if self.invocations[index].is_unordered { usize::MAX } else { index };
        &changers[..changers.partition_point(|changer| changer.index < end)]
    }

    pub fn has_many_changers_before(&self, index: usize) -> bool {
        self.all_changers_before(index).len() > NEAREST
    }

    /// How sure it is that `earlier` has run when the invocation at `index` does.
    pub fn precedence(&self, earlier: &Invocation, index: usize) -> Option<Precedence> {
        // Each answer takes a pass over the line.
        let is_short = self.invocations.len() <= NEAREST;
        is_short.then(|| precedence(self.resolution, earlier.span, self.invocations[index].span)).flatten()
    }

    pub fn changed_by(&self, invocation: &Invocation, targets: &[Target]) -> Changed {
        let grammar = &invocation.arguments.grammar;
        let by_program = match grammar.changes {
            _ if invocation.is_wrapper || invocation.words.is_empty() => Changed::NOTHING,
            _ if invocation.program == "git"
                && let Some(changed) = self.changed_by_git(invocation) =>
            {
                changed
            }
            Some(Changes::Nothing) => Changed::NOTHING,
            Some(Changes::Files) => Changed::FILES,
            Some(Changes::Remotes) => Changed { remotes: true, ..Changed::NOTHING },
            Some(Changes::FilesAndRemotes) => Changed { remotes: true, ..Changed::FILES },
            None if invocation.program == "git" || grammar.runs.is_some() => Changed::ANYTHING,
            None if matches!(&*invocation.program, "sed" | "sort" | "tee") => Changed::NOTHING,
            None if grammar.files.is_some() => Changed::FILES,
            None => Changed::ANYTHING,
        };
        // A log file in the temp folder changes no repository, unless a command on the line works there.
        let is_aside = |path: &str| {
            let worked_in = |folder: &str| is_within(path, folder);
            path.strip_prefix("/tmp/").is_some_and(|name| !name.contains('/'))
                && !worked_in(&invocation.folder)
                && !worked_in(self.host.project())
        };
        if targets.iter().any(|target| target.path.split('/').any(|component| component == ".git")) {
            return Changed::ANYTHING;
        }
        Changed { files: by_program.files || targets.iter().any(|target| !is_aside(&target.path)), ..by_program }
    }

    /// The git commands whose reach depends on their arguments.
    fn changed_by_git(&self, git: &Invocation) -> Option<Changed> {
        let arguments = &git.arguments;
        let operands: Vec<&str> = arguments.positional().skip(1).collect();
        match (arguments.subcommand(), &operands[..]) {
            ("stash" | "worktree", ["list" | "show", ..]) | ("remote" | "tag" | "reflog" | "branch", []) => {
                Some(Changed::NOTHING)
            }
            ("branch", _) if arguments.has("--list") => Some(Changed::NOTHING),
            ("config", _) if git.git_config_change().is_none() => Some(Changed::NOTHING),
            ("checkout" | "switch" | "worktree", _) if arguments.has("-b -B --create --force-create") => {
                Some(Changed::ANYTHING)
            }
            ("fetch" | "pull" | "push", _) if operands.iter().any(|refspec| refspec.contains(':')) => {
                Some(Changed::ANYTHING)
            }
            // Discarding changes cannot make new ones.
            ("clean", _) => Some(Changed::NOTHING),
            ("reset", [] | ["HEAD"]) if arguments.has("--hard") => Some(Changed::NOTHING),
            ("restore", _) if !arguments.has("--source --staged") => Some(Changed::NOTHING),
            ("checkout", [_, ..]) if checkout_operands(git, self.host).0.is_empty() => Some(Changed::NOTHING),
            _ => None,
        }
    }
}
