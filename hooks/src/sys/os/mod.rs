//! All that differs between Unix and Windows. Both modules have the same items.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::{files::*, names::*, processes::*};
#[cfg(windows)]
pub use windows::{files::*, names::*, processes::*};

/// What changes whenever a file does. The times are in seconds and nanoseconds.
#[derive(Hash)]
pub struct FileVersion {
    pub inode: u64,
    pub length: u64,
    pub modified: (i64, i64),
    /// On Unix this cannot be set back, as the modification time can.
    pub changed: (i64, i64),
}
