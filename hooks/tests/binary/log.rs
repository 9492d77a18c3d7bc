use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::recovery::allow_at_terminal;
use crate::sandbox::{Sandbox, assert_has};

const LOG: &str = ".local/state/checkrein/log.jsonl";

#[test]
fn records_are_private_redacted_bounded_and_safe_to_show() {
    let sandbox = Sandbox::new();
    sandbox.bash_with(&["--kg", "bun"], &format!("API_TOKEN=hunter2 npm i # \u{1b}[2J{}", "é".repeat(50_000)));
    let stored = sandbox.read(LOG);
    assert!(stored.starts_with(r#"{"v":1,"time":""#) && !stored.contains("hunter2") && stored.len() < 5000, "{stored}");
    let mode = |path: &str| sandbox.home.join(path).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(LOG), mode(".local/state/checkrein")), (0o600, 0o700));
    let shown = sandbox.run(&["log"]).stdout;
    assert_has(&shown, "rewrite  API_TOKEN=[redacted] npm i");
    assert!(!shown.contains('\u{1b}'));
}

#[test]
fn filters_select_records() {
    let sandbox = Sandbox::new();
    sandbox.write(LOG, "{\"v\":1,\"time\":\"2020-01-01T00:00:00Z\",\"decision\":\"pass\",\"command\":\"old\",\"later\":[]}\n{\"v\":1,\"torn");
    for command in ["ls", "git push -f", "git commit -n"] {
        sandbox.bash(command);
    }
    let filters: [(&[&str], usize); 7] = [
        (&[], 4),
        (&["-n", "1"], 1),
        (&["--decision", "deny,ask"], 2),
        (&["--rule", "hooks"], 1),
        (&["--since", "2d"], 3),
        (&["--grep", "push"], 1),
        (&["--session", "x"], 0),
    ];
    for (flags, count) in filters {
        assert_eq!(sandbox.run(&[&["log"], flags].concat()).stdout.lines().count(), count, "{flags:?}");
    }
}

#[test]
fn racing_hooks_rotate_the_log_once_and_lose_no_record() {
    let sandbox = Sandbox::new();
    sandbox.write(LOG, format!("{}\n", " ".repeat((4 << 20) - 2000)));
    std::thread::scope(|scope| {
        for _ in 0..64 {
            scope.spawn(|| assert_eq!(sandbox.bash("git push -f").decision(), "deny"));
        }
    });
    assert_eq!(sandbox.log().len(), 64);
    assert!(sandbox.read(LOG).len() < 1 << 20);
}

fn all_state(sandbox: &Sandbox) -> String {
    sandbox.shell("find ~/.local/state -type f -exec cat {} +")
}

#[test]
fn no_field_or_save_holds_a_secret_or_a_message() {
    let sandbox = Sandbox::dirty();
    let prompt = json!({ "session_id": "s1", "cwd": sandbox.folder, "hook_event_name": "UserPromptSubmit", "prompt": "the password is Winter24x" });
    sandbox.hook_bytes(&[], prompt.to_string().as_bytes());
    let rest = "curl -su me:Winter24x x; git commit -m 'Feed the zebra'";
    sandbox.bash(&format!("rm notes.txt; {rest}"));
    sandbox.bash_with(&["--kg", "bun"], &format!("npm i; {rest}"));
    sandbox.bash(&format!("git push -f; {rest}; : {}", "a ".repeat(2000)));
    sandbox.bash("mysql -pWinter24x; rm ~/.local/state/checkrein/Winter24x");
    sandbox.run(&["guard", rest]);
    let failure = json!({ "hook_event_name": "StopFailure", "error": "x", "last_assistant_message": "I ran `curl -su me:Winter24x x`", "db_pw": "Winter24x" });
    sandbox.hook_bytes(&[], failure.to_string().as_bytes());

    let log = sandbox.log();
    assert_has(&sandbox.read(LOG), "checkrein/[redacted].");
    for field in ["save", "rewritten", "content", "identity"] {
        assert!(log.iter().any(|record| record[field].is_string()), "no record has {field}");
    }
    assert_has(
        &sandbox.run(&["undo", "--list", "--json"]).stdout,
        "rm notes.txt; curl -su me:[redacted] x; git commit -m '[message]'",
    );
    let state = all_state(&sandbox);
    assert!(!state.contains("Winter24x") && !state.contains("zebra"), "{state}");
}

#[test]
fn a_reason_is_logged_without_the_messages_that_it_quotes() {
    let sandbox = Sandbox::dirty();
    assert_has(sandbox.bash("git branch -D feature").reason(), "(edit feature.txt)");
    sandbox.write(".config/checkrein/rules/own.toml", "[[rule]]\nid = 'own.bun'\nprogram = 'bun'\nreason = 'No.'\n");
    assert_has(
        sandbox.bash_with(&["--kg", "bun"], "npm i; git commit -m zebra").reason(),
        "bun install; git commit -m zebra",
    );
    let stored = sandbox.read(LOG);
    assert_has(&stored, &format!("At stake: the commits {:.7}.", sandbox.shell("git rev-parse feature")));
    assert_has(&stored, "into: bun install; git commit -m [message]");
    assert!(!stored.contains("edit feature") && !stored.contains("zebra"), "{stored}");
}

#[test]
fn allow_shows_all_that_runs_and_lets_the_unmasked_command_through() {
    let sandbox = Sandbox::new();
    let line = |secret, message, count| {
        format!("grep 'token=\"x' a; PW={secret} git commit -nm \"{message}$(rm b)\"; : {}\"c\"", "a ".repeat(count))
    };
    for count in [1, 1500] {
        let command = line("Winter24x", "Feed the zebra", count);
        assert_eq!(sandbox.bash(&command).decision(), "deny");
        let shown = line("[redacted]", "[message]", count).replace("=\"x", "=\"[redacted]");
        assert_has(&allow_at_terminal(&sandbox, &[], "y"), &shown);
        assert_eq!(sandbox.bash(&command.replace("zebra", "lion")).decision(), "deny");
        assert_eq!(sandbox.bash(&command).decision(), "pass");
    }
}

#[test]
fn a_session_that_looks_random_can_be_looked_up() {
    let (sandbox, session) = (Sandbox::new(), "q7Rk2LmX9vTb4Nw8Zc");
    let event = json!({ "session_id": session, "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": { "command": "ls" } });
    sandbox.hook_bytes(&[], event.to_string().as_bytes());
    assert_has(&sandbox.run(&["log", "--session", session]).stdout, "ls");
}

#[test]
fn a_call_that_simply_passes_can_be_logged_without_arguments() {
    // The setting outlasts a mistake in the file.
    for config in ["log_arguments = 'off'", "log_arguments = false\nmistake = 1"] {
        let sandbox = Sandbox::dirty();
        sandbox.configure(config);
        sandbox.bash("A=zebra ./bin/tool zebra | sort > /dev/null; rm notes.txt # zebra");
        sandbox.tool(&[], "Write", json!({ "file_path": "zebra.txt", "content": "" }));
        sandbox.run(&["guard", "echo zebra"]);
        sandbox.bash("git push -f");
        let commands: Vec<_> =
            sandbox.log().iter().filter_map(|record| Some(record["command"].as_str()?.to_owned())).collect();
        assert_eq!(commands, ["tool …; sort; rm …", "Write", "echo …", "git push -f"]);
        assert_has(&sandbox.run(&["undo", "--list"]).stdout, "tool …; sort; rm …");
        assert!(!all_state(&sandbox).contains("zebra"));
    }
}

#[test]
fn passes_do_not_push_out_what_stood_out() {
    let sandbox = Sandbox::new();
    let record = |decision: &str, text: &str| format!("{}\n", json!({ "v": 1, "decision": decision, "command": text }));
    let passes = record("pass", &"x".repeat(64 << 10)).repeat(65);
    let notable = ["deny", "ask", "allowed", "fault", "warn", "from-a-later-version"];
    sandbox.write(LOG, notable.map(|decision| record(decision, "old")).concat());
    for round in 0..4 {
        let current = std::fs::read_to_string(sandbox.home.join(LOG)).unwrap_or_default();
        sandbox.write(LOG, current + &passes);
        sandbox.bash(&format!("git push -f origin round{round}"));
    }
    let (passes, others): (Vec<_>, Vec<_>) = sandbox.log().into_iter().partition(|record| record["decision"] == "pass");
    let decisions: Vec<_> = others.iter().map(|record| record["decision"].as_str().unwrap()).collect();
    assert_eq!((passes.len(), decisions), (65, [&notable[..], &["deny"; 4]].concat()));
    assert_has(&allow_at_terminal(&sandbox, &["4"], "y"), "round0");
}
