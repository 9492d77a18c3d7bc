//! Build output and caches, known by the names in `rules/names.toml`.

use crate::names::{BUILD_OUTPUT, CACHES, DATA, LOGS};
use crate::paths;

/// A name in a list is whole, has one `*`, or is several whole folders such as `pkg/mod`.
fn is_in(list: &[&str], path: &str) -> bool {
    let name = paths::file_name(path);
    list.iter().any(|pattern| match pattern.split_once('*') {
        Some((head, tail)) => name.strip_prefix(head).is_some_and(|rest| rest.ends_with(tail)),
        None => path.strip_suffix(pattern).is_some_and(|above| above.ends_with('/')),
    })
}

pub fn is_cache(path: &str) -> bool {
    is_in(CACHES, path)
}

/// Whether `path` is a cache or is in one that lies below `top`.
pub fn is_in_cache(path: &str, top: &str) -> bool {
    paths::ancestors(path).take_while(|above| !paths::is_within(top, above)).any(is_cache)
}

/// True only of what git ignores or does not manage: a project may write its own `build` folder by hand.
pub fn is_build_output(path: &str) -> bool {
    is_in(BUILD_OUTPUT, path)
}

/// What is kept although it lies in build output.
pub fn is_data(path: &str) -> bool {
    is_in(DATA, path)
}

pub fn is_log(path: &str) -> bool {
    is_in(LOGS, path)
}
