//! `checkrein check`

use std::process::ExitCode;
use std::{env, io};

use checkrein_engine::Host;
use clap::{ArgGroup, ValueEnum};

use super::common::{Graphs, exit_code};
use crate::commits::breach::Breach;
use crate::commits::judge::CommitJudge;
use crate::commits::repository::Repository;
use crate::sys::machine::Machine;
use crate::sys::terminal::{counted, say, warn};

/// Tells CI that the commits were not found wanting, but could not be checked.
const NOT_CHECKED: u8 = 2;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("what").required(true).args(["range", "staged"])))]
pub struct Arguments {
    /// The commits that HEAD has and BASE lacks, as in origin/main..HEAD
    #[arg(value_name = "BASE..HEAD", value_parser = parse_range)]
    range: Option<Range>,
    /// Check what is staged instead
    #[arg(long)]
    staged: bool,
    #[command(flatten)]
    graphs: Graphs,
    /// How to print the findings [default: github in GitHub Actions, and otherwise text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Print each finding as a line of JSON
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone)]
struct Range {
    base: String,
    head: String,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    /// Annotations for GitHub Actions
    Github,
}

/// With three dots too it means the commits of the right side alone, as it does for `git diff`.
fn parse_range(text: &str) -> Result<Range, String> {
    let ends = text.split_once("...").or_else(|| text.split_once(".."));
    let (base, head) =
        ends.ok_or_else(|| format!("give a range, such as {text}..HEAD, or {text}~..{text} for one commit"))?;
    if base.starts_with('-') || head.starts_with('-') {
        return Err("no commit's name starts with a dash".to_owned());
    }
    let or_head = |name: &str| if name.is_empty() { "HEAD" } else { name }.to_owned();
    Ok(Range { base: or_head(base), head: or_head(head) })
}

impl Arguments {
    fn format(&self) -> Format {
        match self.format {
            Some(format) => format,
            None if self.json => Format::Json,
            None if env::var("GITHUB_ACTIONS").is_ok_and(|value| value == "true") => Format::Github,
            None => Format::Text,
        }
    }
}

pub fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    Ok(check(arguments).unwrap_or_else(|error| {
        warn(error);
        NOT_CHECKED.into()
    }))
}

fn check(arguments: &Arguments) -> io::Result<ExitCode> {
    let repository = Repository::around(Machine::at(None).folder())?;
    let commits = match &arguments.range {
        Some(Range { base, head }) => repository.commits(base, head)?,
        None => vec![repository.staged()],
    };
    let mut judge = CommitJudge::new(&repository, &arguments.graphs.names);
    let mut breaches = Vec::new();
    for commit in &commits {
        breaches.extend(judge.judge(commit)?);
    }
    let checked = if arguments.staged { "what is staged".to_owned() } else { counted(commits.len(), "commit") };
    match print(&breaches, &checked, arguments.format()) {
        // The status must not depend on whether a reader such as `head` has seen enough.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        result => result?,
    }
    for path in judge.untrusted_configs() {
        warn(format_args!("{} is not trusted, so it loosens no rule. See `checkrein trust`.", path.display()));
    }
    let problems = judge.problems();
    problems.iter().for_each(warn);
    let has_failed = breaches.iter().any(Breach::fails);
    Ok(if has_failed || problems.is_empty() { exit_code(!has_failed) } else { NOT_CHECKED.into() })
}

fn print(breaches: &[Breach], checked: &str, format: Format) -> io::Result<()> {
    for breach in breaches {
        match format {
            Format::Text => say!("{}", breach.to_line()),
            Format::Json => say!("{}", serde_json::to_string(breach)?),
            Format::Github => say!("{}", breach.to_annotation()),
        }
    }
    if format != Format::Json {
        let warnings = breaches.iter().filter(|breach| !breach.fails()).count();
        say!("Checked {checked}: {}, {}", counted(breaches.len() - warnings, "finding"), counted(warnings, "warning"));
    }
    Ok(())
}
