//! What the log tells a person: each record's project and reason, and a period summed up.

use serde_json::{Value, json};

use crate::recovery::allow_at_terminal;
use crate::sandbox::{Sandbox, assert_has};

const RULES: &str = "
[[rule]]
id = 'team.no-make'
program = 'make'
reason = 'Use just.'
[[rule]]
id = 'team.slow'
level = 'warn'
program = 'make'
[[rule]]
id = 'team.idle'
program = 'yarn'
";

/// One call of each kind, and a push.
fn used() -> Sandbox {
    let sandbox = Sandbox::dirty();
    sandbox.write("repo/.checkrein/rules/team.toml", RULES);
    for command in ["ls", "make", "rm notes.txt", "npm i"] {
        sandbox.bash_with(&["--kg", "bun"], command);
    }
    for words in ["Now let me run the tests.", "The parser is fixed."] {
        sandbox.event(&json!({
            "hook_event_name": "Stop", "session_id": "s1", "cwd": sandbox.folder, "last_assistant_message": words,
        }));
    }
    sandbox
}

fn summary(sandbox: &Sandbox, flags: &[&str]) -> Value {
    sandbox.run(&[&["log", "--summary", "--json"], flags].concat()).stdout.parse().unwrap()
}

#[test]
fn a_line_has_the_project_and_the_reason_and_passes_can_be_left_out() {
    let sandbox = used();
    let shown = sandbox.run(&["log", "--no-passes"]).stdout;
    let [denial, save, rewrite, push] = shown.lines().collect::<Vec<_>>()[..] else { panic!("{shown}") };
    assert!(denial.ends_with("  repo  deny     make  [team.no-make]  Use just."), "{denial}");
    assert_has(save, "pass     rm notes.txt  (saved as ");
    assert_has(rewrite, "npm i  ->  bun ");
    assert_has(push, "repo  push     stop: ");
    assert_eq!(sandbox.run(&["log"]).stdout.lines().count(), 6);
    assert_has(&sandbox.run(&["log", "--rule", "team.slow"]).stdout, "make");
}

#[test]
fn a_worktree_counts_as_its_project_and_a_name_stays_text() {
    let mut sandbox = Sandbox::new();
    sandbox.shell("git worktree add -qd ../tree; git init -q --template= $'../x\\e[2J'");
    for folder in ["x\u{1b}[2J", "tree/src", "repo"] {
        sandbox.folder = sandbox.home.join(folder);
        sandbox.bash("ls");
    }
    let shown = sandbox.run(&["log"]).stdout;
    assert!(shown.matches("  repo  ").count() == 2 && shown.contains("x\\u{1b}[2J  pass"), "{shown}");
    assert_eq!(sandbox.run(&["log", "--here"]).stdout.lines().count(), 2);
    assert_eq!([&summary(&sandbox, &[])["projects"], &summary(&sandbox, &["--here"])["projects"]], [2, 1]);
}

#[test]
fn the_summary_counts_what_was_done_and_names_idle_and_overridden_rules() {
    let sandbox = used();
    let first = summary(&sandbox, &[]);
    let totals =
        ["calls", "denied", "saved", "rewritten", "pushed", "sessions"].map(|name| first[name].as_u64().unwrap());
    assert_eq!(totals, [4, 1, 1, 1, 1, 1]);
    assert_eq!((&first["never_fired"], &first["often_overridden"]), (&json!(["team.idle"]), &json!([])));

    for _ in 0..2 {
        sandbox.bash("git push -f");
        allow_at_terminal(&sandbox, &[], "y");
        assert_eq!(sandbox.bash("git push -f").decision(), "pass");
    }
    let busiest =
        json!({ "rule": "git.force-push", "denied": 2, "asked": 0, "warned": 0, "pushed": 0, "overridden": 2 });
    assert_eq!(summary(&sandbox, &["--since", "1h"])["rules"][0], busiest);
    let shown = sandbox.run(&["log", "--summary"]).stdout;
    for part in ["Stopped    3 calls: 3 denied", "Often overridden: git.force-push\n", "never fired: team.idle\n"] {
        assert_has(&shown, part);
    }
}

#[test]
fn the_summary_keeps_to_its_period_and_says_when_records_are_missing() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.run(&["log", "--summary"]).stdout, "nothing to sum up");
    let old = |decision, save| json!({ "v": 1, "time": "2020-01-01T00:00:00Z", "event": "pre-tool-use", "decision": decision, "save": save });
    let lines = [old("deny", ""), old("pass", "ab12"), old("pass", "")].map(|record| format!("{record}\n"));
    sandbox.write(".local/state/checkrein/log.1.jsonl", lines.concat());
    sandbox.write(".local/state/checkrein/log.jsonl", format!("{}\n", " ".repeat(4 << 20)));
    sandbox.bash("ls");
    let figures = |flags| {
        let summary = summary(&sandbox, flags);
        json!([summary["calls"], summary["denied"], summary["saved"], summary["is_partial"]])
    };
    assert_eq!([figures(&[]), figures(&["--since", "7d"])], [json!([3, 1, 1, true]), json!([1, 0, 0, false])]);
    assert_eq!(sandbox.run(&["log", "--summary", "--decision", "deny"]).code, 2);
}
