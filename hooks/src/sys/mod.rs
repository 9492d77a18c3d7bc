//! Files, processes, folders and start-up: all that depends on the operating system.

pub mod checkouts;
pub mod dirs;
pub mod files;
pub mod git;
pub mod git_files;
pub mod http;
mod letter_case;
pub mod machine;
pub mod nodes;
pub mod os;
pub mod os_text;
pub mod panics;
pub mod process;
mod start;
pub mod terminal;
pub mod text;
