//! What a client's folder states about it.

use std::io;
use std::path::{Path, PathBuf};

use checkrein_engine::Host;
use serde_json::Value;

use super::event::{Event, EventKind};
use super::response::{Answers, CallResponse, Reply};
use super::tools::Tool;
use crate::doctor::check::Findings;
use crate::history::format::HistoryFormat;
use crate::install::plan::FilePlan;
use crate::json::Object;
use crate::sys::{dirs, os_text};

pub struct Client {
    /// Its name on our command line, which is also its program's.
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub title: &'static str,
    /// The one against which the tests run the hook. `None` if they have only its documented events.
    pub tested_version: Option<&'static str>,
    /// Where it keeps the user's configuration.
    pub user_folder: fn() -> io::Result<PathBuf>,
    /// Where it keeps a project's, from the project's root.
    pub project_folder: &'static str,
    pub can: Capabilities,
    pub tools: &'static [Tool],
    pub protocol: Protocol,
    /// `None` if it has no files of its own in which to register the hook.
    pub setup: Option<Setup>,
    pub history: HistoryFormat,
}

/// What a hook can have the client do, beside denying a call. Each says what stands in where it cannot.
pub struct Capabilities {
    /// Put a call to the person, and not run it if nobody is there. Otherwise an ask is a denial.
    pub ask: bool,
    /// Run another command in place of the agent's. Otherwise the call is denied, with the command to run.
    pub rewrite: bool,
    /// Send the agent back to work at the end of a turn.
    pub push: bool,
    /// Tell the model something about a call that goes ahead. Otherwise it is told after the call.
    pub add_context: bool,
    /// Tell the model something along with the person's message. Otherwise it is told after the next call.
    pub add_to_prompt: bool,
    /// Report the person's messages in all its modes. Otherwise a session's start also takes a checkpoint.
    pub report_prompts: bool,
}

impl Capabilities {
    pub const ALL: Capabilities = Capabilities {
        ask: true,
        rewrite: true,
        push: true,
        add_context: true,
        add_to_prompt: true,
        report_prompts: true,
    };
}

/// How the client talks to a hook.
pub struct Protocol {
    /// The events that we take, by the client's names, and the key that holds such a name.
    pub events: &'static [(EventKind, &'static str)],
    pub event_key: &'static str,
    /// Whether an event can only be this client's, whatever `--client` says.
    pub has_sent: fn(&Object) -> bool,
    /// Whether an event without any client's marks can still be this one's, though we do not know its name or its tool.
    pub may_have_sent: fn(&Object) -> bool,
    /// `None` for an event that we do not act on.
    pub decode: for<'a> fn(&Object<'a>) -> Option<Event<'a>>,
    pub encode_call: fn(&CallResponse) -> Reply,
    pub encode_answers: fn(&Answers) -> Reply,
    pub encode_push: fn(&str) -> Reply,
    /// From the event's name and the text for the model, which may be empty.
    pub encode_context: fn(&str, &str) -> Reply,
    /// Adds text for the person to a reply.
    pub add_notice: fn(Reply, &str) -> Reply,
    /// The event for a call, by its session, tool and input, and the JSON pointer to the decision in its reply.
    pub trial_event: fn(&str, &str, Value) -> Value,
    pub decision_pointer: &'static str,
    /// Whether to keep a record of its events, so that a hook which it reaches through two files acts once.
    pub detects_repeats: bool,
    /// Tells a hook through which of the client's files it was reached.
    pub route_variable: Option<&'static str>,
    /// Tells a hook in which folder the client was started.
    pub project_variable: Option<&'static str>,
    /// Tell a command which session it runs in.
    pub session_variables: &'static [&'static str],
    /// If the client sets none of those itself, the one that the hook has to set.
    pub exported_session_variable: Option<&'static str>,
    /// Programs that the client gives the agent's shell, and that stand for its patch tool.
    pub patch_programs: &'static [&'static str],
}

/// How the client is made to call the hook.
pub struct Setup {
    pub registrar: &'static dyn Registrar,
    /// What the person types before a command's name.
    pub command_prefix: char,
    /// A command's files: each one's path from the client's folder, and its text.
    pub command_files: fn(&SlashCommand) -> Vec<(String, String)>,
    /// What the person still has to do after `install`.
    pub next_step: Option<&'static str>,
    pub plugin: Option<Plugin>,
    /// Projects have its folder for other reasons too, so that is no sign of the client.
    pub shares_project_folder: bool,
}

impl Setup {
    /// With commands as Markdown files in `commands/`.
    pub const fn by(registrar: &'static dyn Registrar) -> Setup {
        Setup {
            registrar,
            command_prefix: '/',
            command_files: |command| vec![(format!("commands/{}.md", command.name), command.markdown())],
            next_step: None,
            plugin: None,
            shares_project_folder: false,
        }
    }
}

/// Our hooks and commands as a package that the client itself installs.
pub struct Plugin {
    /// The file that has it switched on.
    pub enabled_in: fn(&'static Client, &dyn Host) -> Option<PathBuf>,
    pub removal_command: &'static str,
}

pub struct SlashCommand {
    pub name: &'static str,
    pub description: &'static str,
    pub body: &'static str,
    /// The Markdown file that all of this comes from.
    pub source: &'static str,
}

impl SlashCommand {
    pub fn markdown(&self) -> String {
        format!("---\ndescription: {}\n---\n{}", self.description, self.body)
    }

    /// For a client that drops the arguments unless a placeholder takes them.
    pub fn markdown_with_arguments(&self) -> String {
        self.markdown() + "\n<!-- arguments -->\n$ARGUMENTS\n"
    }
}

/// A way to register the hook. `folder` is the client's, for the user or in a project.
pub trait Registrar: Sync {
    fn install(&self, client: &'static Client, folder: &Path, program: &str) -> io::Result<FilePlan>;

    fn uninstall(&self, client: &'static Client, folder: &Path) -> io::Result<FilePlan>;

    fn examine(&self, client: &'static Client, host: &dyn Host) -> Findings;

    /// The program that the registered command names.
    fn program(&self, client: &'static Client, folder: &Path) -> Option<String>;

    /// Whether a command that stands in both the user's and the project's files runs only once.
    fn runs_same_command_once(&self) -> bool {
        false
    }

    /// The graphs that the registered command names with `--kg`.
    fn graphs(&self, _client: &'static Client, _folder: &Path) -> Vec<String> {
        Vec::new()
    }
}

impl Client {
    pub fn is_present(&self) -> bool {
        dirs::find_program(self.name).is_some() || (self.user_folder)().is_ok_and(|folder| folder.is_dir())
    }

    pub fn folder(&self, for_project: bool, host: &dyn Host) -> io::Result<PathBuf> {
        if for_project { Ok(os_text::to_path(host.project()).join(self.project_folder)) } else { (self.user_folder)() }
    }

    /// The user's and the project's `file`, each with whether it is the project's.
    pub fn files_named(&self, file: &str, host: &dyn Host) -> Vec<(PathBuf, bool)> {
        let path = |for_project| Some((self.folder(for_project, host).ok()?.join(file), for_project));
        let mut files: Vec<_> = [false, true].into_iter().filter_map(path).collect();
        // In the home folder, the project's file is the user's.
        files.dedup_by(|a, b| a.0 == b.0);
        files
    }

    pub fn enabled_plugin(&'static self, host: &dyn Host) -> Option<&'static Plugin> {
        self.setup.as_ref()?.plugin.as_ref().filter(|plugin| (plugin.enabled_in)(self, host).is_some())
    }

    pub fn advice_to_install(&self, for_project: bool) -> String {
        format!("run `checkrein install {}{}`", self.name, if for_project { " --project" } else { "" })
    }

    pub fn reports(&self, kind: EventKind) -> bool {
        self.protocol.events.iter().any(|(known, _)| *known == kind)
    }

    /// The tools whose calls the hook is to be sent.
    pub fn hooked_tools(&self) -> impl Iterator<Item = &'static Tool> + Clone + use<> {
        self.tools.iter().filter(|tool| tool.is_hooked)
    }
}
