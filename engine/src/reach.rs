//! Where a call acts, so that the binary can look for the projects that it acts on.

use std::ops::Range;

use crate::call::{Action, FileOperation, ToolCall};
use crate::command::Command;
use crate::guard::effects_of_run;
use crate::host::{self, FileKind, Host};
use crate::in_folder::InFolder;
use crate::paths;
use crate::shell::Invocation;

/// Where one program, or one operation of a file tool, acts. Paths are absolute and tidy.
#[derive(Default)]
pub struct Reach {
    /// As in a finding about it.
    pub span: Range<usize>,
    /// Where a program runs. A file tool runs nowhere.
    pub folder: Option<String>,
    /// The files that it is known to act on.
    pub files: Vec<String>,
    /// A program's operands, which may or may not be files.
    pub operands: Vec<String>,
}

impl Reach {
    pub fn of_call(call: &ToolCall, host: &dyn Host) -> Vec<Reach> {
        match &call.action {
            Action::Shell { command, folder } => Reach::of_command(&Command::written_in(
                call.syntax,
                command,
                &InFolder::new(host, folder.as_deref().unwrap_or(".")),
            )),
            Action::Files(operations) => operations.iter().map(|it| Reach::of_operation(it, host)).collect(),
            // As if it read a file in there, since the folder may be a project's root.
            Action::Search { path, .. } if !path.is_empty() => {
                vec![Reach::of_operation(&FileOperation::Read { path: format!("{path}/*") }, host)]
            }
            _ => Vec::new(),
        }
    }

    pub fn of_command(command: &Command<'_>) -> Vec<Reach> {
        let runs = command.resolution.readings().flat_map(|reading| &reading.invocations);
        runs.map(|run| Reach::of_run(run, command.host)).collect()
    }

    /// Each path is given as written, and also behind its links.
    pub fn of_operation(operation: &FileOperation, host: &dyn Host) -> Reach {
        let mut files = Vec::new();
        for path in operation.paths() {
            let path = &*crate::windows_paths::from_tool(path, host);
            let given = match path.strip_prefix("~/") {
                Some(below) => paths::absolute(&host::home(host), below),
                None => paths::absolute(host.folder(), path),
            };
            let real =
                may_pass_link(&given, host).then(|| host.real_path(&given)).flatten().filter(|real| *real != given);
            files.extend([given].into_iter().chain(real));
        }
        Reach { files, ..Reach::default() }
    }

    fn of_run(run: &Invocation, host: &dyn Host) -> Reach {
        let span = run.span.range();
        // Its paths are another machine's.
        if run.remote {
            return Reach { span, folder: Some(host.folder().to_owned()), ..Reach::default() };
        }
        let absolute = |path: &str| paths::absolute(&run.folder, path);
        // The spelling keeps the `*` of `rm sub/*`, which acts inside `sub` while `rm -r sub` does not.
        let mut files: Vec<_> = effects_of_run(run, host).iter().map(|it| absolute(&it.spelling.path)).collect();
        files.extend(named_repositories(run).map(|folder| absolute(&format!("{folder}/HEAD"))));
        let operands = run.arguments.operands.iter().chain(&run.reads).map(|operand| absolute(&operand.text)).collect();
        Reach { span, folder: Some(run.folder.clone()), files, operands }
    }
}

/// Within the call's own folder, a few names are quicker to look at than the whole path is to resolve.
fn may_pass_link(path: &str, host: &dyn Host) -> bool {
    let mut below = paths::ancestors(path).take_while(|above| *above != host.folder());
    !paths::is_within(path, host.folder()) || below.any(|above| host.file_kind(above) == Some(FileKind::Link))
}

/// Where git is told to find its repository. `-C` is part of the run's folder already.
fn named_repositories(run: &Invocation) -> impl Iterator<Item = &str> {
    let options = run.arguments.outer_options.iter().filter(|option| option.is_any("--git-dir --work-tree"));
    let by_option = options.filter_map(|option| Some(&*option.value.as_ref()?.text));
    let by_variable = ["GIT_DIR", "GIT_WORK_TREE"].into_iter().filter_map(|name| Some(&**run.environment.get(name)?));
    by_option.chain(by_variable).filter(|_| run.program == "git")
}
