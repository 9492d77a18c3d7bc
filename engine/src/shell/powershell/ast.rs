//! PowerShell's syntax tree. Chains of operators and members are flat lists, so only brackets make it deep.

use std::rc::Rc;

use crate::shell::ast::{Connector, Span};
use crate::shell::state::Flow;

pub type List = Vec<Statement>;

#[derive(Debug)]
pub struct Statement {
    pub span: Span,
    pub kind: StatementKind,
}

#[derive(Debug)]
pub enum StatementKind {
    /// Pipelines joined by `&&` and `||`.
    Chain {
        first: Pipeline,
        rest: Vec<(Connector, Pipeline)>,
        background: bool,
    },
    /// `operator` is what stands before the `=`, such as `+`.
    Assignment {
        target: Expression,
        operator: String,
        value: List,
    },
    If {
        branches: Vec<(List, List)>,
        otherwise: List,
    },
    /// `while`, `do` and `for`.
    Loop {
        header: List,
        body: List,
    },
    ForEach {
        variable: String,
        items: List,
        body: List,
    },
    /// Each arm is its test and then its body.
    Switch {
        subject: List,
        arms: Vec<(Expression, List)>,
    },
    /// Also `trap`, which has only a handler, and `begin`, `process` and `end`, which have only a body.
    Try {
        body: List,
        handlers: Vec<List>,
        cleanup: List,
    },
    Function {
        name: String,
        block: Rc<Block>,
    },
    /// `return`, `exit`, `throw`, `break` and `continue`.
    Leave {
        flow: Flow,
        value: List,
    },
}

pub type Pipeline = Vec<Stage>;

#[derive(Debug)]
pub struct Stage {
    pub span: Span,
    pub kind: StageKind,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub enum StageKind {
    Command(Command),
    Expression(Expression),
}

#[derive(Debug)]
pub struct Command {
    /// Called with `.`, so it runs in the caller's scope.
    pub is_dotted: bool,
    /// The first is the command's name.
    pub elements: Vec<Element>,
}

#[derive(Debug)]
pub struct Element {
    pub span: Span,
    pub kind: ElementKind,
}

#[derive(Debug)]
pub enum ElementKind {
    /// `-Name`, or `-Name:value`.
    Parameter {
        name: String,
        value: Option<Expression>,
    },
    Value(Expression),
    /// `@name`
    Splat(String),
    /// The rest of the line after `--%`.
    Verbatim(String),
}

#[derive(Debug)]
pub struct Redirect {
    /// It takes the command's output, and not only its errors or warnings.
    pub takes_output: bool,
    pub append: bool,
    /// `None` in `2>&1`.
    pub target: Option<Expression>,
}

#[derive(Debug, Default)]
pub struct Block {
    /// Between the braces.
    pub span: Span,
    pub parameters: Vec<Parameter>,
    pub body: List,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub is_switch: bool,
    pub default: Option<Expression>,
}

#[derive(Debug)]
pub enum Expression {
    Text(String),
    /// An argument with no quotes around it, in its parts.
    Word(Vec<Expression>),
    /// A string in double quotes, in its parts.
    Template(Vec<Expression>),
    /// With its scope or drive, as in `env:PATH`.
    Variable(String),
    /// `(…)` and `$(…)`.
    Group(List),
    Array(Vec<Expression>),
    Block(Rc<Block>),
    Table(Vec<(Expression, List)>),
    /// In lower case, without `System.`.
    Type(String),
    /// A cast has no operator, and `@(…)` has a comma, which also makes an array.
    Unary {
        operator: String,
        operand: Box<Expression>,
    },
    /// Operators are in lower case, and their precedence is not kept.
    Operation {
        first: Box<Expression>,
        rest: Vec<(String, Expression)>,
    },
    Access {
        object: Box<Expression>,
        steps: Vec<Accessor>,
    },
}

#[derive(Debug)]
pub enum Accessor {
    Index(Expression),
    /// A method has `arguments`.
    Member {
        name: Expression,
        arguments: Option<Vec<Expression>>,
    },
}

impl Expression {
    /// Its text, if that is written out.
    pub fn constant(&self) -> Option<&str> {
        match self {
            Expression::Text(text) => Some(text),
            Expression::Word(parts) | Expression::Template(parts) => match &parts[..] {
                [] => Some(""),
                [Expression::Text(text)] => Some(text),
                _ => None,
            },
            _ => None,
        }
    }
}

/// The expression that is all of `list`.
pub fn only_expression(list: &[Statement]) -> Option<&Expression> {
    let [Statement { kind: StatementKind::Chain { first, rest, .. }, .. }] = list else { return None };
    match &first[..] {
        [Stage { kind: StageKind::Expression(expression), .. }] if rest.is_empty() => Some(expression),
        _ => None,
    }
}
