//! Reads Python's syntax, and spells each piece as the `regex` crate does.
//!
//! What Python refuses makes a hookify rule that never fires, so a stray bracket is taken as that character.

use super::tree::{Alternatives, Kind, Look, Node};
use crate::drafts::hookify::differences::Differences;

const DEEPEST: usize = 50;
/// The names that `\N{…}` is used with in rules about prose. All of Unicode's would add a megabyte.
const NAMED: [(&str, char); 12] = [
    ("EM DASH", '\u{2014}'),
    ("EN DASH", '\u{2013}'),
    ("HORIZONTAL BAR", '\u{2015}'),
    ("MINUS SIGN", '\u{2212}'),
    ("HORIZONTAL ELLIPSIS", '\u{2026}'),
    ("LEFT SINGLE QUOTATION MARK", '\u{2018}'),
    ("RIGHT SINGLE QUOTATION MARK", '\u{2019}'),
    ("LEFT DOUBLE QUOTATION MARK", '\u{201c}'),
    ("RIGHT DOUBLE QUOTATION MARK", '\u{201d}'),
    ("NO-BREAK SPACE", '\u{a0}'),
    ("ZERO WIDTH SPACE", '\u{200b}'),
    ("RIGHTWARDS ARROW", '\u{2192}'),
];

struct Parser<'a> {
    rest: &'a str,
    /// Hookify always ignores case.
    flags: String,
    is_verbose: bool,
    /// The name and body of each capturing group, in the order of their openings.
    groups: Vec<(&'a str, Alternatives)>,
    differences: &'a mut Differences,
}

/// The tree, and the flags that hold for all of it.
pub fn parse(pattern: &str, differences: &mut Differences) -> Result<(Alternatives, String), String> {
    let mut parser =
        Parser { rest: pattern, flags: "i".to_owned(), is_verbose: false, groups: Vec::new(), differences };
    Ok((parser.alternatives(0)?, parser.flags))
}

fn literal(character: char) -> String {
    if character.is_control() {
        format!("\\x{{{:x}}}", u32::from(character))
    } else {
        regex::escape(&character.to_string())
    }
}

impl<'a> Parser<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    fn until(&mut self, end: char) -> Result<&'a str, String> {
        let (text, rest) = self.rest.split_once(end).ok_or_else(|| format!("a `{end}` is missing"))?;
        self.rest = rest;
        Ok(text)
    }

    fn stray(&mut self, character: char) -> Kind {
        self.differences.add(format!("Python refuses the pattern for its stray `{character}`, which is read as text"));
        Kind::Character(literal(character))
    }

    /// Reads up to the `)` that ends a group, or the end.
    fn alternatives(&mut self, depth: usize) -> Result<Alternatives, String> {
        let (mut alternatives, mut nodes) = (Vec::new(), Vec::new());
        while !(depth > 0 && self.rest.starts_with(')'))
            && let Some(character) = self.next()
        {
            let kind = match character {
                '|' => {
                    alternatives.push(std::mem::take(&mut nodes));
                    continue;
                }
                '#' if self.is_verbose => {
                    self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
                    continue;
                }
                _ if self.is_verbose && character.is_whitespace() => continue,
                '(' => match self.group(depth)? {
                    Some(kind) => kind,
                    None => continue,
                },
                '[' if self.rest.contains(']') => Kind::Character(self.class()?),
                '\\' => self.escape()?,
                '^' | '$' => Kind::Anchor(character.to_string()),
                '*' => {
                    self.differences.add("Python refuses a `*` that repeats nothing; it is read as any text");
                    nodes.push(Node { kind: Kind::Character(".".to_owned()), repeat: "*".to_owned() });
                    self.rest = self.rest.trim_start_matches('*');
                    continue;
                }
                ')' | '[' | '+' | '?' => self.stray(character),
                '.' | '-' | '#' | '&' | '~' => Kind::Character(character.to_string()),
                _ => Kind::Character(literal(character)),
            };
            nodes.push(Node { kind, repeat: self.repeat() });
        }
        alternatives.push(nodes);
        Ok(alternatives)
    }

    /// `None` for a comment or for flags.
    fn group(&mut self, depth: usize) -> Result<Option<Kind>, String> {
        if depth > DEEPEST {
            return Err("its groups are nested too deeply".to_owned());
        }
        if !self.is_closed() {
            return Ok(Some(self.stray('(')));
        }
        let looks = [("?=", true, false), ("?!", true, true), ("?<=", false, false), ("?<!", false, true)];
        if let Some((_, is_ahead, is_negative)) = looks.into_iter().find(|(opening, ..)| self.eat(opening)) {
            return Ok(Some(Kind::Look(Look { is_ahead, is_negative, body: self.body(depth)? })));
        }
        if self.eat("?#") {
            return self.until(')').map(|_| None);
        }
        if self.eat("?P=") {
            let name = self.until(')')?;
            return self.reference(self.groups.iter().position(|(known, _)| *known == name)).map(Some);
        }
        let name = if self.eat("?P<") || self.eat("?<") { self.until('>')? } else { "" };
        if name.is_empty() && self.eat("?") {
            return self.flagged_group(depth);
        }
        let number = self.groups.len();
        self.groups.push((name, Vec::new()));
        let body = self.body(depth)?;
        self.groups[number].1 = body.clone();
        Ok(Some(Kind::Group { opening: "(".to_owned(), body }))
    }

    /// Whether the group that has just opened has its `)`.
    fn is_closed(&self) -> bool {
        let (mut open, mut is_in_class, mut characters) = (1, false, self.rest.chars());
        while open > 0
            && let Some(character) = characters.next()
        {
            match character {
                '\\' => _ = characters.next(),
                '[' | ']' => is_in_class = character == '[' && (is_in_class || characters.as_str().contains(']')),
                '(' if !is_in_class => open += 1,
                ')' if !is_in_class => open -= 1,
                _ => {}
            }
        }
        open == 0
    }

    fn body(&mut self, depth: usize) -> Result<Alternatives, String> {
        let body = self.alternatives(depth + 1)?;
        self.until(')').map(|_| body)
    }

    /// What follows `(?`, if it is none of the above.
    fn flagged_group(&mut self, depth: usize) -> Result<Option<Kind>, String> {
        let rest = self.rest.trim_start_matches(|it| "aiLmsux-".contains(it));
        let letters = &self.rest[..self.rest.len() - rest.len()];
        let shared = letters.replace(['a', 'L', 'u', 'x'], "");
        self.rest = rest;
        match self.next() {
            Some(')') => {
                self.is_verbose |= letters.contains('x');
                let new: String = shared.chars().filter(|it| *it != '-' && !self.flags.contains(*it)).collect();
                self.flags += &new;
                Ok(None)
            }
            Some(':' | '>') => Ok(Some(Kind::Group { opening: format!("(?{shared}:"), body: self.body(depth)? })),
            _ => Err("it has a kind of group that has no equal here".to_owned()),
        }
    }

    fn reference(&mut self, group: Option<usize>) -> Result<Kind, String> {
        const MOST_COPIES: usize = 8;
        let body =
            group.and_then(|index| self.groups.get(index)).ok_or("it refers to a group that it lacks")?.1.clone();
        // A copy can hold copies, which would grow without bound.
        if super::tree::alternatives_text(&body).matches("(?:").count() > MOST_COPIES {
            return Err("its references to groups are too involved".to_owned());
        }
        self.differences.add("a reference to a group matches whatever that group could, and not only what it did");
        Ok(Node::group(body).kind)
    }

    fn escape(&mut self) -> Result<Kind, String> {
        let Some(letter) = self.next() else { return Ok(self.stray('\\')) };
        Ok(match letter {
            'b' | 'B' | 'A' | 'z' => Kind::Anchor(format!("\\{letter}")),
            'Z' => Kind::Anchor("\\z".to_owned()),
            '1'..='9' => self.reference(Some(letter as usize - '1' as usize))?,
            _ => Kind::Character(self.escaped_character(letter)?),
        })
    }

    fn escaped_character(&mut self, letter: char) -> Result<String, String> {
        let mut code = |digits: usize, radix: u32| {
            let length = self.rest.chars().take(digits).take_while(|digit| digit.is_digit(radix)).count();
            let (number, rest) = self.rest.split_at(length);
            self.rest = rest;
            let character = char::from_u32(u32::from_str_radix(number, radix).unwrap_or(0));
            character
                .map(|it| format!("\\x{{{:x}}}", u32::from(it)))
                .ok_or(format!("`\\{letter}{number}` is no character"))
        };
        match letter {
            'x' => code(2, 16),
            'u' => code(4, 16),
            'U' => code(8, 16),
            '0' => code(2, 8),
            'N' if self.eat("{") => {
                let name = self.until('}')?;
                let known = NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
                known.map(|(_, it)| it.to_string()).ok_or_else(|| format!("write the character `{name}` itself"))
            }
            'b' => Ok(literal('\u{8}')),
            'd' | 'D' | 's' | 'S' | 'w' | 'W' | 'a' | 'f' | 'n' | 'r' | 't' | 'v' => Ok(format!("\\{letter}")),
            _ if letter.is_ascii_alphanumeric() => Err(format!("Python does not know `\\{letter}` either")),
            _ => Ok(literal(letter)),
        }
    }

    /// What follows `[`. To us `[`, `&&`, `--` and `~~` in a class are operators, and to Python they are text.
    fn class(&mut self) -> Result<String, String> {
        let opening = if self.eat("^") { "[^" } else { "[" };
        let mut members: Vec<String> = Vec::new();
        let is_set =
            |member: &str| member.starts_with("[:") || ["\\d", "\\s", "\\w"].contains(&&*member.to_lowercase());
        loop {
            let can_start_range = members.last().is_some_and(|last| !is_set(last) && last != "-")
                && members.iter().nth_back(1).is_none_or(|before| before != "-");
            let member = match self.next().ok_or("a `]` is missing")? {
                ']' if !members.is_empty() => return Ok(format!("{opening}{}]", members.concat())),
                '[' if self.rest.starts_with(':') && self.rest.contains(":]") => {
                    self.differences.add("Python has no classes such as `[:space:]`; they are read as grep reads them");
                    format!("[{}]", self.until(']')?)
                }
                '-' if can_start_range && !self.rest.starts_with(']') && !self.rest.get(..2).is_some_and(is_set) => {
                    "-".to_owned()
                }
                '\\' => {
                    let letter = self.next().ok_or("a `]` is missing")?;
                    self.escaped_character(letter)?
                }
                character @ ('[' | ']' | '^' | '-' | '&' | '~') => literal(character),
                character => character.to_string(),
            };
            members.push(member);
        }
    }

    fn repeat(&mut self) -> String {
        let is_count =
            |text: &&str| text.contains(char::is_numeric) && text.chars().all(|it| it.is_ascii_digit() || it == ',');
        let count = self.rest.strip_prefix('{').and_then(|rest| rest.split_once('}')).map(|(count, _)| count);
        let repeat = match count.filter(is_count) {
            Some(count) => {
                self.rest = &self.rest[count.len() + 2..];
                format!("{{{}{count}}}", if count.starts_with(',') { "0" } else { "" })
            }
            None => ["*", "+", "?"].into_iter().find(|sign| self.eat(sign)).unwrap_or("").to_owned(),
        };
        // Whether it is lazy or possessive bears on where a match ends, and seldom on whether there is one.
        _ = !repeat.is_empty() && (self.eat("?") || self.eat("+"));
        repeat
    }
}
