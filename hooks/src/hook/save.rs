//! The last step before a call goes ahead: keep what it would destroy, and note what it writes.

use std::io;
use std::time::{Duration, Instant};

use checkrein_engine::binary::saves::{FileState, Foresight, Need, Stake};
use checkrein_engine::binary::text::RedactedCommand;
use checkrein_engine::{Host, ToolCall};

use super::context::Context;
use crate::state::log;
use crate::state::saves::capture::{Capture, trees_to_checkpoint, worth_saving};
use crate::state::saves::gap::Gap;
use crate::state::saves::record::{Kind, LONGEST_CAUSE, Record};
use crate::state::saves::store::Store;
use crate::state::saves::{checkpoint, journal, prune};
use crate::sys::machine::Machine;
use crate::sys::panics;

/// With the two seconds for asking git, these are within the ten that a client waits.
const TIME_LIMIT: Duration = Duration::from_secs(4);
const CHECKPOINTS_TIME: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Saved {
    pub id: Option<String>,
    /// Something was not saved that a rule would otherwise have stopped the call for.
    pub lacks_work: bool,
    /// It holds all that was at stake, and more than the files that the call names, which the agent may not expect.
    pub is_news: bool,
}

/// The call as a save's record has it.
pub fn cause(call: &ToolCall, with_arguments: bool) -> String {
    RedactedCommand::new(&log::call(call, with_arguments), LONGEST_CAUSE).text
}

/// `relied_on` is what must be saved for the call to pass.
pub fn before(
    cause: impl FnOnce() -> String,
    foresee: impl FnOnce() -> Foresight,
    relied_on: &[Stake],
    machine: &Machine,
    context: &mut Context,
) -> Saved {
    let session = &context.origin.session;
    let note_and_save = || {
        let Foresight { mut stakes, deeds } = foresee();
        if !deeds.is_empty() {
            // Without it the agent's work only counts as someone else's.
            _ = journal::append(session, deeds);
        }
        stakes.extend_from_slice(relied_on);
        if stakes.is_empty() {
            Ok(Default::default())
        } else {
            save(&cause(), stakes, !relied_on.is_empty(), machine, session)
        }
    };
    // A fault here must not cost the verdict.
    let (saved, failure) = match panics::caught(note_and_save).map_err(io::Error::other).flatten() {
        Ok(result) => result,
        Err(error) => (Saved { lacks_work: true, ..Saved::default() }, Some(error.into())),
    };
    if let Some(failure) = failure {
        context.notices.report("save", &format!("not all that this call destroys could be saved: {failure}"));
    }
    saved
}

/// Also gives the first failure. A size limit is none: a rule asks about that.
fn save(
    cause: &str,
    stakes: Vec<Stake>,
    is_relied_on: bool,
    machine: &Machine,
    session: &str,
) -> io::Result<(Saved, Option<Gap>)> {
    let (store, stakes) = (Store::open()?, worth_saving(stakes));
    let project = machine.real_path(machine.project()).unwrap_or_default();
    let (mut saved, mut is_late) = (Saved::default(), false);
    let deadline = Instant::now() + CHECKPOINTS_TIME;
    for tree in trees_to_checkpoint(&stakes, &project) {
        let other = (tree != project).then(|| Machine::of_project(tree));
        let time = deadline.saturating_duration_since(Instant::now());
        let Some(snapshot) = checkpoint::take(other.as_ref().unwrap_or(machine), Kind::Snapshot, session, cause, time)?
        else {
            continue;
        };
        is_late |= snapshot.gaps.iter().any(|(_, gap)| matches!(gap, Gap::OutOfTime));
        saved.id = saved.id.or(snapshot.stored.map(|stored| stored.id().to_owned()));
    }
    let mut capture = Capture::new(&store, Instant::now() + TIME_LIMIT);
    stakes.iter().for_each(|stake| capture.add(stake, &project));
    let Capture { kept, gaps, .. } = capture;
    saved.lacks_work = gaps.iter().any(|(need, _)| *need >= Need::CopyOrStop);
    if !kept.is_empty() {
        let stored = store.put_record(Record::new(Kind::Save, session, &project, cause, kept))?;
        let is_news =
            |stake: &Stake| stake.need > Need::Nothing && stake.file().is_some_and(|it| it.state != FileState::Named);
        let is_whole = gaps.iter().all(|(need, _)| *need == Need::Nothing);
        saved.is_news = is_whole && (is_relied_on || stakes.iter().any(is_news));
        saved.id = Some(stored.id().to_owned());
        if let Err(error) = prune::start_if_due(&store, &stored.record.kept) {
            log::fault("save", &format!("the store could not be pruned: {error}"));
        }
    }
    let failure = gaps.into_iter().find(|(need, gap)| *need > Need::Nothing && !matches!(gap, Gap::TooLarge(_)));
    Ok((saved, failure.map(|(_, gap)| gap).or(is_late.then_some(Gap::OutOfTime))))
}
