//! The facts that `requires::` can ask for before a command is rewritten.

use serde_json::Value as Json;

use crate::guard::{Line, exists, text_before};
use crate::host::FileKind;
use crate::problem::unknown;
use crate::shell::{Invocation, is_known};
use crate::{paths, wildcard};

#[derive(Clone, Copy)]
enum Fact {
    Operand,
    SecondOperand,
    Option,
    Variable,
    File,
    FileAbove,
    ExistingOperand,
    Script,
    Dependency,
    Workspaces,
    Virtualenv,
}

const FACTS: [(&str, Fact); 11] = [
    ("operand", Fact::Operand),
    ("second-operand", Fact::SecondOperand),
    ("option", Fact::Option),
    ("variable", Fact::Variable),
    ("file", Fact::File),
    ("file-above", Fact::FileAbove),
    ("existing-operand", Fact::ExistingOperand),
    ("script", Fact::Script),
    ("dependency", Fact::Dependency),
    ("workspaces", Fact::Workspaces),
    ("virtualenv", Fact::Virtualenv),
];

/// `[no] FACT [NAME…]`, or several with `or` between them.
pub struct Requirement<'a> {
    alternatives: Vec<Claim<'a>>,
}

struct Claim<'a> {
    fact: Fact,
    is_wanted: bool,
    /// Any one of them will do.
    names: Vec<&'a str>,
}

/// An invocation that a concept matches, with the arguments after the matched words.
pub struct Candidate<'a> {
    pub line: &'a Line<'a>,
    pub index: usize,
    pub options: Vec<&'a str>,
    pub operands: Vec<&'a str>,
}

impl<'a> Requirement<'a> {
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let claim = |text: &'a str| {
            let mut words = text.split(' ').peekable();
            let is_wanted = words.next_if_eq(&"no").is_none();
            let name = words.next().unwrap_or_default();
            let fact = FACTS.iter().find(|(known, _)| *known == name).map(|(_, fact)| *fact);
            let fact = fact.ok_or_else(|| unknown("fact", name, FACTS.map(|(known, _)| known)))?;
            let names: Vec<_> = words.collect();
            match fact {
                Fact::Option | Fact::Variable | Fact::File | Fact::FileAbove if names.is_empty() => {
                    Err(format!("`{name}` needs a name after it"))
                }
                _ => Ok(Claim { fact, is_wanted, names }),
            }
        };
        Ok(Requirement { alternatives: text.split(" or ").map(claim).collect::<Result<_, _>>()? })
    }

    /// A fact that is not known holds neither way.
    pub fn is_met(&self, candidate: &Candidate<'_>) -> bool {
        self.alternatives.iter().any(|claim| candidate.has(claim.fact, &claim.names) == Some(claim.is_wanted))
    }
}

/// True if one answer is, and false only if all are known.
fn any(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let answers: Vec<_> = answers.collect();
    if answers.contains(&Some(true)) { Some(true) } else { (!answers.contains(&None)).then_some(false) }
}

impl Candidate<'_> {
    fn invocation(&self) -> &Invocation {
        &self.line.invocations[self.index]
    }

    fn has(&self, fact: Fact, names: &[&str]) -> Option<bool> {
        let folder = &*self.invocation().folder;
        let is_named = |word: &str| names.iter().any(|name| wildcard::matches(name, word));
        let holds_a_name = |folder: &str| any(names.iter().map(|name| self.exists(&paths::absolute(folder, name))));
        match fact {
            Fact::Operand => Some(!self.operands.is_empty()),
            Fact::SecondOperand => Some(self.operands.len() > 1),
            Fact::Option => Some(self.options.iter().any(|option| is_named(option))),
            Fact::Variable => Some(self.invocation().environment.keys().any(|variable| is_named(variable))),
            Fact::File => holds_a_name(folder),
            Fact::FileAbove => any(paths::ancestors(folder).map(holds_a_name)),
            Fact::ExistingOperand => any(self.operands.iter().map(|path| self.exists(&paths::absolute(folder, path)))),
            Fact::Script => {
                let scripts = &self.manifest()?["scripts"];
                let wanted = if names.is_empty() { self.operands.get(..1)? } else { names };
                Some(wanted.iter().any(|name| scripts[name].is_string()))
            }
            Fact::Dependency => {
                const SECTIONS: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];
                let manifest = self.manifest()?;
                let is_declared = |name: &&str| SECTIONS.iter().any(|section| manifest[section][name].is_string());
                Some(!self.operands.is_empty() && self.operands.iter().all(is_declared))
            }
            Fact::Workspaces => {
                any(paths::ancestors(folder).map(|folder| Some(!self.manifest_in(folder)?["workspaces"].is_null())))
            }
            Fact::Virtualenv => self.runs_in_virtualenv(),
        }
    }

    fn exists(&self, path: &str) -> Option<bool> {
        exists(self.line, Some(self.index), path)
    }

    /// The nearest `package.json`, which is the one that npm reads.
    fn manifest(&self) -> Option<Json> {
        let mut manifests = paths::ancestors(&self.invocation().folder).map(|folder| self.manifest_in(folder));
        manifests.find(|manifest| *manifest != Some(Json::Null)).unwrap_or(Some(Json::Null))
    }

    /// Null if there is none.
    fn manifest_in(&self, folder: &str) -> Option<Json> {
        let path = Some(paths::absolute(folder, "package.json")).filter(|path| is_known(path))?;
        match text_before(self.line, Some(self.index), &path)?.trim_start_matches('\u{feff}') {
            "" => Some(Json::Null),
            text => serde_json::from_str(text).ok(),
        }
    }

    /// Whether a virtual environment is active, and no other Python comes before it on `PATH`.
    fn runs_in_virtualenv(&self) -> Option<bool> {
        const OWN_ENVIRONMENT: [&str; 5] = ["doas", "env", "runuser", "su", "sudo"];
        let (run, host) = (self.invocation(), self.line.host);
        let earlier = &self.line.invocations[..self.index];
        if self.line.wrappers(run).any(|wrapper| OWN_ENVIRONMENT.contains(&&*wrapper.program))
            || earlier.iter().any(|other| other.program == "deactivate")
            || run.environment.contains_key("PATH")
        {
            return None;
        }
        if let Some(activated) = run.environment.get("VIRTUAL_ENV") {
            // `activate` exports the prompt too. Set by hand, the variable means nothing to pip.
            run.environment.get("VIRTUAL_ENV_PROMPT")?;
            let makes_it = |other: &Invocation| {
                other.words.iter().any(|word| matches!(&*word.text, "venv" | "virtualenv"))
                    && other.words.iter().any(|word| paths::absolute(&other.folder, &word.text) == *activated)
            };
            return Some(
                earlier.iter().any(|other| makes_it(other)) || self.exists(&format!("{activated}/bin/activate"))?,
            );
        }
        let Some(active) = host.variable("VIRTUAL_ENV") else { return Some(false) };
        let (own, search_path) = (paths::absolute(&active, "bin"), host.variable("PATH")?);
        let has_program =
            |folder: &str| host.file_kind(&paths::absolute(folder, &run.program)) != Some(FileKind::Missing);
        let mut folders = search_path.split(':').map(|folder| paths::absolute(&run.folder, folder));
        Some(folders.find(|folder| *folder == own || has_program(folder))? == own)
    }
}
