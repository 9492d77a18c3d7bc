//! A message that a command takes from a file on disk. The file stays as it is, and the command gets the new text.

use super::edit::{Advice, edited};
use super::message::{in_message, message_files};
use super::scan::Scanner;
use super::splice::{Rewrite, Splices, quoted};
use crate::command::Command;
use crate::guard::{Line, text_before};
use crate::paths;
use crate::shell::{Invocation, Quoting, SourceId, Span, Value, is_known};

/// Linux takes no argument of twice this length.
const LONGEST: usize = 64 << 10;

pub fn rewrite<'h>(scanner: &Scanner<'_>, command: &Command<'h>, advice: &mut Advice) -> Option<Rewrite<'h>> {
    let line = Line::new(&command.resolution, command.host);
    let mut splices = Splices::new(&command.resolution);
    for (index, run) in line.invocations.iter().enumerate() {
        let [file] = message_files(run).collect::<Vec<_>>()[..] else { continue };
        let path = paths::absolute(&run.folder, &file.text);
        let Some(text) = is_known(&path).then(|| text_before(&line, Some(index), &path)).flatten() else { continue };
        // What the line itself writes there has been through the thesaurus.
        if Some(&text) != line.host.read_file(&path).as_ref() {
            continue;
        }
        let titles = run.arguments.values(run.arguments.grammar.messages).map(|title| &*title.text);
        let whole = titles.chain([&*text]).collect::<Vec<_>>().join("\n\n");
        let edits = in_message(scanner, run, &text, &whole, true);
        let replaced = edited(text.as_bytes(), &edits);
        let is_text = text.len() <= LONGEST && !text.contains(['\0', char::REPLACEMENT_CHARACTER]) && is_known(&text);
        let inlined = (replaced.count > 0 && is_text && is_settled(&line, index))
            .then(|| inlined(run, file, &String::from_utf8_lossy(&replaced.text)))
            .flatten();
        let is_inlined = inlined.is_some_and(|(source, span, code)| splices.in_source(source, vec![(span, code)]));
        let left = edits.iter().filter(|edit| edit.only_suggests || !is_inlined);
        advice.left.extend(left.map(|edit| edit.preference(text.as_bytes())));
    }
    splices.rewrite(command)
}

/// Whether no file can change between now and the invocation at `index`, which runs only once.
fn is_settled(line: &Line<'_>, index: usize) -> bool {
    let run = &line.invocations[index];
    let keeps_files = |run: &Invocation| run.program == "git" && matches!(run.arguments.subcommand(), "add" | "push");
    line.changers_before(index).all(|earlier| !earlier.changed.files || keeps_files(&earlier.invocation))
        && line.invocations.iter().filter(|other| other.span == run.span && other.program == run.program).count() == 1
}

/// Where the option that names `file` was typed, and the option that gives `text` instead.
fn inlined(run: &Invocation, file: &Value, text: &str) -> Option<(SourceId, Span, String)> {
    let grammar = &run.arguments.grammar;
    let names_file = |flag: &str| flag == grammar.message_file || (flag.ends_with('F') && !flag.starts_with("--"));
    let (first, last, flag) = run.words.windows(2).find_map(|pair| {
        let attached = pair[1].text.strip_suffix(&file.text)?.trim_end_matches('=');
        let (first, flag) = if attached.is_empty() { (&pair[0], &*pair[0].text) } else { (&pair[1], attached) };
        (flag.starts_with('-') && names_file(flag)).then_some((first, &pair[1], flag))
    })?;
    let ((source, start), (last_source, end)) = (first.word?, last.word?);
    let other_flags = flag.strip_suffix('F').filter(|flags| *flags != "-").map(|flags| format!("{flags} "));
    let option = grammar.messages.rsplit(' ').next()?;
    let code = format!("{}{option} {}", other_flags.unwrap_or_default(), quoted(text, Quoting::Bare, false));
    (source == last_source).then_some((source, Span::new(start.start, end.end), code))
}
