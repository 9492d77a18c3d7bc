//! The registry of clients. All that we know of one is in its folder, and no other source names it.
//!
//! The files beside this one are what the folders are made of, and none of them knows the registry.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod droid;
mod gemini;
mod opencode;
mod pi;
mod qwen;

pub mod client;
mod common;
pub mod event;
#[cfg(test)]
mod manual;
mod registrars;
pub mod response;
mod shells;
#[cfg(test)]
mod tests;
pub mod tools;

use client::{Client, Setup};

pub static ALL: &[&Client] = &[
    &claude::CLIENT,
    &codex::CLIENT,
    &gemini::CLIENT,
    &opencode::CLIENT,
    &pi::PI,
    &pi::OMP,
    &qwen::CLIENT,
    &droid::CLIENT,
    &copilot::CLI,
    &copilot::EDITOR,
    &cursor::CLIENT,
];

/// The client that is meant where none is named.
pub static DEFAULT: &Client = &claude::CLIENT;

/// The clients that can be made to call the hook.
pub fn with_hooks() -> impl Iterator<Item = (&'static Client, &'static Setup)> {
    ALL.iter().filter_map(|client| Some((*client, client.setup.as_ref()?)))
}

/// The names of `client`, and of those that have no hooks of their own and run the ones in its folder.
pub fn served_by(client: &'static Client) -> impl Iterator<Item = &'static str> {
    let guests = ALL.iter().filter(|it| it.setup.is_none() && it.project_folder == client.project_folder);
    [client.name].into_iter().chain(guests.map(|it| it.name))
}

/// The session of the client inside which this process runs, if any.
pub fn current_session() -> Option<String> {
    // A client started from inside another inherits that one's variable too, and the first is most often the outer.
    let variables = ALL.iter().rev().flat_map(|client| client.protocol.session_variables);
    variables.filter_map(|name| std::env::var(name).ok()).find(|id| !id.trim().is_empty())
}
