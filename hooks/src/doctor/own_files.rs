//! The configuration, the graphs, git, the saves and the log.

use std::collections::BTreeSet;
use std::io::{self, Write};

use checkrein_engine::Graph;
use checkrein_engine::binary::saves::readable_size;
use jiff::{SignedDuration, Timestamp};

use super::check::{Check, problem};
use crate::clients;
use crate::policy::graphs::{GraphName, Trouble, missing_program};
use crate::policy::{JudgeMode, Policy};
use crate::state::log::{self, Decision};
use crate::state::saves::store::Store;
use crate::sys::http::Key;
use crate::sys::machine::Machine;
use crate::sys::terminal::counted;
use crate::sys::{dirs, files, git};

const RECENT: SignedDuration = SignedDuration::from_hours(24);

pub fn checks(machine: &Machine) -> Vec<Check> {
    let mut policy = Policy::load(machine.path(), &graphs_in_settings());
    let guard = policy.guard();
    let active = guard.rules().list().iter().filter(|(_, rule)| guard.rules().level(rule).is_some()).count();
    let mut checks = vec![Check::Fine(format!("{} in force", counted(active, "rule"))), stop_judge(&mut policy)];
    checks.extend(
        policy.problems.iter().map(|cause| problem(cause, "correct that file; the built-in rules stay on meanwhile")),
    );
    checks.extend(policy.awaiting_trust.iter().cloned().map(Check::Note));
    checks.extend(policy.graphs().iter().flat_map(graph));
    checks
        .extend([git_version(), saves(&policy), writable_log(), recent_faults()].into_iter().chain(unwritable_cache()));
    checks
}

fn stop_judge(policy: &mut Policy) -> Check {
    if policy.judge_mode() == JudgeMode::Off {
        return Check::Note("the stop judge is off; gates and loops still hold".to_owned());
    }
    let Some(model) = policy.own_config().and_then(|config| config.model.as_ref()) else {
        return Check::Fine("stops are judged offline".to_owned());
    };
    match model.key_env.as_deref().filter(|name| Key::from_variable(name).is_none()) {
        Some(name) => problem(
            format!("{name} is not set, so the model judge lets every stop through"),
            "export it where the client starts, or remove [model] from config.toml",
        ),
        None => Check::Fine("stops are judged by the model in config.toml, which was not tried".to_owned()),
    }
}

/// The graphs that the user's hook entries name with `--kg`.
fn graphs_in_settings() -> Vec<String> {
    let mut names = BTreeSet::new();
    for (client, setup) in clients::with_hooks() {
        names.extend((client.user_folder)().iter().flat_map(|folder| setup.registrar.graphs(client, folder)));
    }
    names.iter().map(|name| name.replace("$HOME/", "~/")).collect()
}

fn graph(name: &GraphName) -> Vec<Check> {
    let (mut graph, mut trouble) = (Graph::default(), Trouble::default());
    name.read_into(&mut graph, &mut trouble);
    let usable = graph
        .concepts()
        .iter()
        .filter(|concept| !concept.synonyms.is_empty() || !concept.dropped_lines.is_empty())
        .count();
    let mut checks: Vec<_> = trouble
        .problems
        .iter()
        .map(|cause| problem(cause, "correct that file, or the graph's name in config.toml"))
        .collect();
    let machine = Machine::at(None);
    let missing: BTreeSet<_> = graph.concepts().iter().filter_map(|it| missing_program(it, &machine)).collect();
    if !missing.is_empty() {
        let programs = missing.iter().map(|program| format!("`{program}`")).collect::<Vec<_>>().join(" and ");
        checks.push(problem(
            format!("the graph {name} rewrites commands to {programs}, which PATH does not have"),
            "install it, or remove the graph",
        ));
    } else if usable > 0 {
        checks.push(Check::Fine(format!("graph {name}: {}", counted(usable, "concept"))));
    } else if !trouble.lost_a_graph {
        checks.push(problem(
            format!("the graph {name} is empty, so it replaces nothing"),
            "add a Markdown file with a `synonyms:: a, b` line, or remove the graph",
        ));
    }
    checks
}

fn git_version() -> Check {
    let (oldest_major, oldest_minor) = git::OLDEST_VERSION;
    let fix = format!("put git {oldest_major}.{oldest_minor} or later on the PATH");
    match git::version() {
        Ok((major, minor)) if (major, minor) < git::OLDEST_VERSION => {
            problem(format!("git {major}.{minor} is too old to be asked safely what a command would destroy"), fix)
        }
        Ok((major, minor)) => Check::Fine(format!("git {major}.{minor} answers what a command would destroy")),
        Err(error) => problem(format!("git is missing or broken, so harmless discards are stopped too: {error}"), fix),
    }
}

fn saves(policy: &Policy) -> Check {
    if !policy.saves() {
        return Check::Note("saving is off, so nothing can be undone".to_owned());
    }
    let examine = || {
        let store = Store::open()?;
        files::create_private_folder(&store.folder)?;
        tempfile::tempfile_in(&store.folder).and_then(|mut probe| probe.write_all(b"\n"))?;
        io::Result::Ok((store.records()?, store))
    };
    match examine() {
        Ok(((_, errors), _)) if !errors.is_empty() => Check::Note(format!("{}, and cannot be undone", errors[0])),
        Ok(((records, _), store)) => {
            let (count, size) = (counted(records.len(), "save"), readable_size(store.size()));
            Check::Fine(format!("{count} ({size}) in {}", store.folder.display()))
        }
        Err(error) => problem(
            format!("nothing can be saved: {error}"),
            "free some space or correct the permissions, or set XDG_STATE_HOME",
        ),
    }
}

fn writable_log() -> Check {
    match log::check_writable() {
        Ok(path) => Check::Fine(format!("the log is {}", path.display())),
        Err(error) => problem(
            format!("the log cannot be written: {error}"),
            "free some space or correct the permissions, or set XDG_STATE_HOME",
        ),
    }
}

fn unwritable_cache() -> Option<Check> {
    let probe = dirs::cache()
        .and_then(|folder| files::create_private_folder(&folder).and_then(|()| tempfile::tempfile_in(folder)));
    probe.err().map(|error| {
        Check::Note(format!("the cache cannot be written, so rules and graphs are compiled on every call: {error}"))
    })
}

fn recent_faults() -> Check {
    let since = Timestamp::now() - RECENT;
    let mut faults = log::read().unwrap_or_default();
    faults.retain(|record| record.is(Decision::Fault) && record.time() >= since);
    match faults.last() {
        None => Check::Fine("no fail-open events in the last day".to_owned()),
        Some(latest) => problem(
            format!("{} in the last day; the latest: {}", counted(faults.len(), "fail-open event"), latest.message),
            "see `checkrein log --decision fault`, and report it if the cause is not in your own setup",
        ),
    }
}
