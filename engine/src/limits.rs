//! The bounds on what the engine will read. A command past one is denied, never half judged.

use std::fmt;

pub(crate) const COMMAND_BYTES: usize = 4 << 20;
pub(crate) const NESTING: usize = 100;
pub(crate) const STEPS: usize = 250_000;
pub(crate) const STEPS_PER_PATH: usize = 10;
pub(crate) const EXPANDED_BYTES: usize = 64 << 20;
pub(crate) const BRACE_WORDS: usize = 65_536;

/// A limit that a command went past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    Size,
    Nesting,
    Steps,
    Expansion,
    BraceWords,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Limit::Size => write!(f, "the size limit of {} MiB", COMMAND_BYTES >> 20),
            Limit::Nesting => write!(f, "the nesting limit of {NESTING} levels"),
            Limit::Steps => write!(f, "the work limit of {STEPS} steps"),
            Limit::Expansion => write!(f, "the expansion limit of {} MiB", EXPANDED_BYTES >> 20),
            Limit::BraceWords => write!(f, "the brace expansion limit of {BRACE_WORDS} words"),
        }
    }
}
