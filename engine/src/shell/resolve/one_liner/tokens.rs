//! Just enough lexing of Python, JavaScript, Perl, Ruby, PHP and awk to tell code from strings and comments.

use crate::options::Language;
use crate::shell::escapes;
use crate::shell::value::UNKNOWN;

#[derive(Debug, PartialEq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    /// A string literal's value, with a hole for each interpolation.
    Text(String),
    /// Backquotes, in the languages where they run a shell.
    Script(String),
    Mark(char),
}

struct Lexer<'a> {
    rest: &'a str,
    language: Language,
}

pub(super) fn tokens(code: &str, language: Language) -> Vec<Token<'_>> {
    let mut lexer = Lexer { rest: code, language };
    let mut tokens = Vec::new();
    while let Some(first) = lexer.rest.chars().next() {
        let token = lexer.token(first, tokens.last());
        tokens.extend(token);
    }
    tokens
}

fn closer(opener: char) -> char {
    match opener {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        '<' => '>',
        same => same,
    }
}

impl<'a> Lexer<'a> {
    fn token(&mut self, first: char, previous: Option<&Token<'a>>) -> Option<Token<'a>> {
        use Language::{Javascript, Perl, Php, Python, Ruby};
        let slash_comments = matches!(self.language, Javascript | Php);
        let expects_value = matches!(
            previous,
            None | Some(Token::Mark('(' | ',' | '=' | ':' | '[' | '!' | '&' | '|' | '?' | '{' | '}' | ';' | '~'))
        );
        match first {
            '#' if self.language != Javascript => self.skip_past("\n"),
            '/' if slash_comments && self.rest.starts_with("//") => self.skip_past("\n"),
            '/' if slash_comments && self.rest.starts_with("/*") => self.skip_past("*/"),
            '/' if expects_value && !matches!(self.language, Python | Php) => drop(self.string("r")),
            '`' if matches!(self.language, Perl | Ruby | Php) => return Some(Token::Script(self.string(""))),
            '%' if self.language == Ruby && (self.rest.starts_with("%x(") || self.rest.starts_with("%x{")) => {
                self.take(2);
                return Some(Token::Script(self.string("")));
            }
            '"' | '\'' | '`' => return Some(Token::Text(self.string(""))),
            _ if first.is_alphanumeric() || matches!(first, '_' | '$') => return self.name(),
            _ => return Some(Token::Mark(first)).filter(|_| !self.take(first.len_utf8()).trim().is_empty()),
        }
        None
    }

    fn name(&mut self) -> Option<Token<'a>> {
        let end = self.rest.find(|character: char| !character.is_alphanumeric() && !matches!(character, '_' | '$'));
        let name = self.take(end.unwrap_or(self.rest.len()));
        let Some(next) = self.rest.chars().next() else { return Some(Token::Name(name)) };
        let is_delimiter = "/|!#({[<,@:".contains(next);
        Some(match (self.language, name) {
            (Language::Python, _) if name.len() <= 2 && matches!(next, '"' | '\'') => {
                Token::Text(self.string(&name.to_lowercase()))
            }
            (Language::Perl, "qx") if is_delimiter => Token::Script(self.string("")),
            (Language::Perl, "q" | "qq" | "m" | "qr") if is_delimiter => Token::Text(self.string("")),
            (Language::Perl, "s" | "y" | "tr") if is_delimiter => {
                self.string("r");
                if closer(next) == next {
                    self.skip_past(next.encode_utf8(&mut [0; 4]));
                } else {
                    self.string("r");
                }
                return None;
            }
            _ => Token::Name(name),
        })
    }

    /// Reads a literal from its opening delimiter. `prefix` is Python's: `r` for raw, `f` for formatted.
    fn string(&mut self, prefix: &str) -> String {
        let Some(opener) = self.rest.chars().next() else { return String::new() };
        let triple = opener.to_string().repeat(3);
        let end = if self.language == Language::Python && self.rest.starts_with(&triple) {
            triple
        } else {
            closer(opener).to_string()
        };
        self.take(end.len());
        let interpolation = match (self.language, opener) {
            (Language::Python, _) if prefix.contains('f') => Some("{"),
            (Language::Javascript, '`') => Some("${"),
            (Language::Ruby, '"' | '`') => Some("#{"),
            _ => None,
        };
        let mut text = String::new();
        while let Some(character) = self.rest.chars().next() {
            if self.rest.starts_with(&end) {
                self.take(end.len());
                break;
            } else if interpolation.is_some_and(|opening| self.rest.starts_with(opening)) {
                self.skip_past("}");
                text.push(UNKNOWN);
            } else if let Some((decoded, length)) =
                escapes::decode(self.rest.as_bytes()).filter(|_| character == '\\' && !prefix.contains('r'))
            {
                self.take(length);
                text.push(decoded);
            } else {
                let escaped = self.rest[character.len_utf8()..].chars().next().filter(|_| character == '\\');
                text.push_str(self.take(character.len_utf8() + escaped.map_or(0, char::len_utf8)));
            }
        }
        text
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn skip_past(&mut self, end: &str) {
        self.rest = self.rest.split_once(end).map_or("", |(_, rest)| rest);
    }
}
