//! Finds, reads and compiles the graphs in use.

use std::ops::Range;
use std::path::{Path, PathBuf};

use checkrein_engine::binary::graphs::{Concept, Scope};
use checkrein_engine::binary::text::unknown;
use checkrein_engine::{Graph, Host, Thesaurus};

use super::listing::list;
use super::problem::located;
use crate::policy::cache::{CacheEntry, CacheFile, SourceFile};
use crate::sys::{dirs, files, os_text, panics};

const LARGEST_FILE: u64 = 512 << 20;
const MARKDOWN: [&str; 5] = ["md", "markdown", "mdown", "mkd", "mdx"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum GraphName {
    Starter(String),
    /// A folder of concepts, or one file.
    Path(PathBuf),
    /// A layer's `kg` folder, where JSON files are thesauri too.
    Own(PathBuf),
}

/// What went wrong in reading graphs.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Trouble {
    pub problems: Vec<String>,
    /// A whole graph is missing, not just one of its concepts.
    pub lost_a_graph: bool,
}

impl GraphName {
    /// A starter's name means the starter, whatever is in `folder`; `./bun` means the folder.
    pub fn parse(name: &str, folder: &Path) -> Self {
        if Graph::starters().contains(&name) {
            GraphName::Starter(name.to_owned())
        } else {
            GraphName::Path(files::however_accented(dirs::resolve(folder, name).components().collect()))
        }
    }

    /// Where Terraphim keeps a user's graph.
    pub fn of_terraphim() -> Vec<GraphName> {
        let places = [
            ("XDG_CONFIG_HOME", ".config", "terraphim/docs/src/kg"),
            ("XDG_DATA_HOME", ".local/share", "terraphim/kg"),
        ];
        let folders = places
            .into_iter()
            .filter_map(|(variable, default, below)| Some(dirs::base(variable, default).ok()?.join(below)));
        folders.filter(|folder| folder.is_dir()).map(GraphName::Path).collect()
    }

    pub fn files(&self, trouble: &mut Trouble) -> Vec<SourceFile> {
        match self {
            GraphName::Starter(_) => Vec::new(),
            GraphName::Own(folder) => list(folder, &[&MARKDOWN[..], &["json"]].concat(), &mut trouble.problems),
            GraphName::Path(path) => {
                let sources = list(path, &MARKDOWN, &mut trouble.problems);
                if sources.is_empty() && !path.exists() {
                    let name = path.file_name().unwrap_or_default().to_string_lossy();
                    trouble.problems.push(format!(
                        "{} does not exist ({})",
                        path.display(),
                        unknown("starter graph", &name, Graph::starters())
                    ));
                    trouble.lost_a_graph = true;
                }
                sources
            }
        }
    }

    /// Adds this graph's concepts to `graph`.
    pub fn read_into(&self, graph: &mut Graph, trouble: &mut Trouble) {
        self.read_listed(&self.files(trouble), graph, trouble);
    }

    fn read_listed(&self, files: &[SourceFile], graph: &mut Graph, trouble: &mut Trouble) {
        if let GraphName::Starter(name) = self {
            graph.add_starter(name);
        }
        for SourceFile { path, .. } in files {
            let is_markdown =
                path.extension().is_some_and(|found| MARKDOWN.iter().any(|known| found.eq_ignore_ascii_case(known)));
            let known = graph.concepts().len();
            let added = files::read_text(path, LARGEST_FILE).map_err(|error| error.to_string()).and_then(|text| {
                let name = os_text::from_os(path);
                if is_markdown { graph.add_markdown(&name, &text) } else { graph.add_json(&name, &text) }
                    .map_err(|problem| located(path, &problem))
            });
            let concepts = graph.concepts()[known..].iter();
            trouble.problems.extend(concepts.flat_map(|concept| &concept.mistakes).map(|it| located(path, it)));
            if let Err(problem) = added {
                trouble.lost_a_graph |= matches!(self, GraphName::Path(whole) if whole == path);
                trouble.problems.push(problem);
            }
        }
    }
}

impl std::fmt::Display for GraphName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            GraphName::Starter(name) => f.write_str(name),
            GraphName::Path(path) | GraphName::Own(path) => path.display().fmt(f),
        }
    }
}

/// The graphs that are `configured`, or with none, those in Terraphim's folders.
pub fn or_terraphims(configured: Vec<GraphName>) -> Vec<GraphName> {
    if configured.is_empty() { GraphName::of_terraphim() } else { configured }
}

/// The files of some graphs, listed once, so that what is compiled is what the cache has stamped.
struct Listing<'a> {
    names: &'a [GraphName],
    sources: Vec<SourceFile>,
    /// Which of the sources each graph has.
    shares: Vec<Range<usize>>,
    trouble: Trouble,
}

impl<'a> Listing<'a> {
    fn of(names: &'a [GraphName]) -> Self {
        let mut listing = Listing { names, sources: Vec::new(), shares: Vec::new(), trouble: Trouble::default() };
        for name in names {
            let start = listing.sources.len();
            listing.sources.extend(name.files(&mut listing.trouble));
            listing.shares.push(start..listing.sources.len());
        }
        listing
    }

    fn cache(&self) -> CacheFile<'_> {
        CacheFile::new("kg", (self.names, &self.trouble.problems), &self.sources)
    }

    fn read(&self) -> (Graph, Trouble) {
        let (mut graph, mut trouble) = (Graph::default(), self.trouble.clone());
        for (name, share) in self.names.iter().zip(&self.shares) {
            name.read_listed(&self.sources[share.clone()], &mut graph, &mut trouble);
        }
        (graph, trouble)
    }

    fn compile(&self) -> (Trouble, Vec<u8>) {
        let (graph, trouble) = self.read();
        (trouble, Thesaurus::new(&graph).as_bytes().to_vec())
    }
}

pub fn read(names: &[GraphName]) -> (Graph, Trouble) {
    Listing::of(names).read()
}

fn open(entry: &CacheEntry) -> Thesaurus {
    Thesaurus::from_bytes(Box::new(entry.clone()))
}

/// The compiled graphs, checked whole.
pub fn thesaurus(names: &[GraphName]) -> (Thesaurus, Trouble) {
    let listing = Listing::of(names);
    let cache = listing.cache();
    let entry = cache.read().unwrap_or_else(|| cache.rebuild(|| listing.compile()));
    (open(&entry), entry.notes())
}

/// Runs `search` on the compiled graphs. Most searches find nothing, so the cache is only checked
/// whole when one finds something or panics; if it is damaged, it is rebuilt and searched again.
pub fn search<T>(names: &[GraphName], search: impl Fn(&Thesaurus) -> Option<T>) -> (Option<T>, Trouble) {
    let listing = Listing::of(names);
    let cache = listing.cache();
    if let Some(entry) = cache.read_unchecked()
        && let Ok(found) = panics::caught(|| search(&open(&entry)))
        && (found.is_none() || entry.is_intact())
    {
        return (found, entry.notes());
    }
    let entry = cache.rebuild(|| listing.compile());
    (search(&open(&entry)), entry.notes())
}

/// The program that `concept` turns commands into, if that is not installed.
pub fn missing_program<'c>(concept: &'c Concept, host: &dyn Host) -> Option<&'c str> {
    let rewrites = matches!(concept.scope, Scope::Command | Scope::Both) && !concept.only_suggests;
    concept.command.split(' ').next().filter(|program| rewrites && !program.contains('/') && !host.has_program(program))
}
