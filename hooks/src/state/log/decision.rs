//! What a record says was done.

#[derive(Clone, Copy, PartialEq)]
pub enum Decision {
    Deny,
    Ask,
    Warn,
    Rewrite,
    Pass,
    /// The person had given a grant.
    Allowed,
    Push,
    Stop,
    Failure,
    Start,
    Answer,
    End,
    Checkpoint,
    Restore,
    Fault,
}

impl Decision {
    /// In the order of the variants.
    pub const NAMES: [&str; 15] = [
        "deny",
        "ask",
        "warn",
        "rewrite",
        "pass",
        "allowed",
        "push",
        "stop",
        "failure",
        "start",
        "answer",
        "end",
        "checkpoint",
        "restore",
        "fault",
    ];

    /// Those of every call or turn on which nothing stood out.
    const ROUTINE: [Decision; 4] = [Decision::Pass, Decision::Rewrite, Decision::Checkpoint, Decision::Stop];

    /// A call that needed a save stands out, while nearly every checkpoint has one.
    pub fn is_routine(name: &str, has_save: bool) -> bool {
        let is_saved_call = has_save && name != Decision::Checkpoint.name();
        !is_saved_call && Self::ROUTINE.iter().any(|routine| routine.name() == name)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}
