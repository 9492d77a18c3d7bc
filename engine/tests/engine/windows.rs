//! Paths and programs' names on a host that is Windows.

use checkrein_engine::binary::windows::{from_windows, to_windows};
use checkrein_engine::{Action, Guard, Host, ToolCall};

struct Windows;

impl Host for Windows {
    fn folder(&self) -> &str {
        "/d/Work/app"
    }

    fn variable(&self, name: &str) -> Option<String> {
        let variables = [("HOME", "/c/Users/Ann"), ("USERPROFILE", r"C:\Users\Ann"), ("DATA", r"E:\")];
        variables.iter().find(|(known, _)| *known == name).map(|(_, value)| (*value).to_owned())
    }

    fn ignores_case(&self, _: &str) -> bool {
        true
    }

    fn is_windows(&self) -> bool {
        true
    }
}

fn broken_rules(call: &ToolCall) -> Vec<String> {
    Guard::default().judge_call(call, &Windows).findings().iter().map(|finding| finding.rule.clone()).collect()
}

#[test]
fn a_path_goes_to_the_engines_form_and_back() {
    for (windows, engine) in
        [(r"C:\", "/c"), (r"D:\a b\c", "/d/a b/c"), (r"\\nas\x\y", "/unc/nas/x/y"), (r"a\b", "a/b")]
    {
        assert_eq!((&*from_windows(windows), &*to_windows(engine)), (engine, windows));
    }
    assert_eq!([r"\\?\c:\a", "C:/a", r"\\?\UNC\nas\x"].map(from_windows), ["/c/a", "/c/a", "/unc/nas/x"]);
}

#[test]
fn every_spelling_of_a_place_meets_its_rule() {
    let cases = [
        (r"PowerShell(Remove-Item \ -Recurse)", "fs.root"),
        (r"PowerShell(Remove-Item \\nas\photos -Recurse)", "fs.root"),
        ("rm -rf //nas/photos", "fs.root"),
        ("rm -rf \"$DATA\"", "fs.root"),
        ("rm -rf /mnt/e", "fs.root"),
        (r"PowerShell(cd C:\; Remove-Item /windows -Recurse)", "fs.system"),
        ("rm -rf \"$USERPROFILE\"", "fs.home"),
        (r"Cmd(rd /s c:\users\ANN)", "fs.home"),
        (r"PowerShell(ri ~\Documents -r)", "fs.home"),
        (r"PowerShell(ri d:\work\APP -r)", "fs.project"),
        (r"PowerShell(ri ..\app. -r)", "fs.project"),
        ("rm -rf /cygdrive/d/Work", "fs.project"),
        ("rm -rf /D/Work/app", "fs.project"),
        (r"Cmd(rd /s D:.GIT)", "fs.git-dir"),
        (r"Write(D:\Work\app\.git\HEAD)", "fs.git-dir"),
        (r"Write(.GIT\head)", "fs.git-dir"),
        (r"Write(\\?\C:\Windows\System32\a.dll)", "fs.system"),
        (r"Write(c:\users\ann\.ssh\id_rsa)", "fs.home"),
        ("GIT push -f", "git.force-push"),
        (r#"Cmd("C:\Program Files\Git\cmd\Git.EXE" push -f)"#, "git.force-push"),
        ("PowerShell(terraform.cmd destroy)", "cloud.terraform"),
    ];
    let missed = cases.iter().filter(|(call, rule)| !broken_rules(&ToolCall::parse(call)).iter().any(|it| it == rule));
    assert_eq!(Vec::from_iter(missed), [&("", ""); 0]);
}

#[test]
fn everyday_calls_break_no_rule() {
    let calls = [
        r"PowerShell(Remove-Item D:\Work\app\node_modules -Recurse)",
        r"PowerShell(Remove-Item C:\Users\Ann\AppData\Local\Temp\run-1 -Recurse)",
        r"Cmd(del .git\index.lock)",
        r"Cmd(bin\shutdown.bat)",
        r"Write(D:\Work\app\src\main.rs)",
        r"grep -r 'a\.b' src",
    ];
    for call in calls {
        assert_eq!(broken_rules(&ToolCall::parse(call)), [""; 0], "{call}");
    }
}

#[test]
fn a_call_starts_in_the_folder_that_it_names() {
    let action = Action::Shell { command: "rm -rf *".to_owned(), folder: Some(r"C:\Users\Ann".to_owned()) };
    assert!(broken_rules(&ToolCall::new("shell", action)).contains(&"fs.home".to_owned()));
}
