//! `checkrein replace`

mod check;
mod commit_file;
mod filter;
mod utf16;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use checkrein_engine::binary::graphs::Style;
use clap::ValueEnum;

use super::common::{Graphs, USAGE_ERROR};
use crate::sys::terminal::warn;

#[derive(clap::Args)]
pub struct Arguments {
    /// The text. Without it, standard input is read
    text: Option<OsString>,
    /// With --check, TEXT is a path, and these are more
    #[arg(value_name = "PATH", requires = "check")]
    more: Vec<PathBuf>,
    #[command(flatten)]
    graphs: Graphs,
    /// What the input is
    #[arg(long, value_enum, default_value_t)]
    mode: Mode,
    /// Change these files instead of printing
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "text")]
    in_place: Vec<PathBuf>,
    /// Report each term in files and folders, by default the current one, change nothing, and exit 1 if there is one
    #[arg(long, conflicts_with_all = ["in_place", "mode", "format", "fail_open"])]
    check: bool,
    /// With --check, print the replacements as a unified diff
    #[arg(long, requires = "check", conflicts_with = "json")]
    diff: bool,
    /// Write each replacement in text as a link
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Print result, original, replacements and changed as JSON; with --check, one object for each term
    #[arg(long)]
    json: bool,
    /// On an error, pass the input through and exit 0
    #[arg(long)]
    fail_open: bool,
    /// Accepted for Terraphim's scripts
    #[arg(long, hide = true)]
    role: Option<String>,
    /// Accepted for Terraphim's scripts; matches are always whole words
    #[arg(long, hide = true, value_parser = ["none", "word"])]
    boundary: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Mode {
    #[default]
    Text,
    Command,
    CommitMsg,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Plain,
    Markdown,
    Wiki,
    Html,
}

impl Arguments {
    fn style(&self) -> Style {
        match self.format {
            Format::Plain => Style::Plain,
            Format::Markdown => Style::Markdown,
            Format::Wiki => Style::Wiki,
            Format::Html => Style::Html,
        }
    }

    /// Git is waiting on this, and a failure would cost the commit.
    fn is_git_hook(&self) -> bool {
        self.mode == Mode::CommitMsg && !self.in_place.is_empty()
    }
}

pub fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    if arguments.format != Format::Plain && arguments.mode != Mode::Text {
        warn("--format applies only to --mode text");
        return Ok(USAGE_ERROR.into());
    }
    if arguments.check { check::run(arguments) } else { filter::run(arguments) }
}

/// As for git, a zero byte among this many makes a file binary.
const BINARY_PEEK: usize = 8000;

fn is_binary(bytes: &[u8]) -> bool {
    let has_zero = bytes[..bytes.len().min(BINARY_PEEK)].contains(&0);
    // A PDF may be all text, but has a table of offsets.
    (has_zero && utf16::of(bytes).is_none()) || bytes.starts_with(b"%PDF-")
}

fn warn_of_binary(path: &Path) {
    warn(format_args!(
        "{} is skipped: it is binary, or UTF-16 without a byte order mark; save it as UTF-8 if it is text",
        path.display()
    ));
}
