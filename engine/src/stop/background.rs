//! Tells a background task that the agent waits for from one that just runs, such as a dev server.

use super::check_kind::CheckKind;
use super::prose::Prose;
use super::runs::{is_viewer, programs, spoken};
use super::signals::{Signal, mark};
use super::{BackgroundTask, Status, Turn};
use crate::command::Command;
use crate::host::Host;
use crate::shell::Invocation;

/// In seconds. A longer sleep only keeps something open.
const LONGEST_PAUSE: f64 = 300.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Lifetime {
    Short,
    Unknown,
    Endless,
}

impl Turn<'_> {
    /// Whether the turn ends only until a background task starts the next.
    pub fn is_waiting(&self, host: &dyn Host) -> bool {
        self.background.iter().any(|task| match task {
            BackgroundTask::Due => true,
            BackgroundTask::Standing => self.says_it_waits(),
            BackgroundTask::Command(text) => match of_command(&Command::new(text, host)) {
                Lifetime::Endless => false,
                // One that has outlived its turn may hang.
                Lifetime::Short if !self.has_only_old_tasks() => true,
                _ => self.says_it_waits(),
            },
        })
    }

    fn has_only_old_tasks(&self) -> bool {
        self.start_of_work().is_some_and(|at| at > 0) && self.calls_of_work().all(|it| it.status != Status::Running)
    }

    fn says_it_waits(&self) -> bool {
        let said = Prose::read(self.final_text);
        let mut closing = said.last_paragraphs(3).iter();
        said.sentences.is_empty()
            || closing.any(|it| it.has(Signal::Awaiting) && !it.marked.has_any(&[Signal::Request, Signal::Listening]))
    }
}

fn of_command(command: &Command<'_>) -> Lifetime {
    let longest = programs(command).map(of_program).max().unwrap_or(Lifetime::Unknown);
    if command.text().contains("while ") { longest.max(Lifetime::Unknown) } else { longest }
}

fn of_program(run: &Invocation) -> Lifetime {
    let text = mark(&spoken(run));
    let is_long_pause = || {
        let seconds = run.arguments.positional().next().and_then(|word| word.trim_end_matches('s').parse::<f64>().ok());
        run.program == "sleep" && seconds.is_none_or(|seconds| seconds > LONGEST_PAUSE)
    };
    let watches = run.words.iter().any(|word| matches!(&*word.text, "--watch" | "--watchAll" | "--ui"));
    // What a viewer or a check is given, as in `echo server` and `pytest server`, is no order to serve.
    let is_plain = CheckKind::of(run).is_some() || is_viewer(run);
    let serves = if is_plain { text.starts_at(Signal::Server, 0) } else { text.has(Signal::Server) };
    if text.starts_at(Signal::ShortLived, 0) {
        Lifetime::Short
    } else if serves || watches {
        Lifetime::Endless
    } else if is_plain && !is_long_pause() {
        Lifetime::Short
    } else {
        Lifetime::Unknown
    }
}
