//! The options of `checkrein replace`.

use std::ffi::OsString;
use std::path::PathBuf;

use checkrein_engine::binary::graphs::Style;
use clap::ValueEnum;

use crate::cli::common::Graphs;

#[derive(clap::Args)]
pub struct Arguments {
    /// The text. Without it, standard input is read
    pub text: Option<OsString>,
    /// With --check, TEXT is a path, and these are more
    #[arg(value_name = "PATH", requires = "check")]
    pub more: Vec<PathBuf>,
    #[command(flatten)]
    pub graphs: Graphs,
    /// What the input is
    #[arg(long, value_enum, default_value_t)]
    pub mode: Mode,
    /// Change these files instead of printing
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "text")]
    pub in_place: Vec<PathBuf>,
    /// Report each term in files and folders, by default the current one, change nothing, and exit 1 if there is one
    #[arg(long, conflicts_with_all = ["in_place", "mode", "format", "fail_open"])]
    pub check: bool,
    /// With --check, print the replacements as a unified diff
    #[arg(long, requires = "check", conflicts_with = "json")]
    pub diff: bool,
    /// Write each replacement in text as a link
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Print result, original, replacements and changed as JSON; with --check, one object for each term
    #[arg(long)]
    pub json: bool,
    /// On an error, pass the input through and exit 0
    #[arg(long)]
    pub fail_open: bool,
    /// Accepted for Terraphim's scripts
    #[arg(long, hide = true)]
    pub role: Option<String>,
    /// Accepted for Terraphim's scripts; matches are always whole words
    #[arg(long, hide = true, value_parser = ["none", "word"])]
    pub boundary: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Mode {
    #[default]
    Text,
    Command,
    CommitMsg,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Plain,
    Markdown,
    Wiki,
    Html,
}

impl Arguments {
    pub fn style(&self) -> Style {
        match self.format {
            Format::Plain => Style::Plain,
            Format::Markdown => Style::Markdown,
            Format::Wiki => Style::Wiki,
            Format::Html => Style::Html,
        }
    }

    /// Git is waiting on this, and a failure would cost the commit.
    pub fn is_git_hook(&self) -> bool {
        self.mode == Mode::CommitMsg && !self.in_place.is_empty()
    }
}
