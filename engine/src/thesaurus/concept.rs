//! One concept, and its Markdown file.

use crate::accents::composed;
use crate::problem::{Problem, unknown};

/// Where a concept applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// To text, and to commands if the replacement is a program on `PATH`.
    #[default]
    Unstated,
    Text,
    Command,
    Both,
}

#[derive(Clone, Debug, Default)]
pub struct Concept {
    /// The replacement in prose.
    pub text: String,
    /// The replacement in a command.
    pub command: String,
    pub scope: Scope,
    pub synonyms: Vec<String>,
    /// Arguments with which the replacement command would mean something else.
    pub unless_arguments: Vec<String>,
    /// Wildcard patterns of whole lines to remove.
    pub dropped_lines: Vec<String>,
    pub url: String,
    /// The file or graph that it came from.
    pub source: String,
}

/// Composed, with single spaces, and without the control characters that the index uses as separators.
pub fn tidy(text: &str) -> String {
    let words = text
        .split(|character: char| character.is_control() || character.is_whitespace())
        .filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join(" ");
    if joined.is_ascii() { joined } else { composed(&joined).into_owned() }
}

impl Concept {
    /// Reads the concept file whose name, without its extension, is `name`.
    pub(super) fn from_markdown(name: &str, markdown: &str) -> Result<Concept, Problem> {
        let mut concept = Concept::default();
        let (mut heading, mut previous, mut in_fence) = (None, "", false);
        let markdown = markdown.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        for (index, line) in markdown.lines().map(str::trim).enumerate() {
            in_fence ^= line.starts_with("```") || line.starts_with("~~~");
            if in_fence {
                continue;
            }
            heading = heading.or_else(|| heading_text(line, previous));
            previous = line;
            let Some((key, value)) = property(line) else { continue };
            let items = value.split(',').map(tidy).filter(|item| !item.is_empty());
            match &*key.to_lowercase() {
                "synonyms" => concept.synonyms.extend(items),
                "unless-args" => concept.unless_arguments.extend(items),
                "drop-line" => concept.dropped_lines.extend(Some(tidy(value)).filter(|line| !line.is_empty())),
                "scope" => concept.scope = scope(items).map_err(|message| Problem { line: index + 1, message })?,
                _ => {}
            }
        }
        let name = tidy(name);
        let heading = heading.filter(|heading| !heading.is_empty());
        concept.command = heading.clone().filter(|_| name.contains(['_', '-'])).unwrap_or(name);
        let differs_in_case = |heading: &String| heading.to_lowercase() == concept.command.to_lowercase();
        concept.text = heading.filter(differs_in_case).unwrap_or_else(|| concept.command.clone());
        Ok(concept)
    }
}

/// The two sides of `key:: value`, also in a list or a quotation, or with the key in bold.
fn property(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once("::")?;
    let is_open_bold = key.matches("**").count() == 1;
    let is_decoration = |mark: char| mark.is_whitespace() || mark.is_ascii_digit() || "-*+•>.)".contains(mark);
    let key = key.trim_start_matches(is_decoration).trim_end().trim_end_matches('*');
    Some((key, if is_open_bold { value.trim_start_matches('*').trim_end_matches("**") } else { value }))
}

fn heading_text(line: &str, previous: &str) -> Option<String> {
    let text = match line.trim_start_matches('#') {
        text if line.starts_with('#') && text.starts_with([' ', '\t']) => text.trim_end_matches(" #"),
        _ if !line.is_empty() && line.bytes().all(|byte| byte == b'=') => previous,
        _ => return None,
    };
    Some(tidy(&text.replace(['`', '*'], "")))
}

fn scope(mut names: impl Iterator<Item = String>) -> Result<Scope, String> {
    names.try_fold(Scope::Unstated, |so_far, name| match (&*name.to_lowercase(), so_far) {
        ("text", Scope::Unstated | Scope::Text) => Ok(Scope::Text),
        ("command", Scope::Unstated | Scope::Command) => Ok(Scope::Command),
        ("text" | "command", _) => Ok(Scope::Both),
        _ => Err(unknown("scope", &name, ["text", "command"])),
    })
}
