//! Path patterns in rules, matched against targets that may be patterns themselves.

use std::cell::OnceCell;

use super::disk;
use super::effects::Target;
use super::line::Line;
use crate::host::{self, FileKind, Host};
use crate::names::{PLACES, Place};
use crate::paths::{self, is_within};
use crate::rules::format::{Area, REGEX_PREFIX};
use crate::rules::patterns::Patterns;
use crate::wildcard::{choices, has_wildcard, matches};
use crate::windows_paths;

const TEMP_FOLDERS: [&str; 6] =
    ["/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/var/folders", "/private/var/folders"];

pub struct Places<'a> {
    host: &'a dyn Host,
    home: String,
    named: [OnceCell<String>; PLACES.len()],
    real_project: OnceCell<String>,
    patterns: Patterns,
}

/// One component of a path pattern.
#[derive(Clone, Copy)]
enum Segment<'a> {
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
        Places {
            host,
            home: paths::absolute("/", &host::home(host)),
            named: Default::default(),
            real_project: OnceCell::new(),
            patterns: Patterns::default(),
        }
    }

    /// Whether something that `target` stands for is at `pattern`.
    pub fn may_match(&self, pattern: &str, target: &Target) -> bool {
        self.is_at(pattern, target, target.is_glob)
    }

    pub fn any(&self, patterns: &[String], target: &Target) -> bool {
        patterns.iter().any(|pattern| self.may_match(pattern, target))
    }

    /// Whether everything that `target` stands for is at `pattern`.
    pub fn covers(&self, pattern: &str, target: &Target) -> bool {
        self.is_at(pattern, target, false)
    }

    fn is_at(&self, pattern: &str, target: &Target, is_glob: bool) -> bool {
        if pattern.starts_with(REGEX_PREFIX) {
            let in_project = target.path.strip_prefix(self.project_of(target)).and_then(|rest| rest.strip_prefix('/'));
            // The folders above the project are no part of a path in it.
            let rooted = in_project.map(|relative| format!("/{relative}"));
            let forms = [in_project, Some(rooted.as_deref().unwrap_or(&target.path))];
            return forms.into_iter().flatten().any(|path| self.patterns.matches(pattern, path));
        }
        choices(pattern).iter().any(|pattern| self.fits(&self.segments(pattern, target), target, is_glob))
    }

    /// The project's root as `target` would spell it, if that is reached through a link.
    fn project_of(&self, target: &Target) -> &str {
        let project = self.host.project();
        if is_within(&target.path, project) || is_within(project, &target.path) {
            return project;
        }
        self.real_project.get_or_init(|| disk::real(self.host, project))
    }

    /// Whether `target` may be at `pattern` or a folder above it.
    pub fn may_enclose(&self, pattern: &str, target: &Target) -> bool {
        let depth = components(&target.path).count();
        let encloses = |it: &str| {
            self.segments(it, target).get(..depth).is_some_and(|above| self.fits(above, target, target.is_glob))
        };
        choices(pattern).iter().any(|pattern| encloses(pattern))
    }

    /// The same, where no `**` has to stand for a part of `target`.
    pub fn is_plainly_above(&self, pattern: &str, target: &Target) -> bool {
        let segments = self.segments(pattern, target);
        let is_fixed =
            segments.iter().take(components(&target.path).count()).all(|it| !matches!(it, Segment::AnyDepth));
        is_fixed && self.may_enclose(pattern, target)
    }

    /// The host is asked about the volume only if case is all that stands in the way.
    fn fits(&self, segments: &[Segment<'_>], target: &Target, is_glob: bool) -> bool {
        let path: Vec<_> = components(&target.path).collect();
        let fits_in_any_case = |segment, name: &str| {
            component_fits(segment, name, is_glob)
                || (!(is_glob && has_wildcard(name)) && fits_but_for_case(segment, name))
        };
        walk(segments, &path, fits_in_any_case)
            && (walk(segments, &path, |segment, name| component_fits(segment, name, is_glob))
                || windows_paths::root_of(&target.path).is_some()
                || self.host.ignores_case(&target.path))
    }

    fn segments<'p>(&'p self, pattern: &'p str, target: &'p Target) -> Vec<Segment<'p>> {
        let (base, rest) = match pattern.split_once('/').unwrap_or((pattern, "")) {
            ("~", rest) => (&*self.home, rest),
            ("{project}", rest) => (self.project_of(target), rest),
            (name, rest) if let Some(index) = PLACES.iter().position(|place| place.name == name) => {
                (self.named(index), rest)
            }
            _ if let Some(on_drive) = windows_paths::on_same_drive(pattern, &target.path) => on_drive,
            ("" | "**", _) => ("", pattern),
            // As in .gitignore, a lone name is found at any depth and a longer path starts at the project.
            _ if !pattern.trim_end_matches('/').contains('/') => ("**", pattern),
            _ => (self.project_of(target), pattern),
        };
        let segment = |component| if component == "**" { Segment::AnyDepth } else { Segment::Like(component) };
        let start = components(base)
            .map(|component| if base == "**" { Segment::AnyDepth } else { Segment::Exactly(component) });
        // `src/` is not the folder that the project happens to lie in.
        let root = (base == "**" && pattern.ends_with('/')).then(|| self.project_of(target));
        let root = root.filter(|root| is_within(&target.path, root));
        let start = root.into_iter().flat_map(components).map(Segment::Exactly).chain(start);
        let contents = (pattern.len() > 1 && pattern.ends_with('/')).then_some(Segment::AnyDepth);
        start.chain(components(rest).filter(|component| *component != ".").map(segment)).chain(contents).collect()
    }

    fn named(&self, index: usize) -> &str {
        let Place { variable, usual, below, .. } = PLACES[index];
        self.named[index].get_or_init(|| {
            let base = self.host.variable(variable).filter(|folder| folder.starts_with('/'));
            paths::absolute(&base.unwrap_or_else(|| format!("{}/{usual}", self.home)), below)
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
            Area::Scratch => self.is_scratch(path, line),
        }
    }

    /// Outside the project, and in scratch or in a hidden folder of the home folder that is no repository's.
    pub fn is_aside(&self, path: &str, line: &Line<'_>) -> bool {
        let is_hidden = path.strip_prefix(&self.home).is_some_and(|below| below.starts_with("/."));
        let is_in_repository =
            || disk::working_tree(self.host, paths::parent(path)).is_some_and(|root| root != self.home);
        !is_within(path, self.host.project()) && (self.is_scratch(path, line) || (is_hidden && !is_in_repository()))
    }

    /// In the temp folder, or in a repository that the line itself makes.
    pub fn is_scratch(&self, path: &str, line: &Line<'_>) -> bool {
        let named = self.host.variable("TMPDIR").filter(|folder| folder.len() > 1);
        let is_temporary = TEMP_FOLDERS.into_iter().chain(named.as_deref()).any(|folder| is_within(path, folder))
            || windows_paths::is_temporary(path);
        let is_own = |folder: &str| is_within(path, folder) || is_within(path, &disk::real(self.host, folder));
        (is_temporary && !is_own(self.host.project()) && !is_own(&self.home)) || line.creates_repository_around(path)
    }
}

fn walk<'s>(segments: &[Segment<'s>], path: &[&str], fits: impl Fn(Segment<'s>, &str) -> bool) -> bool {
    // The usual wildcard walk: on a mismatch, let the latest `**` take one more component.
    let (mut segment, mut at, mut fallback) = (0, 0, None);
    while at < path.len() {
        match segments.get(segment) {
            Some(Segment::AnyDepth) => (fallback, segment) = (Some((segment + 1, at)), segment + 1),
            Some(&wanted) if fits(wanted, path[at]) => (segment, at) = (segment + 1, at + 1),
            _ => {
                let Some((after, taken)) = fallback else { return false };
                (fallback, segment, at) = (Some((after, taken + 1)), after, taken + 1);
            }
        }
    }
    segments[segment..].iter().all(|segment| matches!(segment, Segment::AnyDepth))
}

fn fits_but_for_case(segment: Segment<'_>, component: &str) -> bool {
    let has_capitals = |text: &str| text.chars().any(char::is_uppercase);
    match segment {
        Segment::Exactly(name) | Segment::Like(name) if !has_capitals(name) && !has_capitals(component) => false,
        Segment::Like(pattern) if has_wildcard(pattern) => matches(&pattern.to_lowercase(), &component.to_lowercase()),
        Segment::Exactly(name) | Segment::Like(name) => {
            name.chars().flat_map(char::to_lowercase).eq(component.chars().flat_map(char::to_lowercase))
        }
        Segment::AnyDepth => true,
    }
}

fn component_fits(segment: Segment<'_>, component: &str, is_glob: bool) -> bool {
    // Like the shell, a wildcard does not match a leading dot.
    let glob_selects = |name: &str| {
        is_glob
            && has_wildcard(component)
            && name.starts_with('.') == component.starts_with('.')
            && matches(component, name)
    };
    match segment {
        Segment::Exactly(name) => name == component || glob_selects(name),
        Segment::Like(pattern) => matches(pattern, component) || glob_selects(pattern),
        Segment::AnyDepth => true,
    }
}
