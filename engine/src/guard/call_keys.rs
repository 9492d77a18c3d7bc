//! The keys of a condition that the call's own words decide.

use std::collections::BTreeMap;
use std::str::SplitWhitespace;

use super::facts::Facts;
use crate::options::Arguments;
use crate::paths;
use crate::rules::format::{Condition, Many};
use crate::rules::patterns::Patterns;
use crate::shell::{Invocation, MAYBE_EMPTY};

pub struct CallKeys<'a>(pub &'a Patterns);

impl CallKeys<'_> {
    pub fn hold(&self, condition: &Condition, facts: &Facts<'_>) -> bool {
        let Condition { tool, input, program, line, wrapper, .. } = condition;
        let (patterns, subject) = (self.0, &facts.subject);
        let has_argument = |(key, wanted): (&String, &Many)| {
            facts.line.input().iter().any(|(name, value)| patterns.matches(key, name) && patterns.any(wanted, value))
        };
        let arguments_hold = || match subject.invocation() {
            Some(invocation) => {
                self.arguments_hold(condition, invocation)
                    && (line.is_empty() || patterns.any_in_prose(line, facts.line.text()))
                    && (wrapper.is_empty() || facts.line.wrappers(invocation).any(|it| self.is_wrapper(wrapper, it)))
            }
            None => !condition.concerns_arguments(),
        };
        (tool.is_empty() || subject.tool_names().iter().any(|name| patterns.any(tool, name)))
            && (program.is_empty() || subject.names().any(|name| patterns.any(program, name)))
            && arguments_hold()
            && input.iter().all(has_argument)
    }

    fn is_wrapper(&self, wanted: &[String], run: &Invocation) -> bool {
        wanted.iter().any(|words| {
            let mut words = words.split_whitespace();
            words.next().is_some_and(|program| self.0.matches(paths::file_name(program), &run.program))
                && self.end_of_words(words, &run.arguments, 0).is_some()
        })
    }

    fn arguments_hold(&self, condition: &Condition, invocation: &Invocation) -> bool {
        let Condition { flags, all_flags, unless_flags, operand, unless_operand, sets_git_config, .. } = condition;
        let (arguments, patterns) = (&invocation.arguments, self.0);
        let Some(subcommand_length) = self.subcommand_length(&condition.subcommand, arguments) else { return false };
        let passed_on = arguments.passed_on();
        let has_flag = |flag: &String| [arguments].into_iter().chain(&passed_on).any(|it| self.has_flag(it, flag));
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
        if self.0.matches(word, given)
            && let Some(end) = self.end_of_words(later, arguments, index + 1)
        {
            return Some(end);
        }
        arguments.is_doubtful(index).then(|| self.end_of_words(wanted, arguments, index + 1))?
    }

    fn has_flag(&self, arguments: &Arguments, flag: &str) -> bool {
        match flag.split_once('=') {
            Some((name, wanted)) => arguments.values_or_next(name).any(|value| self.0.matches(wanted, &value.text)),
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
                wanted.iter().any(|(name, values)| self.0.matches(name, key) && self.0.any(values, value))
            })
    }
}
