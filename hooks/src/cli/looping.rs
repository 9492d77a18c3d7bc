//! `checkrein loop`

use std::io;
use std::process::ExitCode;

use checkrein_engine::Host;
use jiff::Timestamp;

use super::common::report;
use crate::clients;
use crate::looping::predictor::Link;
use crate::looping::record::{COMPLETION_PHRASE, LOOPS, Loop};
use crate::policy::Policy;
use crate::state::log::Decision;
use crate::sys::http;
use crate::sys::machine::Machine;
use crate::sys::terminal::{escape_block, escape_controls, say, warn};

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Keep this session's agent on a goal until it is met
    Start(Start),
    /// Show this session's loop, or outside a session every loop
    Status(SessionFlag),
    /// End this session's loop
    Cancel(SessionFlag),
}

#[derive(clap::Args)]
pub struct Start {
    /// What the agent is to achieve
    #[arg(required = true)]
    goal: Vec<String>,
    /// Hand back after this many rounds
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    max_iterations: u32,
    #[command(flatten)]
    session: SessionFlag,
    /// An MCP server that predicts your next prompt. It is sent the goal and the agent's messages
    #[arg(long, value_name = "URL")]
    predictor: Option<String>,
    /// The least confidence at which a prediction is used
    #[arg(long, default_value_t = 0.6, value_parser = share, requires = "predictor")]
    threshold: f64,
}

#[derive(clap::Args)]
pub struct SessionFlag {
    /// The client's session, if this is not run from inside it; `checkrein log --json` shows ids
    #[arg(long = "session", value_name = "ID")]
    id: Option<String>,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("write a number from 0 to 1")
}

impl SessionFlag {
    fn find(&self) -> Option<String> {
        self.id.clone().filter(|id| !id.trim().is_empty()).or_else(clients::current_session)
    }

    /// This session's loop, or every loop if there is no session.
    fn loops(&self) -> io::Result<Vec<Loop>> {
        match self.find() {
            Some(session) => Ok(LOOPS.read(&session)?.into_iter().collect()),
            None => every_loop(),
        }
    }
}

fn every_loop() -> io::Result<Vec<Loop>> {
    let mut loops: Vec<Loop> = LOOPS.all()?.into_iter().filter_map(|stored| stored.map_err(warn).ok()).collect();
    loops.sort_by(|a, b| a.started.cmp(&b.started));
    Ok(loops)
}

pub fn run(action: &Subcommand) -> io::Result<ExitCode> {
    let machine = Machine::at(None);
    let policy = Policy::load(machine.path(), &[]);
    report(&policy);
    match action {
        Subcommand::Start(arguments) => start(arguments, &policy, &machine)?,
        Subcommand::Status(session) => status(&session.loops()?)?,
        Subcommand::Cancel(session) => match &session.loops()?[..] {
            [] => say!("There is no loop to cancel."),
            [only] => {
                only.end("cancel", "it was cancelled", &policy)?;
                say!("Cancelled the loop in {}.", only.progress());
            }
            several => {
                status(several)?;
                return Err(io::Error::other("there are several loops; choose one with --session"));
            }
        },
    }
    Ok(ExitCode::SUCCESS)
}

fn start(arguments: &Start, policy: &Policy, machine: &Machine) -> io::Result<()> {
    const LONGEST_GOAL: usize = 100_000;
    let goal = arguments.goal.join(" ").trim().to_owned();
    if goal.is_empty() || goal.len() > LONGEST_GOAL {
        return Err(io::Error::other(format!("the goal must have from 1 to {LONGEST_GOAL} bytes")));
    }
    let session = arguments.session.find().ok_or_else(|| {
        io::Error::other("a loop belongs to one session: start it from inside the client, or name one with --session")
    })?;
    arguments.predictor.as_deref().map(http::check_url).transpose().map_err(io::Error::other)?;
    for old in every_loop()? {
        if old.is_expired() {
            old.end("expired", "it was idle for 24 hours", policy)?;
        } else if old.session == session && old.end("replaced", "a new loop took its place", policy)? {
            say!("This replaces the session's loop, which was in {}.", old.progress());
        }
    }
    let now = Timestamp::now().to_string();
    let link = |url| Link { url, threshold: arguments.threshold, ..Link::default() };
    let mut new = Loop {
        session,
        goal,
        cwd: machine.folder().to_owned(),
        iteration: 1,
        max_iterations: arguments.max_iterations,
        started: now.clone(),
        last_active: now,
        predictor: arguments.predictor.clone().map(link),
        exchanges: Vec::new(),
    };
    LOOPS.update(&new.session, |stored| *stored = Some(new.clone()))?;
    new.log(Decision::Start, "start", &new.goal, false);
    say!(
        "Started a loop of at most {} iterations in session {}. `checkrein loop cancel` ends it.",
        new.max_iterations,
        escape_controls(&new.session)
    );
    connect(&mut new, policy)
}

/// Says what will leave the machine before any of it does.
fn connect(new: &mut Loop, policy: &Policy) -> io::Result<()> {
    let Some(mut predictor) = new.predictor(policy) else {
        say!(
            "It ends when the agent writes the line {COMPLETION_PHRASE} and the gates pass, or when it needs you. The loop sends nothing anywhere."
        );
        return Ok(());
    };
    let (url, variable) = (&predictor.link.url, &predictor.settings.key_env);
    let is_exposed = url.starts_with("http:") && http::check_url(url).is_ok_and(|uri| !http::is_local(&uri));
    say!("Sent to {}{}, with secrets redacted:", escape_controls(url), if is_exposed { ", UNENCRYPTED" } else { "" });
    say!("  the goal, the agent's last message at each stop, its questions, and the names of the tools it used.");
    say!("  No file and no tool output is sent, except as the agent quotes it.");
    if predictor.key.header_value().is_empty() {
        say!("No key is sent, as {variable} is not set.");
    } else {
        say!("The key in {variable} is sent with it, and the client needs that variable too.");
    }
    if let Err(error) = predictor.begin(&new.goal) {
        warn(format_args!(
            "the predictor did not answer ({error}); if it does not at the first stop either, the loop hands back"
        ));
    }
    new.predictor = Some(predictor.link);
    new.save().map(drop)
}

fn status(loops: &[Loop]) -> io::Result<()> {
    if loops.is_empty() {
        say!("There is no loop.");
    }
    for active in loops {
        let state = if active.is_expired() { "expired in" } else { "in" };
        let (session, folder) = (escape_controls(&active.session), escape_controls(&active.cwd));
        say!("Session {session}: {state} {}, in {folder}", active.progress());
        if let Some(Link { url, threshold, .. }) = &active.predictor {
            say!("  Predictor: {}, threshold {threshold}", escape_controls(url));
        }
        say!("  Goal: {}", escape_block(&active.goal, "    ").trim_start());
    }
    Ok(())
}
