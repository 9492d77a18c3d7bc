//! Python's regular expressions as ours, which have no look-around and no references to groups.

mod lookaround;
mod parse;
mod tree;

use super::differences::Differences;
pub use lookaround::Branch;

/// Ways for a text to match, of which any one will do. The expressions carry their flags.
pub fn translate(python: &str, differences: &mut Differences) -> Result<Vec<Branch>, String> {
    let (tree, flags) = parse::parse(&undoubled(python, differences), differences)?;
    Ok(lookaround::split(tree, differences)?.into_iter().map(|branch| branch.with_flags(&flags)).collect())
}

/// `\\s` as `\s`, where a pattern was escaped for YAML. Hookify would look for a backslash.
fn undoubled(pattern: &str, differences: &mut Differences) -> String {
    // In `(/|\\)` and `(\\|/)` the pair is a Windows path's separator.
    let telling = pattern.replace(r"/|\\)", "").replace(r"\\|/", "");
    let is_escape = |rest: &str| rest.starts_with(|it| "sSdDwWbB.()[{}$|*+?^".contains(it));
    let is_doubled_throughout =
        !pattern.replace(r"\\", "").contains('\\') && telling.split(r"\\").skip(1).any(is_escape);
    let single = if is_doubled_throughout {
        pattern.replace(r"\\", r"\")
    } else {
        let classes = [r"\s+", r"\s*", r"\d+", r"\w+", r"\w*"];
        classes.iter().fold(pattern.to_owned(), |pattern, class| {
            let is_after_backslash = pattern.contains(&format!(r"\\{class}"));
            if is_after_backslash { pattern } else { pattern.replace(&format!(r"\{class}"), class) }
        })
    };
    if single != pattern {
        differences.add("hookify takes a doubled backslash as a backslash to look for; it is read as a single one");
    }
    single
}
