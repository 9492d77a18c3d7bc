//! What the person is told about their configuration while the agent works.

use crate::policy::Policy;
use crate::policy::cache;
use crate::sys::terminal::escape_controls;
use crate::sys::{dirs, files};

/// A broken file is named on every call. A project that awaits trust may be meant to stay that
/// way, so it is named once a session, and whenever a call is stopped.
pub fn for_user(policy: &Policy, session: &str, is_stopped: bool) -> Vec<String> {
    const MOST_PROBLEMS: usize = 3;
    let mut notices: Vec<String> = policy.problems.iter().take(MOST_PROBLEMS).cloned().collect();
    if let Some(more @ 1..) = policy.problems.len().checked_sub(MOST_PROBLEMS) {
        notices.push(format!("and {more} more; `checkrein doctor` lists them"));
    }
    notices.extend(policy.awaiting_trust.iter().filter(|notice| is_new(session, notice) || is_stopped).cloned());
    notices.iter().map(|notice| format!("checkrein: {}", escape_controls(notice))).collect()
}

/// Remembers the last few notices given. If that fails, the notice is merely repeated.
fn is_new(session: &str, notice: &str) -> bool {
    const REMEMBERED: usize = 64;
    let Ok(path) = dirs::cache().map(|folder| folder.join("notices")) else { return true };
    let (mark, seen) = (cache::hashed((session, notice)).to_le_bytes(), std::fs::read(&path).unwrap_or_default());
    let is_new = !seen.as_chunks().0.contains(&mark);
    if is_new {
        _ = files::write_private(&path, &[&mark, &seen[..seen.len().min(REMEMBERED * mark.len())]]);
    }
    is_new
}
