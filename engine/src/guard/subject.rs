//! What a rule is tried on: one program that would run, or one operation of a file tool.

use std::borrow::Cow;
use std::ops::Range;

use super::effects::{self, Target};
use super::line::Line;
use crate::accents::composed;
use crate::call::FileOperation;
use crate::host::Host;
use crate::rules::{index, prefilter};
use crate::shell::Invocation;

pub struct Subject<'a> {
    pub act: Act<'a>,
    /// What it does to which files.
    pub targets: Vec<Target>,
}

#[derive(Clone, Copy)]
pub enum Act<'a> {
    /// `index` is its place on the line.
    Run { invocation: &'a Invocation, index: usize },
    /// `tool` is the client's name for it.
    File { tool: &'a str, operation: &'a FileOperation },
}

impl<'a> Subject<'a> {
    /// Each program on the line that does more than print its help.
    pub fn runs(line: &Line<'a>) -> impl Iterator<Item = Self> {
        let runs = line.invocations.iter().enumerate();
        let acting = runs.filter(|(_, run)| !run.arguments.asks_for_help() || !run.writes.is_empty());
        acting.map(|(index, invocation)| Subject {
            act: Act::Run { invocation, index },
            targets: effects::of_run(invocation, line.host),
        })
    }

    /// Each of a tool's operations that changes a file.
    pub fn files(tool: &'a str, operations: &'a [FileOperation], host: &dyn Host) -> impl Iterator<Item = Self> {
        let subject = move |operation| Subject {
            act: Act::File { tool, operation },
            targets: effects::of_operation(operation, host),
        };
        operations.iter().map(subject).filter(|subject| !subject.targets.is_empty())
    }

    /// Its place on the line.
    pub fn index(&self) -> Option<usize> {
        if let Act::Run { index, .. } = self.act { Some(index) } else { None }
    }

    pub fn invocation(&self) -> Option<&'a Invocation> {
        match self.act {
            Act::Run { invocation, .. } => Some(invocation),
            Act::File { .. } => None,
        }
    }

    pub fn span(&self) -> Range<usize> {
        self.invocation().map_or(0..0, |invocation| invocation.span.range())
    }

    /// The names by which `program` selects it.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        let (name, alias) = match self.act {
            Act::Run { invocation, .. } => (&*invocation.program, None),
            Act::File { tool, operation } => (operation.name(), Some(tool).filter(|tool| *tool != operation.name())),
        };
        [name].into_iter().chain(alias)
    }

    /// The arguments, the input and whatever is written to a file or taken out of it.
    pub fn texts(&self) -> Vec<&'a str> {
        match self.act {
            Act::Run { invocation, .. } => {
                let values = invocation.words.iter().skip(1).chain(invocation.input.as_deref());
                values.map(|value| &*value.text).chain(invocation.writes.iter().map(|write| &*write.content)).collect()
            }
            Act::File { operation, .. } => operation.texts(),
        }
    }

    /// The keys of the [`index`] under which its rules can be.
    pub fn index_keys(&self) -> Vec<Cow<'a, str>> {
        let mut keys: Vec<_> = self.names().map(composed).collect();
        if let Some(Invocation { program, arguments, environment, .. }) = self.invocation() {
            keys.extend(arguments.first_words().map(|word| format!("{} {}", composed(program), composed(word)).into()));
            keys.extend(environment.keys().map(|name| format!("{}{name}", index::VARIABLE).into()));
        }
        keys.retain(|key| !key.starts_with(index::INFO) && ![index::ANY_EFFECT, index::ANY_PROGRAM].contains(&&**key));
        keys.push(index::ANY_PROGRAM.into());
        keys.extend((!self.targets.is_empty()).then_some(index::ANY_EFFECT.into()));
        keys
    }

    /// Whether it has any of the needles of a [`prefilter`].
    pub fn passes(&self, needles: &str) -> bool {
        needles.is_empty() || needles.split_ascii_whitespace().any(|needle| self.has(needle))
    }

    fn has(&self, needle: &str) -> bool {
        let mut characters = needle.chars();
        let (mark, literal) = (characters.next(), characters.as_str());
        let holds_literal = |text: &str| composed(text).contains(literal);
        match (mark, self.invocation()) {
            (Some(prefilter::IN_PROGRAM), _) => self.names().any(holds_literal),
            (Some(prefilter::IN_TEXT), _) => self.texts().into_iter().any(holds_literal),
            (_, None) => false,
            (Some(prefilter::VARIABLE), Some(run)) => run.environment.contains_key(literal),
            (Some(prefilter::IN_OPERAND), Some(run)) => run.arguments.positional().any(holds_literal),
            (_, Some(run)) => run.arguments.options.iter().any(|given| given.is_any(needle)),
        }
    }
}
