//! What Codex CLI sends in the person's name.

use crate::history::typed::wording::{NONE, Wording};

pub const WORDING: Wording = Wording {
    notices: &[
        "A previous agent produced the plan below",
        "Continue working toward the active thread goal",
        "The following is the Codex agent history",
        "Review the code changes against the base branch '…'.",
        "Review the current code changes (staged, unstaged, and untracked files)",
        "Generate a file named AGENTS.md that serves as a contributor guide",
        "Implement the plan.$",
    ],
    context: &[
        "# AGENTS.md instructions\n",
        "# AGENTS.md instructions for /",
        "Warning: apply_patch was requested via",
        "Warning: The maximum number of unified exec processes",
    ],
    has_plain_request_heading: true,
    ..NONE
};
