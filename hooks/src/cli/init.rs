//! `checkrein init`

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use checkrein_engine::Host;

use crate::drafts::starter;
use crate::policy::layer::PROJECT_FOLDER;
use crate::sys::files;
use crate::sys::machine::Machine;
use crate::sys::terminal::{escape_controls, say};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print the rules and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    let machine = Machine::at(None);
    let root = Path::new(machine.project());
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
    say!("Read it and commit it. To draft more from your instruction files, give your agent /checkrein-rules.");
    Ok(ExitCode::SUCCESS)
}
