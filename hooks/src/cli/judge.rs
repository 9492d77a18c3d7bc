//! `checkrein judge`

use std::io::{self, BufRead};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use checkrein_engine::binary::stop::{CallRecord, Category, Entry, Status, Turn};
use checkrein_engine::{Action, ToolCall};
use serde::Deserialize;
use serde_json::json;

use super::common::{exit_code, report};
use crate::ending::Ending;
use crate::ending::scores::Scores;
use crate::history;
use crate::policy::{JudgeMode, Policy};
use crate::sys::files;
use crate::sys::machine::Machine;
use crate::sys::terminal::{escape_controls, say, warn};
use crate::sys::text::{self, ZERO_BYTES};

#[derive(clap::Args)]
pub struct Arguments {
    /// Transcripts, or JSONL records with `final` and optionally `id`, `user`, `tools` and `label`; `-` reads records from standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Also push on "Want me to…?"
    #[arg(long)]
    strict: bool,
    /// Ask the model in your config, which sends it each stop
    #[arg(long)]
    model: bool,
    /// Show only the stops that would be pushed on, or that differ from their label
    #[arg(long)]
    brief: bool,
    /// Print a line of JSON for each stop, and one for the scores
    #[arg(long)]
    json: bool,
}

#[derive(Deserialize)]
struct LabelledStop {
    id: Option<serde_json::Value>,
    #[serde(default)]
    user: String,
    #[serde(rename = "final")]
    final_text: String,
    #[serde(default)]
    tools: Vec<String>,
    label: Option<Category>,
}

struct Scoring<'a> {
    arguments: &'a Arguments,
    machine: Machine,
    policy: Policy,
    scores: Scores,
    is_sound: bool,
    has_read_any: bool,
}

pub fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    let machine = Machine::at(None);
    let policy = Policy::load(machine.path(), &[]);
    if arguments.model && policy.own_config().is_none_or(|config| config.model.is_none()) {
        report(&policy);
        return Err(io::Error::other("--model needs a [model] table in your config.toml"));
    }
    let mut scoring =
        Scoring { arguments, machine, policy, scores: Scores::default(), is_sound: true, has_read_any: false };
    for path in &arguments.files {
        match scoring.read(path) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                warn(error);
                scoring.is_sound = false;
            }
            read => read?,
        }
    }
    report(&scoring.policy);
    if !arguments.json {
        say!("{}", scoring.scores);
    } else if let Some(scores) = scoring.scores.to_json() {
        say!("{scores}");
    }
    Ok(exit_code(scoring.is_sound && scoring.has_read_any))
}

impl Scoring<'_> {
    fn read(&mut self, path: &Path) -> io::Result<()> {
        if path == "-" {
            return self.records(path, text::reader(io::stdin().lock()));
        }
        let open = || files::open(path).map(|(file, _)| text::reader(file)).map_err(files::naming(path));
        let first = open()?.lines().map_while(Result::ok).find(|line| !line.trim().is_empty()).unwrap_or_default();
        let fields: serde_json::Value = serde_json::from_str(&first).unwrap_or_default();
        if ["final", "label", "user"].iter().any(|key| fields.get(key).is_some()) {
            return self.records(path, open()?);
        }
        // A transcript can start with zero bytes after a crash, but has none within a line.
        if first.trim_matches('\0').contains('\0') {
            return Err(io::Error::other(format!("{} {ZERO_BYTES}", path.display())));
        }
        let (mut turns, mut written) = (0, Ok(()));
        history::each_turn(path, |entries| {
            // Each push is the trace of a stop. A turn that the person's next message cut into has none at its end.
            let pushes =
                (1..entries.len()).filter(|at| matches!(entries[at - 1..], [Entry::Said(_), Entry::Push(_), ..]));
            let has_end = Turn::recorded(entries).last_words().is_some();
            turns += 1;
            for end in pushes.chain(has_end.then_some(entries.len())) {
                if written.is_ok() {
                    written =
                        self.judge(&format!("{}#{turns}", path.display()), &Turn::recorded(&entries[..end]), None);
                }
            }
        })?;
        // A folder of transcripts has some of sub-agents, and some of sessions in which nothing was typed.
        if turns == 0 {
            let lack = "has no turn that a person began, and no record with a `final` field";
            warn(format_args!("{} {lack}", path.display()));
        }
        self.has_read_any |= turns > 0;
        written
    }

    fn records(&mut self, path: &Path, input: impl BufRead) -> io::Result<()> {
        self.has_read_any = true;
        for (line, number) in input.lines().zip(1..) {
            let (line, place) = (line.map_err(files::naming(path))?, format!("{}:{number}", path.display()));
            let record: LabelledStop = match serde_json::from_str(&line) {
                Ok(record) => record,
                Err(_) if line.trim().is_empty() => continue,
                Err(_) if line.contains('\0') => return Err(io::Error::other(format!("{place} {ZERO_BYTES}"))),
                Err(error) => {
                    self.fail(&place, &error.to_string().replace("at line 1 column", "at column"));
                    continue;
                }
            };
            let call = |tool: String| Entry::Call(CallRecord::new(ToolCall::new(tool, Action::Other), Status::Unknown));
            let entries: Vec<_> =
                [Entry::Typed(record.user)].into_iter().chain(record.tools.into_iter().map(call)).collect();
            let id = record.id.map_or(place, |id| id.as_str().map_or(id.to_string(), str::to_owned));
            self.judge(&id, &Turn::new(&entries, &record.final_text), record.label)?;
        }
        Ok(())
    }

    fn fail(&mut self, place: &str, cause: &str) {
        warn(format_args!("{place}: {cause}"));
        self.is_sound = false;
    }

    fn judge(&mut self, id: &str, turn: &Turn<'_>, label: Option<Category>) -> io::Result<()> {
        let mut ending = Ending::new(turn, &mut self.policy, &self.machine);
        // The person has asked for verdicts, even if the hook gives none.
        ending.mode =
            if self.arguments.strict || ending.mode == JudgeMode::Strict { JudgeMode::Strict } else { JudgeMode::On };
        let model = self.policy.own_config().and_then(|config| config.model.as_ref()).filter(|_| self.arguments.model);
        let ruling = match ending.rule(model) {
            Ok(ruling) => ruling,
            Err(error) => {
                self.fail(id, &format!("the model judge failed: {error}"));
                return Ok(());
            }
        };
        let category = ruling.category();
        self.scores.add(category, label);
        if self.arguments.brief && label.map_or(!category.pushes(), |label| label == category) {
            return Ok(());
        }
        if self.arguments.json {
            let (rule, reason) = (ruling.rule(), ruling.reason());
            say!(
                "{}",
                json!({ "id": id, "category": category, "push": category.pushes(), "rule": rule, "reason": reason, "label": label })
            );
        } else {
            let other =
                label.filter(|label| *label != category).map_or(String::new(), |label| format!(" (labelled {label})"));
            let action = if category.pushes() { "push" } else { "stop" };
            say!("{}", escape_controls(&format!("{action}  {id}  {category}{other}: {}", ruling.reason())));
        }
        Ok(())
    }
}
