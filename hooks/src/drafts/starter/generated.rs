//! A project's generated files, and a few patterns that cover them and nothing else.

use std::collections::BTreeSet;
use std::io::Read;

use regex::Regex;

use super::kinds::Kinds;
use super::project::Project;
use crate::sys::{files, os_text, text};

/// How far into a file its mark is looked for.
const TOP_BYTES: u64 = 2048;
const TOP_LINES: usize = 12;

/// Lock files are not among them, since they have a rule of their own.
pub fn find<'p>(project: &'p Project, kinds: &Kinds) -> BTreeSet<&'p str> {
    let by_attribute = project.files_with("linguist-generated");
    let mark = Regex::new(&kinds.generated_mark).expect("a test of `init` finds this mark");
    let is_generated =
        |path: &&String| by_attribute.contains(*path) || top(project, path).is_some_and(|top| mark.is_match(&top));
    let is_lock = |path: &str| kinds.managers.iter().flat_map(|it| &it.locks).any(|lock| lock == file_name(path));
    project.files.iter().filter(|path| !is_lock(path)).filter(is_generated).map(String::as_str).collect()
}

fn top(project: &Project, path: &str) -> Option<String> {
    let (file, _) = files::open(&project.root.join(os_text::to_path(path))).ok()?;
    let mut bytes = Vec::new();
    file.take(TOP_BYTES).read_to_end(&mut bytes).ok()?;
    Some(text::lossy(&bytes).split_inclusive('\n').take(TOP_LINES).collect())
}

/// For each generated file, the widest folder or else the ending that no other file has, or else its own path.
pub fn patterns(generated: &BTreeSet<&str>, all: &[String]) -> BTreeSet<String> {
    let others = all.iter().filter(|path| !generated.contains(path.as_str()));
    let taken_folders: BTreeSet<&str> = others.clone().flat_map(|path| folders(path)).collect();
    let taken_endings: BTreeSet<&str> = others.flat_map(|path| endings(path)).collect();
    // One file says too little about a folder or an ending, and `*.ts` too little about a file.
    let is_shared = |covers: &dyn Fn(&str) -> bool| generated.iter().filter(|path| covers(path)).nth(1).is_some();
    let pattern = |path: &&str| {
        let folder = folders(path).find(|it| !taken_folders.contains(it) && is_shared(&|path| path.starts_with(it)));
        let is_telling = |ending: &&str| ending.matches(['.', '_']).count() > 1 && !taken_endings.contains(ending);
        let ending = endings(path).filter(is_telling).find(|it| is_shared(&|path| path.ends_with(it)));
        match (folder, ending) {
            (Some(folder), _) => from_root(folder) + "**",
            (None, Some(ending)) => format!("*{}", literal(ending)),
            (None, None) => from_root(path),
        }
    };
    generated.iter().map(pattern).collect()
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `a/` and `a/b/` for `a/b/c`.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..=at])
}

/// `.go`, `.pb.go` and `_grpc.pb.go` for `api_grpc.pb.go`.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    let name = file_name(path);
    name.rmatch_indices(['.', '_']).map(|(at, _)| &name[at..])
}

fn from_root(path: &str) -> String {
    let is_anchored = path.contains('/') && path.starts_with(|it: char| it.is_alphanumeric() || it == '.');
    format!("{}{}", if is_anchored { "" } else { "{project}/" }, literal(path))
}

/// A pattern for this very text. What has no spelling in a pattern stands as any one character.
fn literal(text: &str) -> String {
    let spelled = |character: char| match character {
        '*' | '?' | '[' => format!("[{character}]"),
        '{' | '\\' | '^' | ':' => "?".to_owned(),
        _ => character.to_string(),
    };
    text.chars().map(spelled).collect()
}
