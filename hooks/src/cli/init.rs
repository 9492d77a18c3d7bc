//! `checkrein init`

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use checkrein_engine::Host;
use checkrein_engine::binary::rules::{RuleSet, Setting, Switch};

use crate::drafts::starter;
use crate::policy::Policy;
use crate::policy::layer::PROJECT_FOLDER;
use crate::sys::machine::Machine;
use crate::sys::terminal::{confirm, escape_controls, say};
use crate::sys::{files, os_text};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print the rules and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    let machine = Machine::at(None);
    let root = &*os_text::to_path(machine.project());
    let folder = root.join(PROJECT_FOLDER).join("rules");
    let path = folder.join("project.toml");
    if !arguments.dry_run && path.symlink_metadata().is_ok() {
        say!("Left {} as it is. `checkrein init --dry-run` prints a fresh draft.", path.display());
        return Ok(ExitCode::SUCCESS);
    }
    let starter = starter::draft(root);
    if arguments.dry_run {
        say!("{}", starter.text.trim_end());
        return Ok(ExitCode::SUCCESS);
    }
    fs::create_dir_all(&folder).map_err(files::naming(&folder))?;
    File::create_new(&path)
        .and_then(|mut file| file.write_all(starter.text.as_bytes()))
        .map_err(files::naming(&path))?;

    say!("Wrote {}.", path.display());
    for line in &starter.summary {
        say!("  {}", escape_controls(line));
    }
    if starter.summary.is_empty() {
        say!("It has no rules yet: no package manager, generated file or check command was found.");
    }
    offer_ci_pack(&machine)?;
    say!("Read it and commit it. To draft more from your instruction files, give your agent /checkrein-rules.");
    Ok(ExitCode::SUCCESS)
}

/// The pack costs a wait after each push, so it is for the person to switch on.
fn offer_ci_pack(machine: &Machine) -> io::Result<()> {
    const SETTING: &str = "[packs]\nci = \"on\"\n";
    let root = &*os_text::to_path(machine.project());
    let mut rules = RuleSet::default();
    rules.configure(Setting { name: "ci".to_owned(), is_pack: true, switch: Switch::On, is_untrusted: false });
    let Some(gate) = rules.gates().pop() else { return Ok(()) };
    let Some(found) = gate.when.if_exists.iter().find(|path| root.join(path).exists()) else { return Ok(()) };
    if Policy::load(root, &[]).guard().rules().gates().iter().any(|on| on.id == gate.id) {
        return Ok(());
    }
    let config = root.join(PROJECT_FOLDER).join("config.toml");
    say!(
        "The project has CI ({found}). With the `ci` pack, an agent that pushes must look at the result before it stops."
    );
    if io::stdin().is_terminal() && config.symlink_metadata().is_err() && confirm("Switch it on?")? {
        fs::write(&config, SETTING).map_err(files::naming(&config))?;
        say!("Wrote {}.", config.display());
    } else {
        say!("To switch it on, put `ci = \"on\"` under `[packs]` in {}.", config.display());
    }
    Ok(())
}
