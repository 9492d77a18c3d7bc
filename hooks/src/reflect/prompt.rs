//! The instructions for the agent that reads the corpus.

use std::path::Path;

use crate::sys::terminal::escape_controls;

pub fn text(corpus: &Path, reports: &Path, rules: &Path) -> String {
    let shown = |path: &Path| escape_controls(&path.to_string_lossy());
    // One pass, so that no path is taken for a placeholder.
    let fill = |piece: &str| match piece {
        "corpus" => shown(corpus),
        "reports" => shown(reports),
        "config" => shown(rules),
        text => text.to_owned(),
    };
    include_str!("prompt.md").split("%%").map(fill).collect()
}
