//! Variables. They are kept with a `$` before their name, beside the environment and what a script defines.

use super::arguments::{FALSE, TRUE};
use super::interpreter::Interpreter;
use crate::host;
use crate::shell::resolve::Context;
use crate::shell::state::World;
use crate::shell::value::{MAYBE_EMPTY, Value};

/// An assignment to one of these fails, and the script goes on with the old value.
const READ_ONLY: [&str; 7] = ["$home", "$null", "$true", "$false", "$pid", "$host", "$pshome"];
/// PowerShell sets these itself.
const AUTOMATIC: [&str; 13] = [
    "$_",
    "$?",
    "$args",
    "$input",
    "$error",
    "$lastexitcode",
    "$matches",
    "$myinvocation",
    "$pid",
    "$host",
    "$pshome",
    "$profile",
    "$pscommandpath",
];

/// The name of the environment variable in `env:NAME` or `Env:\NAME`.
pub(super) fn in_environment(name: &str) -> Option<&str> {
    let (drive, name) = name.split_once(':')?;
    drive.eq_ignore_ascii_case("env").then(|| name.trim_start_matches(['\\', '/']))
}

fn key(name: &str) -> String {
    match name.rsplit(':').next().unwrap_or(name).to_lowercase() {
        name if name == "psitem" => "$_".to_owned(),
        name => format!("${name}"),
    }
}

impl Interpreter<'_, '_> {
    pub(super) fn variable(&self, name: &str, world: &World, context: &Context) -> Vec<Value> {
        if let Some(name) = in_environment(name) {
            return vec![self.resolver.environment_variable(name, world, context)];
        }
        let key = key(name);
        if let Some(variable) = world.shell.variables.get(&key) {
            return variable.items.clone();
        }
        vec![match &*key {
            "$null" => return Vec::new(),
            "$true" => TRUE.into(),
            "$false" => FALSE.into(),
            "$home" => host::home(self.resolver.host).into(),
            "$pwd" => world.shell.folder.as_str().into(),
            key if AUTOMATIC.contains(&key) => Value::unknown(),
            _ => MAYBE_EMPTY.to_string().into(),
        }]
    }

    pub(super) fn assign(&mut self, name: &str, items: Vec<Value>, world: &mut World) {
        if let Some(name) = in_environment(name) {
            return self.resolver.set_environment_variable(name, &Value::joined(&items, " ").text, world);
        }
        let key = key(name);
        if key == "$erroractionpreference" {
            self.resolver.edit(world).stops_on_error = items.iter().any(|it| it.text.eq_ignore_ascii_case("stop"));
        }
        if !READ_ONLY.contains(&&*key) {
            // With a scope before it, as in `$script:name`, it outlives the function.
            if self.is_in_function && !name.contains(':') {
                self.resolver.shadow(&key, world);
            }
            self.resolver.edit(world).set(&key, items);
        }
    }

    /// After a test that names an unset variable, the script is taken to have dealt with its being empty.
    pub(super) fn assume_vetted(&mut self, test: &str, world: &mut World, context: &Context) {
        for after_sign in test.split('$').skip(1).take(8) {
            let name =
                after_sign.split(|next: char| !next.is_alphanumeric() && !"_:".contains(next)).next().unwrap_or("");
            // In `Test-Path "$folder\*"` it is not the variable that is tested.
            let is_whole = !after_sign[name.len()..].starts_with(['\\', '/']);
            if is_whole && self.variable(name, world, context).iter().any(|value| value.text.starts_with(MAYBE_EMPTY)) {
                let key = in_environment(name).map_or_else(|| key(name), str::to_ascii_uppercase);
                self.resolver.edit(world).set(&key, vec![Value::unknown()]);
            }
        }
    }

    /// An array of one item is kept as that item is, and only `+=` tells them apart.
    pub(super) fn mark_as_array(&mut self, name: &str, is_array: bool, world: &mut World) {
        if is_array != self.is_array(name, world) {
            self.define("array", name, if is_array { TRUE } else { FALSE }.into(), world);
        }
    }

    pub(super) fn is_array(&self, name: &str, world: &World) -> bool {
        self.definition("array", name, world).is_some_and(|mark| mark.text == TRUE)
    }

    /// `kind` is `function`, `alias` or `array`.
    pub(super) fn define(&mut self, kind: &str, name: &str, meaning: Value, world: &mut World) {
        self.resolver.edit(world).set(&format!("{kind}:{}", key(name)), vec![meaning]);
    }

    pub(super) fn definition(&self, kind: &str, name: &str, world: &World) -> Option<Value> {
        world.shell.variables.get(&format!("{kind}:{}", key(name)))?.items.first().cloned()
    }
}
