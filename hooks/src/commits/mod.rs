//! Holding commits, and what is staged, to the rules and graphs.

pub mod breach;
mod changes;
pub mod judge;
pub mod repository;
