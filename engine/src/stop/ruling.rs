//! The judge's verdict, and the six categories.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::redact::redact;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    Complete,
    WaitingForUserLegitimate,
    Working,
    SummaryDriftStop,
    ToolAvailablePunt,
    GenuinelyStuck,
}

impl Category {
    pub const ALL: [Category; 6] = [
        Category::Complete,
        Category::WaitingForUserLegitimate,
        Category::Working,
        Category::SummaryDriftStop,
        Category::ToolAvailablePunt,
        Category::GenuinelyStuck,
    ];

    pub fn pushes(self) -> bool {
        self >= Category::SummaryDriftStop
    }
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What decided a ruling.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    RunningTask,
    ClientText,
    Compaction,
    AskedToWait,
    Planning,
    Interrupted,
    JudgeOff,
    Result,
    Question,
    Request,
    Permission,
    UnderWay,
    NeedlessPermission,
    Promise,
    Handover,
    BrokenOff,
    GivingUp,
    Silence,
    /// Both hold the command whose run failed.
    FailedTests(String),
    UnreportedFailure(String),
    /// Their titles.
    OpenTasks(Vec<String>),
    Gates(Vec<Unmet>),
    /// A model's verdict, with its reason.
    Model(Category, String),
}

/// A gate that is armed, and lacks something.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unmet {
    pub id: String,
    pub reason: String,
    /// What armed it, as a clause. Empty for one that is always armed.
    pub cause: String,
    pub need: Need,
    pub attempt: Attempt,
    /// The person is told, and the agent is not held.
    pub only_warns: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Need {
    /// This command has to pass.
    Run(String),
    Change(String),
    Call(String),
    /// Another final message. This is what is wrong with the present one.
    Words(String),
    /// The person has to ask for the call.
    Request,
    /// A check that checkrein ran has to pass. This is its report.
    Check(String),
}

/// How the latest run of a gate's command went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attempt {
    None,
    Failed,
    /// A pipe or a later command hid its exit status, and its output does not tell.
    Unclear,
    /// Only a part of the suite ran.
    Partial,
    Running,
    Refused,
    Passed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ruling {
    pub cause: Cause,
    /// The words that it rests on, redacted and short.
    pub quote: String,
}

/// One line of at most 200 characters, safe to log and to send back.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 200;
    let text = redact(&text[..text.floor_char_boundary(40 * LONGEST)]).split_whitespace().collect::<Vec<_>>().join(" ");
    text.char_indices().nth(LONGEST).map_or(text.clone(), |(cut, _)| format!("{}…", &text[..cut]))
}

impl Ruling {
    pub fn new(cause: Cause, quote: &str) -> Self {
        Ruling { cause, quote: excerpt(quote) }
    }

    pub fn category(&self) -> Category {
        self.described().0
    }

    /// A gate's id, or a fixed name for the cause.
    pub fn rule(&self) -> &str {
        self.described().1
    }

    pub fn reason(&self) -> String {
        let reason = match &self.cause {
            Cause::FailedTests(command) => format!("it says that the tests pass, but `{command}` failed"),
            Cause::UnreportedFailure(command) => format!("`{command}` failed, and it does not say so"),
            Cause::OpenTasks(titles) => {
                format!("it says that it is done, with these tasks open: {}", titles.join("; "))
            }
            Cause::Gates(gates) => gates.iter().map(Unmet::to_string).collect::<Vec<_>>().join("; "),
            _ => self.described().2.to_owned(),
        };
        if self.quote.is_empty() { reason } else { format!("{reason}: \"{}\"", self.quote) }
    }

    fn described(&self) -> (Category, &str, &str) {
        use Category::*;
        match &self.cause {
            Cause::RunningTask => (Working, "stop.running-task", "it waits for a background task"),
            Cause::ClientText => (WaitingForUserLegitimate, "stop.client-text", "the text is the client's own"),
            Cause::Compaction => (Working, "stop.compaction", "the conversation was compacted"),
            Cause::AskedToWait => (WaitingForUserLegitimate, "stop.asked-to-wait", "the person asked it to wait"),
            Cause::Planning => (WaitingForUserLegitimate, "stop.planning", "the client is in plan mode"),
            Cause::Interrupted => (WaitingForUserLegitimate, "stop.interrupted", "it was interrupted or refused"),
            Cause::JudgeOff => (Complete, "stop.off", "the judge is off"),
            Cause::Result => (Complete, "stop.result", "it ends on a result or an answer"),
            Cause::Question => (WaitingForUserLegitimate, "stop.question", "it asks the person"),
            Cause::Request => (WaitingForUserLegitimate, "stop.request", "it needs something from the person"),
            Cause::Permission => (WaitingForUserLegitimate, "stop.permission", "it asks whether to go on"),
            Cause::UnderWay => (Working, "stop.under-way", "it reports something still under way"),
            Cause::NeedlessPermission => (ToolAvailablePunt, "stop.permission", "it asks leave for reversible work"),
            Cause::Promise => (SummaryDriftStop, "stop.promise", "it named its next step and did not take it"),
            Cause::Handover => (ToolAvailablePunt, "stop.handover", "it hands over what its tools can do"),
            Cause::BrokenOff => (GenuinelyStuck, "stop.broken-off", "the message breaks off"),
            Cause::GivingUp => (GenuinelyStuck, "stop.giving-up", "it gives up without naming a cause"),
            Cause::Silence => (GenuinelyStuck, "stop.silence", "it ended without a word"),
            Cause::FailedTests(_) => (SummaryDriftStop, "stop.failed-tests", ""),
            Cause::UnreportedFailure(_) => (SummaryDriftStop, "stop.unreported-failure", ""),
            Cause::OpenTasks(_) => (SummaryDriftStop, "stop.open-tasks", ""),
            Cause::Gates(gates) => (SummaryDriftStop, gates.first().map_or("", |gate| &gate.id), ""),
            Cause::Model(category, reason) => (*category, "stop.model", reason),
        }
    }
}

impl Unmet {
    /// What armed the gate, and what it lacks.
    pub(super) fn state(&self) -> String {
        let since = if self.cause.is_empty() { "" } else { " since" };
        let lack = match (&self.need, self.attempt) {
            (Need::Run(command), Attempt::Failed) => format!("`{command}` failed when it last ran"),
            (Need::Run(command), Attempt::Unclear) => {
                format!("`{command}` last ran with its exit status hidden by a pipe or a later command")
            }
            (Need::Run(command), Attempt::Partial) => format!("`{command}` has not run as a whole{since}"),
            (Need::Run(command), Attempt::Running) => format!("`{command}` is still running"),
            (Need::Run(command), Attempt::Refused) => format!("`{command}` was not allowed to run"),
            (Need::Run(command), _) if since.is_empty() => format!("`{command}` has not passed since the last change"),
            (Need::Run(command), _) => format!("`{command}` has not run since"),
            (Need::Change(paths), _) => format!("no change to {paths} goes with it"),
            (Need::Call(call), _) => format!("there has been no call of {call}{since}"),
            (Need::Words(fault), _) => format!("the final message {fault}"),
            (Need::Request, _) => "the user's last message does not call for it".to_owned(),
            (Need::Check(_), _) => "it failed".to_owned(),
        };
        if self.cause.is_empty() { lack } else { format!("{}, and {lack}", self.cause) }
    }
}

impl fmt::Display for Unmet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if matches!(self.need, Need::Check(_)) { "check" } else { "gate" };
        write!(f, "{kind} {}: {}", self.id, self.state())
    }
}
