//! Judges the tool calls of coding agents, and rewrites their shell commands.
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
//! All of this is stable. The `binary` feature adds what the `checkrein` binary of the same version
//! needs besides, which may change in any release.

#![cfg_attr(not(feature = "binary"), allow(dead_code, unused_imports, reason = "the judge uses more of the guard"))]
#![cfg_attr(feature = "binary", allow(missing_docs, reason = "the stable interface is checked without it"))]

mod accents;
#[cfg(feature = "binary")]
pub mod binary;
mod call;
mod command;
#[cfg(feature = "binary")]
mod examples;
mod guard;
mod hazard;
#[cfg(feature = "binary")]
mod hints;
#[cfg(feature = "binary")]
mod hook_words;
mod host;
mod in_folder;
#[cfg(feature = "binary")]
mod lexicon;
mod limits;
mod names;
mod options;
mod paths;
mod problem;
#[cfg(feature = "binary")]
mod reach;
mod redact;
mod rules;
mod shell;
mod stakes;
#[cfg(feature = "binary")]
mod stop;
mod table;
mod thesaurus;
#[cfg(feature = "binary")]
mod triggers;
mod wildcard;
mod windows_paths;

pub use call::{Action, FileOperation, Replacement, Syntax, ToolCall};
pub use command::{Command, Run};
pub use guard::{Finding, Guard, Verdict};
pub use host::{FileKind, Host};
pub use problem::Problem;
pub use redact::redact;
pub use rules::format::Level;
pub use thesaurus::{Graph, Replaced, Rewrite, Thesaurus};
