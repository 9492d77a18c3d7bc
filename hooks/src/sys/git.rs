//! Asking git about a repository that we have no reason to trust.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// For all of one call's queries together. A client gives up on the hook, and runs the command, at ten seconds.
const DEADLINE: Duration = Duration::from_secs(2);
const LONGEST_OUTPUT: u64 = 64 << 20;

/// Settings through which a read-only command would start a program of the repository's choosing.
const DISARMED: [(&str, &str); 5] = [
    ("core.fsmonitor", "false"),
    ("core.hooksPath", "/dev/null"),
    ("log.showSignature", "false"),
    ("status.submoduleSummary", "false"),
    ("core.quotePath", "false"),
];

#[derive(Default)]
pub struct Queries {
    deadline: OnceCell<Instant>,
    answers: RefCell<BTreeMap<Vec<String>, Option<String>>>,
}

impl Queries {
    pub fn ask(&self, folder: &str, arguments: &[&str]) -> Option<String> {
        let question: Vec<String> = [folder].iter().chain(arguments).map(|word| word.to_string()).collect();
        if let Some(answer) = self.answers.borrow().get(&question) {
            return answer.clone();
        }
        let answer = self.run(folder, arguments);
        self.answers.borrow_mut().insert(question, answer.clone());
        answer
    }

    fn run(&self, folder: &str, arguments: &[&str]) -> Option<String> {
        let mut settings: Vec<(String, &str)> = DISARMED.iter().map(|(key, value)| (key.to_string(), *value)).collect();
        // To compare a file with the index, git passes it through its content filter.
        if matches!(arguments.first(), Some(&("status" | "diff-index"))) {
            let keys = self.ask(folder, &["config", "--list", "-z", "--name-only"])?;
            let filters = keys.split('\0').filter(|key| key.starts_with("filter."));
            settings.extend(filters.map(|key| (key.to_owned(), if key.ends_with(".required") { "false" } else { "" })));
        }
        let mut git = Command::new("git");
        git.args(["--no-pager", "--no-optional-locks", "-C", folder]).args(arguments);
        git.envs([
            ("LC_ALL", "C"),
            ("GIT_NO_LAZY_FETCH", "1"),
            ("GIT_ALLOW_PROTOCOL", "none"),
            ("GIT_TERMINAL_PROMPT", "0"),
        ]);
        let inherited = std::env::var("GIT_CONFIG_COUNT").ok().and_then(|count| count.parse().ok()).unwrap_or(0);
        git.env("GIT_CONFIG_COUNT", (inherited + settings.len()).to_string());
        for (number, (key, value)) in (inherited..).zip(settings) {
            git.env(format!("GIT_CONFIG_KEY_{number}"), key).env(format!("GIT_CONFIG_VALUE_{number}"), value);
        }
        output_by(*self.deadline.get_or_init(|| Instant::now() + DEADLINE), git.stdin(Stdio::null()))
    }
}

/// The output of `command`, if it succeeds before `deadline`.
pub fn output_by(deadline: Instant, command: &mut Command) -> Option<String> {
    let time_left = deadline.checked_duration_since(Instant::now())?;
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let mut pipe = child.stdout.take()?.take(LONGEST_OUTPUT);
    let (sender, receiver) = mpsc::channel();
    let read = move || {
        let mut bytes = Vec::new();
        _ = sender.send(pipe.read_to_end(&mut bytes).ok().filter(|_| pipe.limit() > 0).map(|_| bytes));
    };
    let output =
        std::thread::Builder::new().spawn(read).ok().and_then(|_| receiver.recv_timeout(time_left).ok()).flatten();
    if output.is_none() {
        _ = child.kill();
    }
    let succeeded = child.wait().is_ok_and(|status| status.success());
    output.filter(|_| succeeded).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// The first line that git prints for a command that the user asked for, in the current folder.
pub fn line(arguments: &[&str]) -> Option<String> {
    let output = output_by(Instant::now() + DEADLINE, Command::new("git").args(arguments).stdin(Stdio::null()))?;
    output.lines().next().map(str::to_owned)
}
