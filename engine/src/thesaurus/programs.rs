//! Replaces the leading words of invocations, where the new program would do the same.

use std::collections::BTreeSet;

use super::edit::{Advice, Preference};
use super::index::{Kind, Record, Terms};
use super::requirement::{Candidate, Requirement};
use super::scan::Scanner;
use super::splice::{Rewrite, Splices, gap, quoted};
use crate::command::Command;
use crate::guard::Line;
use crate::shell::{Invocation, MAYBE_EMPTY, Quoting, Resolution, Span, UNKNOWN, Value, readable};
use crate::wildcard;

/// The longest command term that an invocation starts with.
struct Term<'a> {
    words: usize,
    concept: Record<'a>,
    only_suggests: bool,
}

pub fn rewrite<'h>(scanner: &Scanner<'_>, command: &Command<'h>, advice: &mut Advice) -> Option<Rewrite<'h>> {
    let mut splices = Splices::new(&command.resolution);
    let line = Line::new(&command.resolution, command.host);
    let mut left = BTreeSet::new();
    let mut rewritten = Vec::new();
    for (index, invocation) in line.invocations.iter().enumerate().filter(|(_, invocation)| invocation.replaceable) {
        let Some(term) = leading_term(&scanner.terms, invocation, command) else { continue };
        let typed = &invocation.words[..term.words];
        let obstacle = check(&term, &line, index).err();
        if term.only_suggests || obstacle.is_some() {
            let (written, preferred) = (Value::joined(typed, " ").text, term.concept.command.to_owned());
            advice.left.insert(Preference { written, preferred, obstacle });
            left.insert(typed[0].word);
        } else {
            rewritten.push((typed, term.concept.command));
        }
    }
    // A loop or a function reaches the same words more than once, and each time has to allow it.
    for (typed, replacement) in rewritten.into_iter().filter(|(typed, _)| !left.contains(&typed[0].word)) {
        if let Some((source, edits)) = word_edits(typed, replacement, &command.resolution) {
            splices.in_source(source, edits);
        }
    }
    splices.rewrite(command)
}

fn leading_term<'a>(terms: &Terms<'a>, invocation: &Invocation, command: &Command<'_>) -> Option<Term<'a>> {
    const MOST_WORDS: usize = 16;
    let words = invocation.words.iter().take(MOST_WORDS).take_while(|word| !word.text.contains(' '));
    let line = words.map(|word| &*word.text).collect::<Vec<_>>().join(" ");
    let mut found = Vec::new();
    terms.prefixes(Kind::Command, line.as_bytes(), |length, record| {
        if line.as_bytes().get(length).is_none_or(|next| *next == b' ') {
            found.push((&line[..length], record));
        }
    });
    for (typed, record) in found.into_iter().rev() {
        let concept = terms.record(record).filter(|concept| concept.command != typed)?;
        if !concept.needs_program || command.host.has_program(concept.command.split(' ').next()?) {
            let only_suggests = terms.prose(record)?.only_suggests;
            return Some(Term { words: typed.split(' ').count(), concept, only_suggests });
        }
    }
    None
}

/// The error says what keeps the invocation at `index` as it was typed.
fn check(Term { words, concept, .. }: &Term<'_>, line: &Line<'_>, index: usize) -> Result<(), String> {
    let arguments = own_arguments(&line.invocations[index], *words);
    // What follows `--` belongs to another program.
    let dashes = arguments.iter().position(|word| word.text == "--");
    let mut rest = arguments[..dashes.unwrap_or(arguments.len())].iter().map(|word| &*word.text);
    let not_carried = |argument: &str| format!("`{}` is not known to carry over", readable(argument));
    let is_excluded = |name: &&str| concept.unless_arguments.iter().any(|pattern| wildcard::matches(pattern, name));
    if let Some(name) = rest.clone().filter_map(|argument| argument.split('=').next()).find(is_excluded) {
        return Err(not_carried(name));
    }
    let is_listed_only = !concept.options.is_empty();
    let passes_dashes =
        !concept.unless_arguments.contains(&"--") && (!is_listed_only || concept.options.contains(&"--"));
    if dashes.is_some() && !passes_dashes {
        return Err(not_carried("--"));
    }
    let mut candidate = Candidate { line, index, options: Vec::new(), operands: Vec::new() };
    while let Some(argument) = rest.next() {
        if !argument.starts_with(['-', UNKNOWN, MAYBE_EMPTY]) {
            candidate.operands.push(argument);
            continue;
        }
        let (name, has_value) = argument.split_once('=').map_or((argument, false), |(name, _)| (name, true));
        let takes_value = concept.options.iter().any(|option| option.split_once(' ').is_some_and(|it| it.0 == name));
        let is_listed = concept.options.contains(&argument) || (takes_value && (name.starts_with("--") || !has_value));
        if is_listed_only && !is_listed {
            return Err(not_carried(name));
        }
        if takes_value && !has_value {
            rest.next();
        }
        candidate.options.push(name);
    }
    for text in &concept.requirements {
        let requirement = Requirement::parse(text)?;
        if !requirement.is_met(&candidate) {
            return Err(format!("the rewrite needs {}", requirement.described()));
        }
    }
    Ok(())
}

/// The words after the first `matched`, less those that a runner such as `npx` hands to its tool.
fn own_arguments(invocation: &Invocation, matched: usize) -> &[Value] {
    let arguments = &invocation.arguments;
    let is_runner = arguments.grammar.runs.is_some() && matched == 1 + arguments.subcommands.len();
    let handed_on = if is_runner { arguments.operands.len().saturating_sub(1) } else { 0 };
    invocation.words.get(matched..invocation.words.len().saturating_sub(handed_on)).unwrap_or_default()
}

/// Edits that turn `old` into `replacement` word by word, leaving what lies between them alone.
fn word_edits(old: &[Value], replacement: &str, resolution: &Resolution) -> Option<(usize, Vec<(Span, String)>)> {
    let source = old.first()?.word?.0;
    let new: Vec<&str> = replacement.split(' ').collect();
    let mut edits = Vec::new();
    for (index, word) in old.iter().enumerate() {
        let (_, mut span) = word.word.filter(|(word_source, _)| *word_source == source)?;
        let words = if index + 1 == old.len() { new.get(index..) } else { new.get(index..=index) }.unwrap_or_default();
        if words.is_empty()
            && let Some((_, blanks)) = gap(&old[index - 1], word, resolution)
        {
            span.start = blanks.start;
        }
        if words != [&*word.text] {
            edits.push((
                span,
                words.iter().map(|word| quoted(word, Quoting::Bare, false)).collect::<Vec<_>>().join(" "),
            ));
        }
    }
    Some((source, edits))
}
