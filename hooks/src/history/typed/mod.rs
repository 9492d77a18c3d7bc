//! Telling the person's words from all that clients and their front ends send in the person's name.

mod markup;
mod tags;
pub mod wording;

use checkrein_engine::binary::stop::{Entry, PUSH_MARK};
pub use markup::inside;
use markup::{without_injections, without_known_injections};
use wording::{
    COMMON, EDITOR_HEADINGS, INTERRUPTIONS, OWN_ARGUMENTS, PLACEHOLDERS, PREAMBLES, REQUEST_HEADING, STEERING,
    SUMMARIES, TEMPLATE_LINES, Wording,
};

#[derive(Debug, PartialEq)]
pub enum Content {
    Entry(Entry),
    /// What a slash command printed, without the model's help.
    LocalOutput,
    /// Background for the model, which opens no turn.
    Context,
}

/// Reads the text blocks of one message.
pub fn read(blocks: &[impl AsRef<str>], wording: &Wording) -> Content {
    let mut words: Vec<String> = Vec::new();
    let mut otherwise = None;
    for block in blocks.iter().map(AsRef::as_ref) {
        let (message, has_appendix) = read_block(block, wording);
        match message {
            Content::Entry(Entry::Typed(text)) => words.push(text),
            Content::Context => _ = otherwise.get_or_insert(Content::Context),
            other if matches!(otherwise, None | Some(Content::Context)) => otherwise = Some(other),
            _ => {}
        }
        if has_appendix {
            break;
        }
    }
    if words.is_empty() {
        // With no text at all, the person sent an image.
        return otherwise.unwrap_or(Content::Entry(Entry::Notice));
    }
    Content::Entry(Entry::Typed(words.join("\n")))
}

/// What would count as the person's words, if a client sent `text` in the person's name.
pub fn words(text: &str, wording: &Wording) -> Option<String> {
    if let Content::Entry(Entry::Typed(words)) = read(&[text], wording) { Some(words) } else { None }
}

/// What a block is, and whether the client's appendix starts in it.
fn read_block(block: &str, wording: &Wording) -> (Content, bool) {
    let appendix = |text: &str| wording.appendices.iter().filter_map(|start| text.find(start)).min();
    let first_appendix = appendix(block);
    let opening = block[..first_appendix.unwrap_or(block.len())].trim();
    if let Some(message) = read_start(opening, wording).or(opening.is_empty().then_some(Content::Context)) {
        return (message, first_appendix.is_some());
    }
    let is_known = |text: &str| read_start(text, wording).is_some();
    // Elements go first: a heading inside one divides nothing.
    let (bare, is_answered) = without_injections(without_preamble(block.trim()), is_known);
    let appendix = first_appendix.and_then(|_| appendix(&bare));
    let request = request(without_preamble(&bare[..appendix.unwrap_or(bare.len())]), wording);
    let rest = if request.len() < bare.len() { without_injections(request, is_known).0 } else { bare };
    (read_rest(&rest, is_answered, wording), appendix.is_some())
}

fn read_rest(rest: &str, is_answered: bool, wording: &Wording) -> Content {
    if is_template(rest) {
        return command(rest.split_once(OWN_ARGUMENTS).map(|(_, arguments)| arguments));
    }
    // A wrapper may have hidden a start that tells.
    read_start(rest, wording).unwrap_or_else(|| match without_placeholders(rest) {
        words if !words.is_empty() => Content::Entry(Entry::Typed(words)),
        _ if is_answered || !rest.is_empty() => Content::Entry(Entry::Notice),
        _ => Content::Context,
    })
}

/// What a block is, if its first words settle that.
fn read_start(text: &str, wording: &Wording) -> Option<Content> {
    let starts = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    let is_any = |common: &[&str], own: &[&str]| common.iter().chain(own).any(|pattern| matches(text, pattern));
    let entry = if let Some(feedback) = feedback(text, wording) {
        Entry::Push(feedback.trim().to_owned())
    } else if starts(&["<command-name>", "<command-message>", "<command-args>"]) {
        return Some(command(inside(text, "command-args")));
    } else if starts(STEERING) {
        return Some(command(inside(text, "user_input")));
    } else if starts(&["<local-command-stdout", "<local-command-stderr"]) {
        return Some(Content::LocalOutput);
    } else if is_any(COMMON.context, wording.context) || (wording.is_context)(text) {
        return Some(Content::Context);
    } else if starts(SUMMARIES) {
        Entry::Compaction
    } else if starts(INTERRUPTIONS) {
        Entry::Interruption
    } else if is_any(COMMON.notices, wording.notices) || (wording.is_notice)(text) {
        Entry::Notice
    } else {
        return None;
    };
    Some(Content::Entry(entry))
}

/// Of a command, only the arguments were typed.
fn command(arguments: Option<&str>) -> Content {
    let words = arguments.map(|text| without_placeholders(&without_known_injections(text)));
    let words = words.filter(|words| !words.is_empty());
    Content::Entry(words.map_or(Entry::Notice, Entry::Typed))
}

/// The words of a stop hook, if that is what `text` is.
pub fn feedback<'t>(text: &'t str, wording: &Wording) -> Option<&'t str> {
    if text.starts_with(PUSH_MARK) {
        return Some(text);
    }
    if text.starts_with("<hook_prompt") {
        return Some(inside(text, "hook_prompt").unwrap_or_default());
    }
    let events = ["Stop", "SubagentStop", "TeammateIdle", "TaskCompleted"];
    let words = events.iter().find_map(|event| text.strip_prefix(event)?.strip_prefix(" hook feedback:"));
    words.filter(|words| words.starts_with('\n') || wording.has_inline_feedback)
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

fn is_template(text: &str) -> bool {
    text.lines().any(|line| TEMPLATE_LINES.iter().any(|start| line.trim_start().starts_with(start)))
}

fn without_preamble(text: &str) -> &str {
    let has_one = PREAMBLES.iter().any(|start| text.starts_with(start));
    if has_one { text.rsplit_once("\n---\n").map_or("", |(_, words)| words) } else { text }
}

/// The text after what an editor has put first.
fn request<'t>(text: &'t str, wording: &Wording) -> &'t str {
    let may_be_plain = text.starts_with('#') || wording.has_plain_request_heading;
    let end_of_heading = |(at, _): (usize, &str)| {
        let after = &text[at + REQUEST_HEADING.len()..];
        let (addressee, request) = after.split_at(after.find([':', '\n', '#'])?);
        let request = request.strip_prefix(':')?;
        let is_named = addressee.strip_prefix(" for ").is_some_and(|name| name.chars().all(char::is_alphabetic));
        let starts_line = at == 0 || text[..at].ends_with('\n');
        (starts_line && (is_named || addressee.is_empty() && may_be_plain)).then_some(text.len() - request.len())
    };
    match text.rmatch_indices(REQUEST_HEADING).find_map(end_of_heading) {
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
