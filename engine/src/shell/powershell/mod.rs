//! PowerShell's syntax: text to a tree.
//!
//! tree-sitter-powershell 0.26 finds errors in `git checkout -- .` and `git log --format=%h`, and is 0.9 MB of C tables.
//! This parser never gives up: it notes the first error and reads on, so that a form it does not know hides nothing.

pub mod ast;
mod command;
mod expression;
mod outline;
mod parser;
mod shape;
mod statement;
mod string;

pub use outline::{WrittenCommand, is_only_bash, written_commands};
pub use parser::parse;
pub use shape::shape;
