//! Judges each program that a call would start, and each of its file operations, by the rules that can apply to it.

#[cfg(feature = "binary")]
mod authorship;
mod checks;
mod disk;
mod effects;
mod evidence;
#[cfg(feature = "binary")]
mod foresight;
#[cfg(feature = "binary")]
mod gate;
mod git_arguments;
mod git_hooks;
mod judge;
mod line;
mod matcher;
mod places;
mod subject;
mod verdict;

#[cfg(feature = "binary")]
pub(crate) use effects::{Target, of_operation as effects_of_operation, of_run as effects_of_run};
#[cfg(feature = "binary")]
pub(crate) use gate::covered_change;
pub use judge::Guard;
pub use verdict::{Finding, Verdict};
#[cfg(feature = "binary")]
pub use {
    authorship::Deed,
    foresight::{Foresight, uncommitted},
};
