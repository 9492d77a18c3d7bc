//! A program's arguments, read the way that program reads them.

mod grammar;
mod parse;

use std::rc::Rc;

use crate::shell::Value;
use grammar::items;
pub(crate) use grammar::{Changes, Dialect, Files, Grammar, Language, Runs};

#[derive(Clone, Debug, Default)]
pub struct Arguments {
    /// The grammar of the innermost subcommand.
    pub grammar: Rc<Grammar>,
    pub subcommands: Vec<String>,
    /// Options that came before the last subcommand, such as git's `-C`.
    pub outer_options: Vec<Given>,
    pub options: Vec<Given>,
    pub operands: Vec<Value>,
    /// How many operands came before `--`, if it was given.
    pub before_dashes: Option<usize>,
    /// Which of the first operands follow an option that the grammar does not have, and may be its value.
    doubtful_operands: Vec<usize>,
    /// The index among the arguments of the first subcommand.
    pub subcommand_at: usize,
}

/// One option as it was given.
#[derive(Clone, Debug)]
pub struct Given {
    /// Every spelling of the option, as in `-n|--no-verify`.
    spellings: String,
    negated: bool,
    pub value: Option<Value>,
    /// For an option that the grammar does not have, the index of the operand right after it.
    next_operand: Option<usize>,
}

impl Given {
    /// `Some(true)` if this turns `flag` on, `Some(false)` if it turns it off.
    fn sets(&self, flag: &str) -> Option<bool> {
        items(&self.spellings, b'|')
            .find_map(|spelling| {
                if spelling == flag {
                    Some(!self.negated)
                } else {
                    (self.negated && are_opposites(spelling, flag)).then_some(true)
                }
            })
            .or_else(|| items(&self.spellings, b'|').any(|spelling| are_opposites(spelling, flag)).then_some(false))
    }

    /// Whether this is one of the space-separated `flags`.
    pub fn is_any(&self, flags: &str) -> bool {
        items(flags, b' ').any(|flag| self.sets(flag) == Some(true))
    }
}

fn are_opposites(a: &str, b: &str) -> bool {
    let negates = |a: &str, b: &str| a.strip_prefix("--no-").is_some_and(|name| b.strip_prefix("--") == Some(name));
    negates(a, b) || negates(b, a)
}

impl Arguments {
    /// The option that leaves `flag` in force, after later negations and rival modes.
    pub fn find(&self, flag: &str) -> Option<&Given> {
        let modes = self.grammar.exclusive;
        let is_mode = items(modes, b' ').any(|mode| mode == flag);
        let last = self.options.iter().rfind(|given| given.sets(flag).is_some() || (is_mode && given.is_any(modes)))?;
        (last.sets(flag) == Some(true)).then_some(last)
    }

    /// Whether any of the space-separated `flags` is in force.
    pub fn has(&self, flags: &str) -> bool {
        items(flags, b' ').any(|flag| self.find(flag).is_some())
    }

    /// The values given to any of the space-separated `flags`, in order.
    pub fn values<'a>(&'a self, flags: &'a str) -> impl DoubleEndedIterator<Item = &'a Value> {
        self.options.iter().filter(|given| given.is_any(flags)).filter_map(|given| given.value.as_ref())
    }

    /// Like [`values`](Self::values), but an option of unknown grammar is taken to own the word after it.
    pub fn values_or_next<'a>(&'a self, flags: &'a str) -> impl Iterator<Item = &'a Value> {
        let given = self.options.iter().filter(|given| given.is_any(flags));
        given.filter_map(|given| given.value.as_ref().or_else(|| self.operands.get(given.next_operand?)))
    }

    pub fn value<'a>(&'a self, flags: &'a str) -> Option<&'a Value> {
        self.values(flags).next_back()
    }

    /// How many operands come before the first of `flags`, which the grammar does not have.
    pub fn operands_before(&self, flags: &str) -> usize {
        let first = self.options.iter().find(|given| given.is_any(flags));
        first.and_then(|given| given.next_operand).unwrap_or(self.operands.len())
    }

    pub fn subcommand(&self) -> &str {
        self.subcommands.first().map_or("", String::as_str)
    }

    /// The subcommands and then the operands.
    pub fn positional(&self) -> impl Iterator<Item = &str> + Clone {
        self.subcommands.iter().map(String::as_str).chain(self.operands.iter().map(|operand| operand.text.as_str()))
    }

    /// Whether the word at `index` of [`positional`](Self::positional) may be an option's value.
    pub fn is_doubtful(&self, index: usize) -> bool {
        index.checked_sub(self.subcommands.len()).is_some_and(|operand| self.doubtful_operands.contains(&operand))
    }

    /// The words of which one is the first that is no option's value.
    pub fn first_words(&self) -> impl Iterator<Item = &str> {
        self.positional().take(1 + (0..).take_while(|index| self.is_doubtful(*index)).count())
    }

    pub fn asks_for_help(&self) -> bool {
        self.has("--help") || (self.grammar.negation && self.has("-h"))
    }
}
