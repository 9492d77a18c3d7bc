//! Running a command from the user's config, within a deadline.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::policy::JUDGE_VARIABLE;

const LONGEST_OUTPUT: u64 = 1 << 20;

/// What `script` prints when given `input`. Files stand in for pipes, so nothing that it leaves running can hold us up.
pub fn run(script: &str, input: &str, variables: &[(&str, &str)], deadline: Instant) -> io::Result<String> {
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let mut shell = Command::new("/bin/sh");
    // The script may start an agent, whose own stop must not start the script again.
    shell.args(["-c", script]).env(JUDGE_VARIABLE, "off").envs(variables.iter().copied()).process_group(0);
    // In a cloned repository, a relative path or `python -m` would run the repository's code.
    shell.current_dir(crate::sys::dirs::config()?);
    let mut child = shell.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    loop {
        match child.try_wait()? {
            Some(status) if status.success() => return written(stdout),
            Some(status) => return Err(io::Error::other(format!("{status}: {}", written(stderr)?.trim()))),
            None if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(5)),
            None => {
                kill_group(child.id());
                child.wait()?;
                return Err(io::Error::other("it did not finish in time"));
            }
        }
    }
}

#[expect(unsafe_code, reason = "the standard library kills only the shell, and not what it started")]
fn kill_group(leader: u32) {
    // SAFETY: no memory is passed, and the leader has not been waited for, so its id is still its own.
    unsafe { libc::killpg(leader.cast_signed(), libc::SIGKILL) };
}

fn written(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(LONGEST_OUTPUT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
