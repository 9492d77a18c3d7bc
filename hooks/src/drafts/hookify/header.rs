//! Reads a hookify file: a header between two lines of `---`, and then the message.
//!
//! The header looks like YAML, but hookify reads it line by line, and a YAML library would refuse most real
//! patterns. This reads what hookify reads, and also the YAML that people write in the belief that it works.

use std::collections::BTreeMap;

use super::differences::Differences;

pub type Pairs = BTreeMap<String, String>;

#[derive(Default)]
pub struct Header {
    /// By keys in lower case.
    pub values: Pairs,
    /// The keys that hold a list. An item that is plain text has it under the empty key.
    pub lists: BTreeMap<String, Vec<Pairs>>,
}

/// The keys that are told apart from a pattern's own commas and colons when a condition is on one line.
const CONDITION_KEYS: [&str; 4] = ["field", "operator", "pattern", "value"];

/// The header and the message.
pub fn read(text: &str, differences: &mut Differences) -> Result<(Header, String), String> {
    let lines: Vec<&str> = text.lines().collect();
    let is_fence = |line: &&str| line.trim_end() == "---";
    let is_preamble = |line: &&str| line.trim().is_empty() || line.starts_with('#') || line.starts_with("<!--");
    let start = lines.iter().position(is_fence).filter(|start| lines[..*start].iter().all(is_preamble));
    let start = start.ok_or("it does not start with a header between two lines of `---`")?;
    let length = lines[start + 1..].iter().position(is_fence).ok_or("its header has no closing line of `---`")?;
    let (header, message) = lines[start + 1..].split_at(length);
    if start > 0 {
        differences.add("hookify skips a file whose first line is not `---`");
    }
    if header.iter().any(|line| line.contains("---")) {
        differences.add("hookify ends the header at the `---` inside it; all of it is read");
    }
    let header = Reader { lines: header, differences }.header();
    Ok((header, message[1..].join("\n").trim().to_owned()))
}

struct Reader<'a> {
    lines: &'a [&'a str],
    differences: &'a mut Differences,
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

impl<'a> Reader<'a> {
    fn next_line(&mut self) -> Option<&'a str> {
        let at = self.lines.iter().position(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))?;
        let line = self.lines[at];
        self.lines = &self.lines[at + 1..];
        Some(line)
    }

    fn header(mut self) -> Header {
        let (mut header, mut list_key) = (Header::default(), String::new());
        while let Some(line) = self.next_line() {
            let item = line.trim_start().strip_prefix('-').map(str::trim_start);
            // The keys of any other map, such as `matcher`, count as the header's own.
            if item.is_none() && (indent(line) == 0 || list_key != "conditions") {
                let Some((key, written)) = pair(line) else { continue };
                list_key = if written.is_empty() || written.starts_with("# ") { key.clone() } else { String::new() };
                if list_key.is_empty() {
                    header.values.insert(key.clone(), self.value(&key, written, indent(line)));
                }
                continue;
            }
            let items = header.lists.entry(list_key.clone()).or_default();
            if item.is_some() || items.is_empty() {
                items.push(Pairs::new());
            } else if indent(line) < 3 {
                self.differences.add("hookify drops a condition's lines unless they are indented by three or more");
            }
            let text = item.unwrap_or(line.trim_start());
            let pairs = self.item(text, line.len() - text.len(), list_key == "conditions");
            items.last_mut().into_iter().for_each(|last| last.extend(pairs.clone()));
        }
        header
    }

    fn item(&mut self, text: &str, indent: usize, is_condition: bool) -> Pairs {
        let text = text.trim_end();
        let braced = text.strip_prefix('{').and_then(|text| text.strip_suffix('}'));
        let mut pairs = Pairs::new();
        for part in split_pairs(braced.unwrap_or(text)) {
            match pair(part).filter(|(key, _)| is_condition || CONDITION_KEYS.contains(&key.as_str())) {
                Some((key, written)) => pairs.insert(key.clone(), self.value(&key, written, indent)),
                None => pairs.insert(String::new(), self.value("pattern", part, indent)),
            };
        }
        pairs
    }

    /// The value of a key that is indented by `indent`.
    fn value(&mut self, key: &str, written: &str, indent: usize) -> String {
        let is_pattern = key.contains("pattern") || key == "value";
        if let "|" | "|-" | "|+" | ">" | ">-" | ">+" = written
            && let Some(block) = self.block(indent)
        {
            self.differences.add(format!("hookify takes `{key}` to be `{written}`; the lines below it are read"));
            return join_block(&block, is_pattern, written.starts_with('>'));
        }
        let value = without_comment(written, is_pattern);
        if value.len() < written.len() {
            self.differences
                .add(format!("hookify takes the comment after `{key}` as part of its value; it is left out"));
        }
        let inside = |quote: char| value.strip_prefix(quote)?.strip_suffix(quote);
        match (inside('"'), inside('\'')) {
            (Some(text), _) => text.split(r"\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join(r"\\"),
            (_, Some(text)) => text.replace("''", "'"),
            _ => value.to_owned(),
        }
    }

    fn block(&mut self, key_indent: usize) -> Option<Vec<&'a str>> {
        let length = self.lines.iter().take_while(|line| line.trim().is_empty() || indent(line) > key_indent).count();
        let (block, rest) = self.lines.split_at(length);
        self.lines = rest;
        let lines: Vec<&str> = block.iter().map(|line| line.trim()).filter(|line| !line.is_empty()).collect();
        (!lines.is_empty()).then_some(lines)
    }
}

fn pair(text: &str) -> Option<(String, &str)> {
    let (key, value) = text.split_once(':')?;
    let key = key.trim().trim_matches(['"', '\'']);
    let is_key = !key.is_empty() && key.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it));
    is_key.then(|| (key.to_lowercase().replace('-', "_"), value.trim()))
}

/// Cuts `field: a, pattern: b{1,2}` at the first comma only.
fn split_pairs(text: &str) -> Vec<&str> {
    let starts_pair = |rest: &str| pair(rest).is_some_and(|(key, _)| CONDITION_KEYS.contains(&key.as_str()));
    let (mut parts, mut start) = (Vec::new(), 0);
    for (comma, _) in text.match_indices(',').filter(|(comma, _)| starts_pair(&text[comma + 1..])) {
        parts.push(&text[start..comma]);
        start = comma + 1;
    }
    parts.push(&text[start..]);
    parts
}

/// A pattern may well hold ` #`, so there a comment must follow its quotes or be set off by two spaces.
fn without_comment(written: &str, is_pattern: bool) -> &str {
    let quote = written.chars().next().filter(|first| "\"'".contains(*first));
    let starts_comment = |before: &&str| match quote {
        Some(quote) => before.trim_end().len() > 1 && before.trim_end().ends_with(quote) && !written.ends_with(quote),
        None => !is_pattern || before.ends_with(' '),
    };
    written.match_indices(" #").map(|(at, _)| &written[..at]).find(starts_comment).map_or(written, str::trim_end)
}

/// A pattern is wrapped for its length, or has an alternative on each line.
fn join_block(lines: &[&str], is_pattern: bool, is_folded: bool) -> String {
    if !is_pattern || lines[0].starts_with("(?x") {
        return lines.join(if is_folded && !is_pattern { " " } else { "\n" });
    }
    let mut pattern = lines[0].to_owned();
    for line in &lines[1..] {
        let is_open = pattern.matches('(').count() - pattern.matches("\\(").count()
            > pattern.matches(')').count() - pattern.matches("\\)").count();
        let goes_on = is_open || pattern.ends_with(['|', '+', '*']) || line.starts_with(['|', '.']);
        pattern += if goes_on {
            ""
        } else if is_folded {
            " "
        } else {
            "|"
        };
        pattern += line;
    }
    pattern
}
