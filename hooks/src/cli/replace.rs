//! `checkrein replace`

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::ExitCode;

use checkrein_engine::binary::graphs::Style;
use checkrein_engine::{Command, Thesaurus};
use clap::ValueEnum;
use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use serde_json::json;

use super::common::{Graphs, USAGE_ERROR, report};
use crate::policy::graphs;
use crate::state::log;
use crate::sys::machine::Machine;
use crate::sys::terminal::{counted, say, warn};
use crate::sys::text::{self, ZERO_BYTES};
use crate::sys::{files, git, panics};

/// Enough bytes to tell how the input was saved.
const PEEKED: u64 = 1024;

#[derive(clap::Args)]
pub struct Arguments {
    /// The text. Without it, standard input is read
    text: Option<OsString>,
    #[command(flatten)]
    graphs: Graphs,
    /// What the input is
    #[arg(long, value_enum, default_value_t)]
    mode: Mode,
    /// Change this file instead of printing
    #[arg(long, value_name = "FILE", conflicts_with = "text")]
    in_place: Option<PathBuf>,
    /// Write each replacement in text as a link
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Print result, original, replacements and changed as JSON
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
        self.mode == Mode::CommitMsg && self.in_place.is_some()
    }
}

pub fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    if arguments.format != Format::Plain && arguments.mode != Mode::Text {
        warn("--format applies only to --mode text");
        return Ok(USAGE_ERROR.into());
    }
    match panics::caught(|| filter(arguments)).map_err(io::Error::other).flatten() {
        Err(error) if arguments.is_git_hook() || (arguments.fail_open && error.kind() != io::ErrorKind::BrokenPipe) => {
            note_failure(&error.to_string())
        }
        result => result?,
    }
    Ok(ExitCode::SUCCESS)
}

fn note_failure(error: &str) {
    log::fault("replace", error);
    warn(format_args!("{error}; nothing was replaced"));
}

fn load(arguments: &Arguments, machine: &Machine) -> Result<Thesaurus, String> {
    let policy = arguments.graphs.policy(machine);
    report(&policy);
    let names = if arguments.is_git_hook() { policy.graphs() } else { graphs::or_terraphims(policy.graphs()) };
    if names.is_empty() && !arguments.is_git_hook() && !arguments.fail_open {
        warn("no graph is in use, so nothing is replaced; name one with --kg or in config.toml");
    }
    let (thesaurus, trouble) = graphs::thesaurus(&names);
    if trouble.lost_a_graph {
        return Err(trouble.problems.join("\n"));
    }
    trouble.problems.iter().for_each(warn);
    Ok(thesaurus)
}

fn filter(arguments: &Arguments) -> io::Result<()> {
    let machine = Machine::at(None);
    let thesaurus = panics::caught(|| load(arguments, &machine)).flatten();
    if let (Err(error), false) = (&thesaurus, arguments.fail_open) {
        return Err(io::Error::other(error.clone()));
    }
    let mut input: Box<dyn Read> = match (&arguments.in_place, &arguments.text) {
        (Some(path), _) => Box::new(files::open(path).map_err(files::naming(path))?.0),
        (_, Some(text)) => Box::new(text.as_bytes()),
        _ => Box::new(io::stdin().lock()),
    };
    let mut original = Vec::new();
    input.by_ref().take(PEEKED).read_to_end(&mut original)?;
    let utf16 = Encoding::for_bom(&original).map(|(encoding, _)| encoding).filter(|encoding| *encoding != UTF_8);
    // Text may well have zero bytes in it, as what `find -print0` prints does, so they are no error.
    let has_zero_bytes = text::lossy(&original).contains('\0');
    let explain_no_match = |count: usize| {
        if count == 0 && has_zero_bytes {
            warn(format_args!("nothing was replaced, and the input {ZERO_BYTES}"));
        }
    };
    let can_stream = arguments.mode == Mode::Text && arguments.in_place.is_none() && !arguments.json && utf16.is_none();
    if let (Ok(thesaurus), true) = (&thesaurus, can_stream) {
        explain_no_match(thesaurus.replace_stream(original.chain(input), io::stdout().lock(), arguments.style())?);
        return end_line(arguments);
    }
    input.read_to_end(&mut original)?;
    let replaced = thesaurus.and_then(|thesaurus| {
        let in_utf8 = |text: &[u8]| replace(arguments, &thesaurus, text, &machine);
        panics::caught(|| transcoded(utf16, &original, in_utf8)).flatten()
    });
    let (result, count, error) = match replaced {
        Ok((result, count)) => (result, count, None),
        Err(error) if arguments.fail_open => (original.clone(), 0, Some(error)),
        Err(error) => return Err(io::Error::other(error)),
    };
    match &error {
        Some(error) => note_failure(error),
        None => explain_no_match(count),
    }
    if let Some(path) = arguments.in_place.as_ref().filter(|_| result != original) {
        files::replace(path, &result, 0o644)?;
        if arguments.is_git_hook() {
            tracing::info!(event = "commit-msg", decision = log::Decision::Rewrite.name(), message = counted(count, "replacement"), cwd = %machine.path().display());
        }
    }
    if arguments.json {
        let [new, old] = [&result, &original].map(|bytes| utf16.unwrap_or(UTF_8).decode_without_bom_handling(bytes).0);
        let mut reply = json!({ "result": new, "original": old, "replacements": count, "changed": result != original });
        if let Some(error) = error {
            reply["error"] = error.into();
        }
        say!("{reply}");
    } else if arguments.in_place.is_none() {
        io::stdout().write_all(&result)?;
        end_line(arguments)?;
    }
    io::stdout().flush()
}

/// The new text and the number of replacements, or why there is none.
type Filtered = Result<(Vec<u8>, usize), String>;

/// Runs a filter that reads UTF-8 on text that may be UTF-16, and then stays UTF-16.
fn transcoded(utf16: Option<&'static Encoding>, original: &[u8], filter: impl Fn(&[u8]) -> Filtered) -> Filtered {
    let Some(encoding) = utf16 else { return filter(original) };
    // The mark stays in the text, and so is written back.
    let text = encoding.decode_without_bom_handling_and_without_replacement(original);
    let text = text.ok_or_else(|| format!("the input is not valid {}; save it as UTF-8", encoding.name()))?;
    let (result, count) = filter(text.as_bytes())?;
    let to_bytes = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
    Ok((String::from_utf8_lossy(&result).encode_utf16().flat_map(to_bytes).collect(), count))
}

fn replace(arguments: &Arguments, thesaurus: &Thesaurus, original: &[u8], machine: &Machine) -> Filtered {
    let as_text = || {
        std::str::from_utf8(original).map_err(|error| {
            format!("the input is not UTF-8 at byte {}, which JSON and commands must be", error.valid_up_to())
        })
    };
    if arguments.json && arguments.in_place.is_none() {
        as_text()?;
    }
    Ok(match arguments.mode {
        Mode::Text => {
            let mut result = Vec::new();
            let count = thesaurus
                .replace_stream(original, &mut result, arguments.style())
                .map_err(|error| error.to_string())?;
            (result, count)
        }
        Mode::Command => match thesaurus.rewrite(&Command::new(as_text()?, machine)) {
            Some(rewrite) => (rewrite.command.text().into(), rewrite.count),
            None => (original.to_vec(), 0),
        },
        Mode::CommitMsg => {
            let replaced = thesaurus.replace_commit_message(original, &comment_prefix(original));
            (replaced.text, replaced.count)
        }
    })
}

fn comment_prefix(message: &[u8]) -> String {
    let configured = git::line(&["config", "--get", "core.commentString"])
        .or_else(|| git::line(&["config", "--get", "core.commentChar"]));
    match configured {
        // Git picked a character that starts no line of the message, and its own notes have it alone on a line.
        Some(auto) if auto.eq_ignore_ascii_case("auto") => {
            let alone = message
                .rsplit(|byte| matches!(byte, b'\n' | b'\r'))
                .find(|line| matches!(line, [mark] if b"#;@!$%^&|:".contains(mark)));
            alone.map_or(String::new(), |mark| String::from_utf8_lossy(mark).into_owned())
        }
        other => other.unwrap_or_else(|| "#".to_owned()),
    }
}

/// A filter adds no byte, but at a terminal the prompt should not follow the text on its line.
fn end_line(arguments: &Arguments) -> io::Result<()> {
    if arguments.text.is_some() && io::stdout().is_terminal() {
        say!();
    }
    Ok(())
}
