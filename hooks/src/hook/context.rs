//! What every handler is given.

use crate::clients::client::Client;
use crate::clients::event::{Origin, TRIAL_SESSION};
use crate::notices::Notices;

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
    pub fn is_trial(&self) -> bool {
        self.origin.session == TRIAL_SESSION
    }
}
