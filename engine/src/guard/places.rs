//! Path patterns in rules, matched against targets that may be patterns themselves.

use std::cell::OnceCell;

use super::effects::Target;
use super::evidence::Line;
use super::rule::Area;
use crate::host::{self, FileKind, Host};
use crate::paths::{self, is_within};
use crate::wildcard::{has_wildcard, matches};

const TEMP_FOLDERS: [&str; 6] =
    ["/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/var/folders", "/private/var/folders"];

/// A placeholder, the variable that moves its base folder, that folder's usual place in home, and the path below it.
pub const NAMED: [(&str, &str, &str, &str); 7] = [
    ("{config}", "XDG_CONFIG_HOME", ".config", "checkrein"),
    ("{state}", "XDG_STATE_HOME", ".local/state", "checkrein"),
    ("{cache}", "XDG_CACHE_HOME", ".cache", "checkrein"),
    ("{claude}", "CLAUDE_CONFIG_DIR", ".claude", ""),
    ("{codex}", "CODEX_HOME", ".codex", ""),
    ("{gemini}", "GEMINI_CLI_HOME", "", ".gemini"),
    ("{opencode}", "XDG_CONFIG_HOME", ".config", "opencode"),
];

pub struct Places<'a> {
    host: &'a dyn Host,
    home: String,
    named: [OnceCell<String>; NAMED.len()],
}

/// One component of a path pattern.
#[derive(Clone, Copy)]
enum Step<'a> {
    /// Part of the home or project path, where `[` is only a character.
    Exactly(&'a str),
    Like(&'a str),
    /// `**`
    AnyDepth,
}

fn components(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|component| !component.is_empty())
}

impl<'a> Places<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Places { host, home: paths::absolute("/", &host::home(host)), named: Default::default() }
    }

    /// Whether something that `target` stands for is at `pattern`.
    pub fn may_match(&self, pattern: &str, target: &Target) -> bool {
        fits(&self.steps(pattern), &components(&target.path).collect::<Vec<_>>(), target.is_glob)
    }

    /// Whether everything that `target` stands for is at `pattern`.
    pub fn covers(&self, pattern: &str, target: &Target) -> bool {
        fits(&self.steps(pattern), &components(&target.path).collect::<Vec<_>>(), false)
    }

    /// Whether `target` may be at `pattern` or a folder above it.
    pub fn may_enclose(&self, pattern: &str, target: &Target) -> bool {
        let (steps, path) = (self.steps(pattern), components(&target.path).collect::<Vec<_>>());
        steps.get(..path.len()).is_some_and(|above| fits(above, &path, target.is_glob))
    }

    fn steps<'p>(&'p self, pattern: &'p str) -> Vec<Step<'p>> {
        let (base, rest) = match pattern.split_once('/').unwrap_or((pattern, "")) {
            ("~", rest) => (&*self.home, rest),
            ("{project}", rest) => (self.host.project(), rest),
            (name, rest) if let Some(index) = NAMED.iter().position(|named| named.0 == name) => {
                (self.named(index), rest)
            }
            ("" | "**", _) => ("", pattern),
            // As in .gitignore, a lone name is found at any depth and a longer path starts at the project.
            _ if !pattern.trim_end_matches('/').contains('/') => ("**", pattern),
            _ => (self.host.project(), pattern),
        };
        let step = |component| if component == "**" { Step::AnyDepth } else { Step::Like(component) };
        let start =
            components(base).map(|component| if base == "**" { Step::AnyDepth } else { Step::Exactly(component) });
        let contents = (pattern.len() > 1 && pattern.ends_with('/')).then_some(Step::AnyDepth);
        start.chain(components(rest).filter(|component| *component != ".").map(step)).chain(contents).collect()
    }

    fn named(&self, index: usize) -> &str {
        let (_, variable, default, below) = NAMED[index];
        self.named[index].get_or_init(|| {
            let base = self.host.variable(variable).filter(|folder| folder.starts_with('/'));
            paths::absolute(&base.unwrap_or_else(|| format!("{}/{default}", self.home)), below)
        })
    }

    pub fn is_in(&self, area: Area, target: &Target, line: &Line<'_>) -> bool {
        let (path, project) = (&*target.path, self.host.project());
        match area {
            // A repository of dotfiles, or of /etc, does not make all that is under it a project's to delete.
            Area::Project => {
                path != project
                    && is_within(path, project)
                    && !is_within(&self.home, project)
                    && project != "/etc"
                    && self.host.file_kind(&format!("{project}/.git")).is_some_and(|kind| kind != FileKind::Missing)
            }
            Area::Scratch => {
                let named = self.host.variable("TMPDIR").filter(|folder| folder.len() > 1);
                let is_temporary =
                    TEMP_FOLDERS.into_iter().chain(named.as_deref()).any(|folder| is_within(path, folder));
                (is_temporary && !is_within(path, project) && !is_within(path, &self.home))
                    || line.creates_repository_around(path)
            }
        }
    }
}

fn fits(steps: &[Step<'_>], path: &[&str], is_glob: bool) -> bool {
    // The usual wildcard walk: on a mismatch, let the latest `**` take one more component.
    let (mut step, mut at, mut fallback) = (0, 0, None);
    while at < path.len() {
        match steps.get(step) {
            Some(Step::AnyDepth) => (fallback, step) = (Some((step + 1, at)), step + 1),
            Some(&wanted) if component_fits(wanted, path[at], is_glob) => (step, at) = (step + 1, at + 1),
            _ => {
                let Some((after, taken)) = fallback else { return false };
                (fallback, step, at) = (Some((after, taken + 1)), after, taken + 1);
            }
        }
    }
    steps[step..].iter().all(|step| matches!(step, Step::AnyDepth))
}

fn component_fits(step: Step<'_>, component: &str, is_glob: bool) -> bool {
    // Like the shell, a wildcard does not match a leading dot.
    let glob_selects = |name: &str| {
        is_glob
            && has_wildcard(component)
            && name.starts_with('.') == component.starts_with('.')
            && matches(component, name)
    };
    match step {
        Step::Exactly(name) => name == component || glob_selects(name),
        Step::Like(pattern) => matches(pattern, component) || glob_selects(pattern),
        Step::AnyDepth => true,
    }
}
