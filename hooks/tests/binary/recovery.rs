//! `checkrein allow`

use std::io::Write;
use std::os::fd::{FromRawFd, OwnedFd};
use std::ptr::null_mut;

use crate::sandbox::{BINARY, Sandbox, assert_has};

/// Runs `allow` with a real terminal as its input, and types `answer`.
#[expect(unsafe_code, reason = "std cannot open a terminal")]
pub fn at_terminal(sandbox: &Sandbox, arguments: &[&str], answer: &str) -> String {
    let (mut ours, mut theirs) = (0, 0);
    // SAFETY: openpty fills in two fresh descriptors, which are owned from here on.
    let (ours, theirs) = unsafe {
        assert_eq!(libc::openpty(&mut ours, &mut theirs, null_mut(), null_mut(), null_mut()), 0);
        (std::fs::File::from_raw_fd(ours), OwnedFd::from_raw_fd(theirs))
    };
    writeln!(&ours, "{answer}").unwrap();
    String::from_utf8(sandbox.command(BINARY).args(arguments).stdin(theirs).output().unwrap().stdout).unwrap()
}

pub fn allow_at_terminal(sandbox: &Sandbox, arguments: &[&str], answer: &str) -> String {
    at_terminal(sandbox, &[&["allow"], arguments].concat(), answer)
}

#[test]
fn one_command_passes_once_in_its_folder() {
    let mut sandbox = Sandbox::new();
    sandbox.bash("git push -f");
    sandbox.bash("git commit -n");
    assert_has(&allow_at_terminal(&sandbox, &["2"], "y"), "git push -f");
    assert_eq!(
        (sandbox.bash("git commit -n").decision(), sandbox.bash("git push -f --all").decision()),
        ("deny", "deny")
    );
    sandbox.folder.push("src");
    assert_eq!(sandbox.bash("git push -f").decision(), "deny");
    sandbox.folder.pop();
    let passes = std::thread::scope(|scope| {
        let racers: Vec<_> =
            (0..8).map(|_| scope.spawn(|| sandbox.bash("git push -f").0 == serde_json::json!({}))).collect();
        racers.into_iter().filter_map(|racer| racer.join().unwrap().then_some(())).count()
    });
    assert_eq!(passes, 1);
    assert_eq!(sandbox.log().iter().filter(|record| record["decision"] == "allowed").count(), 1);
}

#[test]
fn it_takes_a_person_who_says_yes_and_it_expires() {
    let sandbox = Sandbox::new();
    sandbox.bash("git push -f");
    let piped = sandbox.pipe(&["allow"], b"y\n");
    assert_eq!(piped.code, 1);
    assert_has(&piped.stderr, "terminal");
    allow_at_terminal(&sandbox, &[], "");
    assert_eq!(sandbox.bash("git push -f").decision(), "deny");
    allow_at_terminal(&sandbox, &[], "y");
    sandbox.shell(r#"for grant in ~/.local/state/checkrein/allow/*; do test -f "$grant"; echo '{"v":1,"expires":1}' > "$grant"; done"#);
    assert_eq!(sandbox.bash("git push -f").decision(), "deny");
}

#[test]
fn an_ask_names_it_unless_a_person_is_sure_to_be_asked() {
    for (attended, mode, is_named) in
        [("0", "default", true), ("", "default", true), ("1", "dontAsk", true), ("1", "default", false)]
    {
        let mut sandbox = Sandbox::new();
        sandbox.variables.push(("CLAUDE_CODE_SESSION_ATTENDED", attended.to_owned()));
        let input = serde_json::json!({ "file_path": ".checkrein/config.toml", "content": "" });
        let event = serde_json::json!({ "permission_mode": mode, "tool_name": "Write", "tool_input": input });
        let send = || sandbox.hook_bytes(&[], event.to_string().as_bytes());
        let reply = send();
        assert_eq!((reply.decision(), reply.reason().contains("`checkrein allow`")), ("ask", is_named), "{attended}");
        allow_at_terminal(&sandbox, &[], "y");
        assert_eq!(send().decision(), "pass");
    }
}
