//! What opencode sends in the person's name.

use crate::history::typed::wording::{NONE, Wording};

pub const WORDING: Wording = Wording {
    notices: &[
        "Continue if you have next steps$",
        "Continue if you have next steps.$",
        "Continue if you have next steps, or stop and ask for clarification",
        "You are a code reviewer. Your job is to review code changes",
        "Please analyze this codebase and create an AGENTS.md file",
        "Create or update `AGENTS.md` for this repository",
    ],
    context: &["The following tool was executed by the user", "Called the Read tool with the following input:"],
    appendices: &["\nCalled the Read tool with the following input:"],
    ..NONE
};
