//! One concept, and its Markdown file.

use super::requirement::Requirement;
use crate::accents::composed;
use crate::problem::{Problem, nearest, unknown};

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
    /// The only options that carry over to the replacement command, as `-D` or `-r FILE`. Empty for any.
    pub options: Vec<String>,
    /// What must hold for a command to be rewritten, each as `Requirement::parse` reads it.
    pub requirements: Vec<String>,
    /// Patterns of the documents to which it also applies.
    pub files: Vec<String>,
    /// Phrases in which a synonym stays.
    pub exceptions: Vec<String>,
    pub follows_case: bool,
    /// Whether the replacement takes "an", if its spelling is not to decide.
    pub takes_an: Option<bool>,
    pub only_suggests: bool,
    /// Lines that were passed over or are doubtful. The rest of the concept holds.
    pub mistakes: Vec<Problem>,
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
            let at_line = |message| Problem { line: index + 1, message };
            match &*key.to_lowercase() {
                "scope" => concept.scope = scope(items(value).into_iter()).map_err(at_line)?,
                // Other programs keep their own properties in such files, so these mistakes cost only the line.
                key => {
                    if let Err(message) = concept.set(key, value) {
                        concept.mistakes.push(at_line(message));
                    }
                }
            }
        }
        if concept.only_suggests && !concept.dropped_lines.is_empty() {
            return Err(Problem { line: 1, message: "a concept that only suggests cannot drop lines".to_owned() });
        }
        let name = tidy(name);
        let heading = heading.filter(|heading| !heading.is_empty());
        concept.command = heading.clone().filter(|_| name.contains(['_', '-'])).unwrap_or(name);
        let differs_in_case = |heading: &String| heading.to_lowercase() == concept.command.to_lowercase();
        concept.text = heading.filter(differs_in_case).unwrap_or_else(|| concept.command.clone());
        Ok(concept)
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let is_first_of = |choices: [&'static str; 2]| match tidy(value).to_lowercase() {
            choice if choices.contains(&&*choice) => Ok(choice == choices[0]),
            other => Err(unknown(key, &other, choices)),
        };
        // A pattern or an option may be written as code, which keeps Markdown from reading its stars.
        let literals = || items(value).into_iter().map(|item| item.trim_matches('`').to_owned());
        match key {
            "synonyms" => {
                self.synonyms.extend(terms(value));
                if let [term] = &terms(value)[..]
                    && term.contains(';')
                    && !value.contains(',')
                {
                    return Err(format!(
                        "`{term}` is read as one term; separate synonyms by commas, or end the line with one if it is a term"
                    ));
                }
            }
            "unless-args" => {
                self.unless_arguments.extend(value.split([',', ' ']).map(tidy).filter(|it| !it.is_empty()))
            }
            "options" => {
                if let Some(other) = literals().find(|item| !item.starts_with('-') && item != "none") {
                    return Err(format!("`{other}` is no option; write `-D`, `-r FILE` or `none`"));
                }
                self.options.extend(literals());
            }
            "requires" => {
                // A slip of the pen must not switch a safeguard off. It is kept, and never met.
                self.requirements.extend(literals().filter(|item| Requirement::is_meant(item)));
                literals().try_for_each(|item| Requirement::parse(&item).map(drop))?;
            }
            "files" => self.files.extend(literals()),
            "except" => {
                self.exceptions.extend(terms(value).iter().map(|it| it.trim_matches(['"', '“', '”']).to_owned()))
            }
            "case" => self.follows_case = is_first_of(["follow", "fixed"])?,
            "article" => self.takes_an = Some(is_first_of(["an", "a"])?),
            "action" => {
                self.only_suggests = nearest(&tidy(value), &["suggest"]).is_some();
                is_first_of(["suggest", "replace"])?;
            }
            "drop-line" => self.dropped_lines.extend(Some(tidy(value)).filter(|line| !line.is_empty())),
            _ => {}
        }
        Ok(())
    }
}

/// What stands between commas, where those in `{a,b}` do not count.
fn items(value: &str) -> Vec<String> {
    let mut is_in_braces = false;
    let separates = |character| {
        is_in_braces = (is_in_braces || character == '{') && character != '}';
        character == ',' && !is_in_braces
    };
    value.split(separates).map(tidy).filter(|item| !item.is_empty()).collect()
}

/// What stands between commas, or semicolons that a space follows.
fn terms(value: &str) -> Vec<String> {
    let spaced = format!("{value} ").replace("; ", ",");
    spaced.split(',').map(tidy).filter(|term| !term.is_empty()).collect()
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
