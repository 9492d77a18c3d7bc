//! The language of a shell tool's commands. A tool has one name on every system, and its event does not say.

use checkrein_engine::Syntax;
use checkrein_engine::binary::shell::is_only_bash;

use crate::json::Object;
use crate::sys::os::IS_WINDOWS;

/// For a tool that runs PowerShell on Windows, and bash elsewhere.
pub fn usual(input: &Object) -> Syntax {
    if IS_WINDOWS { powershell_or_bash(&input.any(&["command", "cmd"]).text()) } else { Syntax::Bash }
}

/// The user may have chosen Git Bash, which shows only in what the agent writes.
fn powershell_or_bash(command: &str) -> Syntax {
    if is_only_bash(command) { Syntax::Bash } else { Syntax::PowerShell }
}

/// The language of the shell at `path`.
pub fn of_program(path: &str) -> Syntax {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
    match name.trim_end_matches(".exe") {
        "pwsh" | "powershell" => Syntax::PowerShell,
        "cmd" => Syntax::Cmd,
        _ => Syntax::Bash,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_windows_a_command_is_powershell_unless_only_bash_could_run_it() {
        for command in ["git status", r"rm -r -fo .\src", "$env:A = 1; npm test", "git commit -m @'\na\n'@", "if ("] {
            assert_eq!(powershell_or_bash(command), Syntax::PowerShell, "{command}");
        }
        for command in ["HUSKY=0 git commit", "export A=1; ls", "cat <<E\nrm -r src\nE", "for f in *; do rm $f; done"] {
            assert_eq!(powershell_or_bash(command), Syntax::Bash, "{command}");
        }
    }

    #[test]
    fn a_shell_is_known_by_its_file() {
        let shells = [r"C:\Program Files\PowerShell\7\pwsh.exe", r"C:\WINDOWS\system32\CMD.EXE", "/bin/zsh"];
        assert_eq!(shells.map(of_program), [Syntax::PowerShell, Syntax::Cmd, Syntax::Bash]);
    }
}
