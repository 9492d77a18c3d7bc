//! Walks a script the way the shell would, without running anything, and records each invocation.
//!
//! Values are followed as far as the line itself decides them. Where the outcome of a command is
//! not known, both outcomes are followed.

mod builtins;
mod child;
mod cmd;
mod expand;
mod find;
mod flow;
mod git;
mod jobs;
mod keys;
mod launch;
mod one_liner;
mod output;
mod powershell;
mod redirects;
mod runaway;
mod simple;
mod test;
mod tools;
mod windows;
mod wrapper;
mod xargs;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::ast::Span;
use super::invocation::{Invocation, Resolution, Source};
use super::parse::{self, Error};
use super::state::{Environment, Flow, Shell, World};
use super::value::{SourceId, Value};
use crate::host::Host;
use crate::limits::{self, Limit};
use crate::options::Dialect;
use crate::paths;
use jobs::Jobs;
pub(crate) use output::{
    CURRENT_BRANCH, DOWNLOAD, TEMPORARY_NAME, UNHOOKED_COMMIT, WORKING_TREE_DIFF, split_echo_flags,
};

type Resolved<T> = Result<T, Limit>;

/// No client says which shell will run a command. So it is read as bash, and again as zsh if that could differ.
pub fn resolve(command: &str, host: &dyn Host) -> Resolution {
    let bash = resolve_as(Dialect::Bash, command, host);
    if bash.exceeded.is_none() && bash.invocations.iter().any(|run| windows::names::is_foreign_to_bash(run)) {
        // A client's tool may be called `Bash` and run the user's own shell.
        let other = resolve_as(Dialect::Powershell, command, host);
        return Resolution { exceeded: other.exceeded, alternative: Some(Box::new(other)), ..bash };
    }
    // Text that both shells accept can still differ in its variables and patterns.
    let is_users_shell = || host.variable("SHELL").is_some_and(|shell| paths::file_name(&shell).starts_with("zsh"));
    if bash.exceeded.is_some() || !(bash.is_guess || (command.contains(['$', '*']) && is_users_shell())) {
        return bash;
    }
    let zsh = resolve_as(Dialect::Zsh, command, host);
    let (is_guess, syntax_error) = (bash.is_guess, bash.syntax_error);
    let exceeded = zsh.exceeded;
    let (first, second) = if syntax_error.is_some() { (zsh, bash) } else { (bash, zsh) };
    let alternative = (!starts_with(&first, &second)).then(|| Box::new(second));
    Resolution { is_guess, syntax_error, exceeded, alternative, ..first }
}

/// Whether `whole` begins by running all that `start` runs.
fn starts_with(whole: &Resolution, start: &Resolution) -> bool {
    let same = |a: &Value, b: &Value| a.text == b.text && a.is_glob == b.is_glob;
    let same_run = |(a, b): (&Rc<Invocation>, &Rc<Invocation>)| {
        (&a.folder, &a.environment, a.words.len(), a.writes.len())
            == (&b.folder, &b.environment, b.words.len(), b.writes.len())
            && a.words.iter().zip(&b.words).all(|(a, b)| same(a, b))
            && a.writes.iter().zip(&b.writes).all(|(a, b)| same(&a.path, &b.path))
    };
    whole.invocations.len() >= start.invocations.len() && whole.invocations.iter().zip(&start.invocations).all(same_run)
}

pub fn resolve_as(dialect: Dialect, command: &str, host: &dyn Host) -> Resolution {
    // Under a shell of Windows, a script whose shell is not named is one for git or ssh.
    let (assumed, dialect) = if dialect.is_of_windows() { (Dialect::Bash, Some(dialect)) } else { (dialect, None) };
    let mut resolver = Resolver {
        host,
        assumed,
        resolution: Resolution::default(),
        captures: Vec::new(),
        files: BTreeMap::new(),
        stored_git_config: Vec::new(),
        calls: Vec::new(),
        jobs: Jobs::default(),
        last_launched: None,
        depth: 0,
        steps: 0,
        expanded_bytes: 0,
    };
    let shell = Shell::started(paths::absolute("/", host.folder()), &Environment::default());
    let context = Context { dialect, prints: true, replaceable: true, ..Context::default() };
    resolver.resolution.exceeded = if command.len() > limits::COMMAND_BYTES {
        Some(Limit::Size)
    } else {
        resolver.run_shell(command.into(), shell, &context).err()
    };
    resolver.resolution
}

struct Resolver<'a> {
    host: &'a dyn Host,
    /// How a script is read when its shell is not known.
    assumed: Dialect,
    resolution: Resolution,
    /// Standard output being gathered for pipes, substitutions and files, innermost last.
    captures: Vec<Value>,
    /// What the line has written so far, by absolute path.
    files: BTreeMap<String, Rc<Value>>,
    /// What `git config` has set on this line.
    stored_git_config: Vec<(String, String)>,
    /// Functions and aliases being expanded, so that none is entered twice.
    calls: Vec<Call>,
    jobs: Jobs,
    /// The invocation that the last simple command started.
    last_launched: Option<usize>,
    depth: usize,
    steps: usize,
    expanded_bytes: usize,
}

struct Call {
    name: String,
    /// The counts when it began.
    jobs: Jobs,
}

/// What a command inherits from the commands around it.
#[derive(Clone, Default)]
struct Context {
    source: SourceId,
    script: Source,
    /// `None` in a shell that is not named, such as the client's own.
    dialect: Option<Dialect>,
    /// The innermost enclosing command whose place in the typed text is known.
    anchor: Span,
    input: Option<Rc<Value>>,
    prints: bool,
    /// Standard error no longer goes to the terminal.
    hides_errors: bool,
    remote: bool,
    replaceable: bool,
    is_unordered: bool,
    /// The index of the invocation that is being followed.
    started_by: Option<usize>,
    git_config: Vec<(String, String)>,
    /// In cmd, the shell as it was when the line began.
    line_start: Option<Rc<Shell>>,
}

impl Context {
    fn is_windows_shell(&self) -> bool {
        self.dialect.is_some_and(Dialect::is_of_windows)
    }

    fn text(&self, span: Span) -> &str {
        span.of(&self.script.text)
    }

    fn without_input(&self) -> Context {
        Context { input: None, ..self.clone() }
    }

    fn unordered(&self) -> Context {
        Context { is_unordered: true, ..self.clone() }
    }

    fn captured(&self) -> Context {
        Context { prints: false, ..self.clone() }
    }
}

impl Resolver<'_> {
    /// Runs `script` in the shell of `world`, as `eval` does.
    fn run_script(&mut self, script: Value, world: World, context: &Context) -> Resolved<Vec<World>> {
        let dialect = context.dialect.unwrap_or(self.assumed);
        match dialect {
            Dialect::Powershell => return self.run_powershell(script, world, context),
            Dialect::Cmd => return self.run_cmd(script, world, context),
            Dialect::Bash | Dialect::Zsh => self.spend_bytes(script.text.len())?,
        }
        let parsed = parse::parse(&script.text, self.depth, dialect);
        if context.dialect != Some(Dialect::Bash) && !self.resolution.is_guess {
            self.resolution.is_guess = parsed.error.is_some()
                || parsed.has_zsh_forms
                || (dialect == Dialect::Bash && parse::parse(&script.text, self.depth, Dialect::Zsh).has_zsh_forms);
        }
        let context = self.add_source(script, dialect, parsed.error, context)?;
        self.nested(|resolver| {
            let mut worlds = resolver.list(&parsed.statements, vec![world], &context)?;
            // The conditions around these were not understood, so an `exit` among them may not be reached.
            for statement in &parsed.recovered {
                worlds.iter_mut().for_each(|world| world.flow = Flow::Running);
                resolver.jobs.note_branch();
                worlds = resolver.list(std::slice::from_ref(statement), worlds, &context)?;
            }
            Ok(worlds)
        })
    }

    /// Keeps a script that has been parsed with this `error`, and gives the context for its commands.
    fn add_source(
        &mut self,
        script: Value,
        dialect: Dialect,
        error: Option<Error>,
        context: &Context,
    ) -> Resolved<Context> {
        let (source, script) = (self.resolution.sources.len(), Rc::new(script));
        self.resolution.sources.push(Rc::clone(&script));
        self.resolution.dialects.push(dialect);
        match error {
            Some(Error::TooDeep) => return Err(Limit::Nesting),
            Some(Error::Syntax { at, expected }) if source == 0 => self.resolution.syntax_error = Some((at, expected)),
            _ => {}
        }
        Ok(Context { source, script, ..context.clone() })
    }

    fn is_zsh(&self, context: &Context) -> bool {
        self.resolution.dialects[context.source] == Dialect::Zsh
    }

    /// Runs `script` as a shell process of its own.
    fn run_shell(&mut self, script: Value, shell: Shell, context: &Context) -> Resolved<()> {
        let worlds = self.run_script(script, World::new(shell), context)?;
        self.run_traps(worlds, context)
    }

    /// Runs `body` in a copy of the shell, so that nothing it sets outlives it.
    fn subshell(
        &mut self,
        world: &World,
        context: &Context,
        body: impl FnOnce(&mut Self, World) -> Resolved<Vec<World>>,
    ) -> Resolved<()> {
        let mut inner = world.clone();
        if !inner.shell.traps.is_empty() {
            self.edit(&mut inner).traps.clear();
        }
        let worlds = body(self, inner)?;
        self.run_traps(worlds, context)
    }

    fn run_traps(&mut self, worlds: Vec<World>, context: &Context) -> Resolved<()> {
        for mut world in worlds.into_iter().filter(|world| !world.shell.traps.is_empty()) {
            world.flow = Flow::Running;
            for handler in std::mem::take(&mut self.edit(&mut world).traps).into_values() {
                self.run_script(handler, world.clone(), context)?;
            }
        }
        Ok(())
    }

    /// Gathers what `body` writes to standard output.
    fn capture<T>(&mut self, body: impl FnOnce(&mut Self) -> Resolved<T>) -> Resolved<(T, Value)> {
        self.captures.push(Value::default());
        let result = body(self)?;
        Ok((result, self.captures.pop().unwrap_or_default()))
    }

    fn emit(&mut self, output: &Value) {
        if let Some(capture) = self.captures.last_mut() {
            capture.append(output);
            self.expanded_bytes += output.text.len();
        }
    }

    fn written_file(&self, folder: &str, path: &str) -> Option<Rc<Value>> {
        self.files.get(&paths::absolute(folder, path)).cloned()
    }

    /// The shell of `world`, to change. A copy is charged to the budget.
    fn edit<'w>(&mut self, world: &'w mut World) -> &'w mut Shell {
        if Rc::strong_count(&world.shell) > 1 {
            self.expanded_bytes += world.shell.weight();
        }
        Rc::make_mut(&mut world.shell)
    }

    fn nested<T>(&mut self, body: impl FnOnce(&mut Self) -> Resolved<T>) -> Resolved<T> {
        self.descend()?;
        let result = body(self);
        self.depth -= 1;
        result
    }

    fn descend(&mut self) -> Resolved<()> {
        if self.depth >= limits::NESTING {
            return Err(Limit::Nesting);
        }
        self.depth += 1;
        Ok(())
    }

    /// Expands the function or alias `name`, unless that is already under way.
    fn once<T>(&mut self, name: String, body: impl FnOnce(&mut Self) -> Resolved<T>) -> Resolved<Option<T>> {
        if self.calls.iter().any(|call| call.name == name) {
            return Ok(None);
        }
        self.calls.push(Call { name, jobs: self.jobs });
        let result = self.nested(body);
        self.calls.pop();
        result.map(Some)
    }

    fn spend_step(&mut self) -> Resolved<()> {
        self.steps += 1;
        if self.steps > limits::STEPS { Err(Limit::Steps) } else { self.spend_bytes(0) }
    }

    /// Each path that is changed is tried against every rule about files.
    fn spend_on_paths(&mut self, paths: usize) -> Resolved<()> {
        self.steps += limits::STEPS_PER_PATH * paths;
        self.spend_step()
    }

    fn spend_bytes(&mut self, bytes: usize) -> Resolved<()> {
        self.expanded_bytes += bytes;
        if self.expanded_bytes > limits::EXPANDED_BYTES { Err(Limit::Expansion) } else { Ok(()) }
    }

    /// Whether a loop may still be followed item by item. After that its body is judged once for
    /// all remaining items, so a long but harmless loop never reaches a limit.
    fn can_unroll(&self) -> bool {
        self.steps < limits::STEPS / 64 && self.expanded_bytes < limits::EXPANDED_BYTES / 8
    }
}
