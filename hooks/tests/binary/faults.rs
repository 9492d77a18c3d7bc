//! The real binary, with the machine failing around it. Tests may run as root, so none relies on permissions.

mod events;

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{BINARY, Reply, Sandbox, assert_has};

const DENIED: &str = r#"{"tool_name":"Bash","tool_input":{"command":"git push -f; deploy"}}"#;
const LOG: &str = ".local/state/checkrein/log.jsonl";
const SETTINGS: &str = ".claude/settings.json";
const FILTER: [&str; 6] = ["replace", "--mode", "commit-msg", "--in-place", "../message", "--kg=../Acme.md"];

/// With a rule and a graph of the user's own, so that the cache is in use.
fn configured() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure("kg = ['bun']");
    sandbox.write(".config/checkrein/rules/mine.toml", "[[rule]]\nid = 'mine'\nprogram = 'deploy'");
    sandbox.write("Acme.md", "synonyms:: Claude");
    sandbox
}

/// The hook's reply to `command` in a shell that first runs `fault`.
fn reply_after(sandbox: &Sandbox, fault: &str, command: &str) -> Reply {
    sandbox.write("event", json!({ "tool_name": "Bash", "tool_input": { "command": command } }).to_string());
    Reply(serde_json::from_str(&sandbox.shell(&format!("{fault}; '{BINARY}' hook < ~/event"))).unwrap())
}

#[test]
fn no_fault_in_the_state_or_cache_folder_costs_a_denial_or_a_rewrite() {
    let faults = [
        "ulimit -f 0",
        "ulimit -f 0; exec 2> ~/errors",
        "exec 2>&-",
        "rm -r $state $cache; touch $state $cache",
        "rm -r $state $cache; ln -s nowhere $state; ln -s checkrein $cache",
        "for file in $state/* $cache/*; do rm $file; mkdir $file; done",
        "for file in $state/* $cache/*; do rm $file; mkfifo $file; done",
        "for file in $state/* $cache/*; do seq 5000 > $file; done",
        "for file in $state/* $cache/*; do : > $file; done",
        #[cfg(target_os = "linux")]
        "for file in $state/* $cache/*; do ln -sf /dev/full $file; done",
    ];
    let sandbox = configured();
    for fault in faults {
        for (command, expected) in
            [("git push -f", ("deny", None)), ("deploy", ("deny", None)), ("npm i", ("pass", Some("bun install")))]
        {
            sandbox.shell("rm -rf ~/.local ~/.cache");
            sandbox.bash("ls");
            // An edit, so that the cache is written as well as read.
            let start = "state=~/.local/state/checkrein cache=~/.cache/checkrein; touch ~/.config/checkrein/rules/*";
            let reply = reply_after(&sandbox, &format!("{start}; {fault}"), command);
            assert_eq!((reply.decision(), reply.rewritten()), expected, "{fault}");
        }
    }
}

#[test]
fn a_full_disk_leaves_no_torn_record() {
    let sandbox = configured();
    sandbox.bash("ls");
    assert_eq!(reply_after(&sandbox, "ulimit -f 1", &format!("deploy {}", "a".repeat(1500))).decision(), "deny");
    sandbox.bash("pwd");
    let command = |line: &str| serde_json::from_str::<Value>(line).unwrap()["command"].clone();
    assert_eq!(sandbox.read(LOG).lines().map(command).collect::<Vec<_>>(), ["ls", "pwd"]);
}

#[test]
fn a_full_disk_leaves_settings_and_commit_messages_as_they_were() {
    let sandbox = configured();
    let (settings, message) = (json!({ "note": "a".repeat(3000) }).to_string(), "by Claude\n".repeat(300));
    sandbox.write(SETTINGS, &settings);
    sandbox.write("message", &message);
    for (arguments, code) in [("install claude".to_owned(), 1), (FILTER.join(" "), 0)] {
        let output = sandbox.try_shell(&format!("ulimit -f 1; '{BINARY}' {arguments}"));
        assert_eq!(output.code, code);
        assert_has(&output.stderr, "File too large");
    }
    assert_eq!((sandbox.read(SETTINGS), sandbox.read("message")), (settings, message));
    assert_eq!(sandbox.shell("find ~ -name '.checkrein-*'"), "");
}

#[test]
fn a_kill_in_mid_write_leaves_the_old_file_or_the_new() {
    let sandbox = configured();
    let settings = json!({ "note": "a".repeat(4 << 20) }).to_string();
    for (file, old, arguments) in
        [("message", "by Claude\n".repeat(400_000), &FILTER[..]), (SETTINGS, settings, &["install", "claude"])]
    {
        let path = sandbox.home.join(sandbox.write(file, &old));
        sandbox.run(arguments);
        let new = sandbox.read(file);
        assert!(new != old);
        // Any way of writing shows as a new file beside the old one, or as a change in its size.
        let state =
            || (fs::read_dir(path.parent().unwrap()).unwrap().count(), path.metadata().ok().map(|file| file.len()));
        for _ in 0..3 {
            sandbox.write(file, &old);
            let before = state();
            let mut child = sandbox.command(BINARY).args(arguments).stdout(Stdio::null()).spawn().unwrap();
            while state() == before && child.try_wait().unwrap().is_none() {
                std::thread::yield_now();
            }
            child.kill().unwrap();
            child.wait().unwrap();
            assert!([&old, &new].contains(&&sandbox.read(file)), "{file} is damaged");
        }
    }
}

#[test]
fn with_nobody_reading_a_denial_is_still_logged_and_nothing_panics() {
    let sandbox = configured();
    let event = sandbox.write("event", DENIED);
    let calls: [(&[&str], i32); 8] = [
        (&["hook"], 0),
        (&["guard", "--json", "git push -f"], 1),
        (&["explain", "git push -f"], 0),
        (&["log"], 0),
        (&["rules", "list"], 0),
        (&["replace"], 0),
        (&["completions", "zsh"], 0),
        (&["man"], 0),
    ];
    for (arguments, code) in calls {
        let (_, writer) = std::io::pipe().unwrap();
        let mut command = sandbox.command(BINARY);
        let output = command.args(arguments).stdin(fs::File::open(&event).unwrap()).stdout(writer).output().unwrap();
        assert_eq!(
            (output.status.code(), &*String::from_utf8_lossy(&output.stderr)),
            (Some(code), ""),
            "{arguments:?}"
        );
    }
    assert_eq!(sandbox.log().iter().filter(|record| record["decision"] == "deny").count(), 2);
}

#[test]
fn sixty_four_hooks_at_once_on_a_new_machine_lose_and_tear_nothing() {
    let sandbox = configured();
    let mut children: Vec<_> = (0..64)
        .map(|_| sandbox.command(BINARY).arg("hook").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
        .collect();
    // Each waits for the end of its input, so they all set off together.
    for (number, child) in children.iter_mut().enumerate() {
        let command = format!("{} {number} {}", ["deploy", "npm i"][number % 2], "word ".repeat(1000));
        let event =
            json!({ "session_id": number.to_string(), "tool_name": "Bash", "tool_input": { "command": command } });
        serde_json::to_writer(child.stdin.as_mut().unwrap(), &event).unwrap();
    }
    children.iter_mut().for_each(|child| child.stdin = None);
    for (number, child) in children.into_iter().enumerate() {
        let reply = Reply(serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap());
        assert_eq!((reply.decision(), reply.rewritten().is_some()), [("deny", false), ("pass", true)][number % 2]);
    }
    let session =
        |line: &str| serde_json::from_str::<Value>(line).unwrap()["session"].as_str().unwrap().parse().unwrap();
    let mut sessions: Vec<usize> = sandbox.read(LOG).lines().filter(|line| !line.is_empty()).map(session).collect();
    sessions.sort();
    assert_eq!(sessions, Vec::from_iter(0..64));
}

#[test]
fn nothing_that_is_shown_can_act_on_the_terminal() {
    const ESCAPES: &str = "\u{1b}]0;title\u{7}\u{1b}[2J\u{9b}2J\u{8}\r\u{7f}\u{202e}";
    let sandbox = Sandbox::new();
    let quoted: String = ESCAPES.chars().map(|character| format!("\\u{:04x}", u32::from(character))).collect();
    let rule = format!(
        "description = \"{quoted}\"\n[[rule]]\nid = 'mine'\nprogram = 'deploy'\nunless_operand = \"\\u009b\"\n\
         reason = \"{quoted}\"\ninstead = \"{quoted}\"\nmatch = \"ls {quoted}\"\n[[rule]]\n\"{quoted}\" = 1"
    );
    sandbox.write(&format!(".config/checkrein/rules/{ESCAPES}.toml"), rule);
    sandbox.write(
        &format!(".config/checkrein/kg/new{ESCAPES}.md"),
        format!("synonyms:: old, x{}", ESCAPES.replace('\r', "")),
    );
    sandbox.write(&format!(".config/checkrein/kg/{ESCAPES}.json"), ESCAPES);
    sandbox.write(&format!("repo/.checkrein/kg/{ESCAPES}.md"), "synonyms:: other");
    let command = format!(
        "cd '{ESCAPES}'; A='{ESCAPES}' deploy > '{ESCAPES}'; echo old $'\\e[2J'; rm -rf '/{ESCAPES}'\n) {ESCAPES}"
    );
    assert_eq!(sandbox.bash(&command).decision(), "deny");
    let rewritten = format!("echo old '{ESCAPES}'");
    assert!(sandbox.bash(&rewritten).rewritten().is_some());
    let stop = json!({ "id": ESCAPES, "final": format!("Now let me run {ESCAPES} the tests.") });
    let stops = sandbox.write("stops.jsonl", format!("{stop}\n{}\n", json!({ "final": "", "label": ESCAPES })));
    sandbox.write(LOG, format!("{}{}\n", sandbox.read(LOG), json!({ "event": ESCAPES, "rule": ESCAPES })));
    let calls: &[&[&str]] = &[
        &["loop", "start", "--session", ESCAPES, ESCAPES],
        &["loop", "status"],
        &["judge", &stops],
        &["judge", "--json", &stops],
        &["log", "--json"],
        &["log", "--count"],
        &["log", "--count", "--json"],
        &["log"],
        &["explain", &command, &rewritten],
        &["guard", &command],
        &["guard", "--json", &command],
        &["replace", "--json", &command],
        &["rules", "list"],
        &["rules", "show", "mine"],
        &["rules", "test"],
        &["kg", "list"],
        &["kg", "check"],
        &["graph"],
        &["doctor"],
        &["trust"],
        &["allow"],
    ];
    for arguments in calls {
        let output = sandbox.run(arguments);
        let shown = output.stdout + &output.stderr;
        assert!(
            !shown.is_empty() && !shown.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{8}', '\r', '\u{7f}', '\u{202e}']),
            "{arguments:?}: {shown:?}"
        );
    }
}
