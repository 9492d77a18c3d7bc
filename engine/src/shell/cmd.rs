//! The syntax of cmd, read into bash's tree: their lists, pipelines and redirections mean the same.
//!
//! Words have spans but no parts, since cmd expands variables in the text and leaves quotes to each command. In a `For`,
//! `names` are the loop's options and then its variable, and the one item is what stands in its parentheses.

use super::ast::{
    Command, CommandKind, Connector, List, Pipeline, Redirect, RedirectKind, Simple, Span, Statement, Word,
};
use super::parse::{Error, Script};
use crate::limits;

/// Cmd accepts nearly any text, so the only error is the nesting limit. `depth` is how deeply the script itself is nested.
pub fn parse(text: &str, depth: usize) -> Script {
    let mut parser = Parser { text, at: 0, depth, groups: 0, is_too_deep: false };
    let statements = parser.list(false);
    Script { statements, error: parser.is_too_deep.then_some(Error::TooDeep), ..Script::default() }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    /// How many parentheses are open. Outside them, a closing one is only text.
    groups: usize,
    is_too_deep: bool,
}

impl Parser<'_> {
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn skip(&mut self, bytes: &[u8]) {
        while self.peek().is_some_and(|next| bytes.contains(&next)) {
            self.at += 1;
        }
    }

    /// Takes `text`, in any case and after any blanks.
    fn eat(&mut self, text: &str) -> bool {
        self.skip(b" \t\r");
        let is_there = self.text.get(self.at..self.at + text.len()).is_some_and(|next| next.eq_ignore_ascii_case(text));
        self.at += if is_there { text.len() } else { 0 };
        is_there
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        let start = self.at;
        let is_there = self.eat(keyword) && self.peek().is_none_or(|next| b" \t\r\n(".contains(&next));
        if !is_there {
            self.at = start;
        }
        is_there
    }

    /// With `is_one_line`, it ends with the line or before an `else`, as the body of an `if` or `for` does.
    fn list(&mut self, is_one_line: bool) -> List {
        if self.depth >= limits::NESTING {
            (self.is_too_deep, self.at) = (true, self.text.len());
        }
        self.depth += 1;
        let mut list = Vec::new();
        loop {
            self.skip(if is_one_line { b" \t\r&|" } else { b" \t\r\n&|" });
            let start = self.at;
            let is_at_else = is_one_line && self.eat_keyword("else");
            self.at = start;
            if is_at_else || self.peek().is_none_or(|next| next == b'\n' || (next == b')' && self.groups > 0)) {
                break;
            }
            list.push(self.statement());
        }
        self.depth -= 1;
        list
    }

    fn statement(&mut self) -> Statement {
        let (first, mut rest) = (self.pipeline(), Vec::new());
        let connectors = [("&&", Connector::And), ("||", Connector::Or)];
        while let Some((_, connector)) = connectors.into_iter().find(|(text, _)| self.eat(text)) {
            rest.push((connector, self.pipeline()));
        }
        Statement { first, rest, background: false }
    }

    fn pipeline(&mut self) -> Pipeline {
        let mut commands = vec![self.command()];
        self.skip(b" \t\r");
        while !self.text[self.at..].starts_with("||") && self.eat("|") {
            commands.push(self.command());
            self.skip(b" \t\r");
        }
        Pipeline { negated: false, commands }
    }

    fn command(&mut self) -> Command {
        self.skip(b" \t\r@,;");
        let (start, mut redirects) = (self.at, Vec::new());
        let kind = if self.eat_keyword("rem") || self.eat(":") {
            self.at = self.text[self.at..].find('\n').map_or(self.text.len(), |length| self.at + length);
            CommandKind::Group(Vec::new())
        } else if self.eat("(") {
            self.groups += 1;
            let body = self.list(false);
            self.groups -= 1;
            self.eat(")");
            redirects.extend(std::iter::from_fn(|| self.redirect()));
            CommandKind::Group(body)
        } else if self.eat_keyword("if") {
            self.if_command()
        } else if self.eat_keyword("for") {
            self.for_command()
        } else {
            let mut words = Vec::new();
            loop {
                redirects.extend(std::iter::from_fn(|| self.redirect()));
                let Some(word) = self.word() else { break };
                words.push(word);
            }
            CommandKind::Simple(Simple { words, ..Simple::default() })
        };
        let length = self.text[start..self.at].trim_end().len();
        Command { span: Span::new(start, start + length), kind, redirects }
    }

    /// The test is left out, since both ways are judged.
    fn if_command(&mut self) -> CommandKind {
        self.eat_keyword("/i");
        self.eat_keyword("not");
        let first = self.word().map_or("", |word| word.span.of(self.text));
        let is_unary = ["exist", "defined", "errorlevel"].iter().any(|test| test.eq_ignore_ascii_case(first));
        if is_unary || first.ends_with("==") {
            self.word();
        } else if !first.contains("==") {
            let operator = self.word().map_or("", |word| word.span.of(self.text));
            if operator == "==" || !operator.starts_with("==") {
                self.word();
            }
        }
        let body = self.list(true);
        let otherwise = if self.eat_keyword("else") { self.list(true) } else { Vec::new() };
        CommandKind::If { branches: vec![(Vec::new(), body)], otherwise }
    }

    fn for_command(&mut self) -> CommandKind {
        let mut names = Vec::new();
        while !self.eat_keyword("in")
            && let Some(word) = self.word()
        {
            names.push(word.span);
        }
        self.eat("(");
        let start = self.at;
        self.scan(b")");
        let set = Word { span: Span::new(start, self.at), parts: Vec::new() };
        self.eat(")");
        self.eat_keyword("do");
        CommandKind::For { names, items: Some(vec![set]), body: self.list(true) }
    }

    fn redirect(&mut self) -> Option<Redirect> {
        self.skip(b" \t\r");
        let start = self.at;
        let descriptor = match self.text.as_bytes()[start..] {
            [digit @ b'0'..=b'9', b'<' | b'>', ..] => Some(u32::from(digit - b'0')),
            [b'<' | b'>', ..] => None,
            _ => return None,
        };
        self.at += usize::from(descriptor.is_some());
        type Kind = fn(Word) -> RedirectKind;
        let kinds: [(&str, Kind); 4] = [
            (">>", RedirectKind::Append),
            (">&", RedirectKind::CopyOutput),
            (">", RedirectKind::Write),
            ("<", RedirectKind::Read),
        ];
        let (_, kind) = kinds.into_iter().find(|(operator, _)| self.eat(operator))?;
        let kind = kind(self.word().unwrap_or_default());
        Some(Redirect { span: Span::new(start, self.at), descriptor, kind })
    }

    fn word(&mut self) -> Option<Word> {
        self.skip(b" \t\r");
        let start = self.at;
        self.scan(if self.groups > 0 { b" \t\r\n&|<>)" } else { b" \t\r\n&|<>" });
        (self.at > start).then(|| Word { span: Span::new(start, self.at), parts: Vec::new() })
    }

    /// Goes to the first of `ends` that is neither quoted nor behind a caret. A backslash escapes nothing.
    fn scan(&mut self, ends: &[u8]) {
        let mut is_quoted = false;
        while let Some(next) = self.peek() {
            is_quoted = (is_quoted ^ (next == b'"')) && next != b'\n';
            if !is_quoted && ends.contains(&next) {
                break;
            }
            let escaped = match self.text.as_bytes()[self.at..] {
                [b'^', b'\r', b'\n', ..] if !is_quoted => 2,
                [b'^', _, ..] if !is_quoted => 1,
                _ => 0,
            };
            self.at += 1 + escaped;
        }
    }
}
