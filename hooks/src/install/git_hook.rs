//! The commit message filter, as a block in the repository's `commit-msg` hook.
//!
//! The block goes inside an existing shell hook, because hook managers find their work by the
//! hook's own name and folder. Any other hook is moved aside and run from ours.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::plan::{FileChange, FilePlan};
use crate::sys::{git, os};

const BEGIN: &str = "# checkrein: begin\n";
const END: &str = "# checkrein: end\n";
const NEW_HOOK: &str = "#!/bin/sh\n# Made by `checkrein install git`.\n";
const MOVED_ASIDE: &str = "commit-msg.before-checkrein";
/// A link to the hook that was moved aside, so that it still sees itself called commit-msg.
const LINK: &str = "checkrein/commit-msg";
const RUN_MOVED: &str =
    "earlier=\"$(dirname \"$0\")/checkrein/commit-msg\"\nif [ -x \"$earlier\" ]; then exec \"$earlier\" \"$@\"; fi\n";

struct Hook {
    path: PathBuf,
    /// Husky runs the file with `sh`, whatever its mode.
    is_husky: bool,
}

fn locate() -> io::Result<Hook> {
    let folder = git::line(&["rev-parse", "--git-path", "hooks"])
        .ok_or_else(|| io::Error::other("this is not a git repository"))?;
    let folder = std::path::absolute(folder)?;
    if folder.exists() && !folder.is_dir() {
        return Err(io::Error::other(format!(
            "core.hooksPath is {}, which is not a folder, so git runs no hooks",
            folder.display()
        )));
    }
    // Husky rewrites its `_` folder on every install, and runs the scripts in the folder above.
    let husky = folder.parent().filter(|_| folder.ends_with("_") && folder.join("h").exists());
    Ok(Hook { path: husky.unwrap_or(&folder).join("commit-msg"), is_husky: husky.is_some() })
}

fn block(program: &str) -> String {
    format!(
        "{BEGIN}checkrein_program={}\n[ -x \"$checkrein_program\" ] || checkrein_program=checkrein\n\
         \"$checkrein_program\" replace --mode commit-msg --in-place \"$1\" || true\n{END}",
        shell_words::quote(program)
    )
}

/// The script before our block, the block, and the script after it.
fn split(script: &str) -> Option<(&str, &str, &str)> {
    let start = script.find(BEGIN)?;
    let end = start + script[start..].find(END)? + END.len();
    Some((&script[..start], &script[start..end], &script[end..]))
}

/// Where the block can go in `script`, if a Bourne shell runs it.
fn insertion_point(script: &str) -> Option<usize> {
    let Some(interpreter) = script.strip_prefix("#!") else { return (!script.contains('\0')).then_some(0) };
    let line = &interpreter[..interpreter.find('\n')?];
    let is_shell = |word: &str| matches!(word.rsplit('/').next(), Some("sh" | "bash" | "dash" | "zsh" | "ksh" | "ash"));
    line.split(' ').any(is_shell).then_some(line.len() + "#!\n".len())
}

pub fn install(program: &str) -> io::Result<FilePlan> {
    let Hook { path, is_husky } = locate()?;
    let (script, block) = (fs::read_to_string(&path).unwrap_or_default(), block(program));
    let write = |content: String| FileChange::Write { path: path.clone(), content: content.into_bytes(), mode: 0o755 };
    let is_live_file = !path.is_symlink() && !script.is_empty() && (is_husky || os::is_executable(&path));
    let changes = match (split(&script), insertion_point(&script).filter(|_| is_live_file)) {
        (Some((_, old, _)), _) if old == block => {
            return Ok(FilePlan::nothing(format!("The commit message filter is already in {}.", path.display())));
        }
        (Some((before, _, after)), _) => vec![write(format!("{before}{block}{after}"))],
        _ if path.symlink_metadata().is_err() => vec![write(format!("{NEW_HOOK}{block}"))],
        (None, Some(at)) => vec![write(format!("{}{block}{}", &script[..at], &script[at..]))],
        (None, None) => {
            let (aside, link) = (path.with_file_name(MOVED_ASIDE), path.with_file_name(LINK));
            if aside.symlink_metadata().is_ok() {
                return Err(io::Error::other(format!(
                    "{} is left from an earlier install; move it away first",
                    aside.display()
                )));
            }
            let mut changes = if link.is_symlink() {
                Vec::new()
            } else {
                vec![FileChange::Link { path: link, target: Path::new("..").join(MOVED_ASIDE) }]
            };
            changes.extend([
                FileChange::Rename { from: path.clone(), to: aside },
                write(format!("{NEW_HOOK}{block}{RUN_MOVED}")),
            ]);
            changes
        }
    };
    Ok(FilePlan { changes, summary: format!("Added the commit message filter to {}.", path.display()) })
}

pub fn uninstall() -> io::Result<FilePlan> {
    let path = locate()?.path;
    let script = fs::read_to_string(&path).unwrap_or_default();
    let Some((before, _, after)) = split(&script) else {
        return Ok(FilePlan::nothing(format!("The commit message filter is not in {}.", path.display())));
    };
    let below = path.with_file_name("");
    let changes = match (before, after) {
        (NEW_HOOK, "") => vec![FileChange::Remove { path: path.clone(), below }],
        (NEW_HOOK, RUN_MOVED) => vec![
            FileChange::Rename { from: path.with_file_name(MOVED_ASIDE), to: path.clone() },
            FileChange::Remove { path: path.with_file_name(LINK), below },
        ],
        _ => vec![FileChange::Write {
            path: path.clone(),
            content: format!("{before}{after}").into_bytes(),
            mode: 0o755,
        }],
    };
    Ok(FilePlan { changes, summary: format!("Removed the commit message filter from {}.", path.display()) })
}

pub struct Installed {
    pub path: PathBuf,
    pub program: String,
    pub is_runnable: bool,
}

/// The filter in the current repository, if it has one.
pub fn installed() -> Option<Installed> {
    let Hook { path, is_husky } = locate().ok()?;
    let script = fs::read_to_string(&path).ok()?;
    let quoted = split(&script)?.1.lines().find_map(|line| line.strip_prefix("checkrein_program="))?;
    Some(Installed {
        program: shell_words::split(quoted).ok()?.concat(),
        is_runnable: is_husky || os::is_executable(&path),
        path,
    })
}
