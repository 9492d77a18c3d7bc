//! Writing the hook and the slash commands into other programs' files.

pub mod checksum;
pub mod commands;
pub mod dialect;
mod edit;
pub mod git_hook;
pub mod handler;
pub mod hooks;
pub mod plan;
pub mod portable;
pub mod script;
pub mod settings;
pub mod shape;
pub mod subscriptions;
