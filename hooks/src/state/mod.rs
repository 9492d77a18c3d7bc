//! What checkrein keeps in its state folder.

pub mod advice;
pub mod deliveries;
pub mod grants;
pub mod log;
pub mod saves;
pub mod sessions;
pub mod transcripts;
pub mod versioned;
