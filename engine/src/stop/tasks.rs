//! A claim to be done, against the agent's own task list.

use super::prose::Prose;
use super::ruling::{Cause, Ruling, excerpt};
use super::signals::Signal;
use super::{Status, Turn};
use crate::call::{Action, Task};

/// Agents forget to tick what they have done, so a task counts only if no other call has followed its listing.
pub fn untouched(said: &Prose<'_>, turn: &Turn<'_>) -> Option<Ruling> {
    const MOST_NAMED: usize = 5;
    let claim = said.claim(Signal::AllDone).filter(|_| !said.has(Signal::Remaining))?;
    let (mut list, mut has_worked_on_list) = (Vec::<Task>::new(), false);
    for record in turn.calls().filter(|record| !matches!(record.status, Status::Refused | Status::Failed)) {
        match &record.call.action {
            Action::Tasks { tasks, is_whole: true } => list.clone_from(tasks),
            Action::Tasks { tasks, .. } => {
                for task in tasks {
                    match list.iter_mut().find(|known| known.id == task.id) {
                        Some(known) => known.is_open = task.is_open,
                        // An update without a title is about a task from an earlier turn.
                        None => list.extend((!task.title.is_empty()).then(|| task.clone())),
                    }
                }
            }
            _ => has_worked_on_list |= !list.is_empty(),
        }
    }
    let open: Vec<_> = list.iter().filter(|task| task.is_open).take(MOST_NAMED).map(|it| excerpt(&it.title)).collect();
    (!open.is_empty() && !has_worked_on_list).then(|| Ruling::new(Cause::OpenTasks(open), claim.text))
}
