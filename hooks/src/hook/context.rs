//! What every handler is given.

use checkrein_engine::{Action, ToolCall};

use crate::clients::client::Client;
use crate::clients::event::{Origin, TRIAL_SESSION, ToolRequest};
use crate::notices::Notices;
use crate::state::deliveries::Delivery;
use crate::state::{advice, log};
use crate::sys::machine::Machine;

/// From the hook's command line.
#[derive(Default)]
pub struct Options {
    pub graphs: Vec<String>,
    /// Terraphim's own folders are read when no graph is configured.
    pub for_terraphim: bool,
    /// A hash of the whole of it, which tells one entry in a client's settings from another.
    pub command_line: u64,
}

pub struct Context<'a> {
    /// The one that really sent the event.
    pub client: &'static Client,
    pub origin: Origin,
    pub options: &'a Options,
    pub notices: Notices,
    pub delivery: Delivery,
}

impl Context<'_> {
    /// The machine, as seen from the folder in which `call` runs.
    pub fn machine_for(&self, call: &ToolCall, request: &ToolRequest) -> Machine {
        let machine = Machine::at(self.origin.folder.as_deref());
        match (&request.folder, &call.action) {
            (Some(folder), _) | (_, Action::Shell { folder: Some(folder), .. }) => machine.moved_to(folder),
            _ => machine,
        }
    }

    /// Keeps `lines` for the model until `call` has run, or without one until the next has.
    pub fn tell_later(&self, call: Option<&ToolCall>, new_command: Option<&str>, lines: Vec<String>) {
        if !lines.is_empty()
            && let Err(error) = advice::keep(&self.origin.session, call, new_command, lines)
        {
            log::fault("hook", &format!("a note for the agent could not be kept: {error}"));
        }
    }

    pub fn is_trial(&self) -> bool {
        self.origin.session == TRIAL_SESSION
    }
}
