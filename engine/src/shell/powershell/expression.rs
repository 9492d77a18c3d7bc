//! Expressions: values, operators, members and indexes.

use std::rc::Rc;

use super::ast::{Accessor, Expression};
use super::parser::{Parser, ends_word, is_dash, is_name, is_newline, is_quote};

const UNARY_WORDS: [&str; 4] = ["-not", "-bnot", "-join", "-split"];

impl Parser<'_> {
    /// Whether a pipeline that starts here starts with a value, and not with a command's name.
    pub(super) fn starts_expression(&mut self) -> bool {
        let start = self.at;
        let is_value = match self.peek() {
            Some(first) if is_quote(first) || "$(@[{,!+".contains(first) => true,
            Some(first) if is_dash(first) => self.unary_operator().is_some(),
            // `7z` is a program.
            _ => {
                self.number().is_some() && self.peek().is_none_or(|next| ends_word(next) || "+-*/%.=<>]".contains(next))
            }
        };
        self.at = start;
        is_value
    }

    /// In a method's arguments, a comma ends the expression and makes no array.
    pub(super) fn operation(&mut self, takes_commas: bool) -> Expression {
        let (first, mut rest) = (self.array(takes_commas), Vec::new());
        while let Some(operator) = self.binary_operator() {
            rest.push((operator, self.array(takes_commas)));
        }
        if rest.is_empty() { first } else { Expression::Operation { first: Box::new(first), rest } }
    }

    fn binary_operator(&mut self) -> Option<String> {
        let start = self.at;
        self.skip_blanks();
        let operator = if self.sees(is_dash) {
            Some(self.dashed_word())
        } else {
            ["..", "??", "+", "*", "/", "%", "?", ":"].into_iter().find(|it| self.eat(it)).map(str::to_owned)
        };
        // `+=` assigns and `*>` redirects.
        let operator = operator.filter(|operator| operator.len() > 2 || !self.sees(|next| "=>".contains(next)));
        if operator.is_none() {
            self.at = start;
        }
        operator
    }

    fn dashed_word(&mut self) -> String {
        self.advance();
        format!("-{}", self.take_while(|character| character.is_ascii_alphabetic()).to_ascii_lowercase())
    }

    fn array(&mut self, takes_commas: bool) -> Expression {
        let first = self.unary();
        let eat_comma = |parser: &mut Self| {
            parser.skip_blanks();
            takes_commas && parser.eat(",")
        };
        if !self.attempt(eat_comma) {
            return first;
        }
        let mut items = vec![first, self.unary()];
        while self.attempt(eat_comma) {
            items.push(self.unary());
        }
        Expression::Array(items)
    }

    fn unary_operator(&mut self) -> Option<String> {
        if let Some(sign) = ["++", "--", "!", "+", ","].into_iter().find(|it| self.eat(it)) {
            return Some(sign.to_owned());
        }
        let start = self.at;
        let word = self.sees(is_dash).then(|| self.dashed_word());
        let word = word.filter(|word| word == "-" || UNARY_WORDS.contains(&&**word));
        if word.is_none() {
            self.at = start;
        }
        word
    }

    fn unary(&mut self) -> Expression {
        self.skip_lines();
        if let Some(operator) = self.unary_operator() {
            return Expression::Unary { operator, operand: Box::new(self.nested(Parser::unary)) };
        }
        let Some(value) = self.primary() else {
            self.fail("a value");
            return Expression::Array(Vec::new());
        };
        let is_before_value = |parser: &mut Self| {
            parser.skip_blanks();
            parser.sees(|next| is_quote(next) || next.is_ascii_digit() || "$(@[{!".contains(next))
        };
        if matches!(value, Expression::Type(_)) && self.attempt(is_before_value) {
            return Expression::Unary { operator: String::new(), operand: Box::new(self.nested(Parser::unary)) };
        }
        let value = self.accessors(value);
        match ["++", "--"].into_iter().find(|it| self.eat(it)) {
            Some(operator) => Expression::Unary { operator: operator.to_owned(), operand: Box::new(value) },
            None => value,
        }
    }

    pub(super) fn primary(&mut self) -> Option<Expression> {
        if self.eat("(") || self.eat("$(") {
            Some(Expression::Group(self.enclosed(")")))
        } else if self.eat("@(") {
            Some(Expression::Unary {
                operator: ",".to_owned(),
                operand: Box::new(Expression::Group(self.enclosed(")"))),
            })
        } else if self.eat("@{") {
            Some(self.nested(Parser::table))
        } else if self.eat("{") {
            Some(Expression::Block(Rc::new(self.block())))
        } else if self.eat("[") {
            Some(Expression::Type(self.type_name()))
        } else if let Some(name) = self.variable() {
            Some(Expression::Variable(name))
        } else {
            self.string().or_else(|| self.number())
        }
    }

    fn number(&mut self) -> Option<Expression> {
        const SUFFIXES: [&str; 9] = ["", "kb", "mb", "gb", "tb", "pb", "d", "l", "u"];
        let start = self.at;
        let is_number = self.attempt(|parser| {
            if parser.eat("0x") {
                return !parser.take_while(|digit| digit.is_ascii_hexdigit()).is_empty();
            }
            parser.take_while(|digit| digit.is_ascii_digit());
            parser.attempt(|parser| parser.eat(".") && !parser.take_while(|digit| digit.is_ascii_digit()).is_empty());
            if parser.at == start {
                return false;
            }
            parser.attempt(|parser| parser.eat("e") && !parser.take_while(|digit| digit.is_ascii_digit()).is_empty());
            SUFFIXES.contains(&&*parser.take_while(is_name).to_ascii_lowercase())
        });
        is_number.then(|| Expression::Text(self.since(start).of(self.text).to_owned()))
    }

    /// What follows the opening bracket of a type or an attribute.
    pub(super) fn type_name(&mut self) -> String {
        let name = self.take_while(|character| is_name(character) || " .+`".contains(character)).trim().to_lowercase();
        let (mut open, mut quote) = (1, None);
        while open > 0 {
            match (self.advance(), quote) {
                (None, _) => {
                    self.fail("]");
                    break;
                }
                (next, Some(_)) => quote = quote.filter(|_| next != quote),
                (Some('[' | '('), None) => open += 1,
                (Some(']' | ')'), None) => open -= 1,
                // Only an attribute's arguments go over several lines.
                (Some(next), None) if open == 1 && (is_newline(next) || next == ';') => {
                    self.fail("]");
                    break;
                }
                (next, None) => quote = next.filter(|next| is_quote(*next)),
            }
        }
        name.strip_prefix("system.").unwrap_or(&name).to_owned()
    }

    fn table(&mut self) -> Expression {
        let mut entries = Vec::new();
        loop {
            self.skip_lines();
            if self.eat(";") {
                continue;
            }
            let Some(key) = self.member_name() else { break };
            self.expect("=");
            entries.push((key, self.value_statement()));
        }
        self.expect("}");
        Expression::Table(entries)
    }

    fn member_name(&mut self) -> Option<Expression> {
        match self.take_while(is_name) {
            "" => self.primary(),
            name => Some(Expression::Text(name.to_owned())),
        }
    }

    /// `object`, with the members and indexes that follow it at once.
    pub(super) fn accessors(&mut self, object: Expression) -> Expression {
        let mut steps = Vec::new();
        let eat_dot = |parser: &mut Self| {
            let has_dot = parser.eat(".") || parser.eat("::") || parser.eat("?.");
            // A chain of methods may go on in the next line.
            if parser.sees(is_newline) {
                parser.skip_lines();
            }
            has_dot && parser.sees(|next| is_name(next) || is_quote(next) || "$(".contains(next))
        };
        loop {
            if self.eat("[") {
                steps.push(Accessor::Index(self.nested(|parser| parser.operation(true))));
                self.expect("]");
            } else if self.attempt(eat_dot)
                && let Some(name) = self.member_name()
            {
                steps.push(Accessor::Member { name, arguments: self.method_arguments() });
            } else {
                break;
            }
        }
        if steps.is_empty() { object } else { Expression::Access { object: Box::new(object), steps } }
    }

    fn method_arguments(&mut self) -> Option<Vec<Expression>> {
        if self.peek() == Some('{') {
            return Some(self.primary().into_iter().collect());
        }
        if !self.eat("(") {
            return None;
        }
        let mut arguments = Vec::new();
        self.skip_lines();
        while self.sees(|next| next != ')') {
            arguments.push(self.nested(|parser| parser.operation(false)));
            self.skip_lines();
            if !self.eat(",") {
                break;
            }
        }
        self.expect(")");
        Some(arguments)
    }
}
