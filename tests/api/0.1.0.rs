//! An embedder that uses everything that checkrein-engine 0.1.0 documents, with its exact type. `.ci/api` compiles this
//! against the present engine. Never edit it to make that pass: an error here is an error in someone's program.

use std::borrow::Cow;
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};

use checkrein_engine::{
    Command, FileKind, Finding, Graph, Guard, Host, Level, Problem, Replaced, Rewrite, Run, Thesaurus, Verdict, redact,
};

/// A host needs no other method, and need not be `Send`, `Sync` or `'static`.
pub struct MinimalHost<'a>(pub &'a std::rc::Rc<str>);

impl Host for MinimalHost<'_> {
    fn folder(&self) -> &str {
        self.0
    }
}

pub struct FullHost(pub Box<dyn Host>);

impl Host for FullHost {
    fn folder(&self) -> &str {
        self.0.folder()
    }

    fn project(&self) -> &str {
        self.0.project()
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.0.variable(name)
    }

    fn file_kind(&self, path: &str) -> Option<FileKind> {
        self.0.file_kind(path)
    }

    fn read_file(&self, path: &str) -> Option<String> {
        self.0.read_file(path)
    }

    fn has_program(&self, name: &str) -> bool {
        self.0.has_program(name)
    }

    fn git(&self, folder: &str, arguments: &[&str]) -> Option<String> {
        self.0.git(folder, arguments)
    }
}

/// A result's type says what it may borrow from. Here that is the host, and not the text.
pub fn command<'h>(text: &str, host: &'h dyn Host) -> Command<'h> {
    let command = Command::new(text, host);
    let _: &str = command.text();
    let _: Option<(usize, &str)> = command.syntax_error();
    let _: Option<Run> = command.runs().next();
    command
}

pub fn run(run: Run) -> (Vec<String>, Vec<(String, String)>, String, Vec<String>, Range<usize>) {
    (run.words, run.environment, run.folder, run.writes, run.span)
}

pub fn judge(guard: &Guard, command: &Command<'_>) -> Verdict {
    let verdict = guard.judge(command);
    let _: Option<Level> = verdict.level();
    let _: &[Finding] = verdict.findings();
    verdict
}

pub fn finding(finding: Finding) -> (String, Level, String, String, String, Range<usize>) {
    (finding.rule, finding.level, finding.reason, finding.detail, finding.instead, finding.span)
}

pub const LEVELS: [Level; 3] = [Level::Warn, Level::Ask, Level::Deny];
pub const FILE_KINDS: [FileKind; 4] = [FileKind::Missing, FileKind::File, FileKind::Folder, FileKind::Link];
// The derived order follows these numbers.
const _: () = assert!((Level::Warn as u8) < Level::Ask as u8 && (Level::Ask as u8) < Level::Deny as u8);

pub fn thesaurus(graph: &mut Graph, name: &str, text: &str) -> Thesaurus {
    let _: Vec<&'static str> = Graph::starters();
    let _: bool = graph.add_starter(name);
    let _: Result<(), Problem> = graph.add_markdown(name, text);
    let _: Result<(), Problem> = graph.add_json(name, text);
    Thesaurus::new(graph)
}

pub fn problem(problem: Problem) -> (usize, String) {
    (problem.line, problem.message)
}

pub fn rewrite<'h>(thesaurus: &Thesaurus, command: &Command<'h>) -> Option<(Command<'h>, usize)> {
    let rewrite: Rewrite<'h> = thesaurus.rewrite(command)?;
    Some((rewrite.command, rewrite.count))
}

pub fn replace(thesaurus: &Thesaurus, text: &[u8], comment: &str) -> [(Vec<u8>, usize); 2] {
    let results: [Replaced; 2] = [thesaurus.replace(text), thesaurus.replace_commit_message(text, comment)];
    results.map(|replaced| (replaced.text, replaced.count))
}

pub fn redacted(text: &str) -> Cow<'_, str> {
    redact(text)
}

/// A change to a private field can take these away.
pub fn auto_traits() {
    fn thread_safe<T: Send + Sync + Unpin + 'static>() {}
    fn unwind_safe<T: UnwindSafe + RefUnwindSafe>() {}
    fn unpin<T: Unpin>() {}
    type Data = (FileKind, Finding, Graph, Level, Problem, Replaced, Run, Verdict);
    thread_safe::<(Data, Guard, Thesaurus)>();
    unwind_safe::<Data>();
    unpin::<(Command<'_>, Rewrite<'_>)>();
}
