//! A shell command, parsed once and shared by the guard and the thesaurus.

use std::ops::Range;

use crate::call::Syntax;
use crate::host::Host;
use crate::options::Dialect;
use crate::shell::{self, Invocation, Resolution, readable};

/// A command line, resolved to the programs it would start.
pub struct Command<'h> {
    pub(crate) text: String,
    pub(crate) syntax: Syntax,
    pub(crate) host: &'h dyn Host,
    pub(crate) resolution: Resolution,
    /// The tool's arguments in JSON, if they are at hand.
    pub(crate) input: String,
}

/// One program that a [`Command`] would start. Text that is only known at run time shows as `…`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// The program and its arguments, after expansion and quote removal.
    pub words: Vec<String>,
    /// The variables that the command line itself exports to it.
    pub environment: Vec<(String, String)>,
    /// The folder it runs in.
    pub folder: String,
    /// The files that its output is redirected to.
    pub writes: Vec<String>,
    /// The bytes of the command that start it.
    pub span: Range<usize>,
}

impl<'h> Command<'h> {
    /// Reads `text` as bash would, and as zsh would where that differs. Nothing is run, and no input is an error.
    pub fn new(text: &str, host: &'h dyn Host) -> Self {
        Command::written_in(Syntax::Bash, text, host)
    }

    /// The same for a command in any language. One that is not bash is never rewritten.
    pub fn written_in(syntax: Syntax, text: &str, host: &'h dyn Host) -> Self {
        let resolution = match syntax {
            Syntax::Bash => shell::resolve(text, host),
            Syntax::PowerShell => shell::resolve_as(Dialect::Powershell, text, host),
            Syntax::Cmd => shell::resolve_as(Dialect::Cmd, text, host),
        };
        Command { text: text.to_owned(), syntax, host, resolution, input: String::new() }
    }

    /// The language that it was read in.
    pub fn syntax(&self) -> Syntax {
        self.syntax
    }

    #[cfg(feature = "binary")]
    pub fn input(&self) -> &str {
        &self.input
    }

    #[cfg(feature = "binary")]
    pub fn with_input(self, json: &str) -> Self {
        Command { input: json.to_owned(), ..self }
    }

    /// The command as given.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What would run, in order, with wrappers such as `sudo` followed by what they start.
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        self.shown().map(|invocation| Run {
            words: invocation.words.iter().map(|word| readable(&word.text)).collect(),
            environment: invocation.environment.iter().map(|(name, value)| (name.clone(), readable(value))).collect(),
            folder: readable(&invocation.folder),
            writes: invocation.writes.iter().map(|write| readable(&write.path.text)).collect(),
            span: invocation.span.range(),
        })
    }

    /// Without the entries that only read a file, as for `done < list`.
    fn shown(&self) -> impl Iterator<Item = &Invocation> {
        let all = self.resolution.invocations.iter().map(|invocation| &**invocation);
        all.filter(|it| !it.words.is_empty() || !it.writes.is_empty() || it.reads.is_empty())
    }

    /// For each of [`Command::runs`], what it is given on standard input, if the line tells.
    #[cfg(feature = "binary")]
    pub fn inputs(&self) -> impl Iterator<Item = Option<String>> {
        self.shown().map(|invocation| Some(readable(&invocation.input.as_ref()?.text)))
    }

    #[cfg(feature = "binary")]
    pub fn host(&self) -> &'h dyn Host {
        self.host
    }

    /// The byte offset of the first syntax error, and what bash expects there. The shell may be
    /// another, so the whole command is then read as zsh, and the plain commands after an error in that still count.
    pub fn syntax_error(&self) -> Option<(usize, &str)> {
        self.resolution.syntax_error
    }
}
