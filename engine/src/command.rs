//! A shell command, parsed once and shared by the guard and the thesaurus.

use std::ops::Range;
use std::rc::Rc;

use crate::host::{self, Host};
use crate::shell::{self, FileWrite, Invocation, Resolution, Span, readable};

/// A bash command line, resolved to the programs it would start.
pub struct Command<'h> {
    pub(crate) text: String,
    pub(crate) host: &'h dyn Host,
    pub(crate) resolution: Resolution,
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
    /// Reads `text` as bash would. Nothing is run, and no input is an error.
    pub fn new(text: &str, host: &'h dyn Host) -> Self {
        Command { text: text.to_owned(), host, resolution: shell::resolve(text, host) }
    }

    /// A file tool's change to the file that `paths` name, first as given and then behind any links.
    /// Each edit is the text replaced, or `None` for the whole file, and the new text.
    #[doc(hidden)]
    pub fn file_change(tool: &str, paths: &[String], edits: &[(Option<String>, String)], host: &'h dyn Host) -> Self {
        let text = format!("{tool}({})", paths.first().map_or("", String::as_str));
        let change = |path: &String| {
            let path =
                path.strip_prefix("~/").map_or_else(|| path.clone(), |below| format!("{}/{below}", host::home(host)));
            let write =
                |(replaces, content)| FileWrite { path: path.as_str().into(), append: false, content, replaces };
            Rc::new(Invocation {
                program: tool.to_owned(),
                writes: edits.iter().cloned().map(write).collect(),
                folder: host.folder().to_owned(),
                span: Span::new(0, text.len()),
                is_tool: true,
                ..Invocation::default()
            })
        };
        let resolution = Resolution { invocations: paths.iter().map(change).collect(), ..Resolution::default() };
        Command { text, host, resolution }
    }

    /// The command as given.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What would run, in order, with wrappers such as `sudo` followed by what they start.
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        self.resolution.invocations.iter().map(|invocation| Run {
            words: invocation.words.iter().map(|word| readable(&word.text)).collect(),
            environment: invocation.environment.iter().map(|(name, value)| (name.clone(), readable(value))).collect(),
            folder: readable(&invocation.folder),
            writes: invocation.writes.iter().map(|write| readable(&write.path.text)).collect(),
            span: invocation.span.range(),
        })
    }

    /// For each of [`Command::runs`], what it is given on standard input, if the line tells.
    #[doc(hidden)]
    pub fn inputs(&self) -> impl Iterator<Item = Option<String>> {
        self.resolution.invocations.iter().map(|invocation| Some(readable(&invocation.input.as_ref()?.text)))
    }

    /// The byte offset of the first syntax error, and what bash expects there. Bash runs the lines
    /// before that one, and those are judged.
    pub fn syntax_error(&self) -> Option<(usize, &str)> {
        self.resolution.syntax_error
    }
}
