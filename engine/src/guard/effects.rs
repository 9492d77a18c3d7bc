//! What a program or a file tool does to which files, so that one rule about a path covers every program.

use crate::call::FileOperation;
use crate::host::{self, FileKind, Host};
use crate::options::Files;
use crate::paths;
use crate::rules::format::Effect;
use crate::shell::{Invocation, MAYBE_EMPTY, UNKNOWN, Value, is_known};
use crate::windows_paths;

#[derive(Clone, Debug)]
pub struct Target {
    pub effect: Effect,
    /// Absolute and tidy.
    pub path: String,
    pub is_glob: bool,
    /// This is the path only if a variable that nothing set turns out empty.
    pub if_empty: bool,
    pub route: Route,
    pub spelling: Spelling,
    /// A folder that `spelling` stands for goes with all that is in it.
    pub takes_folders: bool,
    /// What is copied or moved here.
    pub source: Option<Spelling>,
}

impl Target {
    /// `path` is absolute and tidy.
    pub fn plain(effect: Effect, path: String) -> Self {
        let spelling = Spelling { path: path.clone(), is_glob: false, is_search: false };
        let (is_glob, if_empty, takes_folders) = Default::default();
        Target { effect, path, is_glob, if_empty, route: Route::Tool, spelling, takes_folders, source: None }
    }

    /// Whether a folder that it names goes with all that is in it.
    pub fn goes_whole(&self) -> bool {
        self.takes_folders || self.effect == Effect::Move || self.route == Route::Archive
    }

    /// Whether it may stand for files that its path does not name.
    pub fn may_be_many(&self) -> bool {
        self.is_glob || self.effect == Effect::RemoveTree || self.goes_whole()
    }
}

/// A path as the call gives it, behind its folder. It is not tidied: `link/` and `link/..` depend on the disk.
#[derive(Clone, Debug)]
pub struct Spelling {
    pub path: String,
    pub is_glob: bool,
    pub is_search: bool,
}

impl Spelling {
    fn new(folder: &str, path: &Value) -> Self {
        let joined = if path.text.starts_with('/') { path.text.clone() } else { format!("{folder}/{}", path.text) };
        Spelling { path: joined, is_glob: path.is_glob, is_search: path.is_search }
    }
}

/// How the file is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Redirect,
    Tool,
    Operand,
    /// An operand of a recursive removal.
    Recursion,
    /// The file goes, but its content is kept elsewhere.
    Archive,
    /// A commit takes it in.
    Commit,
}

struct Collector<'a> {
    invocation: &'a Invocation,
    host: &'a dyn Host,
    route: Route,
    targets: Vec<Target>,
}

/// The paths are as given, and then behind any links.
pub fn of_operation(operation: &FileOperation, host: &dyn Host) -> Vec<Target> {
    // A file that goes loses its content too, so rules about writing it apply.
    let effects = match operation {
        FileOperation::Read { .. } => vec![],
        FileOperation::Write { path, .. } => vec![(path, Effect::Write)],
        FileOperation::Edit { path, .. } => vec![(path, Effect::Edit)],
        FileOperation::Delete { path } => vec![(path, Effect::Remove), (path, Effect::Write)],
        FileOperation::Move { path, to } => {
            vec![(path, Effect::Move), (path, Effect::Remove), (path, Effect::Write), (to, Effect::Write)]
        }
    };
    let spelled = |path: &str| spelled_by_tool(path, host);
    let mut targets = Vec::new();
    for (path, effect) in effects {
        let (route, source) = match operation {
            FileOperation::Move { path: from, .. } if path != from => (Route::Tool, Some(spelled(from))),
            FileOperation::Move { .. } => (Route::Archive, None),
            _ => (Route::Tool, None),
        };
        let spelling = spelled(path);
        let given = paths::absolute("/", &spelling.path);
        let follows_links = matches!(effect, Effect::Write | Effect::Edit);
        let real = host.real_path(&spelling.path).filter(|real| follows_links && *real != given);
        let (is_glob, if_empty, takes_folders) = (false, false, false);
        let target = Target { effect, path: given, is_glob, if_empty, route, spelling, takes_folders, source };
        targets.extend([target.clone()].into_iter().chain(real.map(|path| Target { path, ..target })));
    }
    targets
}

/// As given, and then behind any links.
pub fn of_read(path: &str, is_glob: bool, host: &dyn Host) -> Vec<Target> {
    let spelled = spelled_by_tool(path, host).path;
    let given = paths::absolute("/", &spelled);
    let real = host.real_path(&spelled).filter(|real| *real != given);
    [given].into_iter().chain(real).map(|path| Target { is_glob, ..Target::plain(Effect::Read, path) }).collect()
}

fn spelled_by_tool(path: &str, host: &dyn Host) -> Spelling {
    let path = &*windows_paths::from_tool(path, host);
    let in_home = path.strip_prefix("~/").map(|below| format!("{}/{below}", host::home(host)));
    Spelling::new(host.folder(), &in_home.unwrap_or_else(|| path.to_owned()).into())
}

pub fn of_run(invocation: &Invocation, host: &dyn Host) -> Vec<Target> {
    let mut collector = Collector { invocation, host, route: Route::Redirect, targets: Vec::new() };
    for write in &invocation.writes {
        collector.add(if write.append { Effect::Append } else { Effect::Write }, &write.path);
    }
    collector.route = Route::Operand;
    let (arguments, grammar) = (&invocation.arguments, &invocation.arguments.grammar);
    let is_active =
        (grammar.files_with.is_empty() || arguments.has(grammar.files_with)) && !arguments.has(grammar.idle_with);
    if let Some(files) = grammar.files.filter(|_| is_active && !arguments.asks_for_help()) {
        collector.add_operands(files);
    }
    collector.targets
}

/// The operands as paths, for rules about what a program reads.
pub fn operands(invocation: &Invocation, host: &dyn Host, effect: Effect) -> Vec<Target> {
    let skipped = usize::from(effect == Effect::LaterOperand);
    of_paths(invocation, host, effect, invocation.arguments.operands.iter().skip(skipped))
}

pub fn of_paths<'v>(
    invocation: &Invocation,
    host: &dyn Host,
    effect: Effect,
    paths: impl Iterator<Item = &'v Value>,
) -> Vec<Target> {
    let mut collector = Collector { invocation, host, route: Route::Operand, targets: Vec::new() };
    collector.add_all(effect, paths);
    collector.targets
}

impl Collector<'_> {
    fn add_operands(&mut self, files: Files) {
        let arguments = &self.invocation.arguments;
        let (grammar, operands) = (&arguments.grammar, &arguments.operands[..]);
        match files {
            Files::Remove if !arguments.has(grammar.recursive_with) => self.add_all(Effect::Remove, operands),
            Files::Remove | Files::RemoveTree => {
                self.route = Route::Recursion;
                self.add_all(Effect::RemoveTree, operands);
            }
            Files::Untrack => {
                self.route = Route::Archive;
                self.add_all(Effect::Remove, operands.iter().filter(|it| !is_everything(paths::file_name(&it.text))));
            }
            Files::Write if arguments.has(grammar.append_with) => self.add_all(Effect::Append, operands),
            Files::Write => self.add_all(Effect::Write, operands),
            Files::Edit => self
                .add_all(Effect::Edit, operands.iter().skip(usize::from(arguments.values("-e -f").next().is_none()))),
            Files::Output => self.add_all(Effect::Write, arguments.values(grammar.target_option)),
            Files::Dd => {
                let outputs: Vec<_> = operands
                    .iter()
                    .filter(|operand| operand.text.starts_with("of="))
                    .map(|operand| operand.tail(3))
                    .collect();
                self.add_all(Effect::Write, &outputs);
            }
            Files::Move | Files::Copy => {
                let given = arguments.value(grammar.target_option).map(|folder| (folder, operands));
                let Some((destination, sources)) =
                    given.or(operands.split_last()).filter(|(_, sources)| !sources.is_empty())
                else {
                    return;
                };
                if files == Files::Move {
                    self.add_all(Effect::Move, sources);
                }
                self.add_copies(sources, destination);
            }
            Files::Sync => {
                let is_local = |path: &Value| !path.text.split('/').next().is_some_and(|first| first.contains(':'));
                let Some((destination, sources)) = operands.split_last() else {
                    return;
                };
                // On another machine, only the path says anything.
                let destination = &match destination.text.split_once(':').filter(|_| !is_local(destination)) {
                    Some((_, path)) if path.starts_with('/') => path.into(),
                    Some((_, path)) => format!("/home/{UNKNOWN}/{}", path.trim_start_matches('~')).into(),
                    None => destination.clone(),
                };
                // A source that ends in a slash means its contents.
                let named: Vec<_> =
                    sources.iter().filter(|source| !source.text.ends_with(['/', '.'])).cloned().collect();
                if !named.is_empty() {
                    self.add_copies(&named, destination);
                }
                for source in sources.iter().filter(|source| !named.contains(source)) {
                    self.add_from(Effect::Write, destination, source);
                }
                for source in sources.iter().filter(|_| arguments.has(grammar.recursive_with)) {
                    let below = if named.contains(source) { paths::file_name(&source.text) } else { "" };
                    self.route = Route::Recursion;
                    self.add_from(
                        Effect::RemoveTree,
                        &source.with_text(format!("{}/{below}", destination.text)),
                        source,
                    );
                }
            }
            Files::Chown => self.add_permissions(operands.iter().skip(usize::from(!arguments.has("--reference")))),
            Files::Chmod => {
                // A mode such as `-x` looks like an option, so it is taken from the words themselves.
                let is_option = |word: &&Value| {
                    word.text.strip_prefix('-').is_some_and(|letters| letters.starts_with(['-', 'R', 'v', 'f', 'c']))
                };
                let mut words = self.invocation.words[1..].iter().filter(|word| !is_option(word));
                if words.next().is_some_and(|mode| takes_execution_away(&mode.text)) {
                    self.add_all(Effect::Disarm, words.clone());
                }
                self.add_permissions(words);
            }
        }
    }

    fn add_permissions<'v>(&mut self, paths: impl Iterator<Item = &'v Value>) {
        let is_recursive = self.invocation.arguments.has(self.invocation.arguments.grammar.recursive_with);
        self.add_all(
            Effect::PermissionsTree,
            paths.filter(|path| is_recursive || (path.is_glob && is_everything(paths::file_name(&path.text)))),
        );
    }

    fn add_copies(&mut self, sources: &[Value], destination: &Value) {
        if self.invocation.arguments.has("--no-target-directory") {
            return self.add_from(Effect::Write, destination, &sources[0]);
        }
        let is_folder = sources.len() > 1
            || destination.text.ends_with('/')
            || self.kind(&destination.text) == Some(FileKind::Folder);
        if !is_folder {
            self.add_from(Effect::Write, destination, &sources[0]);
            if matches!(self.kind(&destination.text), Some(FileKind::File | FileKind::Missing)) {
                return;
            }
        }
        for source in sources {
            let path = source.with_text(format!("{}/{}", destination.text, paths::file_name(&source.text)));
            self.add_from(Effect::Write, &Value { is_search: false, ..path }, source);
        }
    }

    fn add_from(&mut self, effect: Effect, path: &Value, source: &Value) {
        let first = self.targets.len();
        self.add(effect, path);
        if let Some(target) = self.targets.get_mut(first) {
            target.source = Some(Spelling::new(&self.invocation.folder, source));
        }
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        let path = paths::absolute(&self.invocation.folder, path);
        (!self.invocation.remote && is_known(&path)).then(|| self.host.file_kind(&path))?
    }

    fn add_all<'v>(&mut self, effect: Effect, paths: impl IntoIterator<Item = &'v Value>) {
        paths.into_iter().for_each(|path| self.add(effect, path));
    }

    fn add(&mut self, mut effect: Effect, path: &Value) {
        let folder = &self.invocation.folder;
        if effect == Effect::RemoveTree
            && !path.text.ends_with('/')
            && matches!(self.kind(&path.text), Some(FileKind::File | FileKind::Link))
        {
            effect = Effect::Remove;
        }
        // An unset variable at the start of a path is meant to hold an absolute one.
        let base = if path.text.starts_with(MAYBE_EMPTY) { "/" } else { folder };
        self.push(effect, base, path, false);
        if path.text.contains(MAYBE_EMPTY) || folder.contains(MAYBE_EMPTY) {
            self.push(
                effect,
                &folder.replace(MAYBE_EMPTY, ""),
                &path.with_text(path.text.replace(MAYBE_EMPTY, "")),
                true,
            );
        }
    }

    fn push(&mut self, mut effect: Effect, folder: &str, path: &Value, if_empty: bool) {
        if path.text.is_empty() {
            return;
        }
        let (spelling, is_glob, takes_folders) =
            (Spelling::new(folder, path), path.is_glob, effect == Effect::RemoveTree);
        let absolute = paths::absolute(folder, &path.text);
        let (mut path, mut route) = (absolute.as_str(), self.route);
        // To remove everything in a folder is to lose the folder.
        while is_glob
            && matches!(effect, Effect::Remove | Effect::RemoveTree | Effect::Move | Effect::PermissionsTree)
            && is_everything(paths::file_name(path))
        {
            path = paths::parent(path);
            if effect == Effect::Remove {
                (effect, route) = (Effect::RemoveTree, Route::Recursion);
            }
        }
        self.targets.push(Target {
            effect,
            path: path.to_owned(),
            is_glob,
            if_empty,
            route,
            spelling,
            takes_folders,
            source: None,
        });
    }
}

fn is_everything(pattern: &str) -> bool {
    (pattern.contains('*') && pattern.chars().all(|character| matches!(character, '*' | '?')))
        || pattern.starts_with("!(")
}

/// Whether the file's owner can no longer run it after `chmod mode`.
fn takes_execution_away(mode: &str) -> bool {
    const OWNER_READ_EXECUTE: u32 = 0o500;
    if let Ok(bits) = u32::from_str_radix(mode, 8) {
        return bits & OWNER_READ_EXECUTE != OWNER_READ_EXECUTE;
    }
    mode.split(',').fold(false, |taken, clause| {
        let Some(at) = clause.find(['+', '-', '=']) else { return taken };
        let (who, permissions) = (&clause[..at], &clause[at + 1..]);
        let executes = permissions.contains(['x', 'X']);
        match &clause[at..=at] {
            _ if !who.is_empty() && !who.contains(['u', 'a']) => taken,
            "=" => !executes,
            "-" => taken || executes || permissions.contains('r'),
            _ => taken && !executes,
        }
    })
}
