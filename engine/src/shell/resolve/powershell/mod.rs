//! Walks a PowerShell script without running it, into the same worlds and invocations as bash.
//!
//! What an expression yields is a list of values: none for `$null`, and one for each item of an array. A file is its
//! path, and the files of a listing are one pattern.

mod arguments;
mod cmdlet;
mod commands;
mod dotnet;
mod expressions;
mod files;
mod interpreter;
mod listings;
mod members;
mod processes;
mod statements;
mod variables;
