//! One-time passes that the person gives with `checkrein allow`.

use std::path::PathBuf;
use std::{fs, io};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::policy::cache::hex;
use crate::sys::{dirs, files};

pub const LIFETIME: SignedDuration = SignedDuration::from_mins(5);

#[derive(Serialize, Deserialize)]
struct Grant {
    v: u32,
    /// Seconds since 1970.
    expires: i64,
}

/// Names one exact command in one folder. The log holds this, since its copy of the command is redacted.
pub fn digest(folder: &str, command: &str) -> String {
    hex(&Sha256::new().chain_update(folder).chain_update([0]).chain_update(command).finalize()[..16])
}

fn path(digest: &str) -> io::Result<PathBuf> {
    let is_digest = !digest.is_empty() && digest.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_digest {
        Ok(dirs::state()?.join("allow").join(digest))
    } else {
        Err(io::Error::other("the log record is damaged"))
    }
}

pub fn give(digest: &str) -> io::Result<()> {
    files::write_private(
        &path(digest)?,
        &[&serde_json::to_vec(&Grant { v: 1, expires: (Timestamp::now() + LIFETIME).as_second() })?],
    )
}

/// Uses up the grant for `digest`, if there is a live one. Of two racing hooks only one can remove the file.
pub fn take(digest: &str) -> bool {
    let taken = path(digest).and_then(|path| {
        let grant: Grant = serde_json::from_slice(&fs::read(&path)?)?;
        fs::remove_file(path).map(|()| grant)
    });
    taken.is_ok_and(|grant| grant.expires >= Timestamp::now().as_second())
}
