//! Concepts with `files::`, and message files.

use serde_json::{Value, json};

use crate::sandbox::{Reply, Sandbox, assert_has};

fn with_graph() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write(".config/checkrein/kg/allowlist.md", "synonyms:: whitelist\nfiles:: *.{md,rst}, docs/**, !CHANGELOG.md");
    sandbox.write(".config/checkrein/kg/Acme.md", "synonyms:: Claude");
    sandbox.write(".config/checkrein/kg/use.md", "synonyms:: leverage\nfiles:: *.md\naction:: suggest");
    sandbox
}

fn new_input(reply: &Reply) -> &Value {
    &reply.0["hookSpecificOutput"]["updatedInput"]
}

fn written(sandbox: &Sandbox, path: &str, content: &str) -> String {
    let reply = sandbox.tool(&[], "Write", json!({ "file_path": sandbox.folder.join(path), "content": content }));
    new_input(&reply)["content"].as_str().unwrap_or(content).to_owned()
}

fn edited(sandbox: &Sandbox, old: &str, new: &str) -> String {
    let reply = sandbox.tool(&[], "Edit", json!({ "file_path": "a.md", "old_string": old, "new_string": new }));
    new_input(&reply)["new_string"].as_str().unwrap_or(new).to_owned()
}

/// Runs what the hook makes of `command`.
fn run(sandbox: &Sandbox, command: &str) -> String {
    sandbox.shell(sandbox.bash(command).rewritten().unwrap_or(command))
}

#[test]
fn new_prose_changes_and_the_agent_is_told() {
    let sandbox = with_graph();
    let reply = sandbox.tool(
        &[],
        "Write",
        json!({ "file_path": "a.md", "content": "Claude may leverage a whitelist.", "other": 1 }),
    );
    assert_eq!(
        *new_input(&reply),
        json!({ "file_path": "a.md", "content": "Claude may leverage an allowlist.", "other": 1 })
    );
    assert_eq!(reply.decision(), "pass");
    assert_has(reply.for_model(), "differs from what you sent: `allowlist` for `whitelist`.");
    assert_has(reply.for_model(), "the user prefers `use` for `leverage`.");
    assert_eq!(sandbox.log().last().unwrap()["decision"], "rewrite");
}

#[test]
fn only_documents_that_the_concept_names_change() {
    let sandbox = with_graph();
    for path in ["src/deep/a.md", "docs/a.txt", "b.rst"] {
        assert_eq!(written(&sandbox, path, "the whitelist"), "the allowlist");
    }
    for path in [
        "a.txt",
        "docs/conf.py",
        "docs/requirements.txt",
        "docs/requirements/base.txt",
        "docs/Makefile",
        "CHANGELOG.md",
        "src/docs/a.txt",
    ] {
        assert_eq!(written(&sandbox, path, "the whitelist"), "the whitelist", "{path}");
    }
}

#[test]
fn code_links_and_front_matter_stay() {
    let sandbox = with_graph();
    let markdown = "\u{feff}---\r\ntags: whitelist\r\n---\n# The whitelist\n\n[a whitelist](#the-whitelist) [whitelist] ![whitelist](a.png) \
        [[whitelist]] `whitelist` <code>the whitelist</code> $a whitelist$\n\n<img alt=\"whitelist\">\n\n    whitelist\n\n\
        [whitelist]: a.html \"whitelist\"\n\nsynonyms:: whitelist\n\n{{ whitelist }}\n\n> ```\n>\n> whitelist\n> ```\n\nPROSE\n\n```\nwhitelist";
    let rst = "Title\n-----\n\nPROSE\n\n.. code:: sh\n\n   whitelist\n\n.. _whitelist:\n\n:tags: whitelist\n\n>>> whitelist = 1\n";
    for (path, text) in [("a.md", markdown), ("a.rst", rst)] {
        assert_eq!(written(&sandbox, path, &text.replace("PROSE", "whitelist")), text.replace("PROSE", "allowlist"));
    }
}

#[test]
fn what_the_file_already_says_stays() {
    let sandbox = with_graph();
    sandbox.write(
        "repo/a.md",
        "One whitelist.\r\n\r\nThe whitelist is lnog.\r\n\r\n```\r\nrun\r\n```\r\n\r\nUse a list.\r\n",
    );
    assert_eq!(
        written(&sandbox, "a.md", "The whitelist is long.\n\nOne whitelist.\n\nMy new whitelist!\n"),
        "The whitelist is long.\n\nOne whitelist.\n\nMy new allowlist!\n"
    );
    assert_eq!(
        edited(&sandbox, "whitelist is lnog.", "whitelist is long, as whitelist two."),
        "whitelist is long, as allowlist two."
    );
    assert_eq!(edited(&sandbox, "\n\nUse a list.", "\n\nUse a whitelist."), "\n\nUse an allowlist.");
    for (old, new) in [
        ("run", "run whitelist"),
        ("list.\n\n", "list.\n\n    whitelist\n\n"),
        ("not there", "whitelist"),
        (" list", " whitelist"),
    ] {
        assert_eq!(edited(&sandbox, old, new), new);
    }
}

#[test]
fn an_edit_that_a_later_one_builds_on_stays() {
    let sandbox = with_graph();
    sandbox.write("repo/a.md", "one\n\ntwo\n");
    let edit = |old: &str, new: &str| json!({ "old_string": old, "new_string": new });
    let edits = [edit("one", "my whitelist"), edit("my whitelist", "your whitelist"), edit("two", "whitelist two")];
    let reply = sandbox.tool(&[], "MultiEdit", json!({ "file_path": "a.md", "edits": edits }));
    assert_eq!(new_input(&reply)["edits"], json!([edits[0], edits[1], edit("two", "allowlist two")]));
}

#[test]
fn only_the_added_lines_of_a_patch_change() {
    let sandbox = with_graph();
    sandbox.write("repo/a.md", "old whitelist\ngone whitelist\n");
    let patch = "*** Begin Patch\n*** Add File: b.py\n+whitelist\n*** Add File: b.md\n+NEW\n+\n+```\n+whitelist\n+```\n\
                 *** Update File: a.md\n@@\n old whitelist\n-gone whitelist\n+gone whitelist\n+NEW here\n*** End Patch\n";
    let reply =
        sandbox.tool(&["--client", "codex"], "apply_patch", json!({ "command": patch.replace("NEW", "whitelist") }));
    assert_eq!(reply.rewritten().unwrap(), patch.replace("NEW", "allowlist"));
}

#[test]
fn the_new_text_goes_through_the_guard() {
    let sandbox = with_graph();
    sandbox.write(
        ".config/checkrein/rules/team.toml",
        "version = 1\n[[rule]]\nid = 'team.word'\npath = '*.md'\nadds = 'allowlist'",
    );
    let reply = sandbox.tool(&[], "Write", json!({ "file_path": "a.md", "content": "the whitelist" }));
    assert_eq!((reply.decision(), new_input(&reply)), ("deny", &Value::Null));
}

#[test]
fn an_older_opencode_plugin_gets_only_the_advice() {
    let sandbox = with_graph();
    let reply = |takes_args: bool| {
        let event = json!({ "input": { "tool": "write" }, "output": { "args": { "filePath": "a.md", "content": "whitelist" } }, "takes_args": takes_args });
        sandbox.hook_bytes(&["--client", "opencode"], event.to_string().as_bytes()).0
    };
    assert_eq!(reply(true)["args"]["content"], "allowlist");
    assert!(reply(false)["args"].is_null());
    assert_has(reply(false)["additionalContext"].as_str().unwrap(), "left this as you wrote it");
}

#[test]
fn a_heredoc_into_a_document_changes_too() {
    let sandbox = with_graph();
    sandbox.write("repo/open.md", "```\n");
    let cases = [
        ("cat > a.md <<'E'\nClaude, a whitelist, `whitelist`\nE\ncat a.md", "Claude, an allowlist, `whitelist`\n"),
        ("cd docs; cat <<E | tee -a b.txt >/dev/null\n$((1+1)) whitelist\nE\ncat b.txt", "2 allowlist\n"),
        ("echo 'the whitelist' >> c.md; cat c.md", "the allowlist\n"),
        ("cat >> open.md <<E\nwhitelist\nE\ncat open.md", "```\nwhitelist\n"),
        ("for f in d.md d.py; do cat > $f <<E\nwhitelist\nE\ndone; cat d.py", "whitelist\n"),
    ];
    for (command, expected) in cases {
        assert_eq!(run(&sandbox, command), expected);
    }
    assert_has(sandbox.bash("echo whitelist > e.md").for_model(), "`allowlist` for `whitelist`");
}

#[test]
fn a_message_file_counts_as_a_message_and_stays_as_it_is() {
    let sandbox = with_graph();
    sandbox.write("repo/msg", "It's Claude's $HOME\n");
    let subject = |commit: &str| run(&sandbox, &format!("{commit}\ngit log -1 --format=%s"));
    for options in ["-q -F msg", "-qF msg", "-q --file=msg", "-qFmsg"] {
        assert_eq!(subject(&format!("git add . && git commit --allow-empty {options}")), "It's Acme's $HOME\n");
    }
    assert_eq!(sandbox.read("repo/msg"), "It's Claude's $HOME\n");
    assert_eq!(subject("cat > m <<E\nAsk Claude\nE\ngit commit -q --allow-empty -F m"), "Ask Acme\n");
    assert_eq!(sandbox.bash("gh pr create -t x --body-file m2").rewritten(), None);
    assert_has(sandbox.bash("gh pr create -t x --body-file msg").rewritten().unwrap(), "-t x --body 'It'\\''s Acme");
    let unsettled = sandbox.bash("make msg && git commit -F msg");
    assert_eq!(unsettled.rewritten(), None);
    assert_has(unsettled.for_model(), "`Acme` for `Claude`");
}

#[test]
fn gemini_hears_after_the_call_and_only_after_that_one() {
    let sandbox = with_graph();
    let told = |event: &str, path: &str| {
        let input = json!({ "file_path": path, "content": "whitelist" });
        let event =
            json!({ "hook_event_name": event, "session_id": "s", "tool_name": "write_file", "tool_input": input });
        sandbox.hook_bytes(&["--client", "gemini"], event.to_string().as_bytes()).for_model().to_owned()
    };
    assert_eq!(told("BeforeTool", "a.md") + &told("AfterTool", "b.md"), "");
    assert_has(&told("AfterTool", "a.md"), "`allowlist` for `whitelist`");
    assert_eq!(told("AfterTool", "a.md"), "");
}
