use std::os::unix::fs::PermissionsExt;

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
