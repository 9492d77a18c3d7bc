//! Judges and rewrites the shell commands of coding agents.
//!
//! The engine is pure: text in, verdict out. It never runs the command, and asks for any fact
//! about the machine through a [`Host`].
//!
//! ```
//! use checkrein_engine::{Command, Graph, Guard, Host, Level, Thesaurus};
//!
//! struct Project;
//! impl Host for Project {
//!     fn folder(&self) -> &str { "/home/dev/project" }
//! }
//!
//! let command = Command::new("git commit -anm wip", &Project);
//! assert_eq!(Guard::default().judge(&command).level(), Some(Level::Deny));
//!
//! let mut graph = Graph::default();
//! graph.add_starter("bun");
//! let rewrite = Thesaurus::new(&graph).rewrite(&Command::new("cd web && npm install", &Project));
//! assert_eq!(rewrite.unwrap().command.text(), "cd web && bun install");
//! ```
//!
//! What this documentation shows is the stable interface. Items hidden from it, and the
//! `binary` feature, serve the `checkrein` binary of the same version and may change in any release.

#![cfg_attr(not(feature = "binary"), allow(dead_code, unused_imports, reason = "the judge uses more of the guard"))]

mod accents;
mod command;
mod guard;
mod host;
#[cfg(any(test, feature = "binary"))]
#[doc(hidden)]
pub mod judge;
#[cfg(any(test, feature = "binary"))]
#[doc(hidden)]
pub mod lexicon;
mod limits;
mod options;
mod paths;
mod problem;
mod redact;
mod shell;
mod table;
mod thesaurus;
mod wildcard;

pub use command::{Command, Run};
pub use guard::{Finding, Guard, Level, Verdict};
pub use host::{FileKind, Host};
pub use problem::Problem;
pub use redact::redact;
pub use thesaurus::{Graph, Replaced, Rewrite, Thesaurus};

#[doc(hidden)]
pub mod internal {
    pub use crate::accents::composed;
    pub use crate::guard::{About, Setting, Switch};
    pub use crate::problem::unknown;
    #[cfg(feature = "binary")]
    pub use crate::redact::{prose::redact_prose, redact_json};
    pub use crate::shell::outline;
    pub use crate::thesaurus::{Concept, Scope, Style};

    /// Differs between any two builds whose compiled rules or graphs could.
    pub const BUILD: &str = env!("CHECKREIN_BUILD");
}
