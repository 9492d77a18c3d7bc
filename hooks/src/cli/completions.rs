//! `checkrein completions` and `checkrein man`, both made from the definition of the command line.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Command;
use clap_mangen::Man;

const FILES: &str = r#".SH FILES
.TP
.I ~/.config/checkrein/
Your config.toml, rules/ and kg/. Moved by XDG_CONFIG_HOME.
.TP
.I .checkrein/
The same three, for one project.
.TP
.I ~/.local/state/checkrein/
The log, trust and other records. Moved by XDG_STATE_HOME.
.TP
.I ~/.cache/checkrein/
Compiled rules and graphs, which are safe to delete. Moved by XDG_CACHE_HOME.
"#;

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell that will load the script
    shell: clap_complete::Shell,
}

pub fn run(arguments: &Arguments, mut definition: Command) -> io::Result<ExitCode> {
    // The generator panics if it cannot write, as when the reader is `head`.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut definition, "checkrein", &mut script);
    print(&script)
}

/// One page for everything, because a binary installed by cargo has no place for a page per subcommand.
pub fn man_page(definition: Command) -> io::Result<ExitCode> {
    let mut command = definition.disable_help_subcommand(true);
    command.build();
    let (man, mut page) = (Man::new(command.clone()), Vec::new());
    for section in [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_description_section,
        Man::render_extra_section,
        Man::render_options_section,
    ] {
        section(&man, &mut page)?;
    }
    let mut page = String::from_utf8_lossy(&page).replace(".SH EXTRA", ".PP") + ".SH COMMANDS\n";
    describe_subcommands(&command, &mut page)?;
    print((page + FILES).as_bytes())
}

fn describe_subcommands(parent: &Command, page: &mut String) -> io::Result<()> {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set() && command.get_name() != "help") {
        let (man, mut sections) = (Man::new(command.clone()), Vec::new());
        for section in [Man::render_synopsis_section, Man::render_description_section, Man::render_options_section] {
            section(&man, &mut sections)?;
        }
        page.extend([".SS \"", command.get_bin_name().unwrap_or_default(), "\"\n"]);
        for line in String::from_utf8_lossy(&sections).lines() {
            page.extend([if line.starts_with(".SH ") { ".PP" } else { line }, "\n"]);
        }
        describe_subcommands(command, page)?;
    }
    Ok(())
}

fn print(bytes: &[u8]) -> io::Result<ExitCode> {
    io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()).map(|()| ExitCode::SUCCESS)
}
