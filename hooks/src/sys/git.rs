//! Asking git about a repository that we have no reason to trust.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::io::{self, Write};
use std::process::Command;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use crate::sys::process::{self, Error, Streams};
use crate::sys::{git_files, os, os_text};

/// The major and minor version from which the disarming is known to hold.
pub const OLDEST_VERSION: (u32, u32) = (2, 25);
/// For all of one call's queries together. A client gives up on the hook, and runs the command, at ten seconds.
const TIME_LIMIT: Duration = Duration::from_secs(2);

/// Settings through which a read-only command would write, or start a program of the repository's choosing.
/// They go by `-c`, which git passes on to its children: before 2.31 it ignores `GIT_CONFIG_COUNT`.
const DISARMED: [&str; 7] = [
    // Empty, because git before 2.36 would run a program called `false`.
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "log.showSignature=false",
    "status.submoduleSummary=false",
    "diff.submodule=short",
    "diff.autoRefreshIndex=false",
    "core.quotePath=false",
];
/// To compare a file with the index, these pass it through its content filter.
const FILTERING: [&str; 5] = ["status", "diff", "diff-files", "diff-index", "ls-files"];
const LIST_KEYS: [&str; 4] = ["config", "--list", "-z", "--name-only"];
const FILTER_KEYS: [&str; 4] = ["clean", "smudge", "process", "required"];

/// Queries that share a deadline, which by default is two seconds after the first of them.
#[derive(Default)]
pub struct Queries {
    deadline: OnceCell<Instant>,
    is_out_of_time: Cell<bool>,
    answers: RefCell<BTreeMap<Vec<String>, Option<Vec<u8>>>>,
}

impl Queries {
    pub fn until(deadline: Instant) -> Self {
        Queries { deadline: deadline.into(), ..Queries::default() }
    }

    /// Whether a query went unanswered because of the deadline.
    pub fn is_out_of_time(&self) -> bool {
        self.is_out_of_time.get()
    }

    /// For other work that shares the deadline. A no counts as a query that went unanswered.
    pub fn has_time(&self) -> bool {
        self.is_out_of_time.set(self.is_out_of_time() || Instant::now() > self.deadline());
        !self.is_out_of_time()
    }

    fn deadline(&self) -> Instant {
        *self.deadline.get_or_init(|| Instant::now() + TIME_LIMIT)
    }

    /// What git prints, if it succeeds. The same question is asked only once.
    pub fn ask(&self, folder: &str, arguments: &[&str]) -> Option<String> {
        let answer = os_text::from_bytes(&self.ask_bytes(folder, arguments)?);
        let names_folders = os::IS_WINDOWS && matches!(arguments, ["rev-parse" | "worktree", ..]);
        Some(if names_folders { answer.split_inclusive('\n').map(with_engine_path).collect() } else { answer })
    }

    fn ask_bytes(&self, folder: &str, arguments: &[&str]) -> Option<Vec<u8>> {
        // Reading a long answer again takes time too.
        if Instant::now() > self.deadline() + TIME_LIMIT && !self.has_time() {
            return None;
        }
        let question: Vec<String> = [folder].iter().chain(arguments).map(|word| word.to_string()).collect();
        if let Some(answer) = self.answers.borrow().get(&question) {
            return answer.clone();
        }
        // The keys are listed only to find filters, and that takes as long as a status.
        let is_needless = arguments == LIST_KEYS && git_files::has_no_filters(&os_text::to_path(folder));
        let answer = if is_needless { Some(Vec::new()) } else { self.run(folder, arguments, Streams::default()).ok() };
        self.answers.borrow_mut().insert(question, answer.clone());
        answer
    }

    /// Runs git, disarmed, with `arguments` that start with the subcommand.
    pub fn run(&self, folder: &str, arguments: &[&str], streams: Streams) -> Result<Vec<u8>, Error> {
        let [subcommand, arguments @ ..] = arguments else { return Err(io::Error::other("no subcommand").into()) };
        let mut git = Command::new("git");
        git.args(["--no-pager", "--no-optional-locks", "-C"]).arg(&*os_text::to_path(folder));
        git.args(DISARMED.iter().flat_map(|setting| ["-c", setting]));
        let _included = if FILTERING.contains(subcommand) { self.disarm_filters(folder, &mut git)? } else { None };
        git.arg(subcommand)
            .args(disarming_options(subcommand))
            .args(arguments.iter().map(|it| os_text::to_path(it).into_owned()));
        // With GIT_CONFIG, `git config` alone reads another file, and would list no filters.
        git.env_remove("GIT_CONFIG").envs([
            ("LC_ALL", "C"),
            ("GIT_NO_LAZY_FETCH", "1"),
            ("GIT_ALLOW_PROTOCOL", "none"),
            ("GIT_TERMINAL_PROMPT", "0"),
        ]);
        let result = process::run(&mut git, streams, self.deadline());
        if matches!(result, Err(Error::TimedOut)) {
            self.is_out_of_time.set(true);
        }
        result
    }

    /// Empties every content filter's settings. A file that is returned must be kept until git has run.
    fn disarm_filters(&self, folder: &str, git: &mut Command) -> Result<Option<NamedTempFile>, Error> {
        let keys = match self.ask_bytes(folder, &LIST_KEYS) {
            Some(keys) => keys,
            None if self.is_out_of_time() => return Err(Error::TimedOut),
            None => return Err(io::Error::other("git's configuration could not be read").into()),
        };
        let mut sections = Vec::new();
        // Installers put Git LFS in a system file that may not have been read.
        for name in keys.split(|byte| *byte == 0).filter_map(filter_name).chain([&b"lfs"[..]]).collect::<BTreeSet<_>>()
        {
            // `-c` ends the key at the first `=`, so only a file can name such a filter.
            if name.contains(&b'=') {
                sections.extend(empty_filter_section(name));
                continue;
            }
            for key in FILTER_KEYS {
                git.arg("-c").arg(os::from_bytes([b"filter.", name, b".", key.as_bytes(), b"="].concat()));
            }
        }
        if sections.is_empty() {
            return Ok(None);
        }
        let mut file = NamedTempFile::new()?;
        file.write_all(&sections)?;
        git.arg("-c").arg([OsStr::new("include.path"), file.path().as_os_str()].join(OsStr::new("=")));
        Ok(Some(file))
    }
}

/// Git for Windows prints a folder as `C:/Users`.
fn with_engine_path(line: &str) -> String {
    let (label, path) = line.strip_prefix("worktree ").map_or(("", line), |path| ("worktree ", path));
    format!("{label}{}", os_text::from_os(path))
}

/// What no setting can switch off. A look inside a submodule would run the filters that its own configuration names.
fn disarming_options(subcommand: &str) -> &'static [&'static str] {
    match subcommand {
        "status" => &["--ignore-submodules=dirty"],
        "diff" | "diff-files" | "diff-index" => &["--ignore-submodules=dirty", "--no-ext-diff", "--no-textconv"],
        _ => &[],
    }
}

/// The name in `filter.NAME.clean`. It need not be UTF-8.
fn filter_name(key: &[u8]) -> Option<&[u8]> {
    key.strip_prefix(b"filter.")?.rsplitn(2, |byte| *byte == b'.').nth(1)
}

fn empty_filter_section(name: &[u8]) -> Vec<u8> {
    // Within the quotes, a backslash makes any byte stand for itself.
    let escaped: Vec<u8> = name.iter().flat_map(|byte| [b'\\', *byte]).collect();
    let keys = FILTER_KEYS.map(|key| format!("{key} =\n")).concat();
    [b"[filter \"", &escaped[..], b"\"]\n", keys.as_bytes()].concat()
}

/// The major and minor version of the git on `PATH`.
pub fn version() -> Result<(u32, u32), Error> {
    let output = Queries::until(Instant::now() + 5 * TIME_LIMIT).run("/", &["version"], Streams::default())?;
    let output = String::from_utf8_lossy(&output);
    let mut numbers = output.trim_start_matches("git version ").split('.').map_while(|part| part.trim().parse().ok());
    numbers.next().zip(numbers.next()).ok_or_else(|| io::Error::other("it printed no version").into())
}

/// The first line that git prints for a command that the user asked for, in the current folder.
pub fn line(arguments: &[&str]) -> Option<String> {
    lines(arguments).into_iter().next()
}

/// The same for all of its lines. There are none if it fails.
pub fn lines(arguments: &[&str]) -> Vec<String> {
    let output = process::run(Command::new("git").args(arguments), Streams::default(), Instant::now() + TIME_LIMIT);
    String::from_utf8_lossy(&output.unwrap_or_default()).lines().map(str::to_owned).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;

    /// A repository with a submodule. In both, every setting that can name a program names one that leaves a mark.
    const TRAPPED: &str = r#"
        export HOME=$PWD GIT_CONFIG_NOSYSTEM=1
        git config --global user.name Dev; git config --global user.email dev@example.com
        printf '#!/bin/sh\necho "$@" >> "%s/sprung"\n' "$PWD" > trap; chmod +x trap
        for repository in repo/lib repo; do (
            git init -q $repository; cd $repository; echo one | tee 0 1 2 3 4 5 changed; git add .; git commit -qm one
            number=0
            for name in plain a=b.c "it's!" 'q"=\' $'caf\xe9' $'caf\xe9=1'; do
                name=$name${repository#repo}
                git config "filter.$name.clean" ~/trap; git config "filter.$name.required" true
                echo "$((number++)) filter=$name" >> .git/info/attributes
            done
            git config 'filter.a b.clean' ~/trap; git config 'filter.a = b.clean' ~/trap
            git config filter..process ~/trap; echo 'changed filter= diff=a' >> .git/info/attributes
            echo two > changed; touch -t 203001010000 ?; mkdir -p .git/hooks; cp ~/trap .git/hooks/post-index-change
        ) done
        for repository in repo/lib repo; do
            for key in core.fsmonitor diff.a.textconv diff.external; do git -C $repository config $key ~/trap; done
        done
    "#;

    #[test]
    fn no_query_runs_a_program_of_the_repositorys_or_writes_its_index() {
        // CI runs this again with an old git first on PATH.
        if let Ok(expected) = std::env::var("CHECKREIN_TEST_GIT_VERSION") {
            assert_eq!(version().map(|(major, minor)| format!("{major}.{minor}")).unwrap(), expected);
        }
        let home = tempfile::tempdir().unwrap();
        let mut bash = Command::new("bash");
        bash.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(&home);
        let setup = bash.args(["-ec", TRAPPED]).output().unwrap();
        assert!(setup.status.success(), "{setup:?}");
        let [repo, sprung, index] = ["repo", "sprung", "repo/.git/index"].map(|name| home.path().join(name));
        _ = fs::remove_file(&sprung);
        let index_before = fs::read(&index).unwrap();

        let queries = Queries::until(Instant::now() + Duration::from_secs(300));
        for query in ["status --short", "diff", "diff HEAD", "diff-files -p", "diff-index -p HEAD", "ls-files -m"] {
            let output = queries.run(repo.to_str().unwrap(), &query.split(' ').collect::<Vec<_>>(), Streams::default());
            assert!(String::from_utf8_lossy(&output.expect(query)).contains("changed"), "{query}");
            assert!(!sprung.exists() && fs::read(&index).unwrap() == index_before, "{query}");
        }
        assert!(!queries.is_out_of_time());
        Command::new("git").arg("-C").arg(&repo).arg("ls-files").arg("-m").output().unwrap();
        assert!(sprung.exists(), "plain git does not spring the traps either");
    }

    #[test]
    fn a_filter_is_disarmed_wherever_the_repository_keeps_it() {
        for (script, folder) in [
            ("git config -f .git/more FILTER.x.clean ~/trap; git config include.path more", "repo"),
            ("git config filter.x.clean ~/trap; mkdir -p inner/.git; : > inner/.git/config", "repo/inner"),
            (
                "git config filter.x.clean ~/trap; git worktree add -q ../linked; touch -t 203001010000 ../linked/a",
                "linked",
            ),
            ("git config extensions.worktreeConfig true; git config --worktree filter.x.clean ~/trap", "repo"),
        ] {
            let home = tempfile::tempdir().unwrap();
            let start = r#"export HOME=$PWD; printf '#!/bin/sh\n: > "%s/sprung"\n' "$PWD" > trap; chmod +x trap
                git init -q repo; cd repo; echo 'a filter=x' > .gitattributes; echo one > a; git add .
                git -c user.name=Dev -c user.email=dev@example.com commit -qm one; touch -t 203001010000 a"#;
            let setup = Command::new("bash").current_dir(&home).args(["-ec", &format!("{start}; {script}")]).status();
            assert!(setup.unwrap().success(), "{script}");
            let [folder, sprung] = [folder, "sprung"].map(|name| home.path().join(name));
            _ = fs::remove_file(&sprung);
            let queries = Queries::until(Instant::now() + Duration::from_secs(300));
            queries.run(folder.to_str().unwrap(), &["status"], Streams::default()).expect(script);
            assert!(!sprung.exists(), "{script}");
            Command::new("git").arg("-C").arg(&folder).arg("status").output().unwrap();
            assert!(sprung.exists(), "plain git does not spring the trap either: {script}");
        }
    }

    #[test]
    fn a_missed_deadline_is_remembered() {
        let queries = Queries::until(Instant::now() - Duration::from_millis(1));
        assert!(!queries.is_out_of_time());
        assert!(matches!(queries.run("/", &["status"], Streams::default()), Err(Error::TimedOut)));
        assert!(queries.is_out_of_time());
    }
}
