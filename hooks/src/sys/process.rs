//! Running a child process within a deadline.
//!
//! [`Command::output`] reads until the pipes close, and anything that the child leaves running can hold them open.
//! Here a run ends when the child exits, and otherwise at the deadline.

use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use crate::sys::os::{self, Group};

const LONGEST_STDERR: usize = 4096;

pub struct Streams {
    /// A file, or bytes through [`input`].
    pub stdin: Stdio,
    /// Takes the output, which is then not returned.
    pub stdout: Option<File>,
    /// The most bytes of output, also into a file.
    pub limit: u64,
}

impl Default for Streams {
    fn default() -> Self {
        Streams { stdin: Stdio::null(), stdout: None, limit: 64 << 20 }
    }
}

#[derive(Debug)]
pub enum Error {
    NotStarted(io::Error),
    TimedOut,
    TooMuchOutput,
    Failed {
        status: ExitStatus,
        stderr: String,
    },
    /// On our side, such as a full disk under the output file.
    Io(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::NotStarted(error) => write!(formatter, "it could not be started: {error}"),
            Error::TimedOut => formatter.write_str("it did not finish in time"),
            Error::TooMuchOutput => formatter.write_str("it printed too much"),
            Error::Failed { status, stderr } => write!(formatter, "{status}: {stderr}"),
            Error::Io(error) => error.fmt(formatter),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Error::Io(error)
    }
}

/// A pipe that gives `bytes`. A thread fills it, so a child that does not read holds nothing up.
pub fn input(bytes: impl Into<Vec<u8>>) -> io::Result<Stdio> {
    let (bytes, (reader, mut writer)) = (bytes.into(), io::pipe()?);
    thread::Builder::new().spawn(move || writer.write_all(&bytes))?;
    Ok(reader.into())
}

/// What `command` prints, if it succeeds by `deadline`. A child that we give up on is killed, with its process group.
pub fn run(command: &mut Command, streams: Streams, deadline: Instant) -> Result<Vec<u8>, Error> {
    time_until(deadline)?;
    let ((stdout, stdout_writer), (stderr, stderr_writer)) = (io::pipe()?, io::pipe()?);
    let started = Group::spawn(command.stdin(streams.stdin).stdout(stdout_writer).stderr(stderr_writer));
    // That closes our copies of the writing ends.
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let ((child, group), mut output) = (started.map_err(Error::NotStarted)?, Vec::new());
    let result = match streams.stdout {
        Some(mut file) => watch(child, [stdout, stderr], &mut file, streams.limit, deadline),
        None => watch(child, [stdout, stderr], &mut output, streams.limit, deadline),
    };
    if !matches!(result, Ok(()) | Err(Error::Failed { .. })) {
        group.kill();
    }
    result.map(|()| output)
}

/// The command that runs a user's `sh` script.
pub fn shell(script: &str) -> io::Result<Command> {
    let mut command = Command::new(os::shell()?);
    command.args(["-c", script]);
    Ok(command)
}

/// Starts this program again in `folder`, to go on after the hook has answered. It holds none of the client's pipes.
pub fn detach_self(arguments: &[&str], folder: &Path) -> io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(arguments).current_dir(folder);
    Group::spawn(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null())).map(drop)
}

fn time_until(deadline: Instant) -> Result<Duration, Error> {
    deadline.checked_duration_since(Instant::now()).ok_or(Error::TimedOut)
}

fn watch(
    mut child: Child,
    pipes: [PipeReader; 2],
    output: &mut dyn Write,
    mut room: u64,
    deadline: Instant,
) -> Result<(), Error> {
    // A wait cannot time out, so a thread waits, and tells of the exit through a third pipe.
    let (exit, mut exit_writer) = io::pipe()?;
    let ([mut stdout, mut stderr], mut exit) = (pipes.map(Some), Some(exit));
    let waiter = thread::Builder::new().spawn(move || {
        let status = child.wait();
        exit_writer.write_all(b"!").and(status)
    })?;
    let (mut buffer, mut message, mut has_exited) = ([0; 16 << 10], Vec::new(), false);
    loop {
        let time_left = time_until(deadline)?;
        // After the exit, all that the child wrote is in the pipes, and nobody else's output is waited for.
        let timeout = if has_exited { Duration::ZERO } else { time_left };
        let [has_output, has_message, has_exit] = match os::readable([&stdout, &stderr, &exit], timeout) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            other => other?,
        };
        if has_output {
            let bytes = read(&mut stdout, &mut buffer)?;
            room = room.checked_sub(bytes.len() as u64).ok_or(Error::TooMuchOutput)?;
            output.write_all(bytes)?;
        }
        if has_message {
            message.extend(read(&mut stderr, &mut buffer)?.iter().take(LONGEST_STDERR - message.len()));
        }
        if has_exited && !has_output {
            break;
        }
        if has_exit {
            (has_exited, exit) = (true, None);
        }
    }
    match waiter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))? {
        status if status.success() => Ok(()),
        status => Err(Error::Failed { status, stderr: String::from_utf8_lossy(&message).trim().to_owned() }),
    }
}

/// Closes the pipe at its end.
fn read<'a>(pipe: &mut Option<PipeReader>, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
    let count = pipe.as_mut().map_or(Ok(0), |pipe| pipe.read(buffer))?;
    pipe.take_if(|_| count == 0);
    Ok(&buffer[..count])
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Seek;

    use super::*;

    const NEVER: Duration = Duration::from_secs(300);

    fn shell(script: &str, streams: Streams, time: Duration) -> Result<Vec<u8>, Error> {
        run(Command::new("sh").args(["-c", script]), streams, Instant::now() + time)
    }

    #[test]
    fn a_child_that_hangs_is_killed_with_all_that_it_started() {
        for script in ["exec sleep 600", "exec sleep 600 >&- 2>&-", "sleep 600 & sleep 600 & wait", "yes >&2"] {
            // Each process holds this pipe as descriptor 3, so writing to it fails only once they are all gone.
            let (reader, mut writer) = io::pipe().unwrap();
            let streams = Streams { stdin: reader.into(), ..Streams::default() };
            let result = shell(&format!("exec 3<&0; {script}"), streams, Duration::from_millis(300));
            assert!(matches!(result, Err(Error::TimedOut)), "{script}: {result:?}");
            assert_eq!(writer.write_all(&vec![0; 4 << 20]).unwrap_err().kind(), io::ErrorKind::BrokenPipe);
        }
    }

    #[test]
    fn a_grandchild_that_holds_the_pipes_is_neither_waited_for_nor_killed() {
        let (reader, mut writer) = io::pipe().unwrap();
        let streams = Streams { stdin: reader.into(), ..Streams::default() };
        assert_eq!(shell("exec 3<&0; cat <&3 3>&1 >/dev/null & echo done", streams, NEVER).unwrap(), b"done\n");
        writer.write_all(&vec![0; 4 << 20]).unwrap();
    }

    #[test]
    fn long_input_and_output_arrive_whole_in_memory_or_in_a_file() {
        let bytes: Vec<u8> = (0..=u8::MAX).cycle().take(3 << 20).collect();
        let fed = || Streams { stdin: input(bytes.clone()).unwrap(), ..Streams::default() };
        assert_eq!(shell("echo unread", fed(), NEVER).unwrap(), b"unread\n");
        let mut file = tempfile::tempfile().unwrap();
        assert_eq!(shell("cat", Streams { stdout: file.try_clone().ok(), ..fed() }, NEVER).unwrap(), b"");
        file.rewind().unwrap();
        assert!(shell("cat", Streams { stdin: file.into(), ..Streams::default() }, NEVER).unwrap() == bytes);
    }

    #[test]
    fn each_way_to_fail_has_its_own_error() {
        let missing = run(&mut Command::new("/no/such/program"), Streams::default(), Instant::now() + NEVER);
        assert!(matches!(missing, Err(Error::NotStarted(_))));
        let failed = shell("echo why >&2; exit 3", Streams::default(), NEVER);
        assert_eq!(failed.unwrap_err().to_string(), "exit status: 3: why");
        let limited = |script| shell(script, Streams { limit: 4, ..Streams::default() }, NEVER);
        assert_eq!(limited("printf four").unwrap(), b"four");
        assert!(matches!(limited("yes"), Err(Error::TooMuchOutput)));
        let read_only = Streams { stdout: File::open("/dev/null").ok(), ..Streams::default() };
        assert!(matches!(shell("yes", read_only, NEVER), Err(Error::Io(_))));
    }
}
