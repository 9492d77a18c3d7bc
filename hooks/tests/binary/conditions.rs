//! The conditions that ask the disk or git, in real repositories.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has};

fn with_rule(sandbox: Sandbox, keys: &str) -> Sandbox {
    sandbox.write(".config/checkrein/rules/team.toml", format!("[[rule]]\nid = 'team.it'\n{keys}"));
    sandbox
}

#[track_caller]
fn fires(sandbox: &Sandbox, tool: &str, input: Value) -> bool {
    let reply = sandbox.tool(&[], tool, input);
    assert_eq!(reply.for_user(), "");
    reply.reason().contains("rule team.it:")
}

#[track_caller]
fn check(sandbox: &Sandbox, firing: &[&str], quiet: &[&str]) {
    let is_wrong = |command: &&&str| fires(sandbox, "Bash", json!({ "command": command })) != firing.contains(command);
    assert_eq!(firing.iter().chain(quiet).filter(is_wrong).collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn a_change_is_judged_by_what_it_does_to_the_file() {
    let sandbox = with_rule(Sandbox::new(), "path = '*.ts'\nadds = 'console.log('");
    sandbox.write("repo/a.ts", "\u{feff}console.log(1)\r\nconsole.warn(2)\r\n");
    sandbox.write("repo/draft.txt", "console.log(1)\n");
    let edit = |old: &str, new: &str| {
        fires(&sandbox, "Edit", json!({ "file_path": "a.ts", "old_string": old, "new_string": new }))
    };
    assert!(
        edit("warn", "log") && edit("not there", "console.log(3)") && edit("(1)\nconsole.warn", "(1)\nconsole.log")
    );
    assert!(!edit("console.log(1)", "") && !edit("console.log(1)", "if (a) console.log(3)"));
    let write = |content: &str| sandbox.tool(&[], "Write", json!({ "file_path": "a.ts", "content": content }));
    assert_eq!(write("a()\nconsole.log(1)\n").decision(), "pass");
    assert_has(write("console.log(1)\na()\nconsole.log(2)\n").reason(), "a.ts, at line 3.");
    let patch =
        |hunk: &str| json!({ "command": format!("*** Begin Patch\n*** Update File: a.ts\n@@\n{hunk}\n*** End Patch") });
    assert!(fires(&sandbox, "apply_patch", patch(" console.warn(2)\n+console.log(3)")));
    assert!(!fires(&sandbox, "apply_patch", patch(" console.log(1)\n+a()")));
    let firing = [
        "echo 'console.log(2)' >> a.ts",
        "cat > b.ts <<'E'\nconsole.log(x)\nE",
        "echo \"console.log($X)\" | tee b.ts",
        "cp draft.txt b.ts",
        "echo 'console.log(2)' > /tmp/x; mv /tmp/x b.ts",
        "sed -i 's/console.warn(/console.log(/' a.ts",
        "sed -i -e '1a console.log(0)' *.ts",
        "perl -pi -e 's|warn\\(|console.log\\(|' a.ts",
    ];
    let quiet = [
        "echo 'console.log(2)' > a.ts",
        "mv a.ts b.ts",
        "git mv a.ts b.ts",
        "sed -i '/console.log(/d' a.ts",
        "sed -i 's/console.log(/log(/g; s/a/b/' a.ts",
        "sed -i 's/console.log(1)/&;/' a.ts",
        "generate > b.ts",
        "grep 'console.log(' a.ts > found.ts",
        "echo 'console.log(2)' >> notes.md",
        "echo 'console.log(2)' > /tmp/probe.ts",
        "cp a.ts ~/.plans/a.ts",
    ];
    check(&sandbox, &firing, &quiet);
}

#[test]
fn text_does_not_match_what_an_edit_takes_out() {
    let sandbox = with_rule(Sandbox::new(), "text = '*console.log*'");
    let edit = |old: &str, new: &str| {
        fires(&sandbox, "Edit", json!({ "file_path": "a.ts", "old_string": old, "new_string": new }))
    };
    assert!(edit("a", "console.log") && !edit("console.log", "a"));
    assert!(!fires(&sandbox, "mcp__notes__add", json!({ "text": "console.log" })), "it names no such tool");
}

#[test]
fn removes_sees_a_deleted_file_and_never_guesses() {
    let sandbox = with_rule(Sandbox::new(), "path = 'test/'\nremoves = 'assert'");
    sandbox.shell("mkdir -p test/unit; echo 'assert a' > test/unit/a.py; echo x > test/b.py");
    let firing = ["rm test/unit/a.py", "rm -r test", "echo pass > test/unit/a.py", "sed -i /assert/d test/unit/a.py"];
    check(&sandbox, &firing, &["rm test/b.py", "mv test/unit/a.py test/c.py", "format > test/unit/a.py"]);
}

#[test]
fn a_path_rule_sees_into_folders_and_patterns() {
    let sandbox = with_rule(Sandbox::new(), "path = 'test_*.py'\neffect = 'remove'");
    sandbox.shell("mkdir -p test/unit node_modules/a; touch test/test_a.py test/unit/test_b.py test/c.txt node_modules/a/test_c.py");
    let firing = [
        "rm test/*",
        "rm -r test",
        "rm test/*.py",
        "cd test && rm -rf unit",
        "find test -name '*.py' -delete",
        "git rm -r test",
    ];
    check(&sandbox, &firing, &["rm test/*.txt", "rm -r docs", "rm -rf node_modules", "touch test/test_a.py"]);
    check(&with_rule(sandbox, "path = 'spec/*.rb'"), &["rm -r spec", "rm spec/*"], &["rm -r spec/old", "rm -r test"]);
}

#[test]
fn every_way_to_read_a_secret_is_asked_about() {
    let sandbox = Sandbox::new();
    sandbox.configure("[packs]\nsecrets = 'on'");
    sandbox.shell("echo A=1 > .env; ln -s .env settings");
    for (tool, input, decision) in [
        ("Read", json!({ "file_path": ".env" }), "ask"),
        ("Read", json!({ "file_path": "settings" }), "ask"),
        ("Grep", json!({ "pattern": "A", "path": ".env" }), "ask"),
        ("Grep", json!({ "pattern": "A", "glob": "**/.env*" }), "ask"),
        ("Grep", json!({ "pattern": ".env", "glob": "*.py" }), "pass"),
        ("Glob", json!({ "pattern": ".env" }), "pass"),
        ("Read", json!({ "file_path": "README.md" }), "pass"),
    ] {
        assert_eq!(sandbox.tool(&[], tool, input.clone()).decision(), decision, "{tool} {input}");
    }
    for command in [
        "cat < .env",
        "echo $(< .env)",
        "while read l; do echo $l; done < .env",
        "git show HEAD:.env",
        "grep -A 3 A .env",
    ] {
        assert_eq!(sandbox.bash(command).decision(), "ask", "{command}");
    }
    for command in ["source .env", "grep -A 3 .env .gitignore", "git diff --stat .env", "sed -i s/A/B/ .env"] {
        assert_eq!(sandbox.bash(command).decision(), "pass", "{command}");
    }
}

#[test]
fn a_tool_has_one_name_in_every_client() {
    let sandbox = with_rule(Sandbox::new(), "tool = ['mcp:my_db/run_*', 'fetch:*.example.com', 'agent:plan', 'read']");
    let event = |client: &str, tool: &str, input: Value| match client {
        "opencode" => {
            json!({ "input": { "tool": tool, "sessionID": "s" }, "output": { "args": input }, "cwd": sandbox.folder })
        }
        _ => {
            let name = if client == "gemini" { "BeforeTool" } else { "PreToolUse" };
            json!({ "hook_event_name": name, "tool_name": tool, "tool_input": input, "cwd": sandbox.folder })
        }
    };
    for (client, tool, input, must_fire) in [
        ("claude", "mcp__my_db__run_sql", json!({}), true),
        ("claude", "mcp__my__db_run_sql", json!({}), false),
        ("codex", "mcp__my_db__run_sql", json!({}), true),
        ("gemini", "mcp_my_db_run_sql", json!({}), true),
        ("opencode", "my_db_run_sql", json!({}), true),
        ("opencode", "my_db_list", json!({}), false),
        ("claude", "WebFetch", json!({ "url": "https://me@API.example.com:8443/a" }), true),
        ("claude", "WebFetch", json!({ "url": "https://a.test/?a.example.com" }), false),
        ("gemini", "web_fetch", json!({ "prompt": "Sum up https://a.example.com" }), true),
        ("opencode", "webfetch", json!({ "url": "http://a.example.com" }), true),
        ("claude", "Task", json!({ "subagent_type": "plan" }), true),
        ("gemini", "invoke_agent", json!({ "agent_name": "plan" }), true),
        ("opencode", "task", json!({ "subagent_type": "explore" }), false),
        ("gemini", "read_many_files", json!({ "include": ["a"] }), true),
        ("opencode", "read", json!({ "filePath": "a" }), true),
        ("codex", "view_image", json!({ "path": "a.png" }), true),
    ] {
        let reply = sandbox.hook_bytes(&["--client", client], event(client, tool, input).to_string().as_bytes());
        assert_eq!(reply.0.to_string().contains("team.it"), must_fire, "{client} {tool}: {reply:?}");
    }
}

#[test]
fn input_reaches_nested_values_and_a_shells_other_arguments() {
    let sandbox = with_rule(Sandbox::new(), "input = { 'rows.kind' = 'prod', force = 'true' }");
    assert!(fires(&sandbox, "mcp__a__b", json!({ "rows": [{ "kind": "dev" }, { "kind": "prod" }], "force": true })));
    assert!(!fires(&sandbox, "mcp__a__b", json!({ "rows": [{ "kind": "prod" }], "force": false })));
    let sandbox = with_rule(sandbox, "program = 'vite'\nunless = { input = { run_in_background = 'true' } }");
    assert!(fires(&sandbox, "Bash", json!({ "command": "npx vite" })));
    assert!(!fires(&sandbox, "Bash", json!({ "command": "npx vite", "run_in_background": true })));
}

#[test]
fn the_branch_is_the_one_acted_on() {
    let sandbox = with_rule(Sandbox::new(), "program = 'git'\nsubcommand = ['push', 'commit']\nbranch = 'main'");
    sandbox.shell("git branch topic; git worktree add -q ../side -b side; git tag v1");
    let firing = [
        "git push",
        "git push -u origin HEAD",
        "git push origin \"$(git branch --show-current)\"",
        "B=$(git rev-parse --abbrev-ref HEAD) && git push origin $B",
        "git push --all",
        "git commit -m x",
        "git checkout README.md; git commit -m x",
    ];
    let quiet = [
        "git push origin topic",
        "git push --tags",
        "git push origin v1",
        "git checkout topic && git push",
        "git -C ../side commit -m x",
        "git checkout -b a; git commit -m x",
        "git switch --detach && git commit -m x",
        "cd $X && git push",
    ];
    check(&sandbox, &firing, &quiet);
    sandbox.shell("git switch -q topic");
    let firing = [
        "git push origin HEAD:main",
        "git push origin +a:refs/heads/main",
        "git push origin :main",
        "git switch - && git commit -m x",
        "git checkout main && git push",
    ];
    check(&sandbox, &firing, &["git push", "git push origin main:backup", "git -C ../side switch main; git push"]);
    sandbox.shell("git branch -qu origin/main; git config push.default upstream");
    check(&sandbox, &["git push"], &[]);

    let sandbox = with_rule(sandbox, "program = 'git'\nsubcommand = 'push'\nunless = { branch = 'topic' }");
    check(&sandbox, &["git push origin topic main"], &["git push origin topic", "git push origin $X"]);
    let sandbox = with_rule(sandbox, "path = '*.py'\nbranch = 'side'");
    assert!(fires(&sandbox, "Write", json!({ "file_path": "../side/new/a.py", "content": "" })));
    assert!(!fires(&sandbox, "Write", json!({ "file_path": "a.py", "content": "" })));
}

/// Each line is also run, and must fire just if git's commit then holds the file.
#[test]
fn staged_agrees_with_the_commit_that_git_makes() {
    let untracked = "echo A > web/a.key";
    let changed = "echo A > web/a.key; git add web; git commit -qm key; echo B > web/a.key";
    let staged = "echo A > web/a.key; git add web";
    let ignored = "echo '*.key' >> .git/info/exclude; echo A > web/a.key";
    let lines = [
        "git commit -m x",
        "git commit -am x",
        "git add . && git commit -m x",
        "git add -u && git commit -m x",
        "git add README.md $(git diff --name-only) && git commit -m x",
        "git commit --dry-run -a",
        "git add src && git commit -m x",
        "git add '*.key'; git commit -m x",
        "git add -f web/a.key; git commit -m x",
        "git add -A -- . ':!web' && git commit -m x",
        "cd src && git add . && git commit -m x",
        "cd src && git add -A && git commit -m x",
        "git add -A && git reset -q web && git commit -m x",
        "git add -A; git restore --staged web/a.key; git commit -m x",
        "git commit -m x README.md",
        "git commit -im x README.md",
        "git rm -q --cached -f web/a.key; git commit -m x",
        "rm web/a.key; git add -A; git commit -m x",
        "echo C > b.key && git add -A . ':!web' && git commit -m x",
    ];
    let mut wrong = Vec::new();
    for setup in [untracked, changed, staged, ignored] {
        let sandbox = with_rule(Sandbox::new(), "staged = '*.key'");
        sandbox.shell(&format!("mkdir web; {setup}; echo y >> README.md; git add README.md; cp -a ../repo ../start"));
        for line in lines {
            let has_fired = fires(&sandbox, "Bash", json!({ "command": line }));
            let committed = sandbox.shell(&format!(
                "rm -rf ../run; cp -a ../start ../run; cd ../run; was=$(git rev-parse HEAD); (set +e; {line}) >&2 || true; git diff --name-only --diff-filter=d $was HEAD"
            ));
            wrong.extend((has_fired != committed.contains(".key")).then(|| format!("{setup}: {line}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn staged_text_is_what_the_commit_would_add() {
    let sandbox = with_rule(Sandbox::new(), "staged = '*.py'\nadds = 'breakpoint()'\nunless = { path = 'tools/' }");
    sandbox.shell("save src/util.py 'breakpoint()'; echo a >> src/util.py; git mv src/util.py src/moved.py");
    sandbox.shell("mkdir tools; echo 'breakpoint()' > tools/a.py; git add -A; echo 'breakpoint()' >> src/app.py");
    check(&sandbox, &["git commit -am x", "git commit -m x src/app.py"], &["git commit -m x"]);
    sandbox.shell("git add src/app.py; seq 30 > src/app.py");
    check(&sandbox, &["git commit -m x"], &["git commit -am x", "git add src && git commit -m x"]);
}

#[test]
fn a_message_is_found_wherever_it_comes_from() {
    let sandbox = with_rule(Sandbox::new(), "subject = '*'\nunless = { subject = 're:^fix: ' }");
    sandbox.shell("printf '\\r\\nwip\\r\\n' > bad; echo 'fix: a' > good");
    let firing = [
        "git commit -m wip -m 'fix: a'",
        "git commit -F bad",
        "git commit -F - < bad",
        "cat bad | git commit -F -",
        "git commit -m \"$(cat bad)\"",
        "git commit -m \"$(cat <<'E'\nwip\n\nfix: a\nE\n)\"",
        "echo wip > good; git commit --file=good",
        "cat > /tmp/checkrein-message <<E\nwip\nE\ngit commit -F /tmp/checkrein-message",
        "git commit -m wip -m \"$BODY\"",
        "gh pr create -t wip -b 'fix: a'",
    ];
    let quiet = [
        "git commit -F good",
        "git commit -m \"$(cat good)\"",
        "git commit -F - <<E\nfix: a\n\nwip\nE",
        "git commit -m \"$TYPE: a\"",
        "git commit -F missing",
        "git commit",
        "gh pr comment 1 -b wip",
        "echo wip",
    ];
    check(&sandbox, &firing, &quiet);
}

#[test]
fn no_git_starts_for_a_call_that_no_rule_concerns() {
    let rules = [
        "program = 'git'\nsubcommand = 'push'\nbranch = 'main'",
        "staged = '*.key'",
        "path = 'api/'\nunless = { branch_changes = 'docs/' }",
        "program = 'make'\nbranch = 'main'",
    ];
    let sandbox = Sandbox::new();
    let pack: String = rules.iter().enumerate().map(|(at, keys)| format!("[[rule]]\nid = 'r{at}'\n{keys}\n")).collect();
    sandbox.write(".config/checkrein/rules/team.toml", pack);
    sandbox.write_program("bin/git", "#!/bin/sh\necho \"$@\" >> ~/git-calls\n");
    for command in ["git status", "git add -A", "cargo test | tail", "echo a > new.txt", "cat api/a"] {
        assert_eq!(sandbox.bash(command).decision(), "pass");
    }
    sandbox.tool(&[], "Read", json!({ "file_path": "api/a" }));
    assert!(!sandbox.home.join("git-calls").exists(), "{}", sandbox.read("git-calls"));
    sandbox.bash("make");
    assert_has(&sandbox.read("git-calls"), "symbolic-ref");
}

#[test]
fn a_merge_is_not_held_to_what_others_wrote() {
    let sandbox = with_rule(Sandbox::new(), "program = 'git'\nsubcommand = 'commit'\nadds = 'debugger'");
    sandbox.shell("git switch -qc side; save a.ts debugger; git switch -q main; git merge -q --squash side");
    check(&sandbox, &["git commit -m x"], &[]);
    sandbox.shell("git reset -q --hard; git merge -q --no-ff --no-commit side");
    check(&sandbox, &[], &["git commit --no-edit"]);
}

#[test]
fn a_folders_name_is_not_looked_for_above_the_project() {
    check(&with_rule(Sandbox::new(), "path = 'repo/'"), &["echo a > lib/repo/a"], &["echo a > lib/a"]);
}

#[test]
fn likely_slips_are_pointed_out_and_fail_nothing() {
    for (keys, hint) in [
        ("path = 'src'", "`src/` takes in its files"),
        ("path = ['src/', '!src/a']", "leaves nothing out"),
        ("program = 'psql'\nunless = { text = 'SELECT 1' }", "`*SELECT 1*` may stand anywhere"),
        ("adds = 'TODO|FIXME'", "write a list"),
        ("program = 'WebFetch'", "its kind goes in `tool`"),
    ] {
        let output = with_rule(Sandbox::new(), keys).run(&["rules", "test"]);
        assert_has(&output.stderr, hint);
        assert_eq!(output.code, 0);
    }
}
