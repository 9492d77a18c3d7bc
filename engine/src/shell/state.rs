//! The state of one shell process, and the ways it may stand after some commands.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::ast::Command;
use super::names::Names;
use super::value::{SourceId, UNKNOWN, Value};

/// The variables that the command line itself exported. What the client passed down is not here,
/// so a user's own `HUSKY=0` is never held against the agent.
pub type Environment = Rc<Names<String>>;

#[derive(Clone)]
pub struct Function {
    pub source: SourceId,
    pub body: Rc<Command>,
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.body, &other.body)
    }
}

impl Hash for Function {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        Rc::as_ptr(&self.body).hash(hasher);
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Variable {
    /// One item for a scalar, and none when the variable is known to be unset.
    pub items: Vec<Value>,
    pub exported: bool,
}

impl Hash for Variable {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.exported.hash(hasher);
        self.items.iter().for_each(|item| item.text.hash(hasher));
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Shell {
    pub variables: Names<Variable>,
    pub environment: Environment,
    pub functions: Names<Function>,
    pub aliases: Names<String>,
    /// Handlers by signal, judged when the shell ends.
    pub traps: BTreeMap<String, Value>,
    /// What `local` hid, restored when the function returns.
    pub shadowed: Vec<(String, Option<Variable>)>,
    pub script_name: Option<Value>,
    pub positional: Vec<Value>,
    pub folder: String,
    pub pushed_folders: Vec<String>,
    /// `set -a`
    pub exports_all: bool,
    /// `set -e`
    pub stops_on_error: bool,
    /// `set -u`
    pub rejects_unset: bool,
    /// `exec >file`
    pub output_redirected: bool,
    pub zsh_options: ZshOptions,
}

/// The options of `setopt` that change what a word stands for.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ZshOptions {
    pub extended_glob: bool,
    pub glob_dots: bool,
    pub sh_word_split: bool,
}

impl ZshOptions {
    /// Zsh ignores case and underscores in a name, and takes `no` before it for its opposite.
    pub fn set(&mut self, name: &str, on: bool) {
        let name = name.to_ascii_lowercase().replace('_', "");
        let (name, on) = name.strip_prefix("no").map_or((&*name, on), |name| (name, !on));
        match name {
            "extendedglob" => self.extended_glob = on,
            "globdots" | "dotglob" => self.glob_dots = on,
            "shwordsplit" => self.sh_word_split = on,
            _ => {}
        }
    }
}

impl Shell {
    /// A new shell process that inherits `environment`.
    pub fn started(folder: String, environment: &Environment) -> Self {
        let inherited = |value: &String| Variable { items: vec![value.as_str().into()], exported: true };
        let mut variables = Names::default();
        variables.extend(environment.iter().map(|(name, value)| (name.clone(), inherited(value))));
        Shell { variables, environment: Rc::clone(environment), folder, ..Shell::default() }
    }

    pub fn set(&mut self, name: &str, items: Vec<Value>) {
        let exported = self.exports_all || self.variables.get(name).is_some_and(|old| old.exported);
        self.put(name, Some(Variable { items, exported }));
    }

    pub fn set_exported(&mut self, name: &str, exported: bool) {
        let variable = self.variables.get(name).cloned().unwrap_or_default();
        self.put(name, Some(Variable { exported, ..variable }));
    }

    /// Replaces a variable, or forgets it, and keeps the environment in step.
    pub fn put(&mut self, name: &str, variable: Option<Variable>) {
        match variable.as_ref().filter(|variable| variable.exported).and_then(|variable| variable.items.first()) {
            Some(value) => Rc::make_mut(&mut self.environment).insert(name.to_owned(), value.text.clone()),
            None if self.environment.contains_key(name) => Rc::make_mut(&mut self.environment).remove(name),
            None => {}
        }
        match variable {
            Some(variable) => self.variables.insert(name.to_owned(), variable),
            None => self.variables.remove(name),
        }
    }

    /// Roughly the bytes that a copy takes.
    pub fn weight(&self) -> usize {
        let hidden = self.shadowed.iter().flat_map(|(_, variable)| variable).flat_map(|variable| &variable.items);
        let items = hidden.chain(&self.positional).chain(self.traps.values()).map(|item| &item.text);
        items.chain(&self.pushed_folders).map(|text| text.len() + 8).sum::<usize>() + 8 * self.shadowed.len()
    }

    /// Keeps what this shell and `other` agree on, and makes the rest unknown. Returns how many names it compared.
    fn absorb(&mut self, other: &Shell) -> usize {
        let unknown = [Value::unknown()];
        let variables = other.variables.unshared_with(&self.variables);
        let functions = other.functions.unshared_with(&self.functions);
        for &(name, theirs) in &variables {
            let needs_no_change = |ours: &Variable| {
                std::ptr::eq(ours, theirs)
                    || ours == theirs
                    || (ours.items == unknown && ours.exported == theirs.exported)
            };
            if !self.variables.get(name).is_some_and(needs_no_change) {
                self.put(name, Some(Variable { items: unknown.to_vec(), exported: theirs.exported }));
            }
        }
        if self.functions != other.functions {
            self.functions.extend(functions.iter().map(|&(name, function)| (name.clone(), function.clone())));
        }
        if self.folder != other.folder {
            self.folder = UNKNOWN.to_string();
        }
        variables.len() + functions.len()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success,
    Failure,
    Either,
}

impl Status {
    pub fn of(success: bool) -> Self {
        if success { Status::Success } else { Status::Failure }
    }

    pub fn negated(self) -> Self {
        match self {
            Status::Success => Status::Failure,
            Status::Failure => Status::Success,
            Status::Either => Status::Either,
        }
    }
}

/// Whether the next command is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Running,
    /// `break` or `continue`
    LeftLoop,
    Returned,
    Exited,
}

/// One way the script may have gone so far. A branch forks it, so that a value set in only one
/// branch is still judged.
#[derive(Clone)]
pub struct World {
    pub shell: Rc<Shell>,
    pub status: Status,
    pub flow: Flow,
}

impl World {
    pub fn new(shell: Shell) -> Self {
        World { shell: Rc::new(shell), status: Status::Success, flow: Flow::Running }
    }

    pub fn with_status(self, status: Status) -> Self {
        World { status, ..self }
    }
}

/// Joins worlds that are alike, and past a handful blurs the rest into one, which adds to `spent_bytes`.
pub fn merged(worlds: Vec<World>, spent_bytes: &mut usize) -> Vec<World> {
    const MOST: usize = 8;
    const MANY_NAMES: usize = 256;
    let joined = at_most(MOST, worlds, spent_bytes);
    // A blurred world drifts away from the exact ones, until comparing them means comparing every name.
    let has_many = |world: &World| world.shell.variables.len() + world.shell.functions.len() > MANY_NAMES;
    if joined.len() >= MOST && joined.iter().any(has_many) { at_most(1, joined, spent_bytes) } else { joined }
}

pub fn at_most(most: usize, worlds: Vec<World>, spent_bytes: &mut usize) -> Vec<World> {
    if worlds.len() < 2 {
        return worlds;
    }
    let mut kept: Vec<World> = Vec::new();
    for world in worlds {
        let alike = |other: &World| Rc::ptr_eq(&other.shell, &world.shell) || other.shell == world.shell;
        if let Some(twin) = kept.iter_mut().find(|other| other.flow == world.flow && alike(other)) {
            if twin.status != world.status {
                twin.status = Status::Either;
            }
        } else if kept.len() >= most
            && let Some(last) = kept.iter_mut().rfind(|other| other.flow == world.flow)
        {
            *spent_bytes += 8 * Rc::make_mut(&mut last.shell).absorb(&world.shell);
            last.status = Status::Either;
        } else {
            kept.push(world);
        }
    }
    kept
}
