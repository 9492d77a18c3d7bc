//! The elements that clients put around and beside a message, as against those that a person writes.

use std::collections::HashSet;

use super::tags::{Kind, Tag, tags};

/// Elements that are injected wherever they stand, and that open no turn.
const CONTEXT_TAGS: &[&str] = &[
    "system-reminder",
    "system_reminder",
    "system_instruction",
    "system-instruction",
    "user_instructions",
    "environment_context",
    "environment_details",
    "session_context",
    "hook_context",
    "user-prompt-submit-hook",
    "session-start-hook",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "local-command-caveat",
    "bash-input",
    "bash-stdout",
    "bash-stderr",
    "user_shell_command",
];

/// Elements that are injected wherever they stand, and that the agent answers.
const NOTICE_TAGS: &[&str] =
    &["task-notification", "teammate-message", "local-command-stdout", "pty_exited", "pty_output"];

/// Plain names that front ends use. At either end of a message, so is any name with `-` or `_` in it.
const EDGE_TAGS: &[&str] = &[
    "skill",
    "file",
    "image",
    "context",
    "attachments",
    "tick",
    "heartbeat",
    "channel",
    "INSTRUCTIONS",
    "system",
    "permissions",
    "automation",
];

/// Elements around the person's own words.
const OWN_TAGS: &[&str] =
    &["user_query", "user_message", "user-request", "user-task", "user_input", "user-memory-input", "pasted_content"];

/// A name made only of these words heads a part of the person's own prompt, as `bug_report` does.
const HEADING_WORDS: &str = "acceptance actual behavior behaviour bug criteria description example expected feature \
    problem question report reproduce request requirements steps to";

/// So does one with these, but front ends use them too, around longer text.
const SHORT_HEADING_WORDS: &str = "coding constraints context error log rules";

/// Starts of the names of components in web pages.
const COMPONENTS: &[&str] = &["el-", "ion-", "mat-", "md-", "my-", "ng-", "nuxt-", "nz-", "router-", "sl-", "v-"];

/// The content of the first element called `name`, up to the first tag that could end it.
pub fn inside<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (tag, after) = text[text.find(&format!("<{name}"))?..].split_once('>')?;
    Some(if tag.ends_with('/') { "" } else { after.split(&format!("</{name}")).next()? })
}

fn is_always_injected(tag: &Tag) -> bool {
    match tag.name {
        "skill" => tag.attributes.starts_with(" name=\""),
        "file" => tag.attributes.starts_with(" name=\"/"),
        name => CONTEXT_TAGS.contains(&name) || NOTICE_TAGS.contains(&name),
    }
}

/// Whether an element at either end of a message is a front end's. Unknown ones are, unless something speaks against.
fn is_wrapper(tag: &Tag, content: &str, before: &str) -> bool {
    let (name, is_short) = (tag.name, content.len() <= 200 && !content.contains('\n'));
    let is_in = |words: &str, word: &str| words.split(' ').any(|known| known == word);
    let is_heading_word = |word| is_in(HEADING_WORDS, word) || is_short && is_in(SHORT_HEADING_WORDS, word);
    let is_heading = tag.attributes.is_empty() && name.split('_').all(is_heading_word);
    let is_introduced = is_short && name.contains('-') && before.ends_with(":\n");
    let is_component = is_introduced || COMPONENTS.iter().any(|start| name.starts_with(start));
    let could_be = name.contains(['-', '_']) || EDGE_TAGS.contains(&name);
    is_always_injected(tag) || could_be && !is_heading && !is_component && !OWN_TAGS.contains(&name)
}

/// The text without injected elements, and whether the agent would answer one of those. A message that
/// `is_known` by its first element keeps it.
pub fn without_injections(text: &str, is_known: impl Fn(&str) -> bool) -> (String, bool) {
    let (text, mut is_answered) = (text.trim(), false);
    let tags = tags(text);
    let (mut start, mut next) = (0, 0);
    while let Some(tag) = tags.get(next).filter(|tag| tag.start == start && tag.kind != Kind::Closing) {
        if !is_wrapper(tag, content(text, &tags, tag), "") {
            break;
        } else if is_known(&text[start..]) {
            return (text[start..].to_owned(), is_answered);
        }
        // One that was cut short takes the rest with it, unless the person is talking about the tag.
        let is_cut_short = is_always_injected(tag) && !text[tag.end..].starts_with(' ');
        (start, next) = match tag.last {
            Some(last) => (text.len() - text[tags[last].end..].trim_start().len(), last + 1),
            None if is_cut_short => (text.len(), tags.len()),
            None => break,
        };
        is_answered |= !CONTEXT_TAGS.contains(&tag.name);
    }
    // An image's tags are blocks of their own.
    let rest = &text[start..];
    if rest == "</image>" || rest.starts_with("<image") && rest.find('>') == Some(rest.len() - 1) {
        return (String::new(), true);
    }
    let end = end_of_words(text, &tags).max(start);
    (without_inner_injections(&text[..end], &tags, start).trim().to_owned(), is_answered)
}

fn content<'a>(text: &'a str, tags: &[Tag], tag: &Tag) -> &'a str {
    text.get(tag.end..tag.last.map_or(text.len(), |last| tags[last].start)).unwrap_or("")
}

/// Where the wrappers start that end the text, each on a new line.
fn end_of_words(text: &str, tags: &[Tag]) -> usize {
    let mut end = text.len();
    // From each such wrapper's start, only others follow.
    let mut word_ends = HashSet::from([end]);
    for tag in tags.iter().rev() {
        let before = &text[..tag.start];
        let is_at_end = tag.last.is_some_and(|last| word_ends.contains(&tags[last].end));
        if is_at_end && before.ends_with('\n') && is_wrapper(tag, content(text, tags, tag), before) {
            end = before.trim_end().len();
            word_ends.insert(end);
        }
    }
    end
}

/// For text whose ends no front end reaches, such as a command's arguments.
pub fn without_known_injections(text: &str) -> String {
    without_inner_injections(text, &tags(text), 0)
}

fn without_inner_injections(text: &str, tags: &[Tag], mut start: usize) -> String {
    let mut kept = String::with_capacity(text.len() - start);
    let mut kept_at_injection = (start > 0).then_some(0);
    for tag in tags.iter().take_while(|tag| tag.end <= text.len()) {
        if tag.start < start {
            continue;
        }
        kept += &text[start..tag.start];
        let is_own_line = text[..tag.start].ends_with('\n') && text[tag.end..].starts_with('\n');
        start = match (tag.last, tag.kind) {
            (Some(_), _) | (_, Kind::Closing) if OWN_TAGS.contains(&tag.name) => tag.end,
            _ if !is_always_injected(tag) => tag.start,
            (Some(last), _) => {
                kept_at_injection = Some(kept.len());
                tags[last].end.min(text.len())
            }
            // The last injection seemed to end inside this element.
            (None, Kind::Closing) => kept_at_injection.map_or(tag.start, |length| {
                kept.truncate(length);
                tag.end
            }),
            (None, _) if is_own_line => text.len(),
            (None, _) => tag.start,
        };
    }
    kept + &text[start..]
}
