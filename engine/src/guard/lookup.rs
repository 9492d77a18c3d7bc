//! Which stored conditions are worth trying on a subject.

use std::borrow::Cow;

use super::effects::Target;
use super::facts::Facts;
use crate::accents::composed;
use crate::rules::{index, prefilter};
use crate::shell::Invocation;

/// The keys of the [`index`] under which its rules can be.
pub fn keys<'a>(facts: &Facts<'a>) -> Vec<Cow<'a, str>> {
    let subject = &facts.subject;
    let mut keys: Vec<_> = subject.names().map(composed).collect();
    if let Some(Invocation { program, arguments, environment, .. }) = subject.invocation() {
        keys.extend(arguments.first_words().map(|word| format!("{} {}", composed(program), composed(word)).into()));
        keys.extend(environment.keys().map(|name| format!("{}{name}", index::VARIABLE).into()));
    }
    keys.retain(|key| !key.starts_with(index::INFO) && ![index::ANY_EFFECT, index::ANY_PROGRAM].contains(&&**key));
    let general = [
        (index::ANY_PROGRAM, subject.runs_or_changes()),
        (index::ANY_EFFECT, !subject.targets.is_empty()),
        (index::ANY_READ, !facts.reads().is_empty()),
        (index::ANY_MESSAGE, subject.takes_message()),
        (index::TOOL, true),
    ];
    keys.extend(general.into_iter().filter(|(_, applies)| *applies).map(|(key, _)| key.into()));
    keys.extend(subject.tool_names().first().map(|kind| format!("{}{kind}", index::TOOL).into()));
    keys
}

/// Whether it has any of the needles of a [`prefilter`].
pub fn passes(facts: &Facts<'_>, needles: &str) -> bool {
    needles.is_empty() || needles.split_ascii_whitespace().any(|needle| has(facts, needle))
}

fn has(facts: &Facts<'_>, needle: &str) -> bool {
    let (subject, mut characters) = (&facts.subject, needle.chars());
    let (mark, literal) = (characters.next(), characters.as_str());
    let holds_literal = |text: &str| composed(text).contains(literal);
    let may_be_at = |target: &Target| {
        target.may_be_many()
            || target.path.as_bytes().windows(literal.len()).any(|it| it.eq_ignore_ascii_case(literal.as_bytes()))
    };
    match (mark, subject.invocation()) {
        (Some(prefilter::IN_PROGRAM), _) => subject.names().any(holds_literal),
        (Some(prefilter::IN_TEXT), _) => subject.texts(facts.line).into_iter().any(holds_literal),
        (Some(prefilter::IN_TOOL), _) => subject.tool_names().iter().any(|name| holds_literal(name)),
        (Some(prefilter::IN_PATH), _) => subject.targets.iter().chain(facts.reads()).any(may_be_at),
        (Some(prefilter::IN_RESULT), _) => {
            subject.targets.iter().filter_map(|target| facts.revision(target)).any(|it| holds_literal(&it.after))
        }
        (_, None) => false,
        (Some(prefilter::IN_MESSAGE), _) => facts.message().is_some_and(|message| holds_literal(&message.text)),
        (Some(prefilter::IN_LINE), _) => holds_literal(facts.line.text()),
        (Some(prefilter::VARIABLE), Some(run)) => run.environment.contains_key(literal),
        (Some(prefilter::IN_OPERAND), Some(run)) => run.arguments.positional().any(holds_literal),
        (_, Some(run)) => {
            let passed_on = run.arguments.passed_on();
            run.arguments
                .options
                .iter()
                .chain(passed_on.iter().flat_map(|it| &it.options))
                .any(|given| given.is_any(needle))
        }
    }
}
