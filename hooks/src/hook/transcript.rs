//! Bringing the session's transcript up to the event, before a handler reads it.

use std::thread;
use std::time::{Duration, Instant};

use crate::clients::event::Origin;
use crate::state::{log, transcripts};

const LONGEST_WAIT: Duration = Duration::from_secs(2);

pub fn catch_up(origin: &Origin) {
    if !origin.records.is_empty()
        && let Err(error) = transcripts::append(&origin.session, &origin.records)
    {
        log::fault("hook", &format!("the event could not be added to the session's transcript: {error}"));
    }
    let (Some(path), Some(time)) = (&origin.transcript, origin.is_recorded_by) else { return };
    let started = Instant::now();
    let is_current = || path.metadata().and_then(|file| file.modified()).is_ok_and(|written| written >= time);
    while !is_current() && started.elapsed() < LONGEST_WAIT {
        thread::sleep(Duration::from_millis(10));
    }
}
