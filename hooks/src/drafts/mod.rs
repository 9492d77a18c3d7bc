//! Packs that checkrein writes for the user: from what a repository shows, and from hookify's files.

mod entry;
pub mod hookify;
pub mod starter;
