//! The message of a commit, tag, pull request or comment, wherever the command takes it from.

use super::revision::{text_before, unknown};
use crate::guard::line::Line;
use crate::paths;
use crate::shell::{Invocation, UNKNOWN, Value, is_known};

/// Both have holes for what is only known at run time.
pub struct Message {
    pub text: String,
    /// A comment has none.
    pub subject: Option<String>,
}

impl Message {
    pub fn of_commit(text: &str) -> Message {
        let subject = text.lines().find(|line| !line.trim().is_empty()).unwrap_or("").trim_end();
        Message { text: text.trim().to_owned(), subject: Some(subject.to_owned()) }
    }

    pub fn of(line: &Line<'_>, index: usize) -> Option<Message> {
        let run = &*line.invocations[index];
        let (arguments, grammar) = (&run.arguments, &run.arguments.grammar);
        let given = |flags| arguments.values(flags).map(|value| filled(line, index, value));
        let files = arguments.values(grammar.message_file).map(|file| match (&*file.text, run.reads.last()) {
            ("-" | "/dev/stdin", None) => run.input.as_ref().map_or_else(unknown, |input| filled(line, index, input)),
            ("-" | "/dev/stdin", Some(file)) => file_text(line, index, run, file),
            _ => file_text(line, index, run, file),
        });
        // Of two options, the first gives the title.
        let (title_option, body_option) = grammar.messages.split_once(' ').unwrap_or(("", grammar.messages));
        let title = given(title_option).next_back();
        let mut paragraphs: Vec<String> = given(body_option).chain(files).collect();
        if title.is_none() && paragraphs.is_empty() {
            return None;
        }
        if run.program == "git" {
            let trailers = arguments.values("--trailer").map(|trailer| trailer.text.replacen('=', ": ", 1));
            paragraphs.extend(trailers.chain(arguments.has("--signoff").then(|| "Signed-off-by: you".to_owned())));
            return Some(Message::of_commit(&paragraphs.join("\n\n")));
        }
        let keeps_body = arguments.positional().any(|word| word == "edit" || word == "update");
        if paragraphs.is_empty() && (keeps_body || arguments.has("--fill --fill-first --fill-verbose --template")) {
            paragraphs.push(unknown());
        }
        let text = title.iter().chain(&paragraphs).map(|part| part.trim()).collect::<Vec<_>>().join("\n\n");
        Some(Message { text, subject: title })
    }
}

fn file_text(line: &Line<'_>, index: usize, run: &Invocation, file: &Value) -> String {
    let path = paths::absolute(&run.folder, &file.text);
    let text = (is_known(&path) && !run.remote).then(|| text_before(line, Some(index), &path)).flatten();
    // A file that is empty now may be written by a program before it.
    text.filter(|text| !text.is_empty()).unwrap_or_else(unknown)
}

/// With the file's text in place of the hole that `$(cat file)` or `cat file |` leaves.
fn filled(line: &Line<'_>, index: usize, value: &Value) -> String {
    let cat =
        line.invocations[..index].last().filter(|run| run.program == "cat" && !run.prints && run.writes.is_empty());
    match cat.map(|cat| (cat, &cat.arguments.operands[..])) {
        Some((cat, [file])) if value.text.matches(UNKNOWN).count() == 1 => {
            value.text.replace(UNKNOWN, file_text(line, index, cat, file).trim_end())
        }
        _ => value.text.clone(),
    }
}
