//! What takes the place of a thing that a client cannot do.

use std::time::Duration;

use serde_json::{Value, json};

use super::forms::{COPILOT, CURSOR, DRIFT, DROID, Form, GEMINI, QWEN, at, merged, send};
use crate::recovery::allow_at_terminal;
use crate::sandbox::{Sandbox, assert_has};

const REASON: &str = "/hookSpecificOutput/permissionDecisionReason";

fn after(sandbox: &Sandbox, form: &Form, command: &str) -> String {
    let fields = json!({ "tool_name": form.shell_tool, "tool_input": { "command": command } });
    send(sandbox, form.name, &form.event(sandbox, "PostToolUse", fields)).to_string()
}

fn qwen(sandbox: &Sandbox, command: &str) -> Value {
    send(sandbox, "qwen", &QWEN.shell(sandbox, command))
}

#[test]
fn an_ignored_rewrite_becomes_a_denial_that_names_a_command_which_passes() {
    let sandbox = Sandbox::dirty();
    sandbox.configure("kg = [\"bun\"]");
    let reply = qwen(&sandbox, "npm install left-pad\nrm notes.txt");
    let (_, command) = at(&reply, REASON).split_once("instead:\n").unwrap();
    assert_eq!(command, "bun install left-pad\nrm notes.txt");
    assert_eq!(sandbox.run(&["undo", "--list", "--json"]).stdout, "", "nothing has run yet");
    assert_eq!(qwen(&sandbox, command), json!({}));
    assert_eq!(sandbox.log()[0]["decision"], "rewrite");
}

#[test]
fn the_agent_is_not_sent_back_in_a_circle_or_from_a_call_that_the_person_allowed() {
    let sandbox = Sandbox::dirty();
    sandbox.configure("kg = [\"bun\"]");
    sandbox.write(".config/checkrein/kg/gmake.md", "synonyms:: make\n");
    sandbox.write(".config/checkrein/kg/make.md", "synonyms:: gmake\n");
    assert_eq!(qwen(&sandbox, "make"), json!({}));
    let command = "npm install; git reset --hard";
    assert_has(at(&qwen(&sandbox, command), REASON), "git.");
    allow_at_terminal(&sandbox, &[], "y");
    assert_eq!(at(&qwen(&sandbox, command), QWEN.decision), "");
}

#[test]
fn the_model_hears_of_each_calls_warning_and_rewrite_after_it_and_once() {
    let sandbox = Sandbox::new();
    sandbox.configure("kg = [\"bun\"]");
    sandbox.write(".config/checkrein/rules/a.toml", "[[rule]]\nid = \"slow\"\nlevel = \"warn\"\nprogram = \"make\"");
    for form in [GEMINI, DROID, CURSOR] {
        for command in ["make", "npm install", "ls"] {
            send(&sandbox, form.name, &form.shell(&sandbox, command));
        }
        assert!(!after(&sandbox, &form, "ls").contains("checkrein"));
        assert_has(&after(&sandbox, &form, "bun install"), "runs as: bun install");
        assert_has(&after(&sandbox, &form, "make"), "rule slow");
        assert!(!after(&sandbox, &form, "make").contains("checkrein"));
    }
}

#[test]
fn a_prompts_notes_wait_for_the_next_call_where_the_prompt_takes_none() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/checkrein/rules/a.toml", "[[note]]\nid = \"a\"\nprompt = \"invoice\"\nsay = \"In cents.\"");
    let prompt = CURSOR.event(&sandbox, "BeforeSubmitPrompt", json!({ "prompt": "Fix the invoice." }));
    assert_eq!(send(&sandbox, "cursor", &prompt), json!({}));
    assert_has(&after(&sandbox, &CURSOR, "ls"), "In cents.");
}

#[test]
fn a_checkpoint_is_taken_at_droids_start_and_not_at_qwens_tool_results() {
    let sandbox = Sandbox::dirty();
    send(&sandbox, "qwen", &QWEN.event(&sandbox, "UserPromptSubmit", json!({ "prompt": "" })));
    assert_eq!(sandbox.run(&["undo", "--list", "--json"]).stdout, "");
    send(&sandbox, "droid", &DROID.event(&sandbox, "SessionStart", json!({ "source": "resume" })));
    assert_has(&sandbox.run(&["undo", "--list", "--json"]).stdout, "start of the session");
}

#[test]
fn a_stop_waits_for_a_transcript_that_still_ends_with_an_earlier_answer() {
    let sandbox = Sandbox::new();
    let stop = COPILOT.stop(&sandbox, "The parser is fixed.");
    sandbox.shell("touch -t 201901010000 ../copilot.jsonl");
    let reply = std::thread::scope(|scope| {
        let hook = scope.spawn(|| send(&sandbox, "copilot", &merged(stop, json!({ "stop_hook_active": true }))));
        std::thread::sleep(Duration::from_millis(100));
        COPILOT.stop(&sandbox, DRIFT);
        hook.join().unwrap()
    });
    assert_has(at(&reply, COPILOT.push), DRIFT);
}
