//! Copies of what calls destroy, and checkpoints, so that `undo` can put them back. `docs/undo.md` has the format.

pub mod capture;
pub mod checkpoint;
mod commits;
pub mod gap;
pub mod journal;
pub mod own_work;
pub mod prune;
pub mod record;
pub mod restore;
pub mod store;
mod tips;
