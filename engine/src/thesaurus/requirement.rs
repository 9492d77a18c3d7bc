//! The facts that `requires::` can ask for before a command is rewritten.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::wording::takes_an;
use crate::command::Command;
use crate::guard::{Line, exists, text_before};
use crate::host::FileKind;
use crate::problem::{nearest, unknown};
use crate::shell::{Invocation, Value, is_known};
use crate::{paths, wildcard};

/// How much of a line is looked at for each invocation, which keeps a very long one linear.
const MOST_INVOCATIONS: usize = 256;

#[derive(Clone, Copy)]
enum Fact {
    Operand,
    SecondOperand,
    Option,
    Variable,
    Mention,
    File,
    FileAbove,
    ExistingOperand,
    Script,
    NestedNpmOptions,
    Dependency,
    PackageManager,
    Workspaces,
    Virtualenv,
}

/// Each with its name, and with words for the agent in which `{}` stands for the names that follow it.
const FACTS: [(&str, Fact, &str); 14] = [
    ("operand", Fact::Operand, "operand"),
    ("second-operand", Fact::SecondOperand, "second operand"),
    ("option", Fact::Option, "option {}"),
    ("variable", Fact::Variable, "variable {} on the line"),
    ("mention", Fact::Mention, "mention of {} on the line"),
    ("file", Fact::File, "file {}"),
    ("file-above", Fact::FileAbove, "file {} here or above"),
    ("existing-operand", Fact::ExistingOperand, "path that exists already"),
    ("script", Fact::Script, "script of that name in package.json"),
    ("nested-npm-options", Fact::NestedNpmOptions, "script that gives `npm run` an option"),
    ("dependency", Fact::Dependency, "dependency of that name in package.json"),
    ("package-manager", Fact::PackageManager, "packageManager {} in package.json"),
    ("workspaces", Fact::Workspaces, "workspaces key in package.json"),
    ("virtualenv", Fact::Virtualenv, "active virtual environment"),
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
    wording: &'static str,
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
            let known = FACTS.into_iter().find(|(known, ..)| *known == name);
            let (_, fact, wording) = known.ok_or_else(|| unknown("fact", name, FACTS.map(|(known, ..)| known)))?;
            let names: Vec<_> = words.collect();
            if names.is_empty() && wording.contains("{}") {
                return Err(format!("`{name}` needs a name after it"));
            }
            Ok(Claim { fact, is_wanted, names, wording })
        };
        Ok(Requirement { alternatives: text.split(" or ").map(claim).collect::<Result<_, _>>()? })
    }

    /// Whether `text`, which may not parse, is meant as a requirement.
    pub fn is_meant(text: &str) -> bool {
        let name = text.trim_start_matches("no ").split(' ').next().unwrap_or_default();
        nearest(name, &FACTS.map(|(known, ..)| known)).is_some()
    }

    /// What it asks for, as in "a file bun.lock".
    pub fn described(&self) -> String {
        let described = |Claim { is_wanted, names, wording, .. }: &Claim<'_>| {
            let article = if takes_an(wording) { "an" } else { "a" };
            format!("{} {}", if *is_wanted { article } else { "no" }, wording.replace("{}", &names.join(" or ")))
        };
        self.alternatives.iter().map(described).collect::<Vec<_>>().join(", or ")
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
            Fact::Mention => {
                let mut arguments =
                    self.line.invocations.iter().take(MOST_INVOCATIONS).flat_map(|run| run.words.iter().skip(1));
                Some(arguments.any(|word| is_named(&word.text) || is_named(paths::file_name(&word.text))))
            }
            Fact::File => holds_a_name(folder),
            Fact::FileAbove => any(paths::ancestors(folder).map(holds_a_name)),
            Fact::ExistingOperand => any(self.operands.iter().map(|path| self.exists(&paths::absolute(folder, path)))),
            Fact::Script => {
                let manifest = self.manifest()?;
                Some(self.scripts(names)?.iter().any(|name| manifest["scripts"][name].is_string()))
            }
            Fact::NestedNpmOptions => Some(self.nests_npm_options(&self.manifest()?["scripts"], self.scripts(names)?)),
            Fact::Dependency => {
                const SECTIONS: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];
                let manifest = self.manifest()?;
                let is_declared = |name: &&str| SECTIONS.iter().any(|section| manifest[section][name].is_string());
                Some(!self.operands.is_empty() && self.operands.iter().all(is_declared))
            }
            Fact::PackageManager => {
                let is_pinned = |manifest: Json| {
                    manifest["packageManager"].as_str().and_then(|pin| pin.split('@').next()).is_some_and(is_named)
                };
                any(paths::ancestors(folder).map(|folder| self.manifest_in(folder).map(is_pinned)))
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

    fn scripts<'n>(&'n self, names: &'n [&'n str]) -> Option<&'n [&'n str]> {
        if names.is_empty() { self.operands.get(..1) } else { Some(names) }
    }

    /// Whether the scripts of these names, or those that they start, give `npm run` an option of npm's own.
    fn nests_npm_options(&self, scripts: &Json, names: &[&str]) -> bool {
        let (mut waiting, mut seen) = (Vec::from_iter(names.iter().map(|name| name.to_string())), BTreeSet::new());
        while let Some(name) = waiting.pop() {
            let stages = ["pre", "", "post"].iter().filter_map(|stage| scripts[format!("{stage}{name}")].as_str());
            for script in stages.filter(|script| script.contains("npm run") && seen.insert(*script)) {
                for run in Command::new(script, self.line.host).runs() {
                    let [npm, verb, arguments @ ..] = &run.words[..] else { continue };
                    if npm != "npm" || verb != "run" {
                        continue;
                    }
                    if arguments.iter().take_while(|word| *word != "--").any(|word| word.starts_with('-')) {
                        return true;
                    }
                    waiting.extend(arguments.first().cloned());
                }
            }
        }
        false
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

    /// Whether an isolated virtual environment is active, and no other Python comes before it on `PATH`.
    fn runs_in_virtualenv(&self) -> Option<bool> {
        const OWN_ENVIRONMENT: [&str; 5] = ["doas", "env", "runuser", "su", "sudo"];
        let (run, host) = (self.invocation(), self.line.host);
        let earlier = &self.line.invocations[self.index.saturating_sub(MOST_INVOCATIONS)..self.index];
        // pip sees the system's packages from such an environment, and uv does not.
        let is_sharing = |word: &Value| word.text == "--system-site-packages";
        let is_closed = |folder: &str| {
            Some(!host.read_file(&format!("{folder}/pyvenv.cfg"))?.contains("include-system-site-packages = true"))
        };
        if self.line.wrappers(run).any(|wrapper| OWN_ENVIRONMENT.contains(&&*wrapper.program))
            || earlier.iter().any(|other| other.program == "deactivate" || other.words.iter().any(is_sharing))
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
            let is_made = earlier.iter().any(|other| makes_it(other));
            return Some(is_made || (self.exists(&format!("{activated}/bin/activate"))? && is_closed(activated)?));
        }
        let Some(active) = host.variable("VIRTUAL_ENV") else { return Some(false) };
        let (own, search_path) = (paths::absolute(&active, "bin"), host.variable("PATH")?);
        let has_program =
            |folder: &str| host.file_kind(&paths::absolute(folder, &run.program)) != Some(FileKind::Missing);
        let mut folders = search_path.split(':').map(|folder| paths::absolute(&run.folder, folder));
        Some(folders.find(|folder| *folder == own || has_program(folder))? == own && is_closed(&active)?)
    }
}
