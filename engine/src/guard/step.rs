//! A call, program by program or file by file, as gates and checks follow it.

use super::effects::Target;
use super::evidence::{WorkingTree, is_in_cache};
use super::facts::Facts;
use super::line::Line;
use super::matcher::{Depth, Matcher};
use super::places::Places;
use super::subject::Subject;
use crate::call::{Action, ToolCall};
use crate::command::Command;
use crate::host::{FileKind, Host};
use crate::in_folder::InFolder;
use crate::paths::{self, is_within};
use crate::rules::format::{Condition, Effect};
use crate::shell::{Invocation, Precedence, is_known};

pub struct Step<'a> {
    /// The client's name for the tool.
    pub tool: &'a str,
    /// The command that it is a part of.
    pub command: Option<&'a Command<'a>>,
    facts: Facts<'a>,
    matcher: &'a Matcher<'a>,
}

pub fn each_step(call: &ToolCall, host: &dyn Host, mut each: impl FnMut(&Step<'_>)) {
    let (start, nothing);
    let command = match &call.action {
        Action::Shell { command, folder } => {
            start = InFolder::new(host, folder.as_deref().unwrap_or("."));
            Some(Command::written_in(call.syntax, command, &start))
        }
        _ => None,
    };
    let line = match &command {
        Some(command) => Line::new(&command.resolution, command.host),
        None => {
            nothing = Default::default();
            Line::new(&nothing, host)
        }
    };
    let line = line.with_input(&call.input);
    let matcher = Matcher::new(&line);
    for subject in Subject::runs(&line).chain(Subject::of_tool(&call.name, &call.action, host)) {
        each(&Step {
            tool: &call.name,
            command: command.as_ref(),
            facts: Facts::new(&line, subject),
            matcher: &matcher,
        });
    }
}

impl Step<'_> {
    pub fn invocation(&self) -> Option<&Invocation> {
        self.facts.subject.invocation()
    }

    /// Whether it acts in the host's project, as far as that is known. A commit in a scratch repository does not, and
    /// a folder that is gone may have been a worktree.
    pub fn is_in_project(&self) -> bool {
        let host = self.facts.line.host;
        let is_inside = |path: &str| !is_known(path) || is_within(path, host.project());
        let is_gone = |folder: &str| host.file_kind(folder) == Some(FileKind::Missing) && !self.runs_in_scratch();
        let targets = &self.facts.subject.targets;
        targets.iter().any(|target| is_inside(&target.path))
            || self.invocation().map_or(targets.is_empty(), |run| is_inside(&run.folder) || is_gone(&run.folder))
    }

    pub fn runs_in_scratch(&self) -> bool {
        let line = self.facts.line;
        self.invocation().is_some_and(|run| Places::new(line.host).is_scratch(&run.folder, line))
    }

    /// If any of `conditions` holds, the paths that it is about, or else all that the step changes.
    pub fn meets(&self, conditions: &[Condition]) -> Option<Vec<String>> {
        let affected = conditions.iter().find_map(|it| self.matcher.affected(it, &self.facts, Depth::Inside))?;
        let targets = if affected.is_empty() { &self.facts.subject.targets } else { &affected };
        // A later target may be the same file behind a link.
        let given = targets
            .iter()
            .filter(|it| self.invocation().is_some() || it.path == paths::absolute("/", &it.spelling.path));
        Some(given.map(|target| target.path.clone()).collect())
    }

    /// The paths whose text it changes.
    pub fn changes(&self) -> Vec<&Target> {
        let is_here = self.invocation().is_none_or(|run| !run.remote);
        let changes_text =
            |it: &&Target| !matches!(it.effect, Effect::Disarm | Effect::PermissionsTree) && !it.if_empty;
        self.facts.subject.targets.iter().filter(|_| is_here).filter(changes_text).collect()
    }

    /// The files that it leaves with new text, one by one.
    pub fn written_files(&self) -> Vec<&Target> {
        let named = self.changes().into_iter().filter(|target| !target.is_glob);
        let is_written = |target: &&Target| matches!(target.effect, Effect::Write | Effect::Append | Effect::Edit);
        let has_pattern = self.changes().iter().any(|target| target.is_glob && is_written(target));
        named.chain(if has_pattern { self.facts.inside() } else { &[] }).filter(is_written).collect()
    }

    /// The files that it reads or changes, and each word or argument as the path that it may be.
    pub fn named_paths(&self) -> Vec<String> {
        let (facts, host) = (&self.facts, self.facts.line.host);
        let folder = self.invocation().map_or(host.folder(), |run| &run.folder);
        let files = facts.subject.targets.iter().chain(facts.reads()).map(|target| target.path.clone());
        let words = facts.subject.texts(facts.line).into_iter().filter(|text| !text.is_empty() && !text.contains('\n'));
        files.chain(words.map(|word| paths::absolute(folder, word))).collect()
    }

    /// Whether `earlier`, on the same line, has to succeed for this step to run.
    pub fn waits_for(&self, earlier: &Invocation) -> bool {
        let line = self.facts.line;
        let precedence = self.facts.subject.index().and_then(|index| line.precedence(earlier, index));
        let sets = |option: &str| {
            let shells =
                line.invocations.iter().filter(|run| run.program == "set" && run.span.start < earlier.span.start);
            shells.flat_map(|run| &run.words).any(|word| word.text.starts_with(option))
        };
        let between = line.text().get(earlier.span.end..self.facts.subject.span().start).unwrap_or(";");
        let (is_piped, is_chained) = (!earlier.prints && earlier.writes.is_empty(), !between.contains([';', '\n']));
        let exits =
            between.trim_start().starts_with("||") && between.lines().next().is_some_and(|it| it.contains("exit"));
        match precedence {
            Some(Precedence::Succeeded) => true,
            Some(Precedence::Ran) if is_piped => sets("pipefail") && (is_chained || sets("-e")),
            Some(Precedence::Ran) => exits || (sets("-e") && !between.trim_start().starts_with("||")),
            None => false,
        }
    }

    /// Whether it is a commit that holds some files, but none of `paths`.
    pub fn commits_without(&self, paths: &[String]) -> bool {
        let is_commit =
            self.invocation().is_some_and(|run| run.program == "git" && run.arguments.subcommand() == "commit");
        let files = is_commit.then(|| self.facts.commit()).flatten().unwrap_or_default();
        !files.is_empty() && !files.iter().any(|file| paths.contains(&file.target.path))
    }
}

/// Those of `targets` that are at `patterns`. A relative pattern covers nothing outside the project.
pub fn covered<'t>(targets: &[&'t Target], patterns: &[String], exempt: &[String], host: &dyn Host) -> Vec<&'t Target> {
    let places = Places::new(host);
    let is_covered = |target: &&Target| {
        let is_in_project = is_within(&target.path, host.project());
        let covers = |pattern: &String| {
            (is_in_project || pattern.starts_with(['/', '~', '{'])) && places.may_match(pattern, target)
        };
        !is_in_cache(&target.path, host.project())
            && is_known(&target.path)
            && patterns.iter().any(covers)
            && !exempt.iter().any(|pattern| places.covers(pattern, target))
    };
    targets.iter().copied().filter(is_covered).collect()
}

/// The project's files at `patterns` that differ from the last commit, whoever changed them.
pub fn uncommitted_paths(patterns: &[String], exempt: &[String], host: &dyn Host) -> Vec<String> {
    let status = WorkingTree { host, root: host.project() }.status(host.project(), &[], true).unwrap_or_default();
    let paths = status.changes.into_iter().map(|change| change.path).chain(status.untracked);
    let targets: Vec<_> = paths.map(|path| Target::plain(Effect::Edit, path)).collect();
    covered(&targets.iter().collect::<Vec<_>>(), patterns, exempt, host).into_iter().map(|it| it.path.clone()).collect()
}
