//! A stop while something runs in the background.

use serde_json::{Value, json};

use crate::sandbox::{Reply, Sandbox, assert_has};
use crate::transcript::Session;

const STARTED: &str = "Command running in background with ID: b1";

fn gated() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("repo/.checkrein/rules/team.toml", "[[gate]]\nid = 'tests'\nchanged = 'src/**'\nrun = 'make test'");
    sandbox
}

fn stop_beside(session: &mut Session, key: &str, task: Value, text: &str) -> Reply {
    let mut event = session.say(text).event(text);
    event[key] = json!([task]);
    session.sandbox.event(&event)
}

fn shell(command: &str) -> Value {
    json!({ "id": "b1", "type": "shell", "status": "running", "command": command })
}

#[test]
fn a_gate_holds_beside_a_task_that_just_runs_and_waits_for_one_that_ends() {
    const WAITS: &str = "I'll report when it finishes.";
    let sandbox = gated();
    let is_held = |command: &str, text: &str| {
        let mut session = Session::new(&sandbox, "Fix it");
        session.ran(command, STARTED).edit("src/app.py");
        stop_beside(&mut session, "background_tasks", shell(command), text).push().is_some()
    };
    for server in [
        "npm run dev",
        "cd web && PORT=3000 bun run start:http > log 2>&1",
        "python3 -m http.server 8000",
        "npx playwright test --ui",
        "uv run uvicorn app:app --reload",
        "npx tsc --watch",
        "docker compose up",
        "tail -f log",
    ] {
        assert!(is_held(server, "Done.") && is_held(server, WAITS), "{server}");
    }
    for unknown in ["node index.js", "./bench", "sleep 9999", "while true; do sleep 5; done"] {
        assert!(is_held(unknown, "Done. It is running in the background."), "{unknown}");
        assert!(is_held(unknown, "It is up. I'm waiting for your feedback."), "{unknown}");
        assert!(!is_held(unknown, WAITS), "{unknown}");
    }
    assert!(is_held("./bin/api", "Done. The API is up and waiting for requests."));
    for finite in ["pytest server 2>&1 | tail", "sleep 20 && gh pr checks --watch", "git push origin dev", "npm ci"] {
        assert!(!is_held(finite, "That is under way."), "{finite}");
        assert!(!is_held(finite, "Done."), "{finite}");
    }
}

#[test]
fn a_task_from_an_earlier_turn_may_hang() {
    let sandbox = gated();
    let mut session = Session::new(&sandbox, "Run jest");
    session.ran("npx jest", STARTED).say("Started.").user("Fix it").edit("src/app.py");
    assert!(stop_beside(&mut session, "background_tasks", shell("npx jest"), "Done.").push().is_some());
}

#[test]
fn a_sub_agent_or_a_timer_that_is_due_is_waited_for_and_one_that_repeats_is_not() {
    let sandbox = gated();
    let is_held = |key: &str, task: Value, text: &str| {
        stop_beside(Session::new(&sandbox, "Fix it").edit("src/app.py"), key, task, text).push().is_some()
    };
    let timer = |minutes: i64, recurring: bool| json!({ "recurring": recurring, "next_fire_at": jiff::Timestamp::now().as_millisecond() + minutes * 60_000 });
    assert!(!is_held("background_tasks", json!({ "type": "subagent", "status": "running" }), "Done."));
    assert!(is_held("background_tasks", json!({ "type": "subagent", "status": "completed" }), "Done."));
    assert!(is_held("background_tasks", json!({ "type": "monitor", "status": "running" }), "Done."));
    assert!(!is_held("session_crons", timer(5, false), "Done."));
    assert!(is_held("session_crons", timer(600, false), "Done."));
    assert!(is_held("session_crons", timer(5, true), "Done."));
    assert!(!is_held("session_crons", timer(5, true), "The next check is in 5 minutes."));
}

#[test]
fn the_judge_and_a_loop_go_on_beside_a_server() {
    let sandbox = Sandbox::new();
    let mut session = Session::new(&sandbox, "Fix it");
    session.ran("npm run dev", STARTED);
    assert!(stop_beside(&mut session, "background_tasks", shell("npm run dev"), "Let me fix it.").push().is_some());
    assert_eq!(sandbox.run(&["loop", "start", "Port it", "--session", &session.id]).code, 0);
    let reply = stop_beside(session.ran("ls", ""), "background_tasks", shell("npm run dev"), "One part is ported.");
    assert_has(reply.push().unwrap(), "iteration 2");
}
