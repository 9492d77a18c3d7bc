//! Adding to what the person is told.

use crate::clients::Outcome;
use crate::state::log;
use crate::sys::terminal::escape_controls;

impl Outcome {
    pub fn tell(&mut self, notice: &str) {
        self.for_user.push(format!("checkrein: {}", escape_controls(&checkrein_engine::redact(notice))));
    }

    /// A fault that the person would otherwise not notice.
    pub fn report(&mut self, event: &str, fault: &str) {
        log::fault(event, fault);
        self.tell(fault);
    }
}
