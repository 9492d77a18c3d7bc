//! One folder of configuration: the user's, or a project's `.checkrein`.

use std::path::{Path, PathBuf};

use checkrein_engine::binary::rules::RuleSet;

use super::config::Config;
use super::graphs::GraphName;
use super::listing::list;
use super::problem::located;
use crate::policy::cache::{CacheEntry, CacheFile, SourceFile};
use crate::sys::{checkouts, files};

pub const PROJECT_FOLDER: &str = ".checkrein";
pub const LARGEST_RULE_FILE: u64 = 1 << 20;

pub struct Layer {
    pub folder: PathBuf,
    pub config: Config,
    pub is_project: bool,
    pub is_trusted: bool,
}

impl Layer {
    /// `None` if there is no such folder.
    pub fn load(folder: PathBuf, is_project: bool, problems: &mut Vec<String>) -> Option<Layer> {
        folder.is_dir().then(|| {
            let path = folder.join("config.toml");
            let config = Config::load(&path).unwrap_or_else(|problem| {
                problems.push(format!("{problem} (the file is ignored until fixed)"));
                Config::salvaged(&path)
            });
            if is_project && (config.model.is_some() || config.notify.is_some() || config.predictor.is_some()) {
                problems.push(format!(
                    "{}: [model], [notify] and [predictor] are read from your own config only, and are ignored here",
                    path.display()
                ));
            }
            for (key, is_set) in [("save", config.saves_nothing), ("log_arguments", config.omits_arguments)] {
                if is_project && is_set {
                    let path = path.display();
                    problems.push(format!("{path}: `{key}` is read from your own config only, and is ignored here"));
                }
            }
            Layer { folder, config, is_project, is_trusted: !is_project }
        })
    }

    pub fn config_path(&self) -> PathBuf {
        self.folder.join("config.toml")
    }

    pub fn rule_files(&self, problems: &mut Vec<String>) -> Vec<SourceFile> {
        list(&self.folder.join("rules"), &["toml"], problems)
    }

    /// The graphs that the config names, and then the layer's own `kg` folder.
    pub fn graphs(&self) -> Vec<GraphName> {
        let named = self.config.graphs.iter().map(|name| GraphName::parse(name, &self.folder));
        let own = self.folder.join("kg");
        named.chain(own.exists().then_some(GraphName::Own(own))).collect()
    }

    /// The layer's rules, compiled. `None` if it has no rule files.
    pub fn compiled_rules(&self, problems: &mut Vec<String>) -> Option<CacheEntry> {
        let sources = Some(self.rule_files(problems)).filter(|sources| !sources.is_empty())?;
        let cache = CacheFile::new("rules", &self.folder, &sources);
        let entry = cache.read().unwrap_or_else(|| {
            cache.rebuild(|| {
                let (table, problems) = compile(sources.iter().map(|source| &*source.path));
                (problems, table.into_bytes())
            })
        });
        problems.extend(entry.notes::<Vec<String>>());
        Some(entry)
    }
}

/// The folder whose files apply in a linked worktree that has none, as when they are not committed or its branch is older.
pub fn of_main_checkout(folder: &Path, found: &[Layer]) -> Option<PathBuf> {
    let has_layer =
        |project: &Path| found.iter().any(|layer| layer.is_project && layer.folder.parent() == Some(project));
    let worktree =
        folder.ancestors().take_while(|above| !has_layer(above)).find(|above| checkouts::is_checkout(above))?;
    checkouts::main_checkout(worktree).filter(|main| !has_layer(main)).map(|main| main.join(PROJECT_FOLDER))
}

/// Compiles rule files, each as the pack of its name, and says what is wrong with them.
pub fn compile<'a>(paths: impl Iterator<Item = &'a Path>) -> (String, Vec<String>) {
    let (mut packs, mut read, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    for path in paths {
        match files::read_lines(path, LARGEST_RULE_FILE) {
            Ok(text) => {
                packs.push((path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), text));
                read.push(path);
            }
            Err(error) => problems.push(format!("{error}; its rules are not in force")),
        }
    }
    let (table, faults) = RuleSet::compile(&packs);
    problems.extend(
        faults.iter().map(|(index, problem)| format!("{} (not in force until fixed)", located(read[*index], problem))),
    );
    (table, problems)
}
