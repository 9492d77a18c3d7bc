//! What the person is told while the agent works.

use crate::hash::hashed;
use crate::policy::Policy;
use crate::state::log;
use crate::sys::terminal::escape_controls;
use crate::sys::{dirs, files};

#[derive(Default)]
pub struct Notices(Vec<String>);

impl Notices {
    pub fn tell(&mut self, notice: &str) {
        self.add(&checkrein_engine::redact(notice));
    }

    /// A fault that the person would otherwise not notice.
    pub fn report(&mut self, event: &str, fault: &str) {
        log::fault(event, fault);
        self.tell(fault);
    }

    /// What was meant for the model, where that cannot be told.
    pub fn relay(&mut self, context: Vec<String>) {
        self.0.extend(context);
    }

    /// A broken file is named on every call. A project that awaits trust may be meant to stay that
    /// way, so it is named once a session, and whenever a call is stopped.
    pub fn tell_about(&mut self, policy: &Policy, session: &str, is_stopped: bool) {
        const MOST_PROBLEMS: usize = 3;
        policy.problems.iter().take(MOST_PROBLEMS).for_each(|problem| self.add(problem));
        if let Some(more @ 1..) = policy.problems.len().checked_sub(MOST_PROBLEMS) {
            self.add(&format!("and {more} more; `checkrein doctor` lists them"));
        }
        for notice in policy.awaiting_trust.iter().filter(|notice| is_new(session, notice) || is_stopped) {
            self.add(notice);
        }
    }

    pub fn text(&self) -> String {
        self.0.join("\n")
    }

    fn add(&mut self, notice: &str) {
        self.0.push(format!("checkrein: {}", escape_controls(notice)));
    }
}

/// Remembers the last few notices given. If that fails, the notice is merely repeated.
fn is_new(session: &str, notice: &str) -> bool {
    const REMEMBERED: usize = 64;
    let Ok(path) = dirs::cache().map(|folder| folder.join("notices")) else { return true };
    let (mark, seen) = (hashed((session, notice)).to_le_bytes(), std::fs::read(&path).unwrap_or_default());
    let is_new = !seen.as_chunks().0.contains(&mark);
    if is_new {
        _ = files::write_private(&path, &[&mark, &seen[..seen.len().min(REMEMBERED * mark.len())]]);
    }
    is_new
}
