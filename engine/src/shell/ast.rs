//! The syntax tree. Text is never copied into it: every node points into its source by byte span.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Span { start, end }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn len(self) -> usize {
        self.end - self.start
    }

    pub fn of(self, source: &str) -> &str {
        &source[self.range()]
    }
}

pub type List = Vec<Statement>;

/// Pipelines joined by `&&` and `||`.
#[derive(Debug)]
pub struct Statement {
    pub first: Pipeline,
    pub rest: Vec<(Connector, Pipeline)>,
    pub background: bool,
}

impl Statement {
    pub fn pipelines(&self) -> impl Iterator<Item = &Pipeline> {
        [&self.first].into_iter().chain(self.rest.iter().map(|(_, pipeline)| pipeline))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connector {
    And,
    Or,
}

#[derive(Debug)]
pub struct Pipeline {
    pub negated: bool,
    pub commands: Vec<Command>,
}

#[derive(Debug)]
pub struct Command {
    pub span: Span,
    pub kind: CommandKind,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub enum CommandKind {
    Simple(Simple),
    Subshell(List),
    Group(List),
    If {
        branches: Vec<(List, List)>,
        otherwise: List,
    },
    While {
        until: bool,
        condition: List,
        body: List,
    },
    /// `for` and `select`. Without `in`, the items are the positional parameters.
    For {
        /// Never empty. Zsh takes several, and gives each an item in each round.
        names: Vec<Span>,
        items: Option<Vec<Word>>,
        body: List,
    },
    /// Also zsh's `repeat`, whose header is the count.
    ArithmeticFor {
        header: Word,
        body: List,
    },
    Case {
        subject: Word,
        arms: Vec<(Vec<Word>, List)>,
    },
    /// Zsh takes several names. With none, it runs the body at once on `arguments`.
    Function {
        names: Vec<Span>,
        body: Rc<Command>,
        arguments: Vec<Word>,
    },
    /// Zsh's `{ … } always { … }`.
    Always {
        body: List,
        cleanup: List,
    },
    Arithmetic(Word),
    /// `[[ … ]]`, with its operators as words.
    Test(Vec<Word>),
    Coprocess(Box<Command>),
}

#[derive(Debug, Default)]
pub struct Simple {
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
    /// The `name=value` arguments of `export`, `declare` and their kin, which are not split.
    pub declared: Vec<Assignment>,
}

#[derive(Debug)]
pub struct Assignment {
    pub name: Span,
    pub subscript: Option<Word>,
    pub append: bool,
    pub value: Assigned,
}

#[derive(Debug)]
pub enum Assigned {
    Scalar(Word),
    Array(Vec<Word>),
}

#[derive(Debug)]
pub struct Redirect {
    pub span: Span,
    /// The descriptor written before the operator.
    pub descriptor: Option<u32>,
    pub kind: RedirectKind,
}

#[derive(Debug)]
pub enum RedirectKind {
    Read(Word),
    Write(Word),
    Append(Word),
    /// `>&`: a copy of a descriptor, or a file when the word is not a number.
    CopyOutput(Word),
    HereString(Word),
    /// The body follows the next newline, so it is filled in after the command is built.
    Heredoc(Rc<OnceCell<Word>>),
}

#[derive(Debug, Default)]
pub struct Word {
    pub span: Span,
    pub parts: Vec<Part>,
}

/// A piece of a word. Quote marks belong to no part; each part records the quoting it is under.
#[derive(Debug)]
pub struct Part {
    pub span: Span,
    pub quoting: Quoting,
    pub kind: PartKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Bare,
    Single,
    Double,
    /// `$'…'`
    AnsiC,
    Heredoc,
    /// A heredoc whose delimiter is quoted.
    LiteralHeredoc,
    Backquote,
}

#[derive(Debug)]
pub enum PartKind {
    /// The source bytes as they stand.
    Text,
    Escape(char),
    Parameter(Box<Parameter>),
    Substitution(List),
    /// Bash parses backquoted text only when it runs it, so it stays text here.
    Backquoted(Word),
    ProcessSubstitution(List),
    /// Arithmetic or a malformed expansion: no value we can know, but substitutions in it run.
    Opaque(Word),
    /// Zsh's `=` before a program's name, which stands for the folder that holds it.
    ProgramFolder,
    /// Zsh's pattern `<1-20>`.
    NumberRange,
    /// What is between the parentheses that end a zsh pattern, as in `*(.N)`.
    Qualifiers,
}

#[derive(Debug, Default)]
pub struct Parameter {
    /// What zsh takes before the name, as in `${(f)name}` and `$=name`.
    pub flags: Span,
    pub name: Span,
    /// What zsh takes in place of a name, as in `${$(pwd):h}`.
    pub nested: Option<Word>,
    /// `${#name}` or `${!name}`
    pub prefix: Option<u8>,
    pub subscript: Option<Word>,
    /// `:-`, `%%` and the like; empty when there is none.
    pub operator: Span,
    pub operand: Word,
}
