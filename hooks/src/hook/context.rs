//! What every handler is given.

use checkrein_engine::{Action, ToolCall};

use crate::clients::client::Client;
use crate::clients::event::{Origin, TRIAL_SESSION, ToolRequest};
use crate::notices::Notices;
use crate::sys::machine::Machine;

/// From the hook's command line.
#[derive(Default)]
pub struct Options {
    pub graphs: Vec<String>,
    /// Terraphim's own folders are read when no graph is configured.
    pub for_terraphim: bool,
}

pub struct Context<'a> {
    /// The one that really sent the event.
    pub client: &'static Client,
    pub origin: Origin,
    pub options: &'a Options,
    pub notices: Notices,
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

    pub fn is_trial(&self) -> bool {
        self.origin.session == TRIAL_SESSION
    }
}
