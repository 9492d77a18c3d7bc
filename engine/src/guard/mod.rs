//! Judges each program that a call would start, and each of its file operations, by the rules that can apply to it.

#[cfg(feature = "binary")]
mod authorship;
mod call_keys;
mod checks;
#[cfg(feature = "binary")]
mod committed;
mod content;
mod disk;
mod effects;
mod evidence;
mod facts;
#[cfg(feature = "binary")]
mod foresight;
mod git_arguments;
mod git_hooks;
mod judge;
mod line;
mod lookup;
mod matcher;
mod places;
#[cfg(feature = "binary")]
mod step;
mod subject;
mod verdict;

#[cfg(feature = "binary")]
pub(crate) use effects::of_run as effects_of_run;
pub use judge::Guard;
#[cfg(feature = "binary")]
pub(crate) use step::{Step, covered, each_step, uncommitted_paths};
pub use verdict::{Finding, Verdict};
#[cfg(feature = "binary")]
pub use {
    authorship::Deed,
    committed::{CommitFinding, CommittedFile},
    foresight::{Foresight, uncommitted},
};
#[cfg(feature = "binary")]
pub(crate) use {
    disk::{git_folder, working_tree},
    evidence::WorkingTree,
};
pub(crate) use {
    effects::Target,
    facts::{exists, text_before},
    line::Line,
    places::Places,
};
