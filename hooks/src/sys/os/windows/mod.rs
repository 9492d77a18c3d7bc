#![expect(unsafe_code, reason = "the standard library has none of these Win32 calls")]

pub mod files;
pub mod names;
pub mod processes;
