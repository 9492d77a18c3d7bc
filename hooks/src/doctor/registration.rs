//! Whether a client's settings would really have it call the hook, and heed it.

use std::path::{Path, PathBuf};

use checkrein_engine::Host;

use super::check::{Check, Findings, problem};
use super::trial::{self, Trial};
use crate::clients::client::Client;
use crate::install::dialect::Dialect;
use crate::install::handler::Handler;
use crate::install::settings::{self, Settings};
use crate::install::subscriptions::{self, Subscription};
use crate::install::{checksum, portable, shape};

/// One client's settings files, and our handlers in them.
pub struct ClientSettings<'a> {
    pub client: &'static Client,
    dialect: &'static Dialect,
    pub host: &'a dyn Host,
    pub files: Vec<Settings>,
    pub registrations: Vec<Registration>,
}

pub struct Registration {
    pub path: PathBuf,
    pub is_project: bool,
    pub handler: Handler,
}

impl<'a> ClientSettings<'a> {
    pub fn examine(client: &'static Client, dialect: &'static Dialect, host: &'a dyn Host) -> (Self, Findings) {
        let mut found = ClientSettings { client, dialect, host, files: Vec::new(), registrations: Vec::new() };
        let (mut is_set_up, mut checks, title) = (false, Vec::new(), client.title);
        for (path, is_project) in dialect.files(client, host) {
            let settings = match Settings::load(client, dialect, &path) {
                Ok(settings) => settings,
                Err(error) => {
                    is_set_up |=
                        checksum::read(&path).is_ok_and(|text| text.is_some_and(|it| it.contains("checkrein")));
                    checks.push(problem(error, format!("correct the file: {title} takes no hook from it")));
                    continue;
                }
            };
            checks.extend(shape::mistake(&settings).map(|cause| problem(cause, "correct that part of the file")));
            if settings.needs_recoding {
                let cause = format!("{} is UTF-16 or has a byte order mark, so {title} cannot read it", path.display());
                checks.push(problem(cause, "save it as UTF-8 without the mark, as `checkrein install` does"));
            }
            let registration = |handler| Registration { path: path.clone(), is_project, handler };
            found.registrations.extend(settings.our_handlers().into_iter().map(registration));
            found.files.push(settings);
        }
        is_set_up |= !found.registrations.is_empty();
        checks.extend(found.check_subscriptions());
        let mut shared = found.registrations.iter().filter(|it| it.is_project && it.path.ends_with(dialect.file));
        checks.extend(shared.find_map(|it| unportable(client, &it.path, &it.handler.program()?)));
        (found, Findings { is_set_up, checks })
    }

    /// If `key` is true in the last of `files` that has it. They may hold comments.
    pub fn switched_off_in(&self, files: impl IntoIterator<Item = PathBuf>, key: &str) -> Option<Check> {
        let setting = |path: PathBuf| Some((settings::peek(&path)[key].as_bool()?, path));
        let (_, path) = files.into_iter().filter_map(setting).last().filter(|(is_on, _)| *is_on)?;
        let cause = format!("{}'s hooks are switched off by \"{key}\" in {}", self.client.title, path.display());
        Some(problem(cause, "remove that setting"))
    }

    /// A fault that several events share is named once.
    fn check_subscriptions(&self) -> Vec<Check> {
        let Some(first) = self.registrations.first() else { return Vec::new() };
        let (title, mut checks, mut sound) = (self.client.title, Vec::new(), Vec::new());
        for subscription in &subscriptions::of(self.client) {
            let serving: Vec<_> = self.registrations.iter().filter(|it| it.handler.serves(subscription)).collect();
            if (self.dialect.refuses_event)(subscription.event) {
                checks.push(self.too_old(subscription, serving.first().copied()));
                continue;
            }
            let mut faults = Vec::new();
            if serving.is_empty() {
                let (name, loss) = (subscription.name(), subscription.loss);
                let cause = format!("the {name} hook is not registered with {title}, so {loss}");
                faults.push(problem(cause, self.client.advice_to_install(first.is_project)));
            }
            let mut distinct = serving.clone();
            distinct.dedup_by(|a, b| a.handler.is_same_as(&b.handler));
            let paths: Vec<_> = distinct.iter().map(|registration| registration.path.clone()).collect();
            faults.extend(twice(self.client, &paths, serving.first().is_some_and(|it| it.is_project)));
            for registration in serving {
                match self.fault(registration, subscription) {
                    Some(fault) => faults.push(fault),
                    None if subscription.is_guard() => checks.push(self.try_out(registration)),
                    None => {}
                }
            }
            if faults.is_empty() && !subscription.is_guard() {
                sound.push(subscription.name());
            }
            faults.retain(|fault| !checks.contains(fault));
            checks.extend(faults);
        }
        if !sound.is_empty() {
            checks.push(Check::Fine(format!("{title}: the hook is registered for {}", sound.join(", "))));
        }
        checks
    }

    fn too_old(&self, wanted: &Subscription, registration: Option<&Registration>) -> Check {
        let unknown = format!("this version of {} does not know the {} event", self.client.title, wanted.event);
        match registration {
            Some(Registration { path, is_project, .. }) => problem(
                format!("{unknown}, so it ignores all of {}", path.display()),
                format!("update it, or {}", self.client.advice_to_install(*is_project)),
            ),
            None => Check::Note(format!("{unknown}, so {}", wanted.loss)),
        }
    }

    fn fault(&self, Registration { path, is_project, handler }: &Registration, wanted: &Subscription) -> Option<Check> {
        let program = handler.program()?;
        let cause = match trial::missing_binary(path, &program, self.host) {
            Some(_) if program == portable::PROGRAM && handler.command.contains("||") => {
                return Some(trial::not_on_path(self.client, path));
            }
            Some(missing)
                if self.dialect.blocks_on_missing_binary
                    || self.dialect.needs_fallback && !handler.command.contains("||") =>
            {
                format!("{missing}, so {} denies every command", self.client.title)
            }
            Some(missing) => format!("{missing}, so commands go unchecked"),
            None => format!("the {} hook is in {}, but {}", wanted.name(), path.display(), handler.flaw(wanted)?),
        };
        Some(problem(cause, self.client.advice_to_install(*is_project)))
    }

    fn try_out(&self, Registration { path, is_project, handler }: &Registration) -> Check {
        let (program, command) = (&handler.program().unwrap_or_default(), &handler.command);
        Trial { client: self.client, path, is_project: *is_project, program, command }.run(self.host)
    }
}

/// If the variable `switch` is on, with which the client loads none of its `things`.
pub fn switched_off(client: &Client, things: &str, switch: &str, host: &dyn Host) -> Option<Check> {
    host.variable(switch).filter(|value| value == "1" || value.eq_ignore_ascii_case("true"))?;
    let cause = format!("{things} are switched off by {switch} in the environment");
    Some(problem(cause, format!("unset it before you start {}", client.title)))
}

/// Version 0.1.0 wrote this machine's path into a project's files.
pub fn unportable(client: &Client, path: &Path, program: &str) -> Option<Check> {
    let (path, fix) = (path.display(), client.advice_to_install(true));
    Path::new(program)
        .has_root()
        .then(|| Check::Note(format!("{path} names {program}, which a teammate may not have; {fix}")))
}

pub fn twice(client: &Client, paths: &[PathBuf], is_project: bool) -> Option<Check> {
    let [first, _, ..] = paths else { return None };
    let places: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    let fix = if paths.iter().all(|other| other == first) {
        format!("{}, which keeps one", client.advice_to_install(is_project))
    } else {
        portable::advice_on_twice(client)
    };
    Some(problem(format!("the hook is registered twice, in {}", places.join(" and ")), fix))
}
