//! A stored record with the version of its format, so that an older checkrein leaves a newer one's alone.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    v: u32,
    #[serde(flatten)]
    record: T,
}

pub enum Unreadable {
    Newer(u32),
    Damaged(serde_json::Error),
}

pub fn encode(record: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    serde_json::to_vec(&Versioned { v: VERSION, record })
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Unreadable> {
    match serde_json::from_slice::<Versioned<IgnoredAny>>(bytes).map_err(Unreadable::Damaged)?.v {
        newer if newer > VERSION => Err(Unreadable::Newer(newer)),
        _ => serde_json::from_slice(bytes).map_err(Unreadable::Damaged),
    }
}
