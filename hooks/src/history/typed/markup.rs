//! The XML-like elements that clients put around and beside a message. They are not well formed, so no parser fits.

use super::read_start;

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

/// The content of the first element called `name`.
pub fn inside<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    Element::at(&text[text.find(&format!("<{name}"))?..]).map(|element| element.content)
}

struct Element<'a> {
    name: &'a str,
    content: &'a str,
    /// What follows it. `None` if it is never closed.
    rest: Option<&'a str>,
}

impl<'a> Element<'a> {
    fn name_at(text: &str) -> Option<&str> {
        let after = text.strip_prefix('<').filter(|after| after.starts_with(char::is_alphabetic))?;
        let end = after.find(|character: char| !character.is_ascii_alphanumeric() && !"-_:".contains(character))?;
        after[end..].starts_with(['>', ' ', '\n', '/']).then_some(&after[..end])
    }

    fn at(text: &'a str) -> Option<Self> {
        let name = Element::name_at(text)?;
        let (tag, after) = text.split_once('>')?;
        if tag.ends_with('/') {
            return Some(Element { name, content: "", rest: Some(after) });
        }
        // Some closing tags repeat the attributes.
        let closing = format!("</{name}");
        let mut ends = after.match_indices(&closing).map(|(at, _)| (&after[..at], &after[at + closing.len()..]));
        let end = ends.find(|(_, tail)| tail.starts_with(['>', ' ']));
        Some(match end.and_then(|(content, tail)| Some((content, tail.split_once('>')?.1))) {
            Some((content, rest)) => Element { name, content, rest: Some(rest) },
            None => Element { name, content: after, rest: None },
        })
    }

    /// The element that `text` ends with, if it starts a line, and what precedes it.
    fn ending(text: &'a str) -> Option<(&'a str, Self)> {
        let (_, name) = text.strip_suffix('>')?.rsplit_once("</")?;
        let start = text.rfind(&format!("\n<{name}"))?;
        let element = Element::at(&text[start + 1..]).filter(|element| element.rest == Some(""))?;
        Some((&text[..start], element))
    }

    fn is_wrapper(&self) -> bool {
        (self.name.contains(['-', '_']) || EDGE_TAGS.contains(&self.name)) && !OWN_TAGS.contains(&self.name)
    }
}

fn is_always_injected(name: &str) -> bool {
    CONTEXT_TAGS.contains(&name) || NOTICE_TAGS.contains(&name)
}

/// The text without injected elements, and whether the agent would answer one of those.
pub fn without_injections(text: &str) -> (String, bool) {
    let mut is_answered = false;
    let mut text = text.trim();
    while let Some(element) = Element::at(text).filter(Element::is_wrapper) {
        if read_start(text).is_some() {
            return (text.to_owned(), is_answered);
        }
        // One that was cut short takes the rest with it, unless the person is talking about the tag.
        let is_cut_short = is_always_injected(element.name) && !element.content.starts_with(' ');
        let Some(rest) = element.rest.or(is_cut_short.then_some("")) else { break };
        is_answered |= !CONTEXT_TAGS.contains(&element.name);
        text = rest.trim_start();
    }
    // An image's tags are blocks of their own.
    if text == "</image>" || text.starts_with("<image") && text.find('>') == Some(text.len() - 1) {
        return (String::new(), true);
    }
    while let Some((before, _)) = Element::ending(text).filter(|(_, element)| element.is_wrapper()) {
        text = before.trim_end();
    }
    (without_inner_injections(text).trim().to_owned(), is_answered)
}

fn without_inner_injections(mut text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    // Looking for a missing end only once keeps this linear.
    let mut never_closed = Vec::new();
    while let Some(start) = text.find('<') {
        kept.push_str(&text[..start]);
        text = &text[start..];
        let is_known =
            |name: &&str| (is_always_injected(name) || OWN_TAGS.contains(name)) && !never_closed.contains(name);
        if let Some(name) = Element::name_at(text).filter(is_known) {
            if let Some(Element { content, rest: Some(rest), .. }) = Element::at(text) {
                if OWN_TAGS.contains(&name) {
                    kept.push_str(&without_inner_injections(content));
                }
                text = rest;
                continue;
            }
            never_closed.push(name);
        }
        kept.push('<');
        text = &text[1..];
    }
    kept + text
}
