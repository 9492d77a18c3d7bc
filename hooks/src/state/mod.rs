//! What checkrein keeps in its state folder.

pub mod grants;
pub mod log;
pub mod saves;
pub mod sessions;
pub mod versioned;
