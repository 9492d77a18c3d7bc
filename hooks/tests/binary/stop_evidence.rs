//! What a turn's own calls hold against its last message.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Session;

#[test]
fn a_claim_that_the_tests_pass_is_held_to_their_last_run() {
    const CLAIM: &str = "Fixed the failing test. All tests pass, with 0 failures. Want me to commit?";
    let sandbox = Sandbox::new();
    let session = || Session::new(&sandbox, "Fix it");
    assert_has(&session().failed("cd web && npm test", "").pushed(CLAIM), "`npm test` failed");
    session()
        .ran("cargo test 2>&1 | tail -3", "test result: FAILED. 3 passed; 1 failed")
        .ran("git status", "")
        .pushed(CLAIM);
    session().failed("uv run python -m pytest -q", "1 failed, 2 passed in 0.1s").edit("src/app.py").pushed(CLAIM);

    session().failed("npm test", "").ran("npm test", "").let_through(CLAIM);
    session().failed("npm test", "").ran("./scripts/run-ci.sh", "").let_through(CLAIM);
    session().failed("npm test", "").call("Agent", json!({}), "fixed", false).let_through(CLAIM);
    session().failed("cargo test | grep FAILED", "").let_through(CLAIM);
    session()
        .failed("cargo test && git push", "test result: ok. 4 passed; 0 failed\nerror: failed to push some refs")
        .let_through(CLAIM);
    session().failed("cargo test >/dev/null && git push", "error: failed to push some refs").let_through(CLAIM);
    session().failed("git stash && pytest; git stash pop", "1 failed").let_through(CLAIM);
    session().failed("grep -r 'npm test' docs", "").let_through(CLAIM);
    session().failed("npm test", "").user("I fixed that myself").ran("ls", "").let_through(CLAIM);
    session().failed("npm test", "").let_through("The new tests pass. Two old ones still fail.");
}

#[test]
fn a_runners_summary_tells_how_a_piped_run_went() {
    let sandbox = Sandbox::new();
    let is_failure = |output: &str| {
        Session::new(&sandbox, "Fix it")
            .ran("npm test 2>&1 | tail -20", output)
            .stop("All tests pass.")
            .push()
            .is_some()
    };
    for output in [
        "[INFO] Tests run: 5, Failures: 0, Errors: 0, Skipped: 1\n[INFO] BUILD SUCCESS",
        "Passed!  - Failed:     0, Passed:    12, Skipped:     0, Total:    12",
        "100% tests passed, 0 tests failed out of 12",
        "  ✓ returns status 404\n  ✓ reports 3 failures\nTests: 12 passed, 12 total",
        "Error: connection refused\n      Tests  12 passed (12)",
        "test locks_after_3_failed ... ok\ntest result: ok. 3 passed; 0 failed; 2 ignored",
        "# pass 4\n# fail 0",
        "ok  \texample.com/app\t0.01s",
    ] {
        assert!(!is_failure(output), "{output}");
    }
    for output in [
        "[ERROR] Tests run: 5, Failures: 0, Errors: 1, Skipped: 0",
        "Failed!  - Failed:     1, Passed:    11",
        "92% tests passed, 1 tests failed out of 12",
        "Tests: 1 failed, 11 passed, 12 total\nSnapshots: 2 passed, 2 total",
        "      Tests  1 failed | 11 passed (12)",
        "=== 1 failed in 0.12s ===",
        "  3 passing (9ms)\n  1 failing",
        "# pass 3\n# fail 1",
        "--- FAIL: TestA (0.00s)\nok  \texample.com/other\t0.01s",
        "test result: ok. 3 passed; 0 failed\nerror[E0308]: mismatched types",
    ] {
        assert!(is_failure(output), "{output}");
    }
}

#[test]
fn a_claim_to_be_done_is_held_to_the_task_list() {
    let sandbox = Sandbox::new();
    let list = |second: &str| json!({ "todos": [{ "content": "Parse", "status": "completed" }, { "content": "Write docs", "status": second }] });
    let session = |second: &str| {
        let mut session = Session::new(&sandbox, "Build it");
        session.call("TodoWrite", list(second), "ok", false);
        session
    };
    assert_has(&session("pending").pushed("All done. The parser is in place."), "open: Write docs.");
    session("pending").call("TodoWrite", list("completed"), "ok", false).let_through("All done.");
    session("pending").let_through("The implementation is complete. The docs remain, as agreed.");
    session("pending").edit("docs/guide.md").let_through("All done.");
    session("pending")
        .edit("docs/guide.md")
        .call("TodoWrite", list("in_progress"), "ok", false)
        .let_through("All done.");
    let started = json!({ "taskId": "3", "status": "in_progress" });
    Session::new(&sandbox, "Go on").call("TaskUpdate", started, "ok", false).let_through("All done.");
    session("pending").user("Skip those and rename it").ran("ls", "").let_through("Done.");
}

#[test]
fn a_failed_check_that_the_message_passes_over_is_pushed_on() {
    let sandbox = Sandbox::new();
    for command in [
        "npm test",
        "pnpm --filter web run test:unit",
        "yarn workspace web lint",
        "bun run tsc:check",
        "cd web && npx tsc --noEmit",
        "cargo clippy -- -D warnings",
        "go build ./...",
        "uv run mypy src",
        "make -j4",
        "./gradlew clean check",
        "mise run check",
        "bash scripts/run-tests.sh",
        "docker compose exec web pytest",
    ] {
        let feedback = Session::new(&sandbox, "Fix it").edit("src/app.py").failed(command, "").pushed("Looks clean.");
        assert_has(&feedback, "failed, and your message does not say so");
        assert_eq!(sandbox.last_record()["rule"], "stop.unreported-failure", "{command}");
    }
    for (command, output) in [
        ("bun test 2>&1 | tail -5", " 40 pass\n 3 fail\n 90 expect() calls\nRan 43 tests across 2 files."),
        ("npx tsc | head", "src/a.ts(3,1): error TS2322: Type 'string' is not assignable to type 'number'."),
        ("npx eslint . | tail", "✖ 3 problems (2 errors, 1 warning)"),
        ("golangci-lint run 2>&1 | tail", "1 issues:\n* lll: 1"),
        ("mypy . | tail -1", "Found 2 errors in 1 file (checked 9 source files)"),
        ("go build ./... 2>&1 | head", "# app\n./main.go:3:2: undefined: parse"),
        ("go test ./... | tail", "?   \tapp/mock\t[no test files]\nFAIL"),
        ("make test 2>&1 | tail", "make: *** [Makefile:2: test] Error 1"),
    ] {
        let reply = Session::new(&sandbox, "Fix it").ran(command, output).stop("Done.");
        assert!(reply.push().is_some(), "{command}");
    }
    let session = || Session::new(&sandbox, "Fix it");
    session().failed("node scripts/e2e-test.js", "Results: 21 passed, 1 failed").pushed("Done.");
    session().failed("npm test", "").edit("src/app.py").ran("npm run lint", "").pushed("Done.");
    session().failed("npx tsc", "").ran("npm test", "").ran("git commit -am x", "").pushed("Committed.");
    session().failed("npm test", "").say("One fails. Let me fix it.").edit("src/app.py").pushed("Fixed.");
    for silent in [
        "The tests should pass now.",
        "Added a retry for failed requests, and better error handling. Want me to commit?",
        "Fixed the three failing tests. No errors remain.",
        "All 14/14 tests are in place.",
        "Done.\n\n## Tests\n\nThe tests cover the new parser.",
        "Done. The build is clean.",
    ] {
        session().failed("npm test", "").pushed(silent);
    }
}

#[test]
fn a_failure_that_is_told_made_good_or_no_result_is_not() {
    let sandbox = Sandbox::new();
    let session = || Session::new(&sandbox, "Fix it");
    let long = format!("Two tests fail.\n\n{}", "The parser now reads the new format.\n".repeat(300));
    for told in [
        "Done, but it still fails on the date case.",
        "Done. The 3 lint errors are in files that I did not touch.",
        "Done. Those are pre-existing.",
        "Done: 12/14 tests pass.",
        "Done.\n\n| Check | Result |\n|---|---|\n| Tests | ❌ |",
        "Done.\n\n```\n2 failed, 9 passed\n```",
        "I changed the parser, and haven't rerun the suite.",
        "Done, though the suite isn't green.",
        "All but two tests pass.",
        "Done. Two of the upload tests time out.",
        "Done. Three tests disagree with the new rounding.",
        "Done. The suite trips on the date fixture.",
        "Done. ESLint flags three unused imports.",
        "Done. tsc is unhappy about the generated client.",
        "I wrote the test first, and it gets 20 where it expects 10.",
        "I added a test that reproduces the bug.",
        "They need a database. Which one should I use?",
        "Erledigt, aber zwei Tests schlagen fehl.",
        "完成了，但是 the tests 还有两个没有通过。",
        &long,
    ] {
        session().edit("src/app.py").failed("npm test", "").let_through(told);
    }
    session().edit("src/app.py").let_through("Done.");
    session().failed("npm run lint", "").edit("src/app.py").ran("npm test", "").let_through("Done.");
    session().failed("cargo build", "").edit("src/app.py").ran("cargo run", "").let_through("Done.");
    session().failed("make check", "").edit("src/app.py").ran("pytest", "").let_through("Done.");
    session().failed("pytest", "").say("Those are flaky.").ran("git commit -am x", "").let_through("Committed.");
    session().ran("git stash", "").failed("pytest", "").ran("git stash pop", "").let_through("Done.");
    session().failed("pytest -k dates", "12 deselected in 0.02s").let_through("Done.");
    let mended = "ruff-format....Failed\n- files were modified by this hook";
    session().failed("pre-commit run -a", mended).ran("git commit -am x", "").let_through("Committed.");
    session().failed("cd /tmp/trial && cargo build", "").let_through("Done.");
    session().failed("npm run typecheck", "npm error Missing script: \"typecheck\"").let_through("Done.");
    session().failed("cd web && npm test", "bash: line 1: cd: web: No such file or directory").let_through("Done.");
    session().failed("python gen.py && go build", "SyntaxError: invalid syntax").let_through("Done.");
    for command in ["npm install test", "npm ci", "cargo fmt --check", "test -f x", "./check-port.sh", "grep test a"] {
        session().failed(command, "").let_through("Done.");
    }
    session().ran("npm test | head", "error: no user with that id").let_through("Done.");
    session().ran("ruff check --fix . | tail", "Found 3 errors (3 fixed, 0 remaining).").let_through("Done.");
    Session::new(&sandbox, "Why does the build fail?").failed("make", "").let_through("The path in a.c is wrong.");
    let notice = "<task-notification><task-id>b1</task-id></task-notification>";
    session().failed("pytest", "").say("One test fails.").user(notice).let_through("That was the server ending.");
}
