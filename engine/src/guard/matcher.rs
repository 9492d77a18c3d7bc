//! Whether one condition holds for one subject.
//!
//! A test of the repository or of a file's text can also come out as not known, which is `None`. Unknown is not guilty:
//! a rule fires only if its own keys are known to hold, and its exceptions known not to.

use std::borrow::Cow;

use super::call_keys::CallKeys;
use super::effects::{self, Route, Target};
use super::evidence::{self, Evidence};
use super::facts::{self, Facts};
use super::line::Line;
use super::places::Places;
use super::subject::Act;
use super::{checks, content, disk};
use crate::paths;
use crate::rules::format::{Condition, Effect};
use crate::rules::patterns::Patterns;
use crate::shell::{is_known, readable};
use crate::stakes::Stake;

/// Why a condition fires.
pub struct Grounds {
    pub detail: String,
    pub detail_without_subjects: Option<String>,
    /// All that would be lost, if the condition is about a loss and that is known.
    pub stakes: Vec<Stake>,
}

/// What `path` takes in.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// The paths that the call names. The built-in packs say `encloses` where they mean more.
    Named,
    /// Also the files in a folder or pattern that it names.
    Inside,
}

/// How much of what the call acts on has to match: some for a rule, and all for an exception to it.
#[derive(Clone, Copy, PartialEq)]
enum Share {
    Some,
    All,
}

pub struct Matcher<'a> {
    line: &'a Line<'a>,
    places: Places<'a>,
    patterns: Patterns,
}

impl<'a> Matcher<'a> {
    pub fn new(line: &'a Line<'a>) -> Self {
        Matcher { line, places: Places::new(line.host), patterns: Patterns::default() }
    }

    /// `None` unless `condition` holds for `subject` and no evidence shows it to be safe.
    pub fn fires(&self, condition: &Condition, facts: &Facts<'_>, depth: Depth) -> Option<Grounds> {
        let affected = self.affected(condition, facts, depth)?;
        let detail = match (condition.loss, affected.first()) {
            (Some(loss), _) => match evidence::weigh(loss, self.line, &facts.subject, &affected) {
                Evidence::Safe => return None,
                Evidence::Unknown(doubt) => evidence::describe_doubt(&doubt),
                Evidence::AtStake { stakes, is_complete } => {
                    let project = disk::real(self.line.host, self.line.host.project());
                    return Some(Grounds {
                        detail: evidence::describe_stakes(&stakes, &project, true),
                        detail_without_subjects: Some(evidence::describe_stakes(&stakes, &project, false)),
                        stakes: if is_complete { stakes } else { Vec::new() },
                    });
                }
            },
            (None, Some(target)) if target.if_empty => format!("The target would then be {}.", readable(&target.path)),
            (None, Some(target)) => match self.added_line(condition, facts, target) {
                Some(line) => format!("The target is {}, at line {line}.", readable(&target.path)),
                None => format!("The target is {}.", readable(&target.path)),
            },
            (None, None) => String::new(),
        };
        Some(Grounds { detail, detail_without_subjects: None, stakes: Vec::new() })
    }

    /// The number of the line that `adds` objects to.
    pub fn added_line(&self, condition: &Condition, facts: &Facts<'_>, target: &Target) -> Option<usize> {
        let revision = (!condition.adds.is_empty()).then(|| facts.revision(target))??;
        content::added_line(condition, &revision, &self.patterns, self.line.host)
    }

    /// If `condition` holds for the subject, the targets that it is about.
    pub fn affected(&self, condition: &Condition, facts: &Facts<'_>, depth: Depth) -> Option<Vec<Target>> {
        let subject = &facts.subject;
        if !(subject.runs_or_changes() || condition.reaches_other_tools())
            || !CallKeys(&self.patterns).hold(condition, facts)
        {
            return None;
        }
        let mut affected = Vec::new();
        if condition.concerns_files() {
            affected = self.matching_targets(condition, facts, depth).filter(|found| !found.is_empty())?;
        }
        if self.rest_holds(condition, facts, &affected, Share::Some) != Some(true) {
            return None;
        }
        let exempts_paths =
            !condition.concerns_files() && (!condition.unless_path.is_empty() || !condition.unless_in.is_empty());
        if condition.unless.is_empty() && !exempts_paths {
            return Some(affected);
        }
        // An exception about files is for each file by itself, so that one exempt path excuses no other.
        let is_about_files = |exception: &Condition| exception.concerns_files() && exception.staged.is_empty();
        if affected.is_empty() && (exempts_paths || condition.unless.iter().any(is_about_files)) {
            let acted_on = if subject.targets.is_empty() { facts.reads() } else { &subject.targets };
            affected.extend(acted_on.iter().filter(|target| !target.if_empty).cloned());
        }
        if affected.is_empty() {
            return (self.is_excepted(condition, facts, None) == Some(false)).then_some(affected);
        }
        affected.retain(|target| {
            !self.is_exempt(condition, target) && self.is_excepted(condition, facts, Some(target)) == Some(false)
        });
        (!affected.is_empty()).then_some(affected)
    }

    fn is_excepted(&self, condition: &Condition, facts: &Facts<'_>, target: Option<&Target>) -> Option<bool> {
        let holds = |exception: &Condition| {
            let files = || match target {
                _ if !exception.staged.is_empty() => {
                    Some(!self.matching_targets(exception, facts, Depth::Named)?.is_empty())
                }
                _ if !exception.concerns_files() => Some(true),
                Some(target) if self.is_at_path(exception, facts, target, Share::All) => {
                    self.file_holds(exception, facts, target)
                }
                _ => Some(false),
            };
            all(&[
                &|| Some(CallKeys(&self.patterns).hold(exception, facts)),
                &files,
                &|| self.rest_holds(exception, facts, target.map_or(&[], std::slice::from_ref), Share::All),
                &|| self.is_excepted(exception, facts, target).map(|is_excepted| !is_excepted),
            ])
        };
        any(condition.unless.iter().map(holds))
    }

    /// `None` if it is not known what a commit would hold.
    fn matching_targets(&self, condition: &Condition, facts: &Facts<'_>, depth: Depth) -> Option<Vec<Target>> {
        let matching = |targets: &[Target]| -> Vec<Target> {
            let at_path = targets.iter().filter(|target| self.is_at_path(condition, facts, target, Share::Some));
            let at_path = at_path.filter(|target| depth == Depth::Named || !self.is_aside(condition, target));
            at_path.filter(|target| self.file_holds(condition, facts, target) == Some(true)).cloned().collect()
        };
        let found = matching(&self.targets(condition, facts)?);
        let looks_inside =
            depth == Depth::Inside && condition.staged.is_empty() && condition.operand_effect().is_none();
        if !found.is_empty() || !looks_inside || (condition.path.is_empty() && condition.removes.is_empty()) {
            return Some(found);
        }
        if !facts.inside().is_empty() {
            return Some(matching(facts.inside()));
        }
        // With nothing to see on the disk, the pattern itself has to tell.
        let would_hold = |folder: &&Target| {
            folder.effect == Effect::RemoveTree
                && !folder.if_empty
                && !condition.concerns_content()
                && (condition.effect.is_empty() || condition.effect.contains(&Effect::Remove))
                && condition.path.iter().any(|pattern| self.places.is_plainly_above(pattern, folder))
                && !self.is_exempt(condition, folder)
        };
        Some(facts.subject.targets.iter().filter(would_hold).cloned().collect())
    }

    /// The files that `condition` can be about.
    fn targets<'f>(&self, condition: &Condition, facts: &'f Facts<'_>) -> Option<Cow<'f, [Target]>> {
        let subject = &facts.subject;
        Some(match (subject.invocation(), condition.operand_effect()) {
            (Some(git), _) if !condition.staged.is_empty() => {
                let subcommand = if git.program == "git" { git.arguments.subcommand() } else { "" };
                if subcommand != "commit" && (subcommand != "add" || condition.subcommand.is_empty()) {
                    return Some(Cow::Borrowed(&[]));
                }
                // A commit does not hold the file that it deletes.
                let counts_deletions = !condition.removes.is_empty() || !condition.effect.is_empty();
                let files = facts.commit()?.iter().map(|file| &file.target);
                let files = files.filter(|file| counts_deletions || file.effect != Effect::Remove);
                files.filter(|file| self.places.any(&condition.staged, file)).cloned().collect()
            }
            (Some(invocation), Some(effect)) => effects::operands(invocation, self.line.host, effect).into(),
            _ if !subject.runs_or_changes() => facts.reads().into(),
            _ if condition.concerns_reads() => [facts.reads(), &subject.targets].concat().into(),
            _ => Cow::Borrowed(&subject.targets),
        })
    }

    fn is_at_path(&self, condition: &Condition, facts: &Facts<'_>, target: &Target, share: Share) -> bool {
        let Condition { effect, path, encloses, redirect, file, .. } = condition;
        let is_at = |patterns: &[String]| match share {
            Share::Some => self.places.any(patterns, target),
            Share::All => patterns.iter().any(|pattern| self.places.covers(pattern, target)),
        };
        let is_named = || {
            !condition.names_paths()
                || is_at(path)
                || (target.route == Route::Redirect && is_at(redirect))
                || (facts.subject.invocation().is_none() && is_at(file))
                || encloses.iter().any(|pattern| self.places.may_enclose(pattern, target))
        };
        (share == Share::All || target.if_empty == condition.if_empty)
            && (effect.is_empty() || effect.contains(&target.effect))
            && is_named()
            && !self.is_exempt(condition, target)
    }

    /// What is asked of a project's files is not asked of a scratch script or an agent's notes, unless a pattern names them.
    fn is_aside(&self, condition: &Condition, target: &Target) -> bool {
        let Condition { path, file, redirect, .. } = condition;
        (condition.concerns_content() || condition.exists.is_some())
            && target.effect != Effect::Read
            && !path
                .iter()
                .chain(file.iter())
                .chain(redirect.iter())
                .any(|pattern| pattern.starts_with(['/', '~', '{']))
            && self.places.is_aside(&target.path, self.line)
    }

    fn is_exempt(&self, condition: &Condition, target: &Target) -> bool {
        condition.unless_path.iter().any(|pattern| self.places.covers(pattern, target))
            || condition.unless_in.iter().any(|area| self.places.is_in(*area, target, self.line))
    }

    /// The keys about one file's presence and text.
    fn file_holds(&self, condition: &Condition, facts: &Facts<'_>, target: &Target) -> Option<bool> {
        let exists = || match target.route {
            Route::Commit => Some(target.effect != Effect::Write),
            _ if target.is_glob => Some(!disk::places(self.line.host, &target.spelling).is_empty()),
            _ => facts::exists(self.line, facts.subject.index(), &target.path),
        };
        let text_holds = || content::holds(condition, &*facts.revision(target)?, &self.patterns, self.line.host);
        all(&[&|| condition.exists.map_or(Some(true), |wanted| Some(exists()? == wanted)), &|| {
            if condition.concerns_content() { text_holds() } else { Some(true) }
        }])
    }

    /// The keys that cost the most come last.
    fn rest_holds(&self, condition: &Condition, facts: &Facts<'_>, affected: &[Target], share: Share) -> Option<bool> {
        let Condition { text, folder, branch, branch_changes, check, .. } = condition;
        let (subject, patterns) = (&facts.subject, &self.patterns);
        let working_folder = subject.invocation().map_or(self.line.host.folder(), |run| &run.folder);
        let repository = || match (subject.act, subject.targets.first()) {
            (Act::File { .. }, Some(file)) => disk::working_tree(self.line.host, paths::parent(&file.path)),
            _ => Some(working_folder),
        };
        let is_at =
            |patterns: &[String], path: &str| self.places.any(patterns, &Target::plain(Effect::Read, path.to_owned()));
        let on_branch = || {
            let (branches, matches) = (facts.branches(repository()?)?, |name: &String| patterns.any(branch, name));
            Some(branches.iter().any(matches) && (share == Share::Some || branches.iter().all(matches)))
        };
        let branch_has_change =
            || Some(facts.branch_changes(repository()?)?.iter().any(|path| is_at(branch_changes, path)));
        let unless_empty =
            |key: &[String], test: &dyn Fn() -> Option<bool>| if key.is_empty() { Some(true) } else { test() };
        all(&[
            &|| Some(text.is_empty() || subject.texts(self.line).iter().any(|given| patterns.any(text, given))),
            &|| unless_empty(folder, &|| is_known(working_folder).then(|| is_at(folder, working_folder))),
            &|| if condition.concerns_message() { self.message_holds(condition, facts) } else { Some(true) },
            &|| unless_empty(branch, &on_branch),
            &|| unless_empty(branch_changes, &branch_has_change),
            &|| Some(check.is_none_or(|check| checks::holds(check, self.line, subject, affected))),
        ])
    }

    fn message_holds(&self, condition: &Condition, facts: &Facts<'_>) -> Option<bool> {
        if !facts.subject.takes_message() {
            return Some(false);
        }
        let Condition { message, subject, .. } = condition;
        let given = facts.message()?;
        // What is missing may be in the part that is only known at run time.
        let sure = |is_match: bool, text: &str| (is_match || is_known(text)).then_some(is_match);
        all(&[
            &|| {
                if message.is_empty() {
                    Some(true)
                } else {
                    sure(self.patterns.any_in_prose(message, &given.text), &given.text)
                }
            },
            &|| match &given.subject {
                _ if subject.is_empty() => Some(true),
                Some(first) => sure(self.patterns.any(subject, first), first),
                None => None,
            },
        ])
    }
}

/// The tests after one that fails are not made.
fn all(tests: &[&dyn Fn() -> Option<bool>]) -> Option<bool> {
    any(tests.iter().map(|test| test().map(|holds| !holds))).map(|fails| !fails)
}

fn any(outcomes: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut outcome = Some(false);
    for next in outcomes {
        match next {
            Some(true) => return Some(true),
            Some(false) => {}
            None => outcome = None,
        }
    }
    outcome
}
