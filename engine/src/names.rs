//! The lists in `rules/names.toml` and the folders in `rules/places.toml`, as constants.

/// A folder that a path in a rule can start with, as `{name}`.
pub struct Place {
    pub name: &'static str,
    /// Moves the base folder.
    pub variable: &'static str,
    /// The base folder's usual path from home.
    pub usual: &'static str,
    /// The path from the base folder.
    pub below: &'static str,
}

include!(concat!(env!("OUT_DIR"), "/names.rs"));
