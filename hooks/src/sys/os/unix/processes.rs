//! Processes on Unix.

#![expect(unsafe_code, reason = "start-up deals with the C runtime")]

use std::ffi::{CStr, OsStr, OsString, c_char, c_int};
use std::io::{self, PipeReader};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process_group};

/// Prepares the process, and gives `run` its arguments.
///
/// # Safety
/// `words` has `count` pointers to C strings.
pub unsafe fn start<T>(count: c_int, words: *const *const c_char, run: fn(Vec<OsString>) -> T) -> T {
    // SAFETY: these calls pass no memory but a C string literal.
    unsafe {
        // A closed descriptor would be reused for the log, and the reply would be written into it.
        for descriptor in 0..3 {
            if libc::fcntl(descriptor, libc::F_GETFD) == -1 {
                libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
            }
        }
        // A closed pipe, or a file size limit on the log, is an error to handle and no reason to die.
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
    // SAFETY: the caller promises it.
    let word = |index| OsStr::from_bytes(unsafe { CStr::from_ptr(*words.add(index)) }.to_bytes()).to_owned();
    run((0..usize::try_from(count).unwrap_or(0)).map(word).collect())
}

/// A static glibc would load the system's name service modules, which crash it once the system's is another version.
pub fn prepare_host_lookups() {
    #[cfg(static_glibc)]
    {
        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
        }
        static DONE: std::sync::Once = std::sync::Once::new();
        // SAFETY: both are C string literals.
        DONE.call_once(|| _ = unsafe { __nss_configure_lookup(c"hosts".as_ptr(), c"files dns".as_ptr()) });
    }
}

/// The program that runs a user's `sh` script.
pub fn shell() -> io::Result<PathBuf> {
    Ok("/bin/sh".into())
}

/// A child and all that it starts.
pub struct Group(Pid);

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Group)> {
        let child = command.process_group(0).spawn()?;
        let group = Group(Pid::from_child(&child));
        Ok((child, group))
    }

    pub fn kill(self) {
        _ = kill_process_group(self.0, Signal::KILL);
    }
}

/// Which of the pipes can be read without blocking, as soon as one can or `timeout` has passed.
pub fn readable(pipes: [&Option<PipeReader>; 3], timeout: Duration) -> io::Result<[bool; 3]> {
    let mut open: Vec<_> = pipes.into_iter().flatten().map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    poll(&mut open, Timespec::try_from(timeout).ok().as_ref())?;
    let mut events = open.iter().map(PollFd::revents);
    Ok(pipes.map(|pipe| pipe.is_some() && events.next().is_some_and(|events| !events.is_empty())))
}

/// The arguments of the processes above this one, the nearest first. Only Linux shows them.
pub fn ancestors_arguments() -> impl Iterator<Item = Vec<String>> {
    let parent = |process: &u32| {
        let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()
    };
    std::iter::successors(Some(std::os::unix::process::parent_id()), parent).map(|process| {
        let line = std::fs::read(format!("/proc/{process}/cmdline")).unwrap_or_default();
        String::from_utf8_lossy(&line).split('\0').map(str::to_owned).collect()
    })
}
