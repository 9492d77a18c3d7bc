//! Replaces terms in the text that a command carries: messages, what it prints, and what it writes into documents.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::edit::{Advice, Edit, edited};
use super::message::{in_message, message_files};
use super::scan::Scanner;
use super::splice::{Rewrite, Splices, gap};
use crate::command::Command;
use crate::guard::{Line, text_before};
use crate::paths;
use crate::shell::{Invocation, Origin, Quoting, Resolution, Span, Value, is_known, split_echo_flags};

struct Passage {
    /// Of its invocation.
    index: usize,
    value: Rc<Value>,
    role: Role,
}

enum Role {
    Message,
    Printed,
    Written { path: String, appends: bool },
}

pub fn rewrite<'h>(scanner: &Scanner<'_>, command: &Command<'h>, advice: &mut Advice) -> Option<Rewrite<'h>> {
    let line = Line::new(&command.resolution, command.host);
    let all = passages(&command.resolution);
    // A function's `echo` may print in one call and feed a file in another.
    let feeding = line.invocations.iter().filter(|run| run.arguments.grammar.prints_message && !run.prints);
    let feeding: BTreeSet<Span> = feeding.map(|invocation| invocation.span).collect();
    let mut splices = Splices::new(&command.resolution);
    let (mut expected, mut applied) = (Vec::new(), BTreeSet::new());
    for siblings in all.chunk_by(|one, next| one.index == next.index) {
        let invocation = &line.invocations[siblings[0].index];
        let whole = siblings.iter().map(|passage| &*passage.value.text).collect::<Vec<_>>().join("\n\n");
        for (number, passage) in siblings.iter().enumerate() {
            let text = &passage.value.text;
            let edits = match &passage.role {
                Role::Message => in_message(scanner, invocation, text, &whole, number == 0),
                Role::Printed if feeding.contains(&invocation.span) => Vec::new(),
                Role::Printed => Scanner { drops_lines: false, ..scanner.clone() }.edits(text.as_bytes()),
                Role::Written { path, appends } => in_file(scanner, &line, passage, path, *appends),
            };
            let is_echoed = invocation.arguments.grammar.prints_message;
            let (suggested, mut made): (Vec<_>, Vec<_>) = edits.into_iter().partition(|edit| edit.only_suggests);
            made.retain(|edit| splices.in_value(&passage.value, edit, is_echoed));
            advice.left.extend(suggested.iter().map(|edit| edit.preference(text.as_bytes())));
            if matches!(passage.role, Role::Written { .. }) {
                applied.extend(made.iter().map(|edit| edit.preference(text.as_bytes())));
            }
            expected.push(String::from_utf8(edited(text.as_bytes(), &made).text).ok()?);
        }
    }
    // Reading the result back catches what quoting cannot: a `%` that lands in a printf format, a line
    // that becomes a heredoc's delimiter, or a heredoc that also goes into a file of code.
    let rewrite = splices.rewrite(command).filter(|Rewrite { command: new, .. }| {
        let found = passages(&new.resolution);
        new.resolution.invocations.len() == command.resolution.invocations.len()
            && found.iter().map(|passage| passage.value.text.trim_end()).eq(expected.iter().map(|text| text.trim_end()))
    });
    match rewrite {
        Some(_) => advice.applied.extend(applied),
        None => advice.left.extend(applied),
    }
    rewrite
}

/// A file that a later invocation takes as its message is one. Any other may be a document.
fn in_file<'a>(scanner: &Scanner<'a>, line: &Line<'_>, passage: &Passage, path: &str, appends: bool) -> Vec<Edit<'a>> {
    /// Keeps a very long line linear.
    const NEAREST: usize = 256;
    let text = &passage.value.text;
    let mut later = line.invocations.iter().enumerate().skip(passage.index + 1).take(NEAREST);
    let reads_it = |run: &Invocation| message_files(run).any(|file| paths::absolute(&run.folder, &file.text) == path);
    if let Some((index, reader)) = later.find(|(_, run)| reads_it(run)) {
        let whole = text_before(line, Some(index), path).unwrap_or_default();
        return in_message(scanner, reader, text, &whole, !appends);
    }
    let Some(document) = scanner.document(path, line.host).filter(|_| is_known(path)) else { return Vec::new() };
    let before = text_before(line, Some(passage.index), path).unwrap_or_default();
    let replaced = if appends { before.len() } else { 0 }..before.len();
    document.edits_to_insertion(&before, replaced, text)
}

fn passages(resolution: &Resolution) -> Vec<Passage> {
    let mut all = Vec::new();
    for (index, invocation) in resolution.invocations.iter().enumerate() {
        let (arguments, grammar) = (&invocation.arguments, &invocation.arguments.grammar);
        let mut add = |value: Rc<Value>, role| all.push(Passage { index, value, role });
        let echoed = || Rc::new(printed(split_echo_flags(&invocation.words[1..]).1, resolution));
        if let Some(role) = written(invocation) {
            let value = if grammar.prints_message { Some(echoed()) } else { invocation.input.clone() };
            add(value.unwrap_or_default(), role);
        } else if grammar.prints_message && invocation.prints && !invocation.remote {
            add(echoed(), Role::Printed);
        }
        arguments.values(grammar.messages).for_each(|value| add(Rc::new(value.clone()), Role::Message));
        let reads_input = arguments.values(grammar.message_file).any(|file| matches!(&*file.text, "-" | "/dev/stdin"));
        if let Some(input) = invocation.input.clone().filter(|_| reads_input) {
            add(input, Role::Message);
        }
    }
    all
}

/// The one file into which `cat`, `tee` or `echo` puts text as it was typed.
fn written(run: &Invocation) -> Option<Role> {
    let (path, appends) = match (&*run.program, &run.arguments.operands[..], &run.writes[..]) {
        _ if run.remote => return None,
        ("tee", [file], []) => (file, run.arguments.has("-a --append")),
        ("cat", [], [write]) | ("echo", _, [write]) if !run.prints => (&write.path, write.append),
        _ => return None,
    };
    Some(Role::Written { path: paths::absolute(&run.folder, &path.text), appends })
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
