//! Cursor, on its documented events.

use serde_json::{Value, json};

use super::forms::{CURSOR, DRIFT, at, merged, send};
use crate::sandbox::{Sandbox, assert_has};

fn event(sandbox: &Sandbox, name: &str, fields: Value) -> Value {
    send(sandbox, "claude", &CURSOR.event(sandbox, name, fields))
}

#[test]
fn a_call_is_judged_in_its_workspace_though_the_hook_runs_elsewhere() {
    let mut sandbox = Sandbox::new();
    sandbox.write("repo/docs/dist/only-copy.txt", "x");
    sandbox.shell("git add -f docs; echo more >> docs/dist/only-copy.txt");
    let (docs, shell) = (sandbox.folder.join("docs"), CURSOR.shell(&sandbox, "rm -rf dist"));
    let calls = [
        CURSOR.call(&sandbox, "Shell", json!({ "command": "rm -rf dist", "working_directory": "docs" })),
        CURSOR.call(&sandbox, "Shell", json!({ "command": "rm -rf dist", "working_directory": "", "cwd": docs })),
        merged(shell.clone(), json!({ "cwd": docs })),
        CURSOR.event(&sandbox, "BeforeShellExecution", json!({ "command": "rm -rf docs/dist" })),
    ];
    sandbox.folder = sandbox.home.clone();
    assert_eq!(send(&sandbox, "claude", &shell), json!({}));
    for call in calls {
        let reply = sandbox.hook_bytes(&[], format!("\u{feff}{call}").as_bytes()).0;
        let reason = &reply["user_message"];
        assert_eq!(reply, json!({ "permission": "deny", "user_message": reason, "agent_message": reason }));
        assert_has(reason.as_str().unwrap(), "only-copy.txt");
    }
}

#[test]
fn an_mcp_call_is_known_by_its_server_and_its_arguments() {
    let sandbox = Sandbox::new();
    let rules = r#"rule = [{ id = "my.drop", tool = "mcp:db/*", input = { query = "re:DROP" } }, { id = "my.any", tool = "mcp:*/wipe" }]"#;
    sandbox.write(".config/checkrein/rules/my.toml", rules);
    let call = |server, query| {
        let input = json!({ "query": query }).to_string();
        event(
            &sandbox,
            "BeforeMCPExecution",
            json!({ "mcp_server_name": server, "tool_name": "run", "tool_input": input }),
        )
    };
    assert_has(at(&call("db", "DROP TABLE a"), "/agent_message"), "my.drop");
    assert_eq!([call("db", "SELECT 1"), call("notes", "DROP TABLE a")], [json!({}), json!({})]);
    assert_has(&send(&sandbox, "cursor", &CURSOR.call(&sandbox, "MCP:wipe", json!({}))).to_string(), "my.any");
}

#[test]
fn a_deleted_file_can_be_brought_back() {
    let sandbox = Sandbox::dirty();
    send(&sandbox, "cursor", &CURSOR.call(&sandbox, "Delete", json!({ "file_path": "notes.txt" })));
    sandbox.shell("rm notes.txt");
    sandbox.run(&["undo"]);
    assert_eq!(sandbox.read("repo/notes.txt"), "untracked\n");
}

#[test]
fn a_gate_holds_until_its_command_has_passed_and_nothing_private_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/checkrein/rules/a.toml", "[[gate]]\nid = \"tested\"\nchanged = \"*.py\"\nrun = \"pytest\"");
    let ran = |tool, input: Value, output: Value| {
        event(
            &sandbox,
            "PostToolUse",
            json!({ "tool_name": tool, "tool_input": input, "tool_output": output.to_string() }),
        )
    };
    let stop = |count| {
        event(&sandbox, "AfterAgentResponse", json!({ "text": "The parser is fixed." }));
        event(&sandbox, "Stop", json!({ "status": "completed", "loop_count": count }))
    };
    event(&sandbox, "BeforeSubmitPrompt", json!({ "prompt": "Fix it." }));
    ran("Write", json!({ "file_path": sandbox.write("repo/a.py", "pass"), "content": "new words" }), json!({}));
    assert_has(at(&stop(0), CURSOR.push), "tested");
    ran("Shell", json!({ "command": "pytest" }), json!({ "exitCode": 1, "stdout": "API_TOKEN=hunter2hunter2" }));
    assert_has(at(&stop(1), CURSOR.push), "tested");
    ran("Shell", json!({ "command": "pytest" }), json!({ "exitCode": 0 }));
    assert_eq!(stop(2), json!({}));
    event(&sandbox, "Stop", json!({ "status": "error" }));
    event(&sandbox, "BeforeShellExecution", json!({ "command": "git push --force" }));
    send(&sandbox, "cursor", &CURSOR.call(&sandbox, "Shell", json!({})));
    assert_eq!(sandbox.try_shell("grep -rlE 'someone|hunter2|new words' ~/.local ~/.cache").stdout, "");
}

#[test]
fn through_claude_codes_settings_the_last_words_come_from_its_own_transcript() {
    let sandbox = Sandbox::new();
    event(&sandbox, "BeforeSubmitPrompt", json!({ "prompt": "Fix it." }));
    let stop = CURSOR.stop(&sandbox, DRIFT);
    assert_eq!(send(&sandbox, "claude", &merged(stop.clone(), json!({ "status": "aborted" }))), json!({}));
    assert_has(at(&send(&sandbox, "claude", &stop), CURSOR.push), DRIFT);
}

#[test]
fn words_that_no_record_can_show_are_not_taken_for_silence() {
    let sandbox = Sandbox::new();
    event(&sandbox, "BeforeSubmitPrompt", json!({ "prompt": "Fix it." }));
    let stop = json!({ "status": "completed", "loop_count": 0, "transcript_path": null });
    assert_eq!(event(&sandbox, "Stop", stop), json!({}));
}

#[test]
fn a_settings_file_without_a_version_is_given_one() {
    let sandbox = Sandbox::new();
    sandbox.write(".cursor/hooks.json", "{}");
    sandbox.run(&["install", "cursor"]);
    assert_eq!(serde_json::from_str::<Value>(&sandbox.read(".cursor/hooks.json")).unwrap()["version"], 1);
}
