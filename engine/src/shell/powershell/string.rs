//! Strings, here-strings, bare words and variables' names. The escape is the backtick, and a backslash is only text.

use super::ast::Expression;
use super::parser::{Parser, ends_word, is_double_quote, is_name, is_quote, is_single_quote};

#[derive(Default)]
struct Parts {
    list: Vec<Expression>,
    /// Variables and `$(…)` are only text.
    is_literal: bool,
}

impl Parts {
    fn push(&mut self, character: char) {
        match self.list.last_mut() {
            Some(Expression::Text(text)) => text.push(character),
            _ => self.list.push(Expression::Text(character.into())),
        }
    }
}

impl Parser<'_> {
    /// The name of the variable that starts here, if one does.
    pub(super) fn variable(&mut self) -> Option<String> {
        if self.eat("${") {
            let name = self.take_while(|character| character != '}').to_owned();
            self.expect("}");
            return Some(name);
        }
        let is_in_name = |character: char| is_name(character) || character == '?';
        let first = self.peek_second().filter(|_| self.peek() == Some('$'))?;
        let start = self.at + 1;
        if "$^?".contains(first) {
            self.at += 2;
        } else if is_name(first) {
            self.at += 1;
            self.take_while(is_in_name);
            while self.attempt(|parser| parser.eat(":") && !parser.take_while(is_in_name).is_empty()) {}
        } else {
            return None;
        }
        Some(self.since(start).of(self.text).to_owned())
    }

    /// The string that starts here, if one does.
    pub(super) fn string(&mut self) -> Option<Expression> {
        let mut parts = Parts::default();
        if self.peek() == Some('@') && self.peek_second().is_some_and(is_quote) {
            self.at += 1;
            self.here_string(&mut parts);
        } else if self.sees(is_quote) {
            self.quoted(&mut parts);
        } else {
            return None;
        }
        Some(Expression::Template(parts.list))
    }

    pub(super) fn word(&mut self) -> Expression {
        self.word_into(Parts::default())
    }

    /// With no `&` before it, nothing in it is expanded.
    pub(super) fn command_name(&mut self) -> Expression {
        self.word_into(Parts { is_literal: true, ..Parts::default() })
    }

    fn word_into(&mut self, mut parts: Parts) -> Expression {
        while let Some(next) = self.peek().filter(|next| !ends_word(*next)) {
            if is_quote(next) {
                self.quoted(&mut parts);
            } else {
                self.piece(&mut parts, true);
            }
        }
        Expression::Word(parts.list)
    }

    fn quoted(&mut self, parts: &mut Parts) {
        let expands = self.advance().is_some_and(is_double_quote);
        let is_closer = if expands { is_double_quote } else { is_single_quote };
        while let Some(next) = self.peek() {
            if !is_closer(next) {
                self.piece(parts, expands);
                continue;
            }
            self.advance();
            if !self.sees(is_closer) {
                return;
            }
            // A doubled quote stands for one.
            self.piece(parts, false);
        }
        self.fail("a closing quote");
    }

    fn here_string(&mut self, parts: &mut Parts) {
        let expands = self.advance().is_some_and(is_double_quote);
        let is_closer = if expands { is_double_quote } else { is_single_quote };
        let eat_newline = |parser: &mut Self| parser.eat("\r\n") || parser.eat("\n") || parser.eat("\r");
        let eat_closer = |parser: &mut Self| parser.advance().is_some_and(is_closer) && parser.eat("@");
        self.take_while(|character| character == ' ' || character == '\t');
        let is_well_opened = eat_newline(self);
        if !is_well_opened {
            self.fail("a new line");
        }
        if self.attempt(eat_closer) {
            return;
        }
        while self.peek().is_some() {
            if self.attempt(|parser| (eat_newline(parser) || !is_well_opened) && eat_closer(parser)) {
                return;
            }
            self.piece(parts, expands);
        }
        self.fail("the end of the here-string");
    }

    /// One character, or if `expands`, one escape, variable or `$(…)`.
    fn piece(&mut self, parts: &mut Parts, expands: bool) {
        if parts.is_literal && expands && self.peek() == Some('$') {
            self.take_expansion().chars().for_each(|character| parts.push(character));
        } else if expands && self.eat("$(") {
            parts.list.push(Expression::Group(self.enclosed(")")));
        } else if expands && let Some(name) = self.variable() {
            parts.list.push(Expression::Variable(name));
        } else if expands && self.eat("`") {
            parts.push(self.escape());
        } else if let Some(character) = self.advance() {
            parts.push(character);
        }
    }

    /// The text of the variable or `$(…)` that starts here, or else the `$` alone.
    fn take_expansion(&mut self) -> &str {
        let (start, mut depth) = (self.at, 1);
        if self.eat("$(") {
            self.take_while(|character| {
                depth += i32::from(character == '(') - i32::from(character == ')');
                depth > 0
            });
            self.expect(")");
        } else if self.variable().is_none() {
            self.advance();
        }
        self.since(start).of(self.text)
    }

    fn escape(&mut self) -> char {
        if self.eat("u{") {
            let code = u32::from_str_radix(self.take_while(|digit| digit.is_ascii_hexdigit()), 16);
            self.expect("}");
            return code.ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER);
        }
        match self.advance().unwrap_or('`') {
            '0' => '\0',
            'a' => '\x07',
            'b' => '\x08',
            'e' => '\x1b',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0b',
            other => other,
        }
    }
}
