//! The configuration in force in a folder: built-in, then the user's, then each enclosing project's.

pub mod cache;
mod config;
mod elsewhere;
pub mod graphs;
pub mod layer;
pub mod leniency;
mod listing;
mod problem;
pub mod review;
pub mod services;
mod triggers;
pub mod trust;
pub mod trusted_copy;

use std::path::{Path, PathBuf};

use checkrein_engine::binary::rules::{Setting, Switch};
use checkrein_engine::binary::text::unknown;
use checkrein_engine::{Command, Guard, Host, Level, ToolCall, Verdict};

use crate::sys::dirs;
use config::Config;
pub use config::JudgeMode;
use graphs::GraphName;
use layer::{Layer, PROJECT_FOLDER};
use leniency::{Leniency, TOO_LARGE_RULE};
use services::JUDGE_VARIABLE;
use trust::{Pins, Trust};

#[derive(Default)]
pub struct Policy {
    /// Where it is in force.
    folder: PathBuf,
    guard: Guard,
    pub layers: Vec<Layer>,
    /// How many of the layers have had their rules added to the guard.
    loaded: usize,
    /// For each set of rules added, the layer it came from.
    rule_layers: Vec<usize>,
    /// Graphs named on the command line, which come last.
    pub extra_graphs: Vec<GraphName>,
    /// Set by a caller that will save what a call destroys.
    pub leniency: Option<Leniency>,
    /// Broken files, each with its path and line.
    pub problems: Vec<String>,
    /// Projects whose files ask for something that waits for `checkrein trust`.
    pub awaiting_trust: Vec<String>,
    /// The root of the project that a judged call acted in, if it left this folder's.
    pub other_project: Option<String>,
    /// A judged call left this folder's project, and some gate is before it.
    reaches_gate_elsewhere: bool,
}

impl Policy {
    /// Never fails: a broken file costs only itself.
    pub fn load(folder: &Path, extra_graphs: &[String]) -> Policy {
        let mut policy = Policy::find(folder);
        let here =
            if extra_graphs.is_empty() { Default::default() } else { std::env::current_dir().unwrap_or_default() };
        policy.extra_graphs = extra_graphs.iter().map(|name| GraphName::parse(name, &here)).collect();
        policy.apply_trust();
        policy.configured()
    }

    /// As it would be if no project were trusted.
    pub fn untrusting(folder: &Path) -> Policy {
        Policy::find(folder).configured()
    }

    fn find(folder: &Path) -> Policy {
        let mut problems = Vec::new();
        let user = dirs::config().ok().and_then(|folder| Layer::load(folder, false, &mut problems));
        // Every enclosing folder counts, so that a nested one cannot hide the rules above it.
        let mut layers: Vec<Layer> = folder
            .ancestors()
            .filter_map(|above| Layer::load(above.join(PROJECT_FOLDER), true, &mut problems))
            .chain(user)
            .collect();
        layers.reverse();
        let borrowed = layer::of_main_checkout(folder, &layers);
        layers.extend(borrowed.and_then(|folder| Layer::load(folder, true, &mut problems)));
        Policy { folder: folder.to_owned(), layers, problems, ..Policy::default() }
    }

    /// Without any project's files.
    pub fn users_own() -> Policy {
        Policy::find(Path::new("/"))
    }

    fn configured(mut self) -> Policy {
        for layer in &self.layers {
            for (setting, _) in &layer.config.settings {
                self.guard.rules_mut().configure(Setting { is_untrusted: !layer.is_trusted, ..setting.clone() });
            }
        }
        if !self.saves() {
            let name = TOO_LARGE_RULE.to_owned();
            self.guard.rules_mut().configure(Setting {
                name,
                is_pack: false,
                switch: Switch::Off,
                is_untrusted: false,
            });
        }
        self
    }

    fn apply_trust(&mut self) {
        for layer in self.layers.iter_mut().filter(|layer| layer.is_project) {
            let only_tightens =
                layer.config.settings.iter().all(|(setting, _)| setting.switch == Switch::To(Level::Deny));
            // A strict judge sends the agent on without the person's leave, so no mode counts as tightening.
            let needs_trust = !layer.graphs().is_empty() || layer.config.judge.is_some();
            if only_tightens && !needs_trust {
                continue;
            }
            let trust = Pins::load()
                .map_err(|error| self.problems.push(error.to_string()))
                .map_or(Trust::Never, |pins| pins.trust_in(layer));
            layer.is_trusted = trust == Trust::Current;
            let may_loosen = layer
                .config
                .settings
                .iter()
                .any(|(setting, _)| !matches!(setting.switch, Switch::On | Switch::To(Level::Deny)));
            if !layer.is_trusted && (may_loosen || needs_trust) {
                let state = if trust == Trust::Changed { "has changed since you trusted it" } else { "is not trusted" };
                self.awaiting_trust.push(format!(
                    "{} {state}, so it loosens no rule and rewrites nothing. Review it with `checkrein trust`.",
                    layer.folder.display()
                ));
            }
        }
    }

    pub fn saves(&self) -> bool {
        self.own_config().is_none_or(|config| !config.saves_nothing)
    }

    /// Whether a call that simply passes is recorded with its arguments.
    pub fn records_arguments(&self) -> bool {
        self.own_config().is_none_or(|config| !config.omits_arguments)
    }

    pub fn fails_closed(&self) -> bool {
        self.own_config().is_some_and(|config| config.fails_closed)
    }

    /// The user's, as opposed to a project's.
    pub fn own_config(&self) -> Option<&Config> {
        self.layers.iter().find(|layer| !layer.is_project).map(|layer| &layer.config)
    }

    /// `CHECKREIN_JUDGE`, or else the innermost trusted setting.
    pub fn judge_mode(&mut self) -> JudgeMode {
        let word = std::env::var(JUDGE_VARIABLE).ok().filter(|word| !word.is_empty());
        let chosen = word.and_then(|word| {
            JudgeMode::parse(&word).map_err(|mistake| self.problems.push(format!("{JUDGE_VARIABLE}: {mistake}"))).ok()
        });
        let configured = self.layers.iter().rev().filter(|layer| layer.is_trusted).find_map(|layer| layer.config.judge);
        chosen.or(configured).unwrap_or_default()
    }

    /// The graphs in use. Where two have the same synonym, the later one wins.
    pub fn graphs(&self) -> Vec<GraphName> {
        let trusted = self.layers.iter().filter(|layer| layer.is_trusted);
        trusted.flat_map(Layer::graphs).chain(self.extra_graphs.iter().cloned()).collect()
    }

    /// A check rewrites nothing, so for it a project's graphs need no trust, which a fresh clone never has.
    pub fn graphs_to_check_by(&self) -> Vec<GraphName> {
        self.layers.iter().flat_map(Layer::graphs).chain(self.extra_graphs.iter().cloned()).collect()
    }

    pub fn judge(&mut self, command: &Command<'_>) -> Verdict {
        self.judge_elsewhere(command).unwrap_or_else(|| self.judge_by(command.host(), |guard| guard.judge(command)))
    }

    pub fn judge_call(&mut self, call: &ToolCall, host: &dyn Host) -> Verdict {
        self.judge_call_elsewhere(call, host)
            .unwrap_or_else(|| self.judge_by(host, |guard| guard.judge_call(call, host)))
    }

    /// A project's rules are not even read when the call is denied without them, so no file in
    /// a repository can stall the hook until the client gives up on it.
    fn judge_by(&mut self, host: &dyn Host, by_rules: impl Fn(&Guard) -> Verdict) -> Verdict {
        let judge = |policy: &mut Policy| {
            let verdict = by_rules(&policy.guard);
            match &mut policy.leniency {
                Some(leniency) => leniency.apply(&verdict, host),
                None => verdict,
            }
        };
        self.load_rules(self.own_layers());
        let (verdict, rule_sets) = (judge(self), self.rule_layers.len());
        if verdict.level() == Some(Level::Deny) {
            return verdict;
        }
        self.load_rules(self.layers.len());
        if self.rule_layers.len() == rule_sets { verdict } else { judge(self) }
    }

    /// The guard with every layer's rules.
    pub fn guard(&mut self) -> &mut Guard {
        self.load_rules(self.layers.len());
        &mut self.guard
    }

    /// The layer that a rule came from, by the number that [`RuleSet::list`] gives it.
    pub fn layer_of(&self, number: usize) -> Option<&Layer> {
        self.layers.get(*self.rule_layers.get(number.checked_sub(1)?)?)
    }

    /// How many of the layers are the user's. They come first.
    fn own_layers(&self) -> usize {
        self.layers.iter().take_while(|layer| !layer.is_project).count()
    }

    fn load_rules(&mut self, count: usize) {
        while self.loaded < count {
            let layer = &self.layers[self.loaded];
            if let Some(rules) = layer.compiled_rules(&mut self.problems) {
                self.guard.rules_mut().add(rules);
                self.rule_layers.push(self.loaded);
            }
            self.loaded += 1;
            // The user's config may set a project's rule, so names are checked once all of the rules are known.
            if self.loaded == self.layers.len() {
                self.report_unknown_settings();
            }
        }
    }

    fn report_unknown_settings(&mut self) {
        for layer in &self.layers {
            for (setting, line) in
                layer.config.settings.iter().filter(|(setting, _)| !self.guard.rules().knows(setting))
            {
                let rules = self.guard.rules().list();
                let known = rules.iter().map(|(_, rule)| if setting.is_pack { &*rule.pack } else { &*rule.id });
                let message = unknown(
                    if setting.is_pack { "pack" } else { "rule" },
                    &setting.name,
                    known.collect::<std::collections::BTreeSet<_>>(),
                );
                self.problems.push(format!("{}:{line}: {message}", layer.config_path().display()));
            }
        }
    }
}
