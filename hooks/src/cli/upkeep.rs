//! `checkrein upkeep`: work on the store of saves that a hook starts and does not wait for.

use std::io;
use std::process::ExitCode;
use std::time::Duration;

use crate::state::log;
use crate::state::saves::gap::Gap;
use crate::state::saves::record::Kind;
use crate::state::saves::store::Store;
use crate::state::saves::{checkpoint, prune};
use crate::sys::machine::Machine;

/// Shorter than a prune leaves new content alone.
const TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Arguments {
    /// First take a checkpoint of the current folder's project, for this session
    #[arg(long, value_name = "SESSION")]
    checkpoint: Option<String>,
}

pub fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    let finished = arguments.checkpoint.as_deref().map_or(Ok(()), finish_checkpoint);
    let result = finished.and(Store::open().and_then(|store| prune::prune(&store)));
    // Nobody is there to read an error.
    result.inspect_err(|error| log::fault("upkeep", &error.to_string())).map(|()| ExitCode::SUCCESS)
}

fn finish_checkpoint(session: &str) -> io::Result<()> {
    let checkpoint = checkpoint::take(&Machine::at(None), Kind::Checkpoint, session, "", TIME_LIMIT)?;
    if checkpoint.is_some_and(|it| it.gaps.iter().any(|(_, gap)| matches!(gap, Gap::OutOfTime))) {
        return Err(io::Error::other(format!("a checkpoint took longer than {} seconds", TIME_LIMIT.as_secs())));
    }
    Ok(())
}
