//! Rules as data: their format, the checks on it, and the compiled index in which they are looked up.

mod condition;
mod example;
pub mod example_host;
pub mod format;
pub mod index;
mod pack;
pub mod patterns;
pub mod prefilter;
mod set;
mod settings;
mod steps;
mod validate;
mod validate_steps;
mod values;

pub use set::{Active, RuleSet};
pub use settings::{Setting, Switch};
