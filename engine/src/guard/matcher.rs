//! Whether one condition holds for one subject.

use std::collections::BTreeMap;
use std::str::SplitWhitespace;

use super::effects::{self, Route, Target};
use super::evidence::{self, Evidence};
use super::line::Line;
use super::places::Places;
use super::subject::Subject;
use super::{checks, disk};
use crate::options::Arguments;
use crate::rules::format::{Condition, Many};
use crate::rules::patterns::Patterns;
use crate::shell::{Invocation, MAYBE_EMPTY, readable};
use crate::stakes::Stake;

/// Why a condition fires.
pub struct Grounds {
    pub detail: String,
    pub detail_without_subjects: Option<String>,
    /// All that would be lost, if the condition is about a loss and that is known.
    pub stakes: Vec<Stake>,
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
    pub fn fires(&self, condition: &Condition, subject: &Subject<'_>) -> Option<Grounds> {
        let affected = self.affected(condition, subject)?;
        let detail = match (condition.loss, affected.first()) {
            (Some(loss), _) => match evidence::weigh(loss, self.line, subject, &affected) {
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
            (None, Some(target)) => format!("The target is {}.", readable(&target.path)),
            (None, None) => String::new(),
        };
        Some(Grounds { detail, detail_without_subjects: None, stakes: Vec::new() })
    }

    /// If `condition` holds for `subject`, the targets that it is about.
    fn affected(&self, condition: &Condition, subject: &Subject<'_>) -> Option<Vec<Target>> {
        let Condition { program, text, check, .. } = condition;
        let is_selected = program.is_empty() || subject.names().any(|name| self.patterns.any(program, name));
        let arguments_hold = || match subject.invocation() {
            Some(invocation) => self.arguments_hold(condition, invocation),
            None => !condition.concerns_arguments(),
        };
        if !is_selected || !arguments_hold() {
            return None;
        }
        let mut affected = Vec::new();
        if condition.concerns_files() {
            let by_operand = subject.invocation().zip(condition.operand_effect());
            let operands = by_operand.map(|(invocation, effect)| effects::operands(invocation, self.line.host, effect));
            let targets = operands.as_ref().unwrap_or(&subject.targets);
            affected.extend(targets.iter().filter(|target| self.is_affected(condition, subject, target)).cloned());
        }
        let holds = (!condition.concerns_files() || !affected.is_empty())
            && (text.is_empty() || subject.texts().iter().any(|given| self.patterns.any(text, given)))
            && check.is_none_or(|check| checks::holds(check, self.line, subject, &affected));
        holds.then_some(affected)
    }

    fn arguments_hold(&self, condition: &Condition, invocation: &Invocation) -> bool {
        let Condition { flags, all_flags, unless_flags, operand, unless_operand, sets_git_config, .. } = condition;
        let (arguments, patterns) = (&invocation.arguments, &self.patterns);
        let Some(subcommand_length) = self.subcommand_length(&condition.subcommand, arguments) else { return false };
        let has_flag = |flag: &String| self.has_flag(arguments, flag);
        let has_operand =
            |wanted: &[String]| arguments.positional().skip(subcommand_length).any(|given| patterns.any(wanted, given));
        let sets_key = || invocation.git_config_change().is_some_and(|(key, _)| patterns.any(sets_git_config, &key));
        (flags.is_empty() || flags.iter().any(has_flag))
            && all_flags.iter().all(has_flag)
            && !unless_flags.iter().any(has_flag)
            && (operand.is_empty() || has_operand(operand))
            && !has_operand(unless_operand)
            && self.has_setting(&condition.env, invocation.environment.iter())
            && self.has_setting(&condition.git_config, invocation.git_config.iter().map(|(key, value)| (key, value)))
            && (sets_git_config.is_empty() || sets_key())
    }

    /// How many words the first of `subcommands` that was given has.
    fn subcommand_length(&self, subcommands: &[String], arguments: &Arguments) -> Option<usize> {
        if subcommands.is_empty() {
            return Some(arguments.subcommands.len());
        }
        subcommands.iter().find_map(|subcommand| self.end_of_words(subcommand.split_whitespace(), arguments, 0))
    }

    /// Where the `wanted` words end, if they come next from `index` on, with nothing between them but options' values.
    fn end_of_words(&self, wanted: SplitWhitespace<'_>, arguments: &Arguments, index: usize) -> Option<usize> {
        let mut later = wanted.clone();
        let Some(word) = later.next() else { return Some(index) };
        let before_dashes = arguments.subcommands.len() + arguments.before_dashes.unwrap_or(arguments.operands.len());
        let given = arguments.positional().take(before_dashes).nth(index)?;
        if self.patterns.matches(word, given)
            && let Some(end) = self.end_of_words(later, arguments, index + 1)
        {
            return Some(end);
        }
        arguments.is_doubtful(index).then(|| self.end_of_words(wanted, arguments, index + 1))?
    }

    fn has_flag(&self, arguments: &Arguments, flag: &str) -> bool {
        match flag.split_once('=') {
            Some((name, wanted)) => {
                arguments.values_or_next(name).any(|value| self.patterns.matches(wanted, &value.text))
            }
            None => arguments.find(flag).is_some(),
        }
    }

    fn has_setting<'s>(
        &self,
        wanted: &BTreeMap<String, Many>,
        mut given: impl Iterator<Item = (&'s String, &'s String)>,
    ) -> bool {
        wanted.is_empty()
            || given.any(|(key, value)| {
                let value = value.trim_matches(MAYBE_EMPTY);
                wanted.iter().any(|(name, values)| self.patterns.matches(name, key) && self.patterns.any(values, value))
            })
    }

    fn is_affected(&self, condition: &Condition, subject: &Subject<'_>, target: &Target) -> bool {
        let Condition { effect, path, encloses, redirect, file, .. } = condition;
        let is_at = |patterns: &[String]| patterns.iter().any(|pattern| self.places.may_match(pattern, target));
        let is_named = || {
            [path, encloses, redirect, file].iter().all(|patterns| patterns.is_empty())
                || is_at(path)
                || (target.route == Route::Redirect && is_at(redirect))
                || (subject.invocation().is_none() && is_at(file))
                || encloses.iter().any(|pattern| self.places.may_enclose(pattern, target))
        };
        target.if_empty == condition.if_empty
            && (effect.is_empty() || effect.contains(&target.effect))
            && is_named()
            && !condition.unless_path.iter().any(|pattern| self.places.covers(pattern, target))
            && !condition.unless_in.iter().any(|area| self.places.is_in(*area, target, self.line))
    }
}
