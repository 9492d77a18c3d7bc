//! `replace --check`: reports the terms in files and folders, and changes nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc;

use checkrein_engine::Thesaurus;
use checkrein_engine::binary::graphs::{Edit, Preference, Style, edited};
use ignore::{DirEntry, WalkBuilder, WalkState};
use serde_json::json;
use similar::TextDiff;

use super::arguments::Arguments;
use super::binaries::{BINARY_PEEK, is_binary, warn_of_binary};
use super::utf16;
use crate::cli::common::{USAGE_ERROR, exit_code};
use crate::policy::graphs::{self, GraphName, Trouble};
use crate::sys::files::RealPath;
use crate::sys::machine::Machine;
use crate::sys::terminal::{counted, escape_controls, warn};
use crate::sys::{files, os_text};

const LARGEST_FILE: u64 = 256 << 20;

/// What is printed about one file.
struct Report {
    terms: usize,
    output: Vec<u8>,
}

pub fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    let policy = arguments.graphs.policy(&Machine::at(None));
    let names = graphs::or_terraphims(policy.graphs_to_check_by());
    let (thesaurus, trouble) = graphs::thesaurus(&names);
    policy.problems.iter().chain(&trouble.problems).for_each(warn);
    if names.is_empty() {
        warn("no graph is in use, so there is nothing to check by; name one with --kg or in config.toml");
    }
    if names.is_empty() || trouble.lost_a_graph {
        return Ok(USAGE_ERROR.into());
    }
    let (mut terms, mut files, mut has_failed) = (0, 0, false);
    let mut output = io::stdout().lock();
    for result in reports(arguments, &thesaurus, &names).into_values() {
        match result {
            Ok(report) => {
                output.write_all(&report.output)?;
                (terms, files) = (terms + report.terms, files + 1);
            }
            Err(error) => {
                warn(error);
                has_failed = true;
            }
        }
    }
    output.flush()?;
    if terms > 0 && !arguments.json {
        warn(format_args!("{} in {}", counted(terms, "term"), counted(files, "file")));
    }
    Ok(if has_failed { USAGE_ERROR.into() } else { exit_code(terms == 0) })
}

/// For each file that has terms or cannot be read.
fn reports(
    arguments: &Arguments,
    thesaurus: &Thesaurus,
    names: &[GraphName],
) -> BTreeMap<PathBuf, Result<Report, String>> {
    // A graph's own files are full of its synonyms.
    let sources = names.iter().flat_map(|name| name.files(&mut Trouble::default()));
    let own: BTreeSet<PathBuf> = sources.filter_map(|source| source.path.real().ok()).collect();
    let is_own = |path: &Path| path.real().is_ok_and(|path| own.contains(&path));
    let mut walk = WalkBuilder::new(arguments.text.as_deref().unwrap_or(".".as_ref()));
    arguments.more.iter().for_each(|path| _ = walk.add(path));
    walk.hidden(false).require_git(false).filter_entry(|entry| entry.file_name() != ".git");
    let (sender, receiver) = mpsc::channel();
    walk.build_parallel().run(|| {
        Box::new(|entry| {
            let found = match entry {
                Ok(entry) if entry.is_stdin() || entry.file_type().is_some_and(|kind| kind.is_file()) => {
                    let path = entry.path().strip_prefix("./").unwrap_or(entry.path());
                    let report = check(&entry, path, arguments, thesaurus)
                        .map_err(|error| files::naming(path)(error).to_string());
                    report.transpose().filter(|_| !is_own(path)).map(|report| (path.to_owned(), report))
                }
                Ok(_) => None,
                Err(error) => Some((error.to_string().into(), Err(error.to_string()))),
            };
            found.into_iter().for_each(|found| _ = sender.send(found));
            WalkState::Continue
        })
    });
    receiver.try_iter().collect()
}

fn check(entry: &DirEntry, path: &Path, arguments: &Arguments, thesaurus: &Thesaurus) -> io::Result<Option<Report>> {
    let mut input: Box<dyn Read> = if entry.is_stdin() { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::with_capacity(BINARY_PEEK);
    input.by_ref().take(BINARY_PEEK as u64).read_to_end(&mut bytes)?;
    if is_binary(&bytes) {
        // It was asked for by name.
        if entry.depth() == 0 {
            warn_of_binary(path);
        }
        return Ok(None);
    }
    input.take(LARGEST_FILE).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(io::Error::other(format!("it is larger than {} MiB", LARGEST_FILE >> 20)));
    }
    // Two bytes that look like a mark may also start a binary file.
    let Ok(text) = utf16::decoded(&bytes) else { return Ok(None) };
    let name = path.to_string_lossy();
    let edits = thesaurus.edits_to_file(&os_text::from_os(path), &text, Style::Plain, true);
    if edits.is_empty() {
        return Ok(None);
    }
    let output =
        if arguments.diff { diff(&name, &text, &edits)? } else { listing(&name, &text, &edits, arguments.json) };
    Ok(Some(Report { terms: edits.len(), output }))
}

/// Written from the bytes, with lines as `patch` knows them, so that it applies to any text.
fn diff(name: &str, text: &[u8], edits: &[Edit<'_>]) -> io::Result<Vec<u8>> {
    let (replaced, mut output) = (edited(text, edits), Vec::new());
    if replaced.count == 0 {
        return Ok(output);
    }
    let name = escape_controls(name.trim_start_matches('/'));
    // Without the tab, `patch` would end the name at its first space.
    let tab = if name.contains(' ') { "\t" } else { "" };
    write!(output, "--- a/{name}{tab}\n+++ b/{name}{tab}\n")?;
    let [old, new] = [text, &replaced.text].map(|text| text.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
    for hunk in TextDiff::from_slices(&old, &new).unified_diff().iter_hunks() {
        writeln!(output, "{}", hunk.header())?;
        for change in hunk.iter_changes() {
            write!(output, "{}", change.tag())?;
            output.extend(change.value());
            if !change.value().ends_with(b"\n") {
                output.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
    Ok(output)
}

fn listing(name: &str, text: &[u8], edits: &[Edit<'_>], is_json: bool) -> Vec<u8> {
    let mut place =
        Place { line: 1, column: 1, offset: text.len() - text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text).len() };
    let mut output = String::new();
    for edit in edits {
        // Dropped lines may start with the blank one before them.
        place.advance(text, edit.range.end - text[edit.range.clone()].trim_ascii_start().len());
        let (Place { line, column, .. }, Preference { written, preferred, .. }) = (&place, edit.preference(text));
        output += &if is_json {
            let replaces = !edit.only_suggests;
            json!({ "file": name, "line": line, "column": column, "term": written, "suggestion": preferred, "replaces": replaces }).to_string()
        } else {
            let instead = if edit.is_drop() { "(leave out)".to_owned() } else { format!("`{preferred}`") };
            let remark = if edit.only_suggests { " (suggestion)" } else { "" };
            escape_controls(&format!("{name}:{line}:{column}: `{written}` -> {instead}{remark}"))
        };
        output.push('\n');
    }
    output.into_bytes()
}

/// Lines and characters, counted from 1.
struct Place {
    line: usize,
    column: usize,
    offset: usize,
}

impl Place {
    fn advance(&mut self, text: &[u8], offset: usize) {
        let (from, mut line_start) = (self.offset, self.offset);
        let ends = memchr::memchr2_iter(b'\n', b'\r', &text[from..offset.max(from)]).map(|at| from + at);
        for end in ends.filter(|end| !text[*end..].starts_with(b"\r\n")) {
            (self.line, self.column, line_start) = (self.line + 1, 1, end + 1);
        }
        self.offset = offset.max(from);
        self.column += String::from_utf8_lossy(&text[line_start..self.offset]).chars().count();
    }
}
