//! The fixed wording by which injected text is known.

/// Starts of lines that only a template has. The first is in every slash command that checkrein installs.
pub const TEMPLATE_LINES: &[&str] =
    &["<!-- checkrein -->", "<!-- OMO_INTERNAL", "[SYSTEM DIRECTIVE:", "Base directory for this skill:"];

/// Where a plugin of ours adds them, the arguments of checkrein's own commands follow this line.
pub const OWN_ARGUMENTS: &str = "\n<!-- arguments -->";

/// The sentences with which one client's own messages start. `…` stands for any text, and a final `$` for the end.
pub struct Wording {
    /// The agent answers these.
    pub notices: &'static [&'static str],
    pub context: &'static [&'static str],
    /// What follows one of these, anywhere, was attached by the client.
    pub appendices: &'static [&'static str],
    /// For notices and context that no start tells.
    pub is_notice: fn(&str) -> bool,
    pub is_context: fn(&str) -> bool,
    /// Whether a stop hook's feedback may follow its label on the same line.
    pub has_inline_feedback: bool,
    /// Whether `## My request:` counts without a name, and without another heading before it.
    pub has_plain_request_heading: bool,
}

pub const NONE: Wording = Wording {
    notices: &[],
    context: &[],
    appendices: &[],
    is_notice: |_| false,
    is_context: |_| false,
    has_inline_feedback: false,
    has_plain_request_heading: false,
};

/// Markup, and what plugins and front ends send through any client.
pub const COMMON: Wording = Wording {
    notices: &[
        "<task-notification",
        "<bash-notification",
        "<agent-notification",
        "<subagent_notification",
        "<teammate-message",
        "<agent-message",
        "<cross-session",
        "<scheduled-task",
        "<pty_exited",
        "<pty_output",
        "<<autonomous-loop",
        "[Cross-session ",
        "[cross-session ",
        "[restore checkpointed session",
        "[session recovered",
        "[SYSTEM NOTIFICATION",
        "[SYSTEM DIRECTIVE",
        "[SYSTEM REMINDER",
        "[BACKGROUND TASK",
        "[Subagent ",
        "Implement the following plan:\n\n",
        "PLEASE IMPLEMENT THIS PLAN:",
        "Analyze this development session transcript and generate",
        "You are generating a short conversation title",
        "Your task is to create a detailed summary of the conversation",
        "Hello memory agent",
    ],
    context: &[
        "# AGENTS.md instructions…\n<INSTRUCTIONS>",
        "[Image: source: …]$",
        "[Image: original …]$",
        "[Image source: …]$",
    ],
    ..NONE
};

pub const SUMMARIES: &[&str] = &[
    "This session is being continued from a previous conversation",
    "Another language model started to solve this problem",
    "The conversation history before this point was compacted",
    "<state_snapshot",
];

pub const INTERRUPTIONS: &[&str] = &["[Request interrupted", "<turn_aborted"];

/// When an editor has put its state first, the person's words follow a line `## My request for NAME:`.
pub const REQUEST_HEADING: &str = "## My request";

/// Without a request after it, such a message is only the editor's state.
pub const EDITOR_HEADINGS: &[&str] = &[
    "# Context from my IDE setup:",
    "# Files mentioned by the user:",
    "# In app browser:",
    "# Chrome tabs:",
    "# Browser comments:",
    "# Response annotations:",
];

/// A plugin's instructions that start so reach to the last rule, and the person's words follow that.
pub const PREAMBLES: &[&str] = &["[search-mode]", "[analyze-mode]", "[ultrawork-mode]", "<ultrawork-mode>"];

/// A client may put what was typed during a turn in an element, between one of these and instructions of its own.
pub const STEERING: &[&str] = &["User steering update:\n<user_input>", "User hints:\n<user_input>"];

pub const PLACEHOLDERS: &[&str] =
    &["[Image #", "[Image: source: ", "[Image 1", "[Pasted text #", "[Pasted Content ", "[Pasted ~"];
