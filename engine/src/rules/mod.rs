//! Rules as data: their format, the checks on it, and the compiled index in which they are looked up.

pub mod example_host;
pub mod format;
pub mod index;
mod pack;
pub mod patterns;
pub mod prefilter;
mod set;
mod settings;
mod validate;

pub use set::{ActiveGate, RuleSet};
pub use settings::{Setting, Switch};
