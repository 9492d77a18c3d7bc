//! The `ci` pack: a look at the result after a push.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Session;

fn with_ci() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("repo/.github/workflows/ci.yml", "on: push");
    sandbox
}

#[test]
fn it_is_off_until_it_is_switched_on_and_needs_a_project_with_ci() {
    let sandbox = with_ci();
    let is_held = || Session::new(&sandbox, "Push it").ran("git push", "").stop("Pushed.").push().is_some();
    assert!(!is_held());
    assert_has(&sandbox.run(&["init"]).stdout, "put `ci = \"on\"` under `[packs]`");
    sandbox.write("repo/.checkrein/config.toml", "[packs]\nci = \"on\"");
    assert!(is_held());
    sandbox.shell("rm -r .checkrein/rules");
    assert!(!sandbox.run(&["init"]).stdout.contains("`ci`"));
    sandbox.shell("rm -r .github .checkrein");
    assert!(!sandbox.run(&["init"]).stdout.contains("`ci`"));
    sandbox.configure("packs.ci = \"on\"");
    assert!(!is_held());
}

#[test]
fn a_push_or_a_pull_request_needs_a_look_at_a_result() {
    let sandbox = with_ci();
    sandbox.configure("packs.ci = \"on\"");
    let session = || Session::new(&sandbox, "Ship it");
    let feedback = session().ran("git push 2>&1 | tail -3", "   abc1234..def5678  main -> main").pushed("Pushed.");
    assert_has(&feedback, "`git push` was called, and there has been no call of `gh pr checks --watch` or");
    session().ran("gh pr create --fill", "").pushed("Opened.");
    session().call("mcp__github__create_pull_request", json!({}), "ok", false).pushed("Opened.");
    session().ran("git -C /work/removed-worktree push", "").pushed("Pushed.");
    session().ran("gh run list", "").ran("git push", "").ran("gh pr view 3", "").pushed("Pushed.");
    session().ran("git push", "").ran("gh run list -L1", "in_progress\t\tFix\tCI\tmain").pushed("Pushed.");
    let pending = "Exit code 8\ntest\tpending\t0\thttps://example.com";
    session().ran("git push", "").call("Bash", json!({ "command": "gh pr checks" }), pending, true).pushed("Pushed.");

    for look in [
        "sleep 30; gh pr checks 3 --watch | tail",
        "gh run watch 12 --exit-status",
        "gh pr view --json statusCheckRollup",
        "gh api repos/me/app/commits/HEAD/check-runs",
        "glab ci status --live",
        "./scripts/watch-ci.sh",
    ] {
        session().ran("git push", "").ran(look, "").let_through("Pushed.");
    }
    session().ran("git push", "").failed("gh pr checks", "test\tfail\t1m").let_through("Pushed. One job is red.");
    session().ran("git push", "").failed("gh run list", "gh: command not found").let_through("Pushed.");
    session()
        .ran("git push", "")
        .call("mcp__github__list_workflow_runs", json!({}), "[]", false)
        .let_through("Pushed.");
    session().ran("git push -d origin old; git push origin :older; git push -n", "").let_through("Deleted.");
    session().ran("cd /tmp/trial && git push", "").let_through("It works there.");
}
