//! The lists of words in `rules/secrets.toml`, as constants.

include!(concat!(env!("OUT_DIR"), "/secrets.rs"));

pub fn has(list: &[&str], word: &str) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}
