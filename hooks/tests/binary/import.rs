//! `checkrein rules import`

use serde_json::{Value, json};

use crate::sandbox::{Output, Sandbox, assert_has};
use crate::transcript::Session;

const FILE: &str = "repo/.claude/hookify.sample.local.md";
const PACK: &str = ".config/checkrein/rules/hookify.toml";

/// Imports `paths` into the user's rules, which must then be sound whatever the files held.
#[track_caller]
fn import_paths(sandbox: &Sandbox, paths: &[&str]) -> Output {
    let output = sandbox.run(&[&["rules", "import"], paths].concat());
    let test = sandbox.run(&["rules", "test", &sandbox.write(PACK, &output.stdout)]);
    assert_eq!(test.code, 0, "{output:?}\n{test:?}");
    output
}

#[track_caller]
fn import(sandbox: &Sandbox, header: &str) -> Output {
    let output = import_paths(sandbox, &[&sandbox.write(FILE, format!("---\n{header}\n---\n\nThe **message**.\n"))]);
    assert_eq!(output.code, 0, "{header}: {output:?}");
    output
}

fn pack(output: &Output) -> Value {
    toml::from_str(&output.stdout).unwrap()
}

/// `call` is a command, or `PATH <- TEXT` for a file that is written.
fn decision(sandbox: &Sandbox, call: &str) -> String {
    let reply = match call.split_once(" <- ") {
        Some((path, text)) => {
            sandbox.tool(&[], "Write", json!({ "file_path": sandbox.folder.join(path), "content": text }))
        }
        None => sandbox.bash(call),
    };
    reply.decision().to_owned()
}

/// Each case has a header without its action, the calls that it stops, and those that it lets through.
#[track_caller]
fn assert_cases(cases: &[(&str, &[&str], &[&str])]) {
    let sandbox = Sandbox::new();
    for (header, stopped, passed) in cases {
        let output = import(&sandbox, &format!("action: block\n{header}"));
        for (calls, expected) in [(stopped, "deny"), (passed, "pass")] {
            for call in *calls {
                assert_eq!(decision(&sandbox, call), expected, "{call}\n{}", output.stdout);
            }
        }
    }
}

fn conditions(event: &str, conditions: &[(&str, &str, &str)]) -> String {
    let item = |(field, operator, pattern): &(_, _, _)| {
        format!("\n  - field: {field}\n    operator: {operator}\n    pattern: {pattern}")
    };
    format!("event: {event}\nconditions:{}", conditions.iter().map(item).collect::<String>())
}

#[test]
fn a_sound_file_keeps_its_name_action_and_message_and_has_no_difference() {
    let sandbox = Sandbox::new();
    let output = import(&sandbox, "name: No make!\nenabled: true\nevent: bash\npattern: make\\s+deploy\naction: block");
    assert_eq!(output.stderr, "checkrein: imported 1 of 1 file\n");
    assert_has(sandbox.bash("cd src && MAKE  deploy").reason(), "hookify.No-make: The **message**.");
    assert_eq!(decision(&sandbox, "make test"), "pass");

    import(&sandbox, "event: bash\npattern: deploy");
    let reply = sandbox.bash("make deploy");
    assert_eq!(reply.decision(), "pass");
    assert_has(reply.for_model(), "hookify.sample");
}

#[test]
fn every_condition_must_hold_by_its_operator() {
    let three = [
        ("command", "regex_match", r"tool\s+run"),
        ("command", "contains", "run (all)"),
        ("command", "not_contains", "-n"),
    ];
    let paths = [
        ("file_path", "ends_with", ".ts"),
        ("file_path", "regex_match", "^web/"),
        ("file_path", "not_regex_match", r"\.test\."),
    ];
    let texts = [("content", "contains", "fetch("), ("new_text", "not_contains", "catch|finally")];
    assert_cases(&[
        (
            &conditions("bash", &three),
            &["echo 'tool run (all)'"],
            &["echo 'tool RUN (all)'", "echo 'tool run (all)' -n", "tool run"],
        ),
        (&conditions("bash", &[("command", "equals", "a.b")]), &["a.b"], &["axb", "a.b c"]),
        (&conditions("bash", &[("command", "starts_with", "\"sudo \"")]), &["sudo ls"], &["sudoku", "ls; sudo ls"]),
        (
            &conditions("file", &paths),
            &["web/a.ts <- x"],
            &["web/a.test.ts <- x", "src/web/a.ts <- x", "web/a.tsx <- x"],
        ),
        (&conditions("file", &texts), &["a <- fetch(x)"], &["a <- fetch(x).catch(y)", "a <- x", "echo 'fetch('"]),
        (
            &conditions("file", &[("file_path", "regex_match", "^/.*/repo/docs/")]),
            &["docs/a <- x"],
            &["src/docs/a <- x"],
        ),
    ]);
}

#[test]
fn an_edit_is_judged_by_its_new_text_and_by_what_it_removes() {
    let sandbox = Sandbox::new();
    let edit = |old: &str, new: &str| {
        let input = json!({ "file_path": sandbox.write("repo/a.js", old), "old_string": old, "new_string": new });
        sandbox.tool(&[], "Edit", input).decision().to_owned()
    };
    import(&sandbox, "event: file\naction: block\npattern: limit\\s*=");
    assert_eq!([edit("limit = 1", "limit = 2"), edit("limit = 1", "none")], ["deny", "pass"]);
    sandbox.shell("echo 'limit = 3' > b.js; git add b.js");
    assert_has(&sandbox.run(&["check", "--staged"]).stdout, "b.js:1: deny hookify.sample");

    import(&sandbox, &format!("action: block\n{}", conditions("file", &[("old_text", "contains", "assert")])));
    assert_eq!([edit("assert(a)", "a"), edit("a", "assert(a)")], ["deny", "pass"]);
}

#[test]
fn what_never_fires_in_hookify_is_read_as_it_was_meant() {
    assert_cases(&[
        (
            r#"event: bash
pattern: "tool\\s+\\.x\\b""#,
            &["tool .x"],
            &["tool ax"],
        ),
        (
            r"event: bash
pattern: tool\\s+\.x",
            &["tool .x"],
            &["tool ax"],
        ),
        (
            r"event: bash
pattern: C:\\tmp",
            &[r"ls 'C:\tmp'"],
            &["ls C:"],
        ),
        ("event: Bash  # commands\npattern: 'tool ''a'''  # why", &["tool 'a'"], &["tool a"]),
        ("event: bash\npattern: tool # b", &["tool # b"], &["tool"]),
        ("event: bash\npattern: |\n  (one|\n   two) x\n  three", &["two x", "three"], &["one"]),
        ("event: bash\npattern: >-\n  tool\n  run", &["tool run"], &["tool"]),
        ("event: bash\npatterns:\n  - 'one: 1'\n  - two", &["echo one: 1", "two"], &["one"]),
        ("event: bash\npattern: a---b|tool|", &["a---b", "tool"], &["ls"]),
        ("event: bash\nconditions:\n- field: command\n  operator: contains\n  value: tool", &["tool"], &["ls"]),
        ("event: bash\nconditions:\n  - field: command, pattern: \"a{2,3}, b\"", &["aa, b"], &["a, b"]),
        ("event: bash\nconditions:\n  - { field: command, operator: equals, pattern: tool }", &["tool"], &["tool a"]),
        ("event: PreToolUse\nmatcher:\n  tool: Bash\n  command_pattern: tool", &["tool"], &["a <- tool"]),
        ("event: [bash, file]\npattern: secret", &["echo secret", "a <- secret"], &["ls"]),
        ("event: bash\npattern: tool\nallow_pattern: --safe", &["tool"], &["tool --safe"]),
        (
            &conditions("after_tool_call", &[("tool_name", "equals", "Write"), ("content", "contains", "x")]),
            &["a <- x"],
            &["x"],
        ),
        (&conditions("file", &[("file_path", "contains", "repo/src/")]), &["src/a <- x"], &["docs/a <- x"]),
        ("event: file\npattern: apps/[^/]+/dist/", &["apps/a/dist/b <- x"], &["a <- apps/a/dist/"]),
        ("event: all\npattern: secret", &["echo secret", "a <- secret"], &["secret <- a"]),
        (&conditions("file", &[("command", "contains", "tool")]), &["tool"], &["a <- tool"]),
        (&conditions("write", &[("path", "matches", "*.{lock,sum}")]), &["a/go.sum <- x"], &["a.locks <- x"]),
        ("event: file\npattern: \\.env$", &["web/.env <- A=1"], &["a <- see .env"]),
        (
            "event: file\npattern: ^import os$\nfile_pattern: '**/*.py'",
            &["a.py <- x\nimport os\ny"],
            &["a.md <- import os"],
        ),
    ]);
}

#[test]
fn pythons_own_syntax_is_translated() {
    let cases: [(&str, &[&str], &[&str]); 10] = [
        (r"a{,2}b{x}\Z", &["aab{x}"], &["b{x}y"]),
        (r"\<div\>|\'\/", &["<div>", "'/"], &["div"]),
        (r"x[[&~\w-.]y|[]z]!", &["x[y", "x&y", "x-y", "]!"], &["x y"]),
        (r"\N{EM DASH}|\u00e9|\x41", &["a \u{2014} b", "caf\u{e9}", "a"], &["-"]),
        (r"(?P<q>ab)-(?P=q)-\1", &["ab-ab-ab"], &["ab-b-ab"]),
        (r"a(?#why)b++(?>c)|(?s)x.y", &["abbc", "x\ny"], &["ac"]),
        (r"(?-i:TODO)", &["TODO"], &["todo"]),
        (r"console.log(", &["console.log(1)"], &["console.log"]),
        (r"a[[:space:]]b", &["a b"], &["asb"]),
        ("|\n  (?x) one \\s+  # a note\n  two", &["one two"], &["onetwo"]),
    ];
    assert_text_cases(&cases);
}

#[test]
fn look_arounds_become_matches_and_exceptions() {
    let cases: [(&str, &[&str], &[&str]); 10] = [
        (r"--force(?!-with-lease)|--mirror", &["--force", "--mirror --force-with-lease"], &["--force-with-lease"]),
        (r"(?<![\w.])print(?![a-z])", &["print(a)", "a.print(b); print"], &["pprint(a)", "a.print", "printer"]),
        (r"(?<!uv )pip install", &["pip install"], &["uv pip install"]),
        (r"(?<=v)\d(?=\s|$)", &["v1 ", "v2"], &["v1.", "1"]),
        (r"^(?=.*one)(?=.*two)(?!.*three)", &["two one"], &["one", "two", "one two three"]),
        (r"(load\((?!.*Safe)|eval\()x", &["load(x", "eval(x, Safe"], &["load(x, Safe", "load(y"]),
        (r"<img((?!alt=).)*>", &["<img src=a>"], &["<img src=a alt=b>"]),
        (r"^(?!(?!.*keep).*skip)go", &["go", "go skip keep"], &["go skip"]),
        (r"go(?=.*(a(?!1)|b))\s", &["go a2", "go b"], &["go a1", "go c"]),
        (r"env(?!\.example)(\.\w+)?;", &["env;", "env.local;"], &["env.example;"]),
    ];
    assert_text_cases(&cases);
}

/// Like [`assert_cases`], for a pattern and the texts that are written to a file.
#[track_caller]
fn assert_text_cases(cases: &[(&str, &[&str], &[&str])]) {
    let sandbox = Sandbox::new();
    for (pattern, stopped, passed) in cases {
        let output = import(&sandbox, &format!("action: block\nevent: file\npattern: {pattern}"));
        for (texts, expected) in [(stopped, "deny"), (passed, "pass")] {
            for text in *texts {
                assert_eq!(decision(&sandbox, &format!("a <- {text}")), expected, "{text}\n{}", output.stdout);
            }
        }
    }
}

#[test]
fn other_tools_go_by_our_names() {
    let sandbox = Sandbox::new();
    let decide = |tool: &str, input: Value| sandbox.tool(&[], tool, input).decision().to_owned();
    import(
        &sandbox,
        &format!("action: block\ntool_matcher: Task|Unheard\n{}", conditions("all", &[("prompt", "contains", "all")])),
    );
    assert_eq!(
        [decide("Task", json!({ "prompt": "do all" })), decide("Task", json!({ "prompt": "one" }))],
        ["deny", "pass"]
    );

    import(&sandbox, "action: block\nevent: all\ntool_matcher: mcp__db-*__drop|mcp__(a|b)__put");
    let names = ["mcp__db-prod__drop", "mcp__b__put", "mcp__db-prod__list", "mcp__c__put"];
    assert_eq!(names.map(|name| decide(name, json!({}))), ["deny", "deny", "pass", "pass"]);

    import(&sandbox, &format!("action: block\n{}", conditions("all", &[("file_path", "contains", "vault/")])));
    assert_eq!(decide("Read", json!({ "file_path": sandbox.write("repo/vault/key", "a") })), "deny");
}

#[test]
fn stop_rules_become_gates_that_can_be_met() {
    let sandbox = Sandbox::new();
    sandbox.configure("judge = 'off'");
    let session = || Session::new(&sandbox, "Fix it");
    import(
        &sandbox,
        &format!("action: block\n{}", conditions("stop", &[("transcript", "not_contains", "npm test|pytest")])),
    );
    session().let_through("Nothing to change.");
    assert_has(&session().edit("src/app.py").pushed("Done."), "The **message**.");
    session().edit("src/app.py").ran("pytest -q", "").let_through("Done.");

    let pattern =
        [("transcript", "regex_match", r"tool\s+start"), ("transcript", "not_regex_match", r"tool\s+(stop|end)")];
    import(&sandbox, &format!("action: block\n{}", conditions("stop", &pattern)));
    assert_has(&session().ran("tool start", "").pushed("Done."), "hookify.sample");
    session().ran("tool start", "").ran("tool end", "").let_through("Done.");

    let lacking = [("transcript", "regex_match", r#"^(?![\s\S]*"command":\s*"[^"]*tool verify)"#)];
    import(&sandbox, &format!("action: block\n{}", conditions("stop", &lacking)));
    assert_has(&session().edit("src/app.py").pushed("Done."), "hookify.sample");
    session().edit("src/app.py").ran("tool verify", "").let_through("Done.");

    import(&sandbox, "event: stop\naction: block\npattern: should (work|pass)");
    assert_has(&session().pushed("It should work."), "hookify.sample");
    session().let_through("It works.");
}

#[test]
fn prompts_and_checklists_become_notes_and_a_call_that_waits_for_another_a_gate() {
    let sandbox = Sandbox::new();
    let note = |header: &str| pack(&import(&sandbox, header))["note"][0].clone();
    let expected = json!({ "id": "hookify.sample", "prompt": "re:(?i)invoice", "say": "The **message**." });
    assert_eq!(note("event: prompt\npattern: invoice"), expected);
    assert_eq!(note(&conditions("all", &[("user_prompt", "regex_match", "invoice")])), expected);
    let checklist = json!({ "id": "hookify.sample", "say": "Before you end a turn:\n\nThe **message**." });
    assert_eq!(note("event: stop\naction: block\npattern: .*"), checklist);

    let header = conditions("bash", &[("command", "contains", "git push"), ("transcript", "not_contains", "npm test")]);
    let gate = &pack(&import(&sandbox, &header))["gate"][0];
    assert_eq!((&gate["before"]["line"], &gate["run"]), (&json!("re:git push"), &json!("npm test")));
}

#[test]
fn a_rule_that_is_off_is_kept_as_a_comment() {
    let sandbox = Sandbox::new();
    for value in ["false", "\"False\"", "false # too noisy", "no"] {
        let output = import(&sandbox, &format!("enabled: {value}\nevent: bash\naction: block\npattern: tool"));
        assert_has(&output.stderr, "switched off");
        assert_has(&output.stdout, "# line = \"re:(?i)tool\"");
        assert_eq!(decision(&sandbox, "tool"), "pass");
    }
}

#[test]
fn a_file_gives_the_same_rule_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let clean = "---\nevent: bash\npattern: caf\u{e9}\n---\nOne\n\nTwo\n";
    let imported = |bytes: &[u8]| import_paths(&sandbox, &[&sandbox.write(FILE, bytes)]);
    let expected = imported(clean.as_bytes()).stdout;
    assert_has(&expected, "[[rule]]");
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(imported(&utf16).stdout, expected);
    for text in [
        format!("\u{feff}{clean}"),
        format!("\n{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace("--\n", "-- \t\r"),
    ] {
        assert_eq!(imported(text.as_bytes()).stdout, expected, "{text:?}");
    }
    assert_has(&imported(b"---\npattern: caf\xe9\n---\n").stderr, "line 2: not valid UTF-8");
}

#[test]
fn the_users_text_stays_text() {
    let sandbox = Sandbox::new();
    let message = "a ''' b \"\"\" \\n \u{1b}[2J\u{202e}\u{9b}\n[[check]]\nrun = 'touch x'\n---\n\tend\\";
    let path = sandbox.write(
        "repo/hookify.a\n[[note]]\u{1b}.md",
        format!("---\nname: \"]]\"\nevent: bash\npattern: a'\u{202e}\"b\n---\n{message}"),
    );
    let output = import_paths(&sandbox, &[&path]);
    let rule = json!({ "id": "hookify.unnamed", "level": "warn", "reason": message, "tool": "shell", "line": "re:(?i)a'\u{202e}\"b" });
    assert_eq!(pack(&output), json!({ "version": 1, "description": "Imported from hookify", "rule": [rule] }));
    assert!(!format!("{}{}", output.stdout, output.stderr).contains(['\u{1b}', '\u{202e}', '\u{9b}']));
}

#[test]
fn a_folder_gives_all_that_can_be_imported_and_names_the_rest() {
    let sandbox = Sandbox::new();
    let files = [
        ("hookify.a.local.md", "---\nname: same\nevent: bash\npattern: one\n---\n"),
        ("examples/b.md", "---\nname: same\nevent: bash\npattern: two\n---\n"),
        ("commands/review.md", "---\ndescription: Review\n---\n"),
        ("hookify.empty.local.md", "---\nevent: bash\naction: block\n---\n"),
        ("hookify.event.local.md", "---\nevent: sunrise\npattern: a\n---\n"),
        ("hookify.field.local.md", "---\nevent: file\nconditions:\n  - field: mood\n    pattern: a\n---\n"),
        ("hookify.look.local.md", "---\nevent: bash\npattern: (a(?!b)c)+d\n---\n"),
        ("hookify.prose.local.md", "Never do that."),
        ("hookify.range.local.md", "---\nevent: bash\npattern: '[z-a]'\n---\n"),
    ];
    for (name, text) in files {
        sandbox.write(&format!("repo/.claude/{name}"), text);
    }
    let output = import_paths(&sandbox, &[".", "src", "missing.md"]);
    let ids: Vec<_> = pack(&output)["rule"].as_array().unwrap().iter().map(|rule| rule["id"].clone()).collect();
    assert_eq!((output.code, ids), (1, vec![json!("hookify.same"), json!("hookify.same-2")]));
    let causes = [
        "no pattern",
        "`sunrise`",
        "repeats a group",
        "with a header",
        "range",
        "src: no hookify file",
        "missing.md: No such",
    ];
    for cause in causes.into_iter().chain(["`mood`", "imported 2 of 10 files"]) {
        assert_has(&output.stderr, cause);
    }
}

#[test]
fn no_jumble_of_a_pattern_breaks_the_pack() {
    let sandbox = Sandbox::new();
    let pieces: Vec<_> =
        r#"a é \ \\ ( ) [ ] { } | * + ? ^ $ . - , 1 \1 (?! (?= (?<! (?<= (?: (?i) (?x) \N{ \x \u [: :] # ' ""#
            .split(' ')
            .collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for number in 0..400 {
        let pattern: String = (0..rng.usize(1..12)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let event = ["bash", "file", "stop", "prompt"][number % 4];
        sandbox.write(
            &format!("repo/all/hookify.{number}.md"),
            format!("---\nevent: {event}\npattern: {pattern}\n---\n{number}"),
        );
    }
    let output = import_paths(&sandbox, &["all"]);
    assert_has(&output.stderr, " of 400 files");
    assert!(output.stdout.matches("\nid = ").count() > 200, "{}", output.stderr);
}
