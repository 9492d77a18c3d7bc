//! What Gemini CLI sends in the person's name.

use crate::history::typed::wording::{NONE, Wording};

pub const WORDING: Wording = Wording {
    notices: &[
        "System: Please continue.",
        "System: Potential loop detected",
        "You are an AI agent that brings the power of Gemini",
    ],
    context: &[
        "This is the Gemini CLI. We are setting up the context",
        "Here is the user's editor context",
        "Here is a summary of changes in the user's editor context",
        "I ran the following shell command:\n",
        "I ran the following shell command:…This produced the following result",
    ],
    appendices: &["--- Content from referenced files ---", "\nContent from @"],
    ..NONE
};
