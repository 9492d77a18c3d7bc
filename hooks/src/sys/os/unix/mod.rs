pub mod files;
pub mod names;
pub mod processes;
