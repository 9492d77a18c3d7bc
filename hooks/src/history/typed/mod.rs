//! Telling the person's words from all that clients and their front ends send in the person's name.

mod markup;
mod tags;
pub mod wording;

use checkrein_engine::binary::stop::{Entry, PUSH_MARK};
pub use markup::inside;
use markup::{without_injections, without_known_injections};
use wording::{
    COMMON, EDITOR_HEADINGS, HOOK_EVENTS, HOOK_REPORTS, INTERRUPTIONS, OWN_ARGUMENTS, PLACEHOLDERS,
    PLAIN_REQUEST_HEADING, PREAMBLES, REQUEST_HEADINGS, STEERING, SUMMARIES, TEMPLATE_LINES, Wording,
};

use super::Harness;

/// Whose wording a message may be in.
#[derive(Clone, Copy, PartialEq)]
pub enum Sender {
    Client(Harness),
    /// The client vouches that it came through its prompt. A front end may still have wrapped it.
    Keyboard,
}

impl Sender {
    fn wording(self) -> &'static Wording {
        match self {
            Sender::Client(harness) => harness.client().wording,
            Sender::Keyboard => &wording::NONE,
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Message {
    Entry(Entry),
    /// What a slash command printed, without the model's help.
    LocalOutput,
    /// Background for the model, which opens no turn.
    Context,
}

/// Reads the text blocks of one message.
pub fn read(blocks: &[impl AsRef<str>], sender: Sender) -> Message {
    let mut words: Vec<String> = Vec::new();
    let mut otherwise = None;
    for block in blocks.iter().map(AsRef::as_ref) {
        let (message, has_appendix) = read_block(block, sender);
        match message {
            Message::Entry(Entry::Typed(text)) => words.push(text),
            Message::Context => _ = otherwise.get_or_insert(Message::Context),
            other if matches!(otherwise, None | Some(Message::Context)) => otherwise = Some(other),
            _ => {}
        }
        if has_appendix {
            break;
        }
    }
    if words.is_empty() {
        // With no text at all, the person sent an image.
        return otherwise.unwrap_or(Message::Entry(Entry::Notice));
    }
    Message::Entry(Entry::Typed(words.join("\n")))
}

/// What a block is, and whether the client's appendix starts in it.
fn read_block(block: &str, sender: Sender) -> (Message, bool) {
    let appendix = |text: &str| sender.wording().appendices.iter().filter_map(|start| text.find(start)).min();
    let first_appendix = appendix(block);
    let opening = block[..first_appendix.unwrap_or(block.len())].trim();
    if let Some(message) = read_start(opening, sender).or(opening.is_empty().then_some(Message::Context)) {
        return (message, first_appendix.is_some());
    }
    // Elements go first: a heading inside one divides nothing.
    let (bare, is_answered) = without_injections(without_preamble(block.trim()), sender);
    let appendix = first_appendix.and_then(|_| appendix(&bare));
    let request = request(without_preamble(&bare[..appendix.unwrap_or(bare.len())]), sender);
    let rest = if request.len() < bare.len() { without_injections(request, sender).0 } else { bare };
    (read_rest(&rest, is_answered, sender), appendix.is_some())
}

fn read_rest(rest: &str, is_answered: bool, sender: Sender) -> Message {
    if is_template(rest) {
        return command(rest.split_once(OWN_ARGUMENTS).map(|(_, arguments)| arguments));
    }
    // A wrapper may have hidden a start that tells.
    read_start(rest, sender).unwrap_or_else(|| match without_placeholders(rest) {
        words if !words.is_empty() => Message::Entry(Entry::Typed(words)),
        _ if is_answered || !rest.is_empty() => Message::Entry(Entry::Notice),
        _ => Message::Context,
    })
}

/// What a block is, if its first words settle that.
fn read_start(text: &str, sender: Sender) -> Option<Message> {
    let starts = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    let is_any = |common: &[&str], own: &[&str]| common.iter().chain(own).any(|pattern| matches(text, pattern));
    let is_claude = sender == Sender::Client(Harness::Claude);
    let entry = if let Some(feedback) = feedback(text, sender) {
        Entry::Push(feedback.trim().to_owned())
    } else if starts(&["<command-name>", "<command-message>", "<command-args>"]) {
        return Some(command(inside(text, "command-args")));
    } else if starts(STEERING) {
        return Some(command(inside(text, "user_input")));
    } else if starts(&["<local-command-stdout", "<local-command-stderr"]) {
        return Some(Message::LocalOutput);
    } else if is_any(COMMON.context, sender.wording().context) || is_claude && is_hook_report(text) {
        return Some(Message::Context);
    } else if starts(SUMMARIES) {
        Entry::Compaction
    } else if starts(INTERRUPTIONS) {
        Entry::Interruption
    } else if is_any(COMMON.notices, sender.wording().notices) || is_claude && is_agent_report(text) {
        Entry::Notice
    } else {
        return None;
    };
    Some(Message::Entry(entry))
}

/// Of a command, only the arguments were typed.
fn command(arguments: Option<&str>) -> Message {
    let words = arguments.map(|text| without_placeholders(&without_known_injections(text)));
    let words = words.filter(|words| !words.is_empty());
    Message::Entry(words.map_or(Entry::Notice, Entry::Typed))
}

/// The words of a stop hook, if that is what `text` is.
pub fn feedback(text: &str, sender: Sender) -> Option<&str> {
    if text.starts_with(PUSH_MARK) {
        return Some(text);
    }
    if text.starts_with("<hook_prompt") {
        return Some(inside(text, "hook_prompt").unwrap_or_default());
    }
    let events = ["Stop", "SubagentStop", "TeammateIdle", "TaskCompleted"];
    let words = events.iter().find_map(|event| text.strip_prefix(event)?.strip_prefix(" hook feedback:"));
    words.filter(|words| words.starts_with('\n') || sender == Sender::Client(Harness::Claude))
}

fn matches(text: &str, pattern: &str) -> bool {
    let (pattern, is_whole) = pattern.strip_suffix('$').map_or((pattern, false), |pattern| (pattern, true));
    let (start, later) = pattern.split_once('…').unwrap_or((pattern, ""));
    text.strip_prefix(start).is_some_and(|rest| match is_whole {
        true if later.is_empty() => rest.is_empty(),
        true => rest.ends_with(later),
        false => rest.contains(later),
    })
}

fn is_hook_report(text: &str) -> bool {
    let after_events = HOOK_EVENTS.iter().filter_map(|event| text.strip_prefix(event));
    let mut reports = after_events.filter(|rest| rest.starts_with([':', ' '])).filter_map(|rest| rest.split_once(' '));
    reports.any(|(_, report)| HOOK_REPORTS.iter().any(|start| report.starts_with(start)))
}

/// "2 background agents were stopped by the user".
fn is_agent_report(text: &str) -> bool {
    text.trim_start_matches(|character: char| character.is_ascii_digit()).starts_with(" background agents were ")
}

fn is_template(text: &str) -> bool {
    text.lines().any(|line| TEMPLATE_LINES.iter().any(|start| line.trim_start().starts_with(start)))
}

fn without_preamble(text: &str) -> &str {
    let has_one = PREAMBLES.iter().any(|start| text.starts_with(start));
    if has_one { text.rsplit_once("\n---\n").map_or("", |(_, words)| words) } else { text }
}

/// The text after what an editor has put first.
fn request(text: &str, sender: Sender) -> &str {
    let plain = (text.starts_with('#') || sender == Sender::Client(Harness::Codex)).then_some(&PLAIN_REQUEST_HEADING);
    let ends = REQUEST_HEADINGS.iter().chain(plain).filter(|heading| text.contains(**heading)).filter_map(|heading| {
        let (at, _) = text.rmatch_indices(heading).find(|(at, _)| *at == 0 || text[..*at].ends_with('\n'))?;
        Some(at + heading.len())
    });
    match ends.max() {
        Some(end) => &text[end..],
        None if EDITOR_HEADINGS.iter().any(|heading| text.starts_with(heading)) => "",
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
