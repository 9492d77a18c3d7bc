//! Why something was not copied.

use std::io;

use checkrein_engine::binary::saves::{LARGEST_FILE, readable_size};

use crate::sys::process;

pub enum Gap {
    TooLarge(String),
    OutOfTime,
    /// The fault is in the file, and not in the store.
    Unreadable(String),
    Failed(String),
}

impl From<io::Error> for Gap {
    fn from(error: io::Error) -> Self {
        Gap::Failed(error.to_string())
    }
}

impl std::fmt::Display for Gap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Gap::TooLarge(limit) => write!(f, "past the limit of {limit}"),
            Gap::OutOfTime => f.write_str("there was not enough time"),
            Gap::Unreadable(cause) | Gap::Failed(cause) => f.write_str(cause),
        }
    }
}

impl From<process::Error> for Gap {
    fn from(error: process::Error) -> Self {
        match error {
            process::Error::TimedOut => Gap::OutOfTime,
            process::Error::TooMuchOutput => Gap::TooLarge(readable_size(LARGEST_FILE)),
            other => Gap::Failed(format!("git failed: {other}")),
        }
    }
}
