//! Finds, reads and compiles the graphs in use.

use std::path::{Path, PathBuf};

use checkrein_engine::internal::unknown;
use checkrein_engine::{Graph, Thesaurus};

use super::listing::list;
use crate::cache::{Entry, Slot, Source};
use crate::{dirs, emit, files};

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
#[derive(Default, serde::Serialize, serde::Deserialize)]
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
            GraphName::Path(dirs::resolve(folder, name).components().collect())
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

    pub fn files(&self, trouble: &mut Trouble) -> Vec<Source> {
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
        if let GraphName::Starter(name) = self {
            graph.add_starter(name);
        }
        for Source { path, .. } in self.files(trouble) {
            let is_markdown =
                path.extension().is_some_and(|found| MARKDOWN.iter().any(|known| found.eq_ignore_ascii_case(known)));
            let added = files::read_text(&path, LARGEST_FILE).map_err(|error| error.to_string()).and_then(|text| {
                let name = path.to_string_lossy();
                if is_markdown { graph.add_markdown(&name, &text) } else { graph.add_json(&name, &text) }
                    .map_err(|problem| super::located(&path, &problem))
            });
            if let Err(problem) = added {
                trouble.lost_a_graph |= *self == GraphName::Path(path);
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

pub fn read(names: &[GraphName]) -> (Graph, Trouble) {
    let (mut graph, mut trouble) = (Graph::default(), Trouble::default());
    names.iter().for_each(|name| name.read_into(&mut graph, &mut trouble));
    (graph, trouble)
}

fn compile(names: &[GraphName]) -> (Trouble, Vec<u8>) {
    let (graph, trouble) = read(names);
    (trouble, Thesaurus::new(&graph).as_bytes().to_vec())
}

fn open(entry: &Entry) -> Thesaurus {
    Thesaurus::from_bytes(Box::new(entry.clone()))
}

/// Every file of the graphs, and what stood in the way of listing them.
fn sources(names: &[GraphName]) -> (Vec<Source>, Vec<String>) {
    let mut trouble = Trouble::default();
    (names.iter().flat_map(|name| name.files(&mut trouble)).collect(), trouble.problems)
}

/// The compiled graphs, checked whole.
pub fn thesaurus(names: &[GraphName]) -> (Thesaurus, Trouble) {
    let (sources, unlisted) = sources(names);
    let slot = Slot::new("kg", (names, unlisted), &sources);
    let entry = slot.read().unwrap_or_else(|| slot.rebuild(|| compile(names)));
    (open(&entry), entry.notes())
}

/// Runs `search` on the compiled graphs. Most searches find nothing, so the cache is only checked
/// whole when one finds something or panics; if it is damaged, it is rebuilt and searched again.
pub fn search<T>(names: &[GraphName], search: impl Fn(&Thesaurus) -> Option<T>) -> (Option<T>, Trouble) {
    let (sources, unlisted) = sources(names);
    let slot = Slot::new("kg", (names, unlisted), &sources);
    if let Some(entry) = slot.read_unchecked()
        && let Ok(found) = emit::catching_panics(|| search(&open(&entry)))
        && (found.is_none() || entry.is_intact())
    {
        return (found, entry.notes());
    }
    let entry = slot.rebuild(|| compile(names));
    (search(&open(&entry)), entry.notes())
}
