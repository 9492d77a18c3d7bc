//! Telling the person's words from all that clients and their front ends send in the person's name.

mod markup;
mod wording;

use checkrein_engine::judge::{Entry, PUSH_MARK};
pub use markup::inside;
use markup::without_injections;
use wording::{
    APPENDICES, BUTTONS, CONTEXT, EDITOR_HEADINGS, INTERRUPTIONS, NOTICES, OWN_ARGUMENTS, PLACEHOLDERS, PREAMBLES,
    REQUEST_HEADINGS, STEERING, SUMMARIES, TEMPLATE_LINES,
};

#[derive(Debug, PartialEq)]
pub enum Message {
    Entry(Entry),
    /// What a slash command printed, without the model's help.
    LocalOutput,
    /// Background for the model, which opens no turn.
    Context,
}

/// Reads the text blocks of one message.
pub fn read(blocks: &[impl AsRef<str>]) -> Message {
    let mut words: Vec<String> = Vec::new();
    let mut otherwise = None;
    for block in blocks.iter().map(AsRef::as_ref) {
        let appendix = APPENDICES.iter().filter_map(|start| block.find(start)).min();
        match read_block(&block[..appendix.unwrap_or(block.len())]) {
            Message::Entry(Entry::Typed(text)) => words.push(text),
            Message::Context => _ = otherwise.get_or_insert(Message::Context),
            other if matches!(otherwise, None | Some(Message::Context)) => otherwise = Some(other),
            _ => {}
        }
        if appendix.is_some() {
            break;
        }
    }
    if words.is_empty() {
        // With no text at all, the person sent an image.
        return otherwise.unwrap_or(Message::Entry(Entry::Notice));
    }
    Message::Entry(Entry::Typed(words.join("\n")))
}

fn read_block(block: &str) -> Message {
    let block = block.trim();
    if let Some(message) = read_start(block) {
        return message;
    }
    let (rest, is_answered) = without_injections(request(block));
    if is_template(&rest) {
        return command(rest.split_once(OWN_ARGUMENTS).map(|(_, arguments)| arguments));
    }
    // A wrapper may have hidden a start that tells.
    read_start(&rest).unwrap_or_else(|| match without_placeholders(&rest) {
        words if !words.is_empty() => Message::Entry(Entry::Typed(words)),
        _ if is_answered || !rest.is_empty() => Message::Entry(Entry::Notice),
        _ => Message::Context,
    })
}

/// What a block is, if its first words settle that.
fn read_start(text: &str) -> Option<Message> {
    let starts = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    let entry = if let Some(feedback) = feedback(text) {
        Entry::Push(feedback.trim().to_owned())
    } else if starts(&["<command-name>", "<command-message>", "<command-args>"]) {
        return Some(command(inside(text, "command-args")));
    } else if starts(STEERING) {
        return Some(command(inside(text, "user_input")));
    } else if starts(&["<local-command-stdout", "<local-command-stderr"]) {
        return Some(Message::LocalOutput);
    } else if starts(CONTEXT) && !is_captioned_image(text) {
        return Some(Message::Context);
    } else if starts(SUMMARIES) {
        Entry::Compaction
    } else if starts(INTERRUPTIONS) {
        Entry::Interruption
    } else if starts(NOTICES) || BUTTONS.contains(&text) || is_agent_report(text) {
        Entry::Notice
    } else {
        return None;
    };
    Some(Message::Entry(entry))
}

/// Of a command, only the arguments were typed.
fn command(arguments: Option<&str>) -> Message {
    let words = arguments.map(without_placeholders).filter(|words| !words.is_empty());
    Message::Entry(words.map_or(Entry::Notice, Entry::Typed))
}

/// The words of a stop hook, if that is what `text` is.
pub fn feedback(text: &str) -> Option<&str> {
    if text.starts_with(PUSH_MARK) {
        return Some(text);
    }
    if text.starts_with("<hook_prompt") {
        return Some(inside(text, "hook_prompt").unwrap_or_default());
    }
    let events = ["Stop", "SubagentStop", "TeammateIdle", "TaskCompleted"];
    events.iter().find_map(|event| text.strip_prefix(event)?.strip_prefix(" hook feedback:"))
}

fn is_captioned_image(text: &str) -> bool {
    text.starts_with("[Image") && !text.ends_with(']')
}

/// "2 background agents were stopped by the user".
fn is_agent_report(text: &str) -> bool {
    text.trim_start_matches(|character: char| character.is_ascii_digit()).starts_with(" background agents were ")
}

fn is_template(text: &str) -> bool {
    text.lines().any(|line| TEMPLATE_LINES.iter().any(|start| line.trim_start().starts_with(start)))
}

/// The text after what an editor or a plugin has put first.
fn request(text: &str) -> &str {
    let starts = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    if starts(PREAMBLES) {
        return text.rsplit_once("\n---\n").map_or("", |(_, words)| words);
    }
    let ends = REQUEST_HEADINGS.iter().filter(|heading| text.contains(**heading)).filter_map(|heading| {
        let (at, _) = text.rmatch_indices(heading).find(|(at, _)| *at == 0 || text[..*at].ends_with('\n'))?;
        Some(at + heading.len())
    });
    match ends.max() {
        Some(end) => &text[end..],
        None if starts(EDITOR_HEADINGS) => "",
        None => text,
    }
}

fn without_placeholders(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    for piece in text.split_inclusive(']') {
        let is_placeholder = |start: &usize| {
            piece.ends_with(']') && PLACEHOLDERS.iter().any(|placeholder| piece[*start..].starts_with(placeholder))
        };
        kept.push_str(&piece[..piece.rfind('[').filter(is_placeholder).unwrap_or(piece.len())]);
    }
    kept.trim().to_owned()
}
