//! The last step before a call goes ahead: keep what it would destroy, and note what it writes.

use std::io;
use std::time::{Duration, Instant};

use checkrein_engine::binary::saves::{FileState, Foresight, Item, Need, Stake};
use checkrein_engine::{Host, ToolCall};

use super::context::Context;
use super::prompt::CHECKPOINT_TIME;
use crate::state::log;
use crate::state::saves::capture::{Capture, worth_saving};
use crate::state::saves::gap::Gap;
use crate::state::saves::record::{Kind, Record};
use crate::state::saves::store::Store;
use crate::state::saves::{checkpoint, journal, prune};
use crate::sys::machine::Machine;
use crate::sys::panics;

/// With the two seconds for asking git, well within the ten that a client waits.
const TIME_LIMIT: Duration = Duration::from_secs(4);

#[derive(Default)]
pub struct Saved {
    pub id: Option<String>,
    /// Something was not saved that a rule would otherwise have stopped the call for.
    pub lacks_work: bool,
    /// It holds more than the files that the call names, which the agent may not expect.
    pub is_news: bool,
}

/// `relied_on` is what must be saved for the call to pass.
pub fn before(
    call: &ToolCall,
    foresight: Foresight,
    relied_on: &[Stake],
    machine: &Machine,
    context: &mut Context,
) -> Saved {
    let Foresight { mut stakes, deeds } = foresight;
    let session = context.origin.session.clone();
    if !deeds.is_empty() {
        // Without it the agent's work only counts as someone else's. A state folder that fails is told of elsewhere.
        _ = journal::append(&session, &deeds);
    }
    stakes.extend_from_slice(relied_on);
    if stakes.is_empty() {
        return Saved::default();
    }
    let result =
        panics::caught(|| save(&call.to_string(), stakes, machine, &session)).map_err(io::Error::other).flatten();
    let (mut saved, failure) =
        result.unwrap_or_else(|error| (Saved { lacks_work: true, ..Saved::default() }, Some(error.into())));
    if let Some(failure) = failure {
        context.notices.report("save", &format!("not all that this call destroys could be saved: {failure}"));
    }
    saved.is_news |= !relied_on.is_empty();
    saved
}

/// Also gives the first failure. A size limit is none: a rule asks about that.
fn save(cause: &str, stakes: Vec<Stake>, machine: &Machine, session: &str) -> io::Result<(Saved, Option<Gap>)> {
    let (store, stakes) = (Store::open()?, worth_saving(stakes));
    let project = machine.real_path(machine.project()).unwrap_or_default();
    let is_unclear = |stake: &Stake| matches!(&stake.item, Item::Unknown(doubt) if doubt.calls_for_checkpoint());
    let mut saved = Saved::default();
    if stakes.iter().any(is_unclear) {
        let snapshot = checkpoint::take(machine, Kind::Snapshot, session, cause, CHECKPOINT_TIME)?;
        saved.id = snapshot.and_then(|it| it.stored).map(|stored| stored.id().to_owned());
    }
    let mut capture = Capture::new(&store, Instant::now() + TIME_LIMIT);
    stakes.iter().for_each(|stake| capture.add(stake, &project));
    let Capture { kept, gaps, .. } = capture;
    saved.lacks_work = gaps.iter().any(|(need, _)| *need >= Need::CopyOrStop);
    if !kept.is_empty() {
        let stored = store.put_record(Record::new(Kind::Save, session, &project, cause, kept))?;
        let is_news =
            |stake: &Stake| stake.need > Need::Nothing && stake.file().is_some_and(|it| it.state != FileState::Named);
        (saved.id, saved.is_news) = (Some(stored.id().to_owned()), stakes.iter().any(is_news));
        if let Err(error) = prune::start_if_due(&store, &stored.record.kept) {
            log::fault("save", &format!("the store could not be pruned: {error}"));
        }
    }
    let failure = gaps.into_iter().find(|(need, gap)| *need > Need::Nothing && !matches!(gap, Gap::TooLarge(_)));
    Ok((saved, failure.map(|(_, gap)| gap)))
}
