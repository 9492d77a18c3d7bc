//! Values that the name beside them marks as secret, in any syntax: shell, JSON, YAML, XML, headers, queries and code.

use std::ops::Range;

use super::names::{self, Meaning, is_name_byte};
use super::values;

const QUOTES: [&str; 4] = ["\\\"", "\"", "'", "`"];
/// No look ahead goes further, so that a text full of names takes linear time.
const LONGEST_VALUE: usize = 8192;

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for name in names::candidates(text) {
        if found.last().is_some_and(|last| name.end <= last.end) {
            continue;
        }
        let end = text.floor_char_boundary(name.end + LONGEST_VALUE);
        let label = Label { text: &text[..end], before: &text[..name.start], name: &text[name.clone()], end: name.end };
        found.extend(label.login().or_else(|| label.secret()));
    }
    found
}

struct Label<'t> {
    text: &'t str,
    before: &'t str,
    name: &'t str,
    end: usize,
}

impl Label<'_> {
    fn secret(&self) -> Option<Range<usize>> {
        if self.name.eq_ignore_ascii_case("identified") {
            return self.in_sql();
        }
        let mut meaning = Meaning::of(self.name);
        if meaning == Meaning::Nothing {
            return None;
        }
        if self.before.ends_with(['?', '&']) {
            meaning = meaning.max(Meaning::Secret);
        }
        if let Some(content) = self.element().or_else(|| self.next_field()) {
            return meaning.covers(&self.text[content.clone()]).then_some(content);
        }
        let (start, meaning) = self.value_start(meaning)?;
        let value = match meaning {
            Meaning::Header => self.header(start)?,
            _ => self.quoted(start).or_else(|| self.bare(start))?,
        };
        meaning.covers(&self.text[value.clone()]).then_some(value)
    }

    /// The offset after any run of `characters` at `at`.
    fn skip(&self, at: usize, characters: &str) -> usize {
        at + self.text[at..].bytes().take_while(|byte| characters.as_bytes().contains(byte)).count()
    }

    /// Reads what joins the name to its value. A looser joint leaves more doubt.
    fn value_start(&self, meaning: Meaning) -> Option<(usize, Meaning)> {
        let closed = self.skip(self.end, "\\\"'`*]");
        let at = self.skip(closed, " \t");
        let (rest, is_spaced, doubtful) = (&self.text[at..], at > closed, meaning.min(Meaning::Doubtful));
        let after = |joint: &str| self.skip(at + joint.len(), " \t");
        if ["==", "::", "://", "=~", ":?", ":+"].iter().any(|other| rest.starts_with(other)) {
            return None;
        }
        if let Some(joint) = [":=", "=>", "?=", "+="].iter().find(|joint| rest.starts_with(**joint)) {
            return Some((after(joint), if self.name.eq_ignore_ascii_case("pass") { doubtful } else { meaning }));
        }
        match rest.bytes().next()? {
            b'=' if is_spaced => Some((after("="), meaning)),
            b'=' if self.quoted(after("=")).is_some() => Some((after("="), meaning)),
            b'=' => Some((at + 1, meaning)),
            b':' => {
                let emphasis = self.skip(at + 1, "*");
                let start = if self.text[emphasis..].starts_with(' ') { self.skip(emphasis, " ") } else { after(":") };
                let is_result = start > at + 1 && self.name.eq_ignore_ascii_case("pass");
                Some((self.past_type(start), if is_result { doubtful } else { meaning }))
            }
            b',' if closed > self.end && meaning == Meaning::Header => Some((after(","), meaning)),
            b',' | b'(' => self.quoted(after(",")).map(|_| (after(","), doubtful)),
            b'|' if is_spaced && self.before.trim_end_matches([' ', '*', '`']).ends_with('|') => {
                Some((after("|"), doubtful))
            }
            b'-' | b'>' | b'<' => None,
            _ if !is_spaced || self.before.ends_with('/') => None,
            _ if rest.starts_with("is `") => Some((after("is"), doubtful)),
            _ if self.name.starts_with("--no-") => None,
            _ if self.name.starts_with("--") => Some((at, meaning)),
            b'\'' if closed == self.end && self.name.eq_ignore_ascii_case("password") => Some((at, meaning)),
            _ if meaning >= Meaning::Secret || self.name.eq_ignore_ascii_case("bearer") => Some((at, doubtful)),
            _ => None,
        }
    }

    /// In `KEY: str = "…"` the value comes after the type.
    fn past_type(&self, start: usize) -> usize {
        let is_type_byte = |byte: &u8| byte.is_ascii_alphabetic() || b"&[]<>| ".contains(byte);
        let end = start + self.text[start..].bytes().take(40).take_while(is_type_byte).count();
        if self.text[end..].starts_with("= ") && self.text[..end].ends_with(' ') { end + 2 } else { start }
    }

    /// The inside of the string that opens at `at`, to the end of its line at most.
    fn quoted(&self, at: usize) -> Option<Range<usize>> {
        let at = at + usize::from(["b\"", "b'", "r\"", "r'"].iter().any(|start| self.text[at..].starts_with(start)));
        let quote = QUOTES.iter().find(|quote| self.text[at..].starts_with(**quote))?;
        let inside = self.up_to(at + quote.len(), quote);
        let text = &self.text[inside.clone()];
        // A quote mark may as well close the string that the name is in, or start a command.
        let is_value = match *quote {
            "`" => !text.contains(' ') && self.text[..at].ends_with(' '),
            _ => !text.starts_with([' ', ';', '|', ')', ',']),
        };
        is_value.then_some(inside)
    }

    fn up_to(&self, start: usize, quote: &str) -> Range<usize> {
        let bytes = self.text.as_bytes();
        let closes = |at: usize| bytes[at..].starts_with(quote.as_bytes()) && (quote != "\"" || bytes[at - 1] != b'\\');
        start..(start..bytes.len()).find(|at| bytes[*at] == b'\n' || closes(*at)).unwrap_or(bytes.len())
    }

    /// A value without quotes, unless it is an expression of a program.
    fn bare(&self, start: usize) -> Option<Range<usize>> {
        let bytes = self.text.as_bytes();
        let ends_at = |at: usize| match bytes[at] {
            b'"' | b'\'' | b'`' => true,
            b'\\' => matches!(bytes.get(at + 1), Some(b'n' | b'r' | b'"' | b'\n')),
            // A password may have these too, so they end it only where another field or nothing follows.
            b'&' | b';' | b',' | b'|' | b')' | b'}' => {
                let name = bytes[at + 1..].iter().take_while(|byte| is_name_byte(**byte)).count();
                at == start || name == 0 || matches!(bytes.get(at + 1 + name), Some(b'=' | b':'))
            }
            byte => byte.is_ascii_whitespace(),
        };
        let end = (start..bytes.len()).find(|at| ends_at(*at)).unwrap_or(bytes.len());
        let value = &self.text[start..end];
        let head = value.split(['(', '[', '<']).next().unwrap_or(value);
        let is_names = head.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_.:?!&".contains(&byte));
        let is_member = head.contains('.') && self.text[..start].ends_with(' ');
        let is_expression = is_names
            && (head.len() < value.len() || is_member)
            && !values::looks_secret(&value.replace(['(', '['], ""));
        (!is_expression && !value.starts_with(['-']) || values::looks_secret(value) && !value.starts_with("--"))
            .then_some(start..end)
    }

    /// All of a header's value, but for a scheme such as `Bearer`.
    fn header(&self, start: usize) -> Option<Range<usize>> {
        let enclosing = QUOTES.iter().find(|quote| self.before.ends_with(**quote));
        let is_closed = self.skip(self.end, "\\\"'`") > self.end;
        let whole = match (self.quoted(start), enclosing) {
            (Some(inside), _) if is_closed || enclosing.is_none() => inside,
            (_, Some(quote)) if !is_closed => self.up_to(start, quote),
            _ if self.name.eq_ignore_ascii_case("cookie") && self.text[..start].ends_with(": ") => {
                Some(self.up_to(start, "\"")).filter(|line| self.text[line.clone()].contains('='))?
            }
            _ => {
                let first = self.bare(start)?;
                let is_scheme = self.text[first.clone()].bytes().all(|byte| byte.is_ascii_alphabetic());
                let second =
                    (is_scheme && self.text[..start].ends_with(' ')).then(|| self.bare(self.skip(first.end, " ")));
                start..second.flatten().filter(|second| !second.is_empty()).map_or(first.end, |second| second.end)
            }
        };
        let scheme = self.text[whole.clone()].split_once(' ').map(|(first, _)| first);
        let scheme = scheme.filter(|word| word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-'));
        Some(whole.start + scheme.map_or(0, |word| word.len() + 1)..whole.end)
    }

    /// The content of the XML element that this name closes.
    fn element(&self) -> Option<Range<usize>> {
        let prefixed = self.before.strip_suffix(':').map(|it| &it[..it.len() - names::last_name(it).len()]);
        let inside = prefixed.unwrap_or(self.before).strip_suffix("</")?.trim_end();
        let from = inside.ceil_char_boundary(inside.len().saturating_sub(LONGEST_VALUE));
        let opening = if inside.ends_with("]]>") { "<![CDATA[" } else { ">" };
        let start = self.skip(from + inside[from..].rfind(opening)? + opening.len(), " \t\r\n");
        Some(start.min(inside.len())..inside.trim_end_matches("]]>").len().max(start.min(inside.len())))
    }

    /// The value where the name is itself a field's value: `name: DB_PASSWORD`, and then `value: …`.
    fn next_field(&self) -> Option<Range<usize>> {
        let start = self.skip(self.end, "\\\"', \t\r\n");
        let end = start + self.text[start..].bytes().take_while(|byte| is_name_byte(*byte)).count();
        let value = self.skip(self.skip(end, "\\\"'"), ":= ");
        let is_value =
            start > self.end && (self.text[start..end].ends_with("value") || self.text[start..end].ends_with("Value"));
        let is_joined = self.text[start..].starts_with("--") || self.text[end..value].contains([':', '=']);
        (is_value && is_joined).then(|| self.quoted(value).or_else(|| self.bare(value)))?
    }

    /// `IDENTIFIED BY '…'`, perhaps with a plug-in's name between.
    fn in_sql(&self) -> Option<Range<usize>> {
        let ahead = self.text[self.end..self.text.floor_char_boundary(self.end + 60)].to_ascii_lowercase();
        let start = self.end + ahead.find(" by ")? + " by ".len();
        self.quoted(start).or_else(|| self.bare(start).filter(|value| values::looks_secret(&self.text[value.clone()])))
    }

    /// The last string in `login("me", "…")` or `auth=("me", "…")`, or the first if the last is empty.
    fn login(&self) -> Option<Range<usize>> {
        let open = self.skip(self.end, "\\\"'=: ");
        if !self.text[open..].starts_with(['(', '[']) || !names::is_login(self.name) {
            return None;
        }
        let (mut at, mut arguments) = (open, Vec::new());
        while self.text[at..].starts_with(if at == open { ['(', '['] } else { [',', ','] }) {
            let start = self.skip(at + 1, " \n");
            let string = self.quoted(start);
            at = match &string {
                Some(inside) => self.skip(inside.end, "\\\"' \n"),
                None => start + self.text[start..].bytes().take_while(|byte| is_name_byte(*byte)).count(),
            };
            arguments.push(string);
        }
        let [.., user, Some(password)] = &arguments[..] else { return None };
        if password.is_empty() { user.clone() } else { Some(password.clone()) }
    }
}
