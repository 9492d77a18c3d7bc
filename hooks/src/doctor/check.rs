//! What `doctor` reports.

#[derive(PartialEq)]
pub enum Check {
    Fine(String),
    /// Worth knowing, and may be as the person wants it.
    Note(String),
    Problem {
        cause: String,
        fix: String,
    },
}

pub fn problem(cause: impl ToString, fix: impl ToString) -> Check {
    Check::Problem { cause: cause.to_string(), fix: fix.to_string() }
}

/// About one client.
#[derive(Default)]
pub struct Findings {
    /// The person has given this client the hook, whether or not it works.
    pub is_set_up: bool,
    pub checks: Vec<Check>,
}
