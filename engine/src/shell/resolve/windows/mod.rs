//! What PowerShell, cmd and bash share when they deal with Windows: its programs, command lines, variables and paths.

pub(super) mod command_line;
pub(super) mod equivalent;
pub(super) mod names;
mod paths;
mod shells;
mod tools;
mod variables;
