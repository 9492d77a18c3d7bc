//! Whether one condition holds for one invocation.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::checks;
use super::effects::{self, Route, Target};
use super::evidence::{self, Line};
use super::patterns::Patterns;
use super::places::Places;
use super::rule::{Condition, Effect, Many};
use crate::host::Host;
use crate::options::Arguments;
use crate::shell::{Invocation, MAYBE_EMPTY, readable};

pub struct Judge<'a> {
    pub host: &'a dyn Host,
    line: Line<'a>,
    places: Places<'a>,
    patterns: Patterns,
}

impl<'a> Judge<'a> {
    pub fn new(host: &'a dyn Host, line: &'a [Rc<Invocation>]) -> Self {
        Judge { host, line: Line::new(line, host), places: Places::new(host), patterns: Patterns::default() }
    }

    /// If `condition` holds for the invocation at `index`, a sentence naming what is at stake, or an empty one.
    pub fn holds(&self, condition: &Condition, index: usize, targets: &[Target]) -> Option<String> {
        let invocation = &*self.line.invocations[index];
        let Condition { program, flags, all_flags, unless_flags, operand, unless_operand, .. } = condition;
        let (arguments, patterns) = (&invocation.arguments, &self.patterns);
        let has_flag = |flag: &String| self.has_flag(arguments, flag);
        let operands = arguments.positional().skip(self.subcommand_length(&condition.subcommand, arguments)?);
        let has_operand = |wanted: &[String]| operands.clone().any(|operand| patterns.any(wanted, operand));
        let arguments_hold = (program.is_empty() || patterns.any(program, &invocation.program))
            && (flags.is_empty() || flags.iter().any(has_flag))
            && all_flags.iter().all(has_flag)
            && !unless_flags.iter().any(has_flag)
            && (operand.is_empty() || has_operand(operand))
            && !has_operand(unless_operand)
            && self.has_setting(&condition.env, invocation.environment.iter())
            && self.has_setting(&condition.git_config, invocation.git_config.iter().map(|(key, value)| (key, value)))
            && (condition.sets_git_config.is_empty()
                || invocation
                    .git_config_change()
                    .is_some_and(|(key, _)| patterns.any(&condition.sets_git_config, &key)));
        if !arguments_hold {
            return None;
        }
        let by_operand =
            condition.effect.iter().find(|effect| matches!(effect, Effect::Operand | Effect::LaterOperand));
        let operands = by_operand.map(|effect| effects::operands(invocation, self.host, *effect));
        let targets = operands.as_deref().unwrap_or(targets);
        let affected: Vec<_> =
            targets.iter().filter(|target| condition.concerns_files() && self.is_affected(condition, target)).collect();
        let holds = (!condition.concerns_files() || !affected.is_empty())
            && (condition.text.is_empty() || texts(invocation).any(|text| patterns.any(&condition.text, text)))
            && condition.check.is_none_or(|check| checks::holds(check, &self.line, index));
        match (condition.loss, affected.first()) {
            _ if !holds => None,
            (Some(loss), _) => evidence::at_stake(loss, &self.line, index, &affected),
            (None, Some(target)) if target.if_empty => {
                Some(format!("The target would then be {}.", readable(&target.path)))
            }
            (None, Some(target)) => Some(format!("The target is {}.", readable(&target.path))),
            (None, None) => Some(String::new()),
        }
    }

    /// How many words the first of `subcommands` that was given has.
    fn subcommand_length(&self, subcommands: &[String], arguments: &Arguments) -> Option<usize> {
        if subcommands.is_empty() {
            return Some(arguments.subcommands.len());
        }
        let before_dashes = arguments.subcommands.len() + arguments.before_dashes.unwrap_or(arguments.operands.len());
        subcommands.iter().find_map(|subcommand| {
            let mut given = arguments.positional().take(before_dashes);
            let mut wanted = subcommand.split_whitespace();
            // A word after an option that we do not know may be that option's value.
            let first = wanted.next()?;
            let skipped = given
                .by_ref()
                .take(arguments.doubtful_operands + 1)
                .position(|word| self.patterns.matches(first, word))?;
            wanted
                .try_fold(skipped + 1, |length, word| self.patterns.matches(word, given.next()?).then_some(length + 1))
        })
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

    fn is_affected(&self, condition: &Condition, target: &Target) -> bool {
        let Condition { effect, path, encloses, redirect, file, .. } = condition;
        let is_at = |patterns: &[String]| patterns.iter().any(|pattern| self.places.may_match(pattern, target));
        let is_named = || {
            [path, encloses, redirect, file].iter().all(|patterns| patterns.is_empty())
                || is_at(path)
                || (target.route == Route::Redirect && is_at(redirect))
                || (target.route == Route::Tool && is_at(file))
                || encloses.iter().any(|pattern| self.places.may_enclose(pattern, target))
        };
        target.if_empty == condition.if_empty
            && (effect.is_empty() || effect.contains(&target.effect))
            && is_named()
            && !condition.unless_path.iter().any(|pattern| self.places.covers(pattern, target))
            && !condition.unless_in.iter().any(|area| self.places.is_in(*area, target, &self.line))
    }
}

/// Whether `invocation` has any of the [`clues`](super::clues) of a condition.
pub fn has_clue(invocation: &Invocation, clues: &str) -> bool {
    clues.is_empty()
        || clues.split_ascii_whitespace().any(|clue| match clue.split_at_checked(1) {
            Some(("$", name)) => invocation.environment.contains_key(name),
            Some(("=", text)) => invocation.arguments.positional().any(|operand| operand.contains(text)),
            _ => invocation.arguments.options.iter().any(|given| given.is_any(clue)),
        })
}

/// The arguments, the input and whatever is written to a file or taken out of it.
fn texts(invocation: &Invocation) -> impl Iterator<Item = &str> {
    let values = invocation.words.iter().skip(1).chain(invocation.input.as_deref());
    let written = invocation.writes.iter().flat_map(|write| [Some(&write.content), write.replaces.as_ref()]).flatten();
    values.map(|value| &value.text).chain(written).map(String::as_str)
}
