//! Runs the commands of `[[check]]` tables.

use std::io::{self, Read, Seek};
use std::time::{Duration, Instant};

use checkrein_engine::Level;
use checkrein_engine::binary::rules::{CommandCheck, DueCheck};

use crate::state::log::Decision;
use crate::sys::process::{self, Error, Streams};
use crate::sys::terminal::escape_block;
use crate::sys::{os_text, text};

/// How much of a failure's output is passed on, from its start and from its end.
const HEAD: usize = 3000;
const TAIL: usize = 1000;
const MOST_REPORTS: usize = 5;

/// Of a run that failed, or of one whose check asks for a report.
pub struct Report {
    pub id: String,
    pub level: Level,
    pub reason: String,
    /// The command and how it ended.
    pub summary: String,
    pub output: String,
}

/// Runs each check in its project, once for each of its files if it takes one. All of them share the longest timeout.
pub fn run(due: &[(String, DueCheck)], session: &str) -> Vec<Report> {
    let last_moment = Instant::now() + Duration::from_secs(CommandCheck::LONGEST_TIMEOUT.into());
    let mut reports = Vec::new();
    for (project, DueCheck { check, files }) in due {
        let present =
            files.iter().map(|file| Some(&**file)).filter(|file| file.is_some_and(|it| os_text::to_path(it).is_file()));
        let files: Vec<_> = if check.when.takes_file() { present.collect() } else { vec![None] };
        let seconds = check.when.timeout.unwrap_or(CommandCheck::USUAL_TIMEOUT);
        for file in files {
            let deadline = last_moment.min(Instant::now() + Duration::from_secs(seconds.into()));
            let (outcome, output) =
                run_once(&check.when, file, project, deadline).unwrap_or_else(|it| (Err(it.into()), String::new()));
            let shown =
                file.map_or("", |file| file.strip_prefix(project).map_or(file, |it| it.trim_start_matches('/')));
            let command = check.when.run.replace(CommandCheck::FILE, &shell_words::quote(shown));
            let ending = match &outcome {
                Ok(()) => "passed".to_owned(),
                Err(Error::Failed { status, .. }) => format!("failed ({status})"),
                Err(Error::TimedOut) if deadline == last_moment => {
                    "was stopped, as the time for all checks was up".to_owned()
                }
                Err(Error::TimedOut) => format!("did not finish in {seconds} seconds, and was stopped"),
                Err(error) => format!("failed: {error}"),
            };
            let decision = if outcome.is_ok() { Decision::Pass } else { Decision::Warn };
            let summary = format!("`{command}` {ending}");
            tracing::info!(
                event = "check",
                decision = decision.name(),
                rule = check.id,
                message = summary,
                cwd = project.as_str(),
                session
            );
            if outcome.is_err() || check.when.report {
                let (id, reason) = (check.id.clone(), check.when.reason.clone());
                reports.push(Report { id, level: check.level, reason, summary, output });
            }
            if reports.len() == MOST_REPORTS || Instant::now() >= last_moment {
                return reports;
            }
        }
    }
    reports
}

/// How it ended, and what it printed to either stream.
fn run_once(
    check: &CommandCheck,
    file: Option<&str>,
    project: &str,
    deadline: Instant,
) -> io::Result<(Result<(), Error>, String)> {
    let script = check.script().map_err(io::Error::other)?;
    let mut command = process::shell(&format!("exec 2>&1\n{script}"))?;
    command.current_dir(os_text::to_path(project));
    command.env("NO_COLOR", "1").env(CommandCheck::FILE_VARIABLE, os_text::to_path(file.unwrap_or("")).as_os_str());
    let mut output = tempfile::tempfile()?;
    let streams = Streams { stdout: Some(output.try_clone()?), ..Streams::default() };
    let outcome = process::run(&mut command, streams, deadline).map(drop);
    let mut bytes = Vec::new();
    output.rewind()?;
    output.read_to_end(&mut bytes)?;
    Ok((outcome, shortened(text::lossy(&bytes).trim_end())))
}

fn shortened(output: &str) -> String {
    if output.len() <= HEAD + TAIL {
        return output.to_owned();
    }
    let (head, tail) = (output.floor_char_boundary(HEAD), output.ceil_char_boundary(output.len() - TAIL));
    format!("{}\n[{} bytes left out]\n{}", &output[..head], tail - head, &output[tail..])
}

impl Report {
    /// The output is indented, so that it cannot pose as our own words.
    pub fn text(&self) -> String {
        let output = escape_block(&self.output.replace('\r', ""), "    ");
        format!("{}.\n{output}", self.summary).trim_end().to_owned()
    }

    /// For the agent.
    pub fn message(&self) -> String {
        let reason = if self.reason.is_empty() { String::new() } else { format!("{} ", self.reason) };
        format!("checkrein check {}: {reason}{}", self.id, self.text())
    }
}
