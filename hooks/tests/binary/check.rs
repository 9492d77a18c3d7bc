//! `checkrein check`

use serde_json::{Value, json};

use crate::sandbox::{BINARY, Sandbox, assert_has, in_checkout};

const RULES: &str = r#"
[[rule]]
id = "no-print"
reason = "Use the logger."
path = "*.py"
adds = "print("

[[rule]]
id = "keep-tests"
removes = "def test_"

[[rule]]
id = "frozen"
level = "ask"
path = "docs/**"

[[rule]]
id = "todo"
level = "warn"
adds = "TODO"

[[rule]]
id = "no-wip"
program = "git"
subcommand = "commit"
subject = "WIP*"
"#;

/// With the rules committed and pushed.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("repo/.checkrein/rules/team.toml", RULES);
    sandbox.shell("{ echo 'def test_a(): print(1)'; seq 20; } > old.py; git add .; git commit -qm rules; git push -q");
    sandbox
}

/// The exit status, and each finding as `rule file:line`.
fn findings(sandbox: &Sandbox, what: &str) -> (i32, Vec<String>) {
    let output = sandbox.run(&["check", "--json", what]);
    assert_eq!(output.stderr, "");
    let brief = |line: &str| {
        let finding: Value = serde_json::from_str(line).unwrap();
        let [rule, file] = ["rule", "file"].map(|key| finding[key].as_str().unwrap_or("").to_owned());
        format!("{rule} {file}{}", finding["line"].as_u64().map_or(String::new(), |line| format!(":{line}")))
    };
    (output.code, output.stdout.lines().map(brief).collect())
}

#[track_caller]
fn assert_finds(sandbox: &Sandbox, what: &str, code: i32, expected: &[&str]) {
    assert_eq!(findings(sandbox, what), (code, expected.iter().map(|it| it.to_string()).collect()));
}

#[test]
fn each_commit_of_the_range_is_held_to_the_path_content_and_message_rules() {
    let mut sandbox = project();
    assert_finds(&sandbox, "origin/main..HEAD", 0, &[]);
    sandbox.shell("save src/app.py 'print(1)'; git rm -q docs/guide.md; git commit -qm gone; git commit -qm 'WIP x' --allow-empty");
    sandbox.shell("echo 'print(2)' >> src/util.py");
    sandbox.folder.push("src");
    for range in ["origin/main..HEAD", "origin/main..", "origin/main...main"] {
        assert_finds(&sandbox, range, 1, &["no-print src/app.py:31", "frozen docs/guide.md", "no-wip "]);
    }
    let id = sandbox.shell("git rev-parse HEAD~2");
    let text = format!("src/app.py:31: deny no-print: Use the logger. (commit {})\n", &id[..10]);
    assert_eq!(sandbox.run(&["check", "HEAD~3..HEAD~2"]).stdout, text + "Checked 1 commit: 1 finding, 0 warnings\n");
    let expected = json!({
        "rule": "no-print", "level": "deny", "commit": id.trim(), "file": "src/app.py", "line": 31,
        "reason": "Use the logger.", "instead": "",
    });
    assert_eq!(sandbox.run(&["check", "HEAD~3..HEAD~2", "--json"]).stdout, format!("{expected}\n"));
}

#[test]
fn staged_means_the_index_and_a_warning_does_not_fail() {
    let sandbox = project();
    sandbox.shell("echo TODO >> src/app.py; git add .; echo 'print(1)' >> src/app.py; echo a > docs/new.md");
    assert_finds(&sandbox, "--staged", 0, &["todo src/app.py:31"]);
    sandbox.shell("git reset -q; echo 'print(1)' > src/util.py; git add src/util.py; echo clean > src/util.py");
    assert_finds(&sandbox, "--staged", 1, &["no-print src/util.py:1"]);
}

#[test]
fn the_first_commit_is_checked_before_and_after_it_is_made() {
    let sandbox = project();
    sandbox.shell("git checkout -q --orphan fresh; git rm -rq --cached docs .checkrein");
    assert_finds(&sandbox, "--staged", 1, &["no-print old.py:1"]);
    sandbox.shell("git commit -qm first");
    assert_finds(&sandbox, "main..fresh", 1, &["no-print old.py:1"]);
}

#[test]
fn a_moved_file_counts_by_its_paths_and_not_by_its_old_lines() {
    let sandbox = project();
    sandbox.shell("git mv old.py src/moved.py");
    assert_finds(&sandbox, "--staged", 0, &[]);
    sandbox.shell("echo 'print(2)' >> src/moved.py; git mv docs/guide.md guide.md; git add .");
    assert_finds(&sandbox, "--staged", 1, &["frozen docs/guide.md", "no-print src/moved.py:22"]);
}

#[test]
fn a_merge_answers_only_for_what_it_adds_itself() {
    let sandbox = project();
    sandbox.shell(
        "git switch -qc topic; sed -i 1s/^/a/ src/app.py; git commit -qam topic
         git switch -q main; save src/app.py 'print(1)'; save docs/guide.md; git switch -q topic; git merge -q --no-commit main",
    );
    assert_finds(&sandbox, "--staged", 0, &[]);
    sandbox.shell("echo 'print(2)' > evil.py; git add .");
    assert_finds(&sandbox, "--staged", 1, &["no-print evil.py:1"]);
    sandbox.shell("git commit -qm 'WIP merge'");
    assert_finds(&sandbox, "main..topic", 1, &["no-print evil.py:1"]);
}

#[test]
fn files_of_every_kind_are_read_as_they_were_saved() {
    let sandbox = project();
    let utf16: Vec<u8> = "\u{feff}a\r\nprint(1)\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write("repo/a-utf16.py", utf16);
    sandbox.write("repo/b-latin1.py", b"# caf\xe9\r\n\r\nprint(1)");
    sandbox.write("repo/c-binary.py", b"\0\x01print(");
    sandbox.shell(
        r"ln -s nowhere d-link.py; echo 'print(1)' > $'e-caf\xe9.py'; git add .
          git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),docs/module",
    );
    let found = ["no-print a-utf16.py:2", "no-print b-latin1.py:3", "frozen docs/module", "no-print e-caf\\xe9.py:1"];
    assert_finds(&sandbox, "--staged", 1, &found);

    sandbox.shell("git reset -q; seq 3000000 > docs/huge.txt; echo 'print(1)' > z.py; git add docs z.py");
    let output = sandbox.run(&["check", "--staged"]);
    assert_has(&output.stderr, "docs/huge.txt: over 16 MiB");
    assert_has(&output.stdout, "2 findings");
}

#[test]
fn names_and_reasons_stay_text_in_annotations_and_at_a_terminal() {
    let mut sandbox = project();
    sandbox.write(
        "repo/.checkrein/rules/team.toml",
        "[[rule]]\nid = 'a:b'\nadds = 'x'\nreason = \"100%\\r\\n::stop-commands::t\"",
    );
    sandbox.write("repo/a,b:%\n::error::\u{1b}[2J", "\nx");
    sandbox.shell("git add a,*");
    let text = sandbox.run(&["check", "--staged"]).stdout;
    assert_eq!(text.lines().next(), Some("a,b:%\\n::error::\\u{1b}[2J:2: deny a:b: 100% ::stop-commands::t"));

    sandbox.variables.push(("GITHUB_ACTIONS", "true".to_owned()));
    let annotation = "::error file=a%2Cb%3A%25%0A%3A%3Aerror%3A%3A\\u001b[2J,line=2,title=checkrein a%3Ab::100%25%0D%0A::stop-commands::t";
    let output = sandbox.run(&["check", "--staged"]);
    assert_eq!((output.code, output.stdout.lines().next(), output.stdout.lines().count()), (1, Some(annotation), 2));
    assert_eq!(sandbox.run(&["check", "--staged", "--format", "text"]).stdout, text);
}

#[test]
fn a_projects_graphs_apply_to_messages_in_a_clone_that_was_never_trusted() {
    let sandbox = project();
    sandbox.write("repo/.checkrein/config.toml", "kg = ['attribution']");
    sandbox.write("repo/.checkrein/kg/allowlist.md", "synonyms:: whitelist\nscope:: text");
    sandbox.shell("git commit -q --allow-empty -m 'Fix the whitelist' -m 'Keep `whitelist`' -m 'Co-Authored-By: Claude <noreply@anthropic.com>'");
    assert_finds(&sandbox, "HEAD~..HEAD", 1, &["kg :1", "kg :5"]);
    let text = sandbox.run(&["check", "HEAD~..HEAD"]).stdout;
    assert_has(&text, "Write \"Fix the allowlist\".");
    assert_has(&text, "Leave the line out.");
}

#[test]
fn the_rules_of_a_subfolder_apply_to_its_own_files() {
    let sandbox = project();
    sandbox.write("repo/src/.checkrein/rules/inner.toml", "[[rule]]\nid = 'inner'\nadds = 'secret'");
    sandbox.shell("echo 'print(secret)' | tee a.py src/b.py; git add a.py src/b.py");
    assert_finds(&sandbox, "--staged", 1, &["no-print a.py:1", "no-print src/b.py:1", "inner src/b.py:1"]);
}

#[test]
fn what_cannot_be_checked_never_passes() {
    let mut sandbox = project();
    let assert_fails = |sandbox: &Sandbox, arguments: &[&str], cause: &str| {
        let output = sandbox.run(&[&["check"], arguments].concat());
        assert_eq!(output.code, 2, "{output:?}");
        assert_has(&output.stderr, cause);
    };
    assert_fails(&sandbox, &[], "--staged");
    assert_fails(&sandbox, &["main"], "main..HEAD");
    assert_fails(&sandbox, &["main..--output=x"], "dash");
    assert_fails(&sandbox, &["origin/trunk..HEAD"], "`origin/trunk` names no commit");
    assert_fails(&sandbox, &["--staged", "--kg", "missing"], "does not exist");
    sandbox.write("repo/.checkrein/rules/broken.toml", "[[rule]]\nid = 'a'\nadd = 'x'");
    assert_fails(&sandbox, &["HEAD..HEAD"], "broken.toml:3");

    sandbox.shell(
        "git switch -qc topic; save a; save b; git clone -q --depth 1 --no-single-branch file://$PWD ../shallow",
    );
    sandbox.folder = sandbox.home.join("shallow");
    assert_fails(&sandbox, &["origin/main..HEAD"], "shallow clone");
    sandbox.folder = sandbox.home.clone();
    assert_fails(&sandbox, &["--staged"], "not a git repository");
}

#[test]
fn the_pre_commit_hook_stops_what_git_commit_would_take() {
    let sandbox = project();
    let hooks = std::fs::read_to_string(in_checkout(".pre-commit-hooks.yaml")).unwrap();
    let entry = hooks.split("id: checkrein-check").nth(1).unwrap().lines().find_map(|it| it.strip_prefix("  entry: "));
    sandbox.write_program(
        "repo/.git/hooks/pre-commit",
        &format!("#!/bin/sh\n{}\n", in_checkout(entry.unwrap()).display()),
    );
    sandbox
        .shell(&format!("mkdir ~/bin; ln -s '{BINARY}' ~/bin/; echo 'print(1)' >> src/app.py; echo fine >> README.md"));
    // Each of these gives the hook an index of its own.
    assert_has(&sandbox.try_shell("git commit -am all").stderr, "src/app.py:31: deny no-print");
    sandbox.shell("git add .; git commit -m some README.md");
    assert_eq!(sandbox.shell("git log --format=%s origin/main.."), "some\n");
}

#[test]
fn exceptions_hold_in_a_commit_as_they_do_in_a_call() {
    let sandbox = Sandbox::new();
    let pack = "[[rule]]\nid = 'typed'\nprogram = 'git'\nsubcommand = 'commit'\nunless = { subject = 'fix: *' }\n\
                [[rule]]\nid = 'debug'\nfile = '*.py'\ntext = '*debug*'\nunless = { text = '*allowed*' }";
    sandbox.write(".config/checkrein/rules/team.toml", pack);
    sandbox.shell("echo 'debug # allowed' > a.py; git add .; git commit -qm 'fix: a'");
    assert_eq!(findings(&sandbox, "HEAD~..HEAD"), (0, vec![]));
    sandbox.shell("save b.py debug");
    assert_eq!(findings(&sandbox, "HEAD~..HEAD"), (1, vec!["typed ".to_owned(), "debug b.py:1".to_owned()]));
}
