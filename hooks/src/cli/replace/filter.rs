//! Replaces terms in an argument, in standard input or in files.

use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use checkrein_engine::binary::graphs::edited;
use checkrein_engine::{Command, Thesaurus};
use encoding_rs::UTF_8;
use serde_json::json;

use super::arguments::{Arguments, Mode};
use super::binaries::{is_binary, warn_of_binary};
use super::{commit_file, utf16};
use crate::cli::common::{exit_code, report};
use crate::policy::graphs;
use crate::state::log;
use crate::sys::machine::Machine;
use crate::sys::terminal::{counted, say, warn};
use crate::sys::text::{self, ZERO_BYTES};
use crate::sys::{files, os_text, panics};

/// Enough bytes to tell how the input was saved.
const PEEKED: u64 = 1024;

/// A file that fails does not keep the others from their turn.
pub fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    let machine = Machine::at(None);
    let thesaurus = panics::caught(|| load(arguments, &machine)).flatten();
    let named = arguments.in_place.iter().map(|path| Some(&**path));
    let inputs: Vec<_> = named.chain(arguments.in_place.is_empty().then_some(None)).collect();
    let mut is_success = true;
    for file in &inputs {
        let filtered = panics::caught(|| filter(arguments, &thesaurus, *file, &machine));
        match filtered.map_err(io::Error::other).flatten() {
            Ok(()) => {}
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe && !arguments.is_git_hook() => return Err(error),
            Err(error) if arguments.is_git_hook() || arguments.fail_open => note_failure(&error.to_string()),
            Err(error) if inputs.len() == 1 || thesaurus.is_err() => return Err(error),
            Err(error) => {
                warn(error);
                is_success = false;
            }
        }
    }
    Ok(exit_code(is_success))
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

fn filter(
    arguments: &Arguments,
    thesaurus: &Result<Thesaurus, String>,
    file: Option<&Path>,
    machine: &Machine,
) -> io::Result<()> {
    if let (Err(error), false) = (&thesaurus, arguments.fail_open) {
        return Err(io::Error::other(error.clone()));
    }
    let mut input: Box<dyn Read> = match (file, &arguments.text) {
        (Some(path), _) if path.is_dir() => {
            return Err(io::Error::other(format!(
                "{} is a folder; name its files, which --check lists",
                path.display()
            )));
        }
        (Some(path), _) => Box::new(files::open(path).map_err(files::naming(path))?.0),
        (_, Some(text)) => Box::new(text.as_encoded_bytes()),
        _ => Box::new(io::stdin().lock()),
    };
    let mut original = Vec::new();
    input.by_ref().take(PEEKED).read_to_end(&mut original)?;
    let utf16 = utf16::of(&original);
    // Text may well have zero bytes in it, as what `find -print0` prints does, so they are no error.
    let has_zero_bytes = text::lossy(&original).contains('\0');
    let explain_no_match = |count: usize| {
        if count == 0 && has_zero_bytes {
            warn(format_args!("nothing was replaced, and the input {ZERO_BYTES}"));
        }
    };
    let can_stream = arguments.mode == Mode::Text && file.is_none() && !arguments.json && utf16.is_none();
    if let (Ok(thesaurus), true) = (&thesaurus, can_stream) {
        explain_no_match(thesaurus.replace_stream(original.chain(input), io::stdout().lock(), arguments.style())?);
        return end_line(arguments);
    }
    input.read_to_end(&mut original)?;
    let replaced = thesaurus.as_ref().map_err(String::clone).and_then(|thesaurus| {
        let text = utf16::decoded(&original)?;
        let (result, count) = panics::caught(|| replace(arguments, thesaurus, &text, file, machine)).flatten()?;
        Ok((utf16::encoded_like(&original, result), count))
    });
    let (result, count, error) = match replaced {
        Ok((result, count)) => (result, count, None),
        Err(error) if arguments.fail_open => (original.clone(), 0, Some(error)),
        Err(error) => {
            return Err(io::Error::other(file.map_or(error.clone(), |path| format!("{}: {error}", path.display()))));
        }
    };
    match &error {
        Some(error) => note_failure(error),
        None if file.is_some() && arguments.mode == Mode::Text => {}
        None => explain_no_match(count),
    }
    if let Some(path) = file.filter(|_| result != original) {
        files::replace(path, &result, 0o644)?;
        if arguments.is_git_hook() {
            tracing::info!(event = "commit-msg", decision = log::Decision::Rewrite.name(), message = counted(count, "replacement"), cwd = %machine.path().display());
        }
    }
    if arguments.json {
        let [new, old] = [&result, &original].map(|bytes| utf16.unwrap_or(UTF_8).decode_without_bom_handling(bytes).0);
        let mut reply = json!({ "result": new, "original": old, "replacements": count, "changed": result != original });
        if let Some(path) = file.filter(|_| arguments.in_place.len() > 1) {
            reply["file"] = path.to_string_lossy().into();
        }
        if let Some(error) = error {
            reply["error"] = error.into();
        }
        say!("{reply}");
    } else if file.is_none() {
        io::stdout().write_all(&result)?;
        end_line(arguments)?;
    }
    io::stdout().flush()
}

/// The new text and the number of replacements, or why there is none.
type Filtered = Result<(Vec<u8>, usize), String>;

fn replace(
    arguments: &Arguments,
    thesaurus: &Thesaurus,
    original: &[u8],
    file: Option<&Path>,
    machine: &Machine,
) -> Filtered {
    let as_text = || {
        std::str::from_utf8(original).map_err(|error| {
            format!("the input is not UTF-8 at byte {}, which JSON and commands must be", error.valid_up_to())
        })
    };
    if arguments.json && file.is_none() {
        as_text()?;
    }
    Ok(match arguments.mode {
        Mode::Text if let Some(path) = file.filter(|_| is_binary(original)) => {
            warn_of_binary(path);
            (original.to_vec(), 0)
        }
        Mode::Text if let Some(path) = file => {
            let (name, is_one_of_many) = (os_text::from_os(path), arguments.in_place.len() > 1);
            let replaced =
                edited(original, &thesaurus.edits_to_file(&name, original, arguments.style(), is_one_of_many));
            (replaced.text, replaced.count)
        }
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
        Mode::CommitMsg => commit_file::filtered(thesaurus, original),
    })
}

/// A filter adds no byte, but at a terminal the prompt should not follow the text on its line.
fn end_line(arguments: &Arguments) -> io::Result<()> {
    if arguments.text.is_some() && io::stdout().is_terminal() {
        say!();
    }
    Ok(())
}
