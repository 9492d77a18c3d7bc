//! A program's words, environment and folder, before its arguments are read.

use std::rc::Rc;

use crate::shell::invocation::Invocation;
use crate::shell::state::{Environment, Shell};
use crate::shell::value::Value;

/// A program about to start.
#[derive(Clone)]
pub(super) struct Child {
    /// Never empty when it is launched.
    pub words: Vec<Value>,
    pub environment: Environment,
    pub folder: String,
}

impl Child {
    /// A child of `parent` that inherits its environment and folder.
    pub fn by(parent: &Invocation, words: Vec<Value>) -> Child {
        Child { words, environment: Rc::clone(&parent.environment), folder: parent.folder.clone() }
    }

    /// A child of `shell`.
    pub fn of(shell: &Shell, words: Vec<Value>) -> Child {
        Child { words, environment: Rc::clone(&shell.environment), folder: shell.folder.clone() }
    }

    /// The shell that this child would be, with its words as the positional parameters.
    pub fn into_shell(self) -> Shell {
        Shell {
            positional: self.words.iter().map(Value::detached).collect(),
            ..Shell::started(self.folder, &self.environment)
        }
    }
}
