//! `checkrein reflect`

use std::io;
use std::num::NonZeroUsize;
use std::path::{self, PathBuf};
use std::process::ExitCode;

use clap::builder::{PossibleValue, PossibleValuesParser};
use serde_json::json;

use super::common::{Graphs, exit_code};
use crate::clients::{self, client::Client};
use crate::reflect::corpus::{self, Spool};
use crate::reflect::selection::{ClientFigures, Figures, Selection, select};
use crate::reflect::state::State;
use crate::reflect::{date, lexicon, prompt, replay};
use crate::sys::files::RealPath;
use crate::sys::machine::Machine;
use crate::sys::terminal::{counted, escape_controls, say, warn};
use crate::sys::{dirs, files};

/// Every option is accepted by every action, so that a script can pass one set to all.
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Subcommand,
    /// Only these clients' histories
    #[arg(long, global = true, value_name = "NAME", value_delimiter = ',', value_parser = client_names())]
    harness: Vec<String>,
    /// Also the sessions that have been marked as reflected on
    #[arg(long, global = true)]
    all: bool,
    /// How many corrective messages a session needs
    #[arg(long, global = true, value_name = "N", default_value_t = 2)]
    min_signal: usize,
    /// Where `build` writes the corpus [default: corpus.md in the state folder]
    #[arg(long, global = true, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The state folder [default: $REFLECT_STATE_DIR, or reflect/ in checkrein's]
    #[arg(long, global = true, value_name = "FOLDER")]
    state_dir: Option<PathBuf>,
    /// How many characters of each message `build` keeps
    #[arg(long, global = true, value_name = "N", default_value = "700")]
    max_chars: NonZeroUsize,
    /// The corpus that `prompt` names [default: the last one built]
    #[arg(long, global = true, value_name = "FILE")]
    with_path: Option<PathBuf>,
    /// Where `prompt` tells the agent to write its report
    #[arg(long, global = true, value_name = "FOLDER")]
    reports_dir: Option<PathBuf>,
    /// Print the figures of `doctor`, `count`, `build` or `replay` as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Subcommand {
    /// Show which histories were found, and what in them could not be read
    Doctor,
    /// Print how many sessions a build would keep
    Count,
    /// Write the corpus: what you typed in the sessions where you corrected the agent
    Build,
    /// Print the instructions for an agent to turn the corpus into rules
    Prompt,
    /// Leave what the last build held out of later ones
    MarkReflected,
    /// Show what the rules would have denied, rewritten or pushed on in your history. Nothing is run
    Replay {
        /// A file of candidate rules and gates, on top of those in force
        #[arg(long, value_name = "FILE")]
        rules: Vec<PathBuf>,
        #[command(flatten)]
        graphs: Graphs,
        /// How many examples to show for each rule
        #[arg(long, value_name = "N", default_value_t = 3)]
        examples: usize,
    },
}

pub fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    let state = State::at(arguments.state_dir.as_deref())?;
    match &arguments.action {
        Subcommand::Doctor => return doctor(arguments, &state),
        Subcommand::Count => {
            let figures = arguments.select(&state, None)?.figures;
            figures.report_troubles()?;
            say!("{}", if arguments.json { json!(figures).to_string() } else { figures.sessions_kept.to_string() });
        }
        Subcommand::Build => build(arguments, &state)?,
        Subcommand::Prompt => print_prompt(arguments, &state)?,
        Subcommand::MarkReflected => {
            let (count, built) = state.mark_reflected()?;
            let sessions = counted(count, "session");
            say!("Marked {sessions} from the build of {}. Whatever came after it stays new.", day(built));
        }
        Subcommand::Replay { rules, graphs, examples } => {
            match replay::run(&arguments.clients(), rules, &graphs.names, *examples)? {
                report if arguments.json => say!("{}", json!(report)),
                report => report.print(is_installed())?,
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn is_installed() -> bool {
    let machine = Machine::at(None);
    clients::with_hooks().any(|(client, setup)| {
        let mut folders = [false, true].into_iter().flat_map(|for_project| client.folder(for_project, &machine));
        folders.any(|folder| setup.registrar.program(client, &folder).is_some())
            || client.enabled_plugin(&machine).is_some()
    })
}

fn client_names() -> PossibleValuesParser {
    PossibleValuesParser::new(clients::ALL.iter().map(|client| PossibleValue::new(client.name).aliases(client.aliases)))
}

impl Arguments {
    fn clients(&self) -> Vec<&'static Client> {
        let is_named =
            |client: &Client| self.harness.iter().any(|name| name == client.name || client.aliases.contains(&&**name));
        clients::ALL.iter().copied().filter(|client| self.harness.is_empty() || is_named(client)).collect()
    }

    fn select(&self, state: &State, spool: Option<&Spool>) -> io::Result<Selection> {
        let marks = if self.all { None } else { state.reflected()?.map(|record| record.marks) };
        select(&self.clients(), &marks.unwrap_or_default(), self.min_signal, spool)
    }
}

fn day(seconds: i64) -> String {
    date(seconds.checked_mul(1000)).unwrap_or_default()
}

fn doctor(arguments: &Arguments, state: &State) -> io::Result<ExitCode> {
    let figures = arguments.select(state, None)?.figures;
    let watermark = state.reflected()?.map(|record| day(record.built));
    let is_sound = !figures.clients.iter().any(|typed| typed.account.is_unreadable());
    if arguments.json {
        let mut json = json!(figures);
        (json["state_dir"], json["watermark"]) = (json!(state.folder.to_string_lossy()), json!(watermark));
        say!("{json}");
        return Ok(exit_code(is_sound));
    }
    for ClientFigures { account, typed_messages } in &figures.clients {
        let chosen_by = account.variable.map(|name| format!(" (from {name})")).unwrap_or_default();
        say!("{:9} {:10} {}{chosen_by}", account.client, account.status, escape_controls(&account.paths.join(", ")));
        if account.status == "found" {
            let sessions = counted(account.tally.sessions, "session");
            say!("{:20} {sessions}, {}", "", counted(*typed_messages, "typed message"));
        }
        for note in account.troubles() {
            say!("{:20} {}", "", escape_controls(&note));
        }
    }
    say!("\nState folder: {}", escape_controls(&state.folder.to_string_lossy()));
    say!("Own lexicon:  {}", escape_controls(&lexicon::folder()?.join("*.toml").to_string_lossy()));
    say!("Watermark:    {}", watermark.map_or("not set".to_owned(), |day| format!("the build of {day}")));
    say!("Waiting:      {} with corrections", counted(figures.sessions_kept, "session"));
    Ok(exit_code(is_sound))
}

fn build(arguments: &Arguments, state: &State) -> io::Result<()> {
    let path = arguments.out.as_ref().map_or_else(|| Ok(state.corpus()), path::absolute)?;
    corpus::require_replaceable(&path)?;
    let spool = Spool::new(&state.folder, arguments.max_chars.get())?;
    state.hide_from_git()?;
    let selection = arguments.select(state, Some(&spool))?;
    selection.figures.report_troubles()?;
    let tokens = corpus::write(&path, &selection, &spool)?;
    let Selection { marks, figures, .. } = selection;
    state.record_build(&path, marks)?;
    if arguments.json {
        let mut json = json!(figures);
        (json["corpus"], json["approximate_tokens"]) = (json!(path.to_string_lossy()), json!(tokens));
        say!("{json}");
    } else {
        say!("Corpus:       {}", escape_controls(&path.to_string_lossy()));
        print_figures(&figures, tokens)?;
    }
    if let Some((repository, percent)) = figures.dominant() {
        warn(format!(
            "warning: one repository dominates: {repository} has {percent}% of the sessions, so a habit may be only its convention"
        ));
    }
    if let Some(tree) = path.real()?.ancestors().find(|above| above.join(".git").exists()) {
        warn(format!(
            "warning: the corpus is private, but is inside the repository {}; do not commit it",
            tree.display()
        ));
    }
    Ok(())
}

fn print_figures(figures: &Figures, tokens: usize) -> io::Result<()> {
    let Figures { sessions_kept, sessions_seen, sessions_reflected, repeats_dropped, fork_copies_dropped, .. } =
        figures;
    let left_out = format!(" ({sessions_reflected} reflected on before; --all includes them)");
    let left_out = if *sessions_reflected > 0 { &left_out } else { "" };
    say!("Sessions:     {sessions_kept} kept of {sessions_seen} seen{left_out}");
    say!("Messages:     {} kept of {} typed", figures.messages, figures.typed_messages);
    say!("Tokens:       about {tokens}");
    let duplicates = repeats_dropped + fork_copies_dropped;
    say!("Duplicates:   {duplicates} dropped ({repeats_dropped} sent again, {fork_copies_dropped} copied by forks)");
    say!("Repositories: {}", figures.repositories.len());
    Ok(())
}

fn print_prompt(arguments: &Arguments, state: &State) -> io::Result<()> {
    let corpus = match arguments.with_path.as_ref().or(arguments.out.as_ref()) {
        Some(path) => path::absolute(path)?,
        None => state.built()?.map_or_else(|| state.corpus(), |record| record.corpus.into()),
    };
    if !corpus.exists() {
        warn(format!("there is no corpus at {}; `checkrein reflect build` writes it", corpus.display()));
    }
    let reports = arguments.reports_dir.as_ref().map_or_else(|| state.reports(), path::absolute)?;
    // Reports quote the corpus, so their folder is made as private as that. The agent may yet be able to make it.
    files::create_private_folder(&reports).unwrap_or_else(warn);
    say!("{}", prompt::text(&corpus, &reports, &dirs::config()?).trim_end());
    Ok(())
}
