//! `checkrein rules`

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use checkrein_engine::Guard;
use checkrein_engine::binary::rules::{Kind, RuleInfo, failing_examples, hints};
use checkrein_engine::binary::text::unknown;

use super::common::{exit_code, report};
use crate::drafts::hookify;
use crate::policy::{Policy, layer};
use crate::sys::machine::Machine;
use crate::sys::terminal::{counted, escape_block, escape_controls, say, warn};

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// List every rule with the level that it has here
    List,
    /// Show one rule: its reason, conditions and examples
    Show { id: String },
    /// Check the rule files and run the examples of every rule
    Test {
        /// Test only these files, which need not be installed
        files: Vec<PathBuf>,
    },
    /// Print a pack made from hookify's rule files, and name each difference on standard error
    Import {
        /// Files, or folders to look for them in
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Print the JSON Schema of rule files, for editors
    Schema {
        /// Print the schema of config.toml instead
        #[arg(long)]
        config: bool,
    },
}

pub fn run(action: &Subcommand) -> io::Result<ExitCode> {
    let mut policy = Policy::load(Machine::at(None).path(), &[]);
    let guard = policy.guard().clone();
    let rules = guard.rules().list();
    let level = |rule: &RuleInfo| match (guard.rules().level(rule), rule.kind) {
        (None, _) => "off".to_owned(),
        (_, Kind::Check | Kind::Note) => rule.kind.name().to_owned(),
        (Some(level), _) => level.to_string(),
    };
    let source = |number: usize| {
        policy.layer_of(number).map_or("built-in", |layer| if layer.is_project { "project" } else { "user" })
    };
    match action {
        Subcommand::List => {
            let width = rules.iter().map(|(_, rule)| rule.id.chars().count()).max().unwrap_or(0);
            for (number, rule) in &rules {
                say!("{:width$}  {:4}  {:8}  {}", rule.id, level(rule), source(*number), escape_controls(&rule.reason));
            }
        }
        Subcommand::Show { id } => {
            let found = rules.iter().rfind(|(_, rule)| rule.id == *id);
            let (number, rule) =
                found.ok_or_else(|| io::Error::other(unknown("rule", id, rules.iter().map(|(_, rule)| &*rule.id))))?;
            say!("{id}: {} ({} pack {})", level(rule), source(*number), escape_controls(&rule.pack));
            show(rule, &guard)?;
        }
        Subcommand::Test { files } if files.is_empty() => return test(&guard, 0, &policy.problems),
        Subcommand::Test { files } => {
            let (table, problems) = layer::compile(files.iter().map(PathBuf::as_path));
            let mut guard = Guard::default();
            guard.rules_mut().add(table);
            return test(&guard, 1, &problems);
        }
        Subcommand::Import { paths } => return import(paths),
        Subcommand::Schema { config: false } => say!("{}", include_str!("../../schema/rules.json").trim_end()),
        Subcommand::Schema { config: true } => say!("{}", include_str!("../../schema/config.json").trim_end()),
    }
    report(&policy);
    Ok(ExitCode::SUCCESS)
}

fn import(paths: &[PathBuf]) -> io::Result<ExitCode> {
    let import = hookify::import(paths);
    say!("{}", import.pack.trim_end());
    import.remarks.iter().for_each(warn);
    warn(format_args!("imported {} of {}", import.imported, counted(import.imported + import.left_out, "file")));
    Ok(exit_code(import.left_out == 0))
}

fn show(rule: &RuleInfo, guard: &Guard) -> io::Result<()> {
    let conditions = guard.rules().conditions(&rule.id);
    let [must_match, must_not_match] =
        [&rule.must_match, &rule.must_not_match].map(|all| all.iter().map(ToString::to_string).collect::<Vec<_>>());
    let sections = [
        ("Reason", std::slice::from_ref(&rule.reason)),
        ("Instead", std::slice::from_ref(&rule.instead)),
        ("Fires when any of these holds", &conditions),
        ("Matches", &must_match),
        ("Does not match", &must_not_match),
    ];
    for (title, lines) in sections.into_iter().filter(|(_, lines)| lines.iter().any(|line| !line.is_empty())) {
        say!("\n{title}:\n{}", escape_block(&lines.join("\n"), "  "));
    }
    Ok(())
}

/// Runs the examples of the rule sets numbered `first` and up.
fn test(guard: &Guard, first: usize, problems: &[String]) -> io::Result<ExitCode> {
    problems.iter().for_each(warn);
    let rules: Vec<_> = guard.rules().list().into_iter().filter(|(source, _)| *source >= first).collect();
    let (mut failures, machine) = (0, Machine::at(None));
    for (source, rule) in &rules {
        for hint in if *source > 0 { hints(guard, &rule.id, &machine) } else { Vec::new() } {
            warn(format_args!("{}: {}", rule.id, escape_controls(&hint)));
        }
        for failure in failing_examples(guard, rule) {
            say!("{} {}", rule.id, escape_controls(&failure));
            failures += 1;
        }
    }
    let examples = rules.iter().map(|(_, rule)| rule.must_match.len() + rule.must_not_match.len()).sum();
    say!(
        "{}, {}: {failures} failed, {} in files",
        counted(rules.len(), "rule"),
        counted(examples, "example"),
        counted(problems.len(), "problem")
    );
    Ok(exit_code(failures == 0 && problems.is_empty()))
}
