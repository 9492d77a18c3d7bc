//! Processes on Windows.

use std::ffi::{OsString, c_char, c_int};
use std::io::{self, PipeReader};
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{env, panic, ptr, thread};

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::JobObjects::{AssignProcessToJobObject, CreateJobObjectW, TerminateJobObject};
use windows_sys::Win32::System::Pipes::PeekNamedPipe;
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use crate::sys::dirs;

/// As on Unix, for which the parsers' limits on nesting are set. The first thread here has an eighth of it.
const STACK_SIZE: usize = 8 << 20;

/// Prepares the process, and gives `run` its arguments.
///
/// # Safety
/// None is needed here: the C runtime's arguments are not Unicode, so they are left alone.
pub unsafe fn start<T: Send + 'static>(_count: c_int, _words: *const *const c_char, run: fn(Vec<OsString>) -> T) -> T {
    // A child would otherwise hold the client's pipes open, and the client would wait for it.
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: a bad handle only makes the call fail.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    let run = move || run(env::args_os().collect());
    match thread::Builder::new().stack_size(STACK_SIZE).spawn(run) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic)),
        Err(_) => run(),
    }
}

/// The program that runs a user's `sh` script. Git for Windows has one, which it does not put on `PATH`.
pub fn shell() -> io::Result<PathBuf> {
    let beside_git = || dirs::find_program("git")?.ancestors().map(|it| it.join(r"bin\sh.exe")).find(|it| it.is_file());
    let found = beside_git().or_else(|| dirs::find_program("sh"));
    found.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "there is no sh; install Git for Windows"))
}

/// A child and all that it starts.
pub struct Group(OwnedHandle);

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Group)> {
        // SAFETY: the call takes no memory, and returns a new handle or null.
        let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
        let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
        let child = command.creation_flags(CREATE_NO_WINDOW).spawn()?;
        // SAFETY: both handles are open.
        unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) };
        Ok((child, Group(job)))
    }

    pub fn kill(self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

/// Which of the pipes can be read without blocking, as soon as one can or `timeout` has passed.
pub fn readable(pipes: [&Option<PipeReader>; 3], timeout: Duration) -> io::Result<[bool; 3]> {
    let started = Instant::now();
    // An anonymous pipe cannot be waited for.
    loop {
        let ready = pipes.map(|pipe| pipe.as_ref().is_some_and(has_bytes_or_has_ended));
        if ready.contains(&true) || started.elapsed() >= timeout {
            return Ok(ready);
        }
        thread::sleep(Duration::from_micros(500));
    }
}

fn has_bytes_or_has_ended(pipe: &PipeReader) -> bool {
    let (mut count, unwanted) = (0, ptr::null_mut());
    // SAFETY: the handle is open, and only `count` is written.
    let status = unsafe { PeekNamedPipe(pipe.as_raw_handle(), ptr::null_mut(), 0, unwanted, &mut count, unwanted) };
    status == 0 || count > 0
}

/// The arguments of the processes above this one, which Windows does not show.
pub fn ancestors_arguments() -> impl Iterator<Item = Vec<String>> {
    std::iter::empty()
}

pub fn prepare_host_lookups() {}
