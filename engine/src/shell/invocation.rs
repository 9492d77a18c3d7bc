//! What the resolver yields.

use std::rc::Rc;

use super::ast::Span;
use super::parse::{self, Script};
use super::state::Environment;
use super::value::{SourceId, Value};
use super::{cmd, powershell};
use crate::limits::Limit;
use crate::options::{Arguments, Dialect};
use crate::paths;

/// One program or builtin that would run.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// The arguments after quote removal, the program's own name first. Empty for a redirection
    /// that belongs to no program.
    pub words: Vec<Value>,
    /// The program's name without its folder.
    pub program: String,
    pub arguments: Arguments,
    pub environment: Environment,
    pub folder: String,
    /// What arrives through a pipe, heredoc or file.
    pub input: Option<Rc<Value>>,
    pub writes: Vec<FileWrite>,
    /// The files that are redirected to it.
    pub reads: Vec<Value>,
    /// The index of the wrapper or shell that starts it.
    pub started_by: Option<usize>,
    /// Settings given to git for this run, with keys in lower case.
    pub git_config: Vec<(String, String)>,
    /// Where it stands in the command as typed.
    pub span: Span,
    /// Its output goes to the terminal, not to a pipe, file or variable.
    pub prints: bool,
    /// It runs on another machine or in a container.
    pub remote: bool,
    /// Its name is looked up on the user's PATH, so another program may stand in for it.
    pub replaceable: bool,
    /// All it does is start the invocations that follow it.
    pub is_wrapper: bool,
    /// It is in a loop, pipeline or background job, so what stands after it may run before it.
    pub is_unordered: bool,
    /// It stands for a loop or a recursion that starts jobs without end.
    pub forks_itself: bool,
}

impl Invocation {
    /// The folders, repositories or empty files that it makes, if they are not there yet.
    pub fn created_paths(&self) -> Vec<String> {
        let operands: Vec<&str> = self.arguments.positional().collect();
        let names = match (&*self.program, &operands[..]) {
            ("git", ["init"]) => vec!["."],
            ("git", ["clone", source]) => vec![paths::file_name(source).trim_end_matches(".git")],
            ("git", ["init", folder] | ["clone", _, folder] | ["worktree", "add", folder, ..]) => vec![*folder],
            _ if self.arguments.grammar.creates => operands,
            _ => Vec::new(),
        };
        names.into_iter().map(|name| paths::absolute(&self.folder, name)).collect()
    }
}

/// An output redirection.
#[derive(Clone, Debug)]
pub struct FileWrite {
    pub path: Value,
    pub append: bool,
    pub content: String,
}

/// A script, and for a nested one, the links from its text to the script around it.
pub type Source = Rc<Value>;

#[derive(Debug, Default)]
pub struct Resolution {
    pub invocations: Vec<Rc<Invocation>>,
    pub sources: Vec<Source>,
    /// How each of the sources was read.
    pub dialects: Vec<Dialect>,
    /// The byte offset of bash's first syntax error, and what was expected there.
    pub syntax_error: Option<(usize, &'static str)>,
    /// When set, the invocations are incomplete.
    pub exceeded: Option<Limit>,
    /// Some of the text is not bash, or means something else to zsh, so no edit to it is known to be safe.
    pub is_guess: bool,
    /// What would run in the other of bash and zsh, if that is something else.
    pub alternative: Option<Box<Resolution>>,
}

impl Resolution {
    /// This, and its alternative.
    pub fn readings(&self) -> impl Iterator<Item = &Resolution> {
        [self].into_iter().chain(self.alternative.as_deref())
    }

    pub(super) fn parsed(&self, source: SourceId) -> Script {
        let text = &self.sources[source].text;
        match self.dialects[source] {
            Dialect::Powershell => {
                Script { statements: powershell::shape(&powershell::parse(text, 0).0.body), ..Script::default() }
            }
            Dialect::Cmd => cmd::parse(text, 0),
            dialect => parse::parse(text, 0, dialect),
        }
    }

    /// Whether all of it was read, and as bash, so that an edit to it is known to be safe.
    pub fn is_plain_bash(&self) -> bool {
        let mut dialects = self.readings().flat_map(|reading| &reading.dialects);
        self.exceeded.is_none() && !self.is_guess && !dialects.any(|dialect| dialect.is_of_windows())
    }

    /// Where a span of a nested script was typed in the command itself, if it was typed at all.
    pub fn typed_at(&self, source: SourceId, span: Span) -> Option<Span> {
        let (start, end) = (self.typed_offset(source, span.start, false)?, self.typed_offset(source, span.end, true)?);
        (start <= end).then_some(Span::new(start, end))
    }

    /// Follows an offset outwards, to the nearest typed text after it, or before it for the end of a span.
    fn typed_offset(&self, mut source: SourceId, mut offset: usize, is_end: bool) -> Option<usize> {
        while source != 0 {
            let origins = &self.sources[source].origins;
            let origin = if is_end {
                origins[..origins.partition_point(|origin| origin.at < offset)].last()?
            } else {
                origins.get(origins.partition_point(|origin| origin.at + origin.length <= offset))?
            };
            let inside = offset.saturating_sub(origin.at);
            (source, offset) =
                (origin.source, if inside >= origin.length { origin.span.end } else { origin.span.start + inside });
        }
        Some(offset)
    }
}
