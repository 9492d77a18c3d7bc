//! Reads commits and the index from git's objects, never from the work tree.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::time::{Duration, Instant};

use checkrein_engine::binary::rules::CommittedFile;

use super::changes::{self, Change, Version};
use crate::sys::git::Queries;
use crate::sys::process::{self, Streams};
use crate::sys::terminal::warn;
use crate::sys::{os_text, text};

const LARGEST_FILE: u64 = 16 << 20;
const TIME_FOR_EACH_QUERY: Duration = Duration::from_secs(600);
const RAW_DIFFERENCE: [&str; 5] = ["--raw", "-z", "--no-abbrev", "--find-renames", "--ignore-submodules=dirty"];
const FETCH_ADVICE: &str = "In CI, fetch the whole history: `fetch-depth: 0` in actions/checkout";

pub struct Repository {
    pub root: String,
}

/// One that exists, or the one that would be made of the index.
pub struct Commit {
    pub id: Option<String>,
    pub message: Option<String>,
    /// The first commit has none. For the index, `HEAD` is left out, as there may be none yet.
    parents: Vec<String>,
}

impl Repository {
    pub fn around(folder: &str) -> io::Result<Repository> {
        let root = Repository { root: folder.to_owned() }.git(&["rev-parse", "--show-toplevel"])?;
        Ok(Repository { root: root.strip_suffix('\n').unwrap_or(&root).to_owned() })
    }

    pub fn staged(&self) -> Commit {
        Commit { id: None, message: None, parents: self.resolve("MERGE_HEAD").into_iter().collect() }
    }

    /// The commits that `head` has and `base` lacks, oldest first.
    pub fn commits(&self, base: &str, head: &str) -> io::Result<Vec<Commit>> {
        let range = format!("{}..{}", self.resolve(base)?, self.resolve(head)?);
        let listing = self.git(&["log", "-z", "--reverse", "--encoding=UTF-8", "--format=%H %P%n%B", &range, "--"])?;
        let read = |record: &str| {
            let (ids, message) = record.split_once('\n').unwrap_or((record, ""));
            let mut ids = ids.split_whitespace().map(str::to_owned);
            let (id, parents) = (ids.next(), ids.collect::<Vec<_>>());
            // Git, or the forge, writes a merge's message.
            let message = (parents.len() < 2).then(|| message.replace("\r\n", "\n").trim_end().to_owned());
            Commit { id, message, parents }
        };
        let commits: Vec<Commit> = listing.split_terminator('\0').map(read).collect();
        // Where a shallow clone ends, a commit seems to add every file.
        if commits.iter().any(|commit| commit.parents.is_empty())
            && self.git(&["rev-parse", "--is-shallow-repository"])?.trim() == "true"
        {
            return Err(io::Error::other(format!("this shallow clone lacks part of the range. {FETCH_ADVICE}")));
        }
        Ok(commits)
    }

    fn resolve(&self, name: &str) -> io::Result<String> {
        let id = self.git(&["rev-parse", "--verify", "--quiet", &format!("{name}^{{commit}}")]);
        let unknown = |_| io::Error::other(format!("`{name}` names no commit here. {FETCH_ADVICE}"));
        id.map(|id| id.trim().to_owned()).map_err(unknown)
    }

    /// The commit's files against each of its parents. A merge has only those that differ from all of them.
    pub fn sides(&self, commit: &Commit) -> io::Result<Vec<Vec<CommittedFile>>> {
        let parents = commit.parents.iter().map(String::as_str);
        let queries: Vec<Vec<&str>> = match commit.id.as_deref() {
            Some(id) if commit.parents.is_empty() => vec![vec!["diff-tree", "-r", "--root", "--no-commit-id", id]],
            Some(id) => parents.map(|parent| vec!["diff-tree", "-r", parent, id]).collect(),
            None => parents.map(|parent| vec!["diff", "--cached", parent]).chain([vec!["diff", "--cached"]]).collect(),
        };
        let sides = queries.iter().map(|query| self.changes(query)).collect::<io::Result<Vec<_>>>()?;
        let paths: Vec<BTreeSet<&String>> = sides.iter().map(|side| side.iter().map(|it| &it.path).collect()).collect();
        let is_own = |change: &&Change| paths.iter().all(|side| side.contains(&change.path));
        sides.iter().map(|side| self.with_texts(&side.iter().filter(is_own).collect::<Vec<_>>())).collect()
    }

    fn changes(&self, query: &[&str]) -> io::Result<Vec<Change>> {
        let listing = self.git(&[query, &RAW_DIFFERENCE, &["--"]].concat())?;
        changes::parse(&listing).ok_or_else(|| io::Error::other("git's list of changes could not be read"))
    }

    fn with_texts(&self, changes: &[&Change]) -> io::Result<Vec<CommittedFile>> {
        let texts = self.texts(changes.iter().flat_map(|it| [&it.before, &it.after]).filter_map(Version::blob))?;
        let absolute = |path: &str| format!("{}/{path}", self.root.trim_end_matches('/'));
        let mut files = Vec::new();
        for Change { path, renamed_from, before, after } in changes {
            let is_too_large = [before, after].into_iter().filter_map(Version::blob).any(|id| !texts.contains_key(id));
            if is_too_large {
                warn(format_args!(
                    "{}: over {} MiB, so only its path is checked",
                    os_text::shown(path),
                    LARGEST_FILE >> 20
                ));
            }
            let text = |version: &Version| match version {
                Version::Absent => None,
                Version::Blob(id) if !is_too_large => texts.get(id.as_str()).cloned(),
                _ => Some(String::new()),
            };
            // The old path is gone, but the text has only moved.
            let old = renamed_from.as_ref().map(|old| absolute(old));
            files.extend(old.map(|path| CommittedFile { path, before: Some(String::new()), after: None }));
            files.push(CommittedFile { path: absolute(path), before: text(before), after: text(after) });
        }
        Ok(files)
    }

    /// The text of each blob that is not too large. That of a binary file is empty.
    fn texts<'a>(&self, ids: impl Iterator<Item = &'a str>) -> io::Result<BTreeMap<&'a str, String>> {
        let ids: BTreeSet<&str> = ids.collect();
        let mut spool = tempfile::tempfile()?;
        let stdin = process::input(ids.iter().map(|id| format!("{id}\n")).collect::<String>())?;
        self.run(&["cat-file", "--batch"], Streams { stdin, stdout: Some(spool.try_clone()?), limit: u64::MAX })?;
        spool.rewind()?;
        let (mut spool, mut texts) = (BufReader::new(spool), BTreeMap::new());
        for id in ids {
            let mut header = String::new();
            spool.read_line(&mut header)?;
            let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
            let missing = || io::Error::other(format!("this clone lacks the object {id}; fetch it without `--filter`"));
            let size = size.ok_or_else(missing)?;
            if size <= LARGEST_FILE {
                let mut bytes = Vec::new();
                spool.by_ref().take(size).read_to_end(&mut bytes)?;
                let text = text::lossy(&bytes);
                texts.insert(id, if text.contains('\0') { String::new() } else { text.into_owned() });
            } else {
                spool.seek_relative(size as i64)?;
            }
            spool.skip_until(b'\n')?;
        }
        Ok(texts)
    }

    fn git(&self, arguments: &[&str]) -> io::Result<String> {
        self.run(arguments, Streams { limit: 1 << 30, ..Streams::default() }).map(|bytes| os_text::from_bytes(&bytes))
    }

    fn run(&self, arguments: &[&str], streams: Streams) -> io::Result<Vec<u8>> {
        let output = Queries::until(Instant::now() + TIME_FOR_EACH_QUERY).run(&self.root, arguments, streams);
        output.map_err(|error| io::Error::other(format!("git {}: {error}", arguments[0])))
    }
}
