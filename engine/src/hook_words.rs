//! Whether a piece of a client's settings may be about its hooks, when the rest of the file is not known.

use crate::names::{HOOK_SWITCHES, HOOK_VARIABLES};
use crate::wildcard::matches;

/// What a hook's entry is made of.
const ENTRY_WORDS: [&str; 9] =
    ["*hook*", "checkrein", "matcher", "type", "command", "args", "timeout", "async", "onfailure"];

pub fn may_concern_hooks(text: &str) -> bool {
    let switch_keys = || HOOK_SWITCHES.iter().filter_map(|path| path.rsplit('.').next());
    text.split(|character: char| !character.is_alphanumeric() && character != '_').any(|word| {
        ENTRY_WORDS.iter().any(|pattern| matches(pattern, &word.to_lowercase()))
            || HOOK_VARIABLES.iter().copied().chain(switch_keys()).any(|pattern| matches(pattern, word))
    })
}
