//! The rules about paths, content and messages, applied to a commit that anyone has made.

use super::facts::{CommitFile, Facts};
use super::judge::Guard;
use super::line::Line;
use super::matcher::{Depth, Matcher};
use super::subject::Subject;
use super::verdict::Finding;
use crate::command::Command;
use crate::host::Host;
use crate::rules::format::{Condition, Effect, Many, RuleInfo};

/// A text is `None` where there is no such file.
pub struct CommittedFile {
    /// Absolute.
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

pub struct CommitFinding {
    pub finding: Finding,
    /// `None` for a rule about the message.
    pub path: Option<String>,
    pub line: Option<usize>,
}

impl Guard {
    /// By the added rules alone. The built-in ones are about what an agent does, and not about what a commit may hold.
    pub fn judge_commit(&self, message: Option<&str>, files: &[CommittedFile], host: &dyn Host) -> Vec<CommitFinding> {
        let command = Command::new("git commit", host);
        let line = Line::new(&command.resolution, host);
        let Some(subject) = Subject::runs(&line).next() else { return Vec::new() };
        let files =
            files.iter().map(|file| CommitFile::known(&file.path, file.before.as_deref(), file.after.as_deref()));
        let (facts, matcher) = (Facts::new(&line, subject).of_commit(message, files.collect()), Matcher::new(&line));
        let mut found: Vec<CommitFinding> = Vec::new();
        for candidate in self.rules().added_conditions() {
            let Some(condition) = for_commit(&candidate.condition) else { continue };
            let Some(targets) = matcher.affected(&condition, &facts, Depth::Named) else { continue };
            let Some(RuleInfo { id, reason, instead, .. }) = candidate.info() else { continue };
            let (detail, detail_without_subjects, stakes) = Default::default();
            let level = candidate.level;
            let finding =
                Finding { rule: id, level, reason, detail, instead, span: 0..0, detail_without_subjects, stakes };
            let places = targets.iter().map(|it| (Some(it.path.clone()), matcher.added_line(&condition, &facts, it)));
            for (path, line) in places.chain(targets.is_empty().then_some((None, None))) {
                if !found.iter().any(|earlier| earlier.finding.rule == finding.rule && earlier.path == path) {
                    found.push(CommitFinding { finding: finding.clone(), path, line });
                }
            }
        }
        found
    }
}

/// `condition` as one about a commit, unless it is about the way in which a change is made.
fn for_commit(condition: &Condition) -> Option<Condition> {
    let mut condition = condition.clone();
    let is_about_commit = |it: &Condition| !it.staged.is_empty() || it.concerns_message();
    if is_about_commit(&condition) || condition.unless.iter().any(is_about_commit) {
        return Some(condition);
    }
    let changes_files = |name: &String| ["write", "edit"].contains(&&*name.to_lowercase());
    let is_any_change = condition.tool.iter().chain(condition.program.iter()).all(changes_files);
    if condition.adds.is_empty() && condition.names_paths() {
        condition.adds = std::mem::take(&mut condition.text);
    }
    // A generated file that no tool of the agent's may touch still changes in commits.
    let is_about_route = !condition.tool.is_empty() || !condition.program.is_empty() || condition.path.is_empty();
    let applies = if condition.concerns_content() { is_any_change } else { !is_about_route };
    if !applies
        || condition.loss.is_some()
        || condition.operand_effect().is_some()
        || condition.effect[..] == [Effect::Read]
    {
        return None;
    }
    let mut effect: Vec<_> = condition.effect.iter().map(|it| in_commit(*it)).collect();
    if effect.is_empty() && !condition.concerns_content() {
        effect = vec![Effect::Write, Effect::Edit, Effect::Remove];
    }
    let paths =
        [&condition.path, &condition.file].into_iter().flat_map(|paths| paths.iter().cloned()).collect::<Vec<_>>();
    condition.unless.0.iter_mut().for_each(for_any_route);
    let (tool, program, path, file, redirect) = Default::default();
    let staged = Many(if paths.is_empty() { vec!["**".to_owned()] } else { paths });
    Some(Condition { staged, effect: Many(effect), tool, program, path, file, redirect, ..condition })
}

/// An exception for a file tool's path or text is one for the commit's too.
fn for_any_route(exception: &mut Condition) {
    exception.path.0.append(&mut exception.file.0);
    exception.contains.0.append(&mut exception.text.0);
    exception.unless.0.iter_mut().for_each(for_any_route);
}

fn in_commit(effect: Effect) -> Effect {
    match effect {
        Effect::RemoveTree | Effect::Move => Effect::Remove,
        Effect::Append => Effect::Edit,
        other => other,
    }
}
