//! Our extension for pi and omp, and their commands. The extension is the same file, since one variable moves both folders.

use crate::clients::client::SlashCommand;
use crate::install::script::Script;

pub const EXTENSION: Script =
    Script { file: "extensions/checkrein.js", source: include_str!("../../../assets/pi.js"), off_switch: None };

pub fn prompt_template(command: &SlashCommand) -> Vec<(String, String)> {
    vec![(format!("prompts/{}.md", command.name), command.markdown_with_arguments())]
}

/// omp takes the comments out of a command in one pass. Ours tell its text from the person's, so each hides behind another.
pub fn command_file(command: &SlashCommand) -> Vec<(String, String)> {
    vec![(format!("commands/{}.md", command.name), command.markdown_with_arguments().replace("<!--", "<<!---->!--"))]
}
