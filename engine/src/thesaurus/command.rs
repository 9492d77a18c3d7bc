//! Rewrites a shell command: the leading words of its invocations, and the text of its messages.

use std::collections::BTreeSet;

use super::Thesaurus;
use super::commit::is_reference;
use super::index::{Kind, Terms};
use super::scan::{Edit, Scanner};
use super::splice::{Splices, quoted};
use crate::command::Command;
use crate::shell::{Invocation, Origin, Quoting, Resolution, Span, Value, split_echo_flags};
use crate::wildcard;

/// A command after replacement.
#[non_exhaustive]
pub struct Rewrite<'h> {
    /// The new command. Judge it again before it runs.
    pub command: Command<'h>,
    /// How many terms were replaced or lines dropped.
    pub count: usize,
}

impl Thesaurus {
    /// `command` with its terms replaced, or `None` if nothing changes. Only the replaced bytes
    /// differ, and they are quoted so that the shell reads the same structure. A command that is not
    /// plain bash is left alone.
    pub fn rewrite<'h>(&self, command: &Command<'h>) -> Option<Rewrite<'h>> {
        if command.resolution.exceeded.is_some() || command.resolution.is_guess {
            return None;
        }
        let scanner = self.scanner(command.text.len())?;
        let first = rewrite_messages(&scanner, command);
        match rewrite_programs(&scanner.terms, first.as_ref().map_or(command, |first| &first.command)) {
            Some(second) => Some(Rewrite { count: second.count + first.map_or(0, |first| first.count), ..second }),
            None => first,
        }
    }
}

fn applied<'h>(splices: Splices<'_>, original: &Command<'h>) -> Option<Rewrite<'h>> {
    let (text, count) = splices.apply(&original.text)?;
    let command = Command::new(&text, original.host);
    let is_sound = command.resolution.exceeded.is_none() && !command.resolution.is_guess;
    (is_sound && text != original.text).then_some(Rewrite { command, count })
}

fn rewrite_messages<'h>(scanner: &Scanner<'_>, command: &Command<'h>) -> Option<Rewrite<'h>> {
    let mut splices = Splices::new(&command.resolution);
    let mut expected = Vec::new();
    // A function's `echo` may print in one call and feed a file in another.
    let feeding = command
        .resolution
        .invocations
        .iter()
        .filter(|invocation| invocation.arguments.grammar.prints_message && !invocation.prints);
    let feeding: BTreeSet<Span> = feeding.map(|invocation| invocation.span).collect();
    for invocation in &command.resolution.invocations {
        let is_printed = invocation.arguments.grammar.prints_message;
        let messages = messages(invocation, &command.resolution);
        for (index, message) in messages.iter().enumerate() {
            let (mut text, mut copied) = (String::new(), 0);
            let kept = match message.text.lines().next() {
                _ if is_printed && feeding.contains(&invocation.span) => message.text.len(),
                Some(subject) if invocation.program == "git" && is_reference(subject.as_bytes()) => subject.len(),
                _ => 0,
            };
            for Edit { range, replacement, .. } in
                edits(scanner, &message.text, !is_printed).into_iter().filter(|edit| edit.range.start >= kept)
            {
                let replacement = std::str::from_utf8(replacement).ok()?;
                let empties_subject = index == 0 && replacement.is_empty() && range.len() == message.text.len();
                if !empties_subject && splices.in_value(message, range.clone(), replacement, is_printed) {
                    text.extend([&message.text[copied..range.start], replacement]);
                    copied = range.end;
                }
            }
            expected.push(text + &message.text[copied..]);
        }
    }
    // Reading the result back catches what quoting cannot: a `%` that lands in a printf format, or
    // a line that becomes a heredoc's delimiter.
    applied(splices, command).filter(|Rewrite { command: new, .. }| {
        let found = new.resolution.invocations.iter().flat_map(|invocation| messages(invocation, &new.resolution));
        new.resolution.invocations.len() == command.resolution.invocations.len()
            && found.map(|message| message.text.trim_end().to_owned()).eq(expected.iter().map(|text| text.trim_end()))
    })
}

fn edits<'a>(scanner: &Scanner<'a>, message: &str, drops_lines: bool) -> Vec<Edit<'a>> {
    let mut edits: Vec<Edit<'a>> = Vec::new();
    scanner.scan(message.as_bytes(), 0..message.len(), drops_lines, |edit| match edits.last_mut() {
        Some(last)
            if last.range.end == edit.range.start && last.replacement.is_empty() && edit.replacement.is_empty() =>
        {
            last.range.end = edit.range.end
        }
        _ => edits.push(edit),
    });
    // A last line has no newline of its own to take, so it takes the one before it.
    if let Some(Edit { range, replacement: [], .. }) = edits.last_mut()
        && range.end == message.len()
        && !message.ends_with('\n')
    {
        range.start = range.start.saturating_sub(1);
    }
    edits
}

fn messages(invocation: &Invocation, resolution: &Resolution) -> Vec<Value> {
    let (arguments, grammar) = (&invocation.arguments, &invocation.arguments.grammar);
    if grammar.prints_message {
        return (invocation.prints && !invocation.remote)
            .then(|| printed(split_echo_flags(&invocation.words[1..]).1, resolution))
            .into_iter()
            .collect();
    }
    let reads_input = arguments.values(grammar.message_file).any(|file| matches!(&*file.text, "-" | "/dev/stdin"));
    arguments.values(grammar.messages).chain(invocation.input.as_deref().filter(|_| reads_input)).cloned().collect()
}

/// The words joined as `echo` joins them, so that a term may span several.
fn printed(words: &[Value], resolution: &Resolution) -> Value {
    let mut joined = Value::default();
    for (index, word) in words.iter().enumerate() {
        if index > 0 {
            if let Some((source, span)) = gap(&words[index - 1], word, resolution) {
                joined.origins.push(Origin { at: joined.text.len(), length: 1, source, span, quoting: Quoting::Bare });
            }
            joined.text.push(' ');
        }
        // A pattern prints the names it matches, and those must not change.
        joined.append(&if word.is_glob { word.detached() } else { word.clone() });
    }
    joined
}

/// The blanks between two words that were typed side by side.
fn gap(left: &Value, right: &Value, resolution: &Resolution) -> Option<(usize, Span)> {
    let ((source, left), (right_source, right)) = (left.word?, right.word?);
    let between = resolution.sources[source].text.get(left.end..right.start).filter(|_| source == right_source)?;
    between
        .replace("\\\n", "")
        .trim_matches([' ', '\t'])
        .is_empty()
        .then_some((source, Span::new(left.end, right.start)))
}

fn rewrite_programs<'h>(terms: &Terms<'_>, command: &Command<'h>) -> Option<Rewrite<'h>> {
    let mut splices = Splices::new(&command.resolution);
    for invocation in command.resolution.invocations.iter().filter(|invocation| invocation.replaceable) {
        if let Some((count, replacement)) = leading_term(terms, invocation, command)
            && let Some((source, edits)) = word_edits(&invocation.words[..count], replacement, &command.resolution)
        {
            splices.in_source(source, edits);
        }
    }
    applied(splices, command)
}

/// How many leading words the longest command term covers, and what replaces them.
fn leading_term<'a>(terms: &Terms<'a>, invocation: &Invocation, command: &Command<'_>) -> Option<(usize, &'a str)> {
    const MOST_WORDS: usize = 16;
    let words = invocation.words.iter().take(MOST_WORDS).take_while(|word| !word.text.contains(' '));
    let line = words.map(|word| &*word.text).collect::<Vec<_>>().join(" ");
    let mut found = Vec::new();
    terms.prefixes(Kind::Command, line.as_bytes(), |length, record| {
        if line.as_bytes().get(length).is_none_or(|next| *next == b' ') {
            found.push((line[..length].split(' ').count(), record));
        }
    });
    for (count, record) in found.into_iter().rev() {
        let record = terms.record(record)?;
        if record.needs_program && !command.host.has_program(record.command.split(' ').next()?) {
            continue;
        }
        let rest = invocation.words[count..].iter().filter_map(|word| word.text.split('=').next());
        let is_excluded = |argument: &str| {
            record.unless_arguments.split_whitespace().any(|pattern| wildcard::matches(pattern, argument))
        };
        // What follows `--` belongs to another program.
        let is_blocked = rest.clone().take_while(|argument| *argument != "--").any(is_excluded)
            || (record.unless_arguments.split_whitespace().any(|pattern| pattern == "--")
                && rest.clone().any(|argument| argument == "--"));
        return (!is_blocked).then_some((count, record.command));
    }
    None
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
