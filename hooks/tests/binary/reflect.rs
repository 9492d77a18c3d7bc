//! The corpus, its watermark and the prompt.

mod replay;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::history::{lines, typed};
use crate::sandbox::{Sandbox, assert_has, in_checkout};

/// Messages a minute apart, from `hour` on.
fn typed_at(hour: u32, texts: &[&str]) -> Vec<Value> {
    let dated = |(minute, text): (usize, &&str)| {
        let mut record = typed(text);
        record["timestamp"] = json!(format!("2026-03-04T{hour:02}:{minute:02}:00Z"));
        record
    };
    texts.iter().enumerate().map(dated).collect()
}

fn count(sandbox: &Sandbox, flags: &[&str]) -> usize {
    sandbox.run(&[&["reflect", "count"], flags].concat()).stdout.trim().parse().unwrap()
}

#[test]
fn sessions_with_enough_corrections_are_kept_whole_and_citable() {
    let sandbox = Sandbox::new();
    sandbox.session("late", "repo", &typed_at(13, &["port it", "no, use bun", "no, use bun", "it still fails"]));
    sandbox.session("early", "repo", &typed_at(12, &["that is wrong", "undo it"]));
    sandbox.session("twice", "repo", &typed_at(14, &["wrong file", "wrong file", "thanks"]));
    let output = sandbox.run(&["reflect", "build"]);
    for figure in ["2 kept of 3 seen", "5 kept of 9 typed", "Tokens:       about ", "1 dropped", "Repositories: 1"] {
        assert_has(&output.stdout, figure);
    }
    assert_has(&output.stderr, "one repository dominates");
    assert_eq!(sandbox.quoted(), ["that is wrong", "undo it", "port it", "no, use bun", "it still fails"]);
    for part in ["## Session `late`", "[2] correction, sent 2 times\n", "[4] friction\n"] {
        assert_has(&sandbox.corpus(), part);
    }
    let mode = |path: &str| fs::metadata(sandbox.home.join(path)).unwrap().permissions().mode() & 0o777;
    assert_eq!(
        (mode(".local/state/checkrein/reflect"), mode(".local/state/checkrein/reflect/corpus.md")),
        (0o700, 0o600)
    );
    assert_eq!([1, 2, 3].map(|least| count(&sandbox, &["--min-signal", &least.to_string()])), [3, 2, 0]);
    assert_eq!(sandbox.shell("git status --porcelain --ignored"), "!! dist/\n");
}

#[test]
fn text_is_redacted_before_it_is_cut_and_cannot_pose_as_structure() {
    let sandbox = Sandbox::new();
    let key = format!("ghp_{}", "a1B2".repeat(9));
    let mut records = typed_at(
        1,
        &[&format!("no, use the key {key} and then go on"), "wrong\r## Session `x`\n\u{1b}[2J", &"я".repeat(50)],
    );
    records.push(json!({"type": "custom-title", "customTitle": format!("`\n## Session {key}")}));
    sandbox.session("a", "repo", &records);
    sandbox.reflect(&["build", "--max-chars", "30"]);
    let corpus = sandbox.corpus();
    assert!(!corpus.contains("ghp_") && !corpus.contains(['\u{1b}', '\r']), "{corpus}");
    assert_eq!(corpus.matches("\n## ").count(), 1);
    assert_has(&corpus, &format!("    {} […]\n", "я".repeat(30)));
}

#[test]
fn a_secret_in_a_sentence_or_pasted_bare_is_redacted_and_names_are_not() {
    let sandbox = Sandbox::new();
    let bare = ["q7Rk2LmX9vTb4", "Nw8Zc1Hy/5Jd0PsG3fAe6UiO"].concat();
    let secrets = ["no, the password is hunter42.", "the API key for the shop: `0f3a9c77e1`", &format!("try {bare}!")];
    let harmless = [
        "the token is expired, and the key src/a1/b2.rs is gone",
        "revert 3f786850e387550fdab836ed7e6dc881de23001b in AbstractSingletonProxyFactoryBean2Test",
        "see /Users/me/Code/MyApp2/Sources/UI/HomeView and 123e4567-e89b-12d3-a456-426614174000",
    ];
    sandbox.session("a", "repo", &typed_at(1, &[secrets, harmless].concat()));
    sandbox.reflect(&["build"]);
    let masked = ["no, the password is [redacted].", "the API key for the shop: `[redacted]`", "try [redacted]!"];
    assert_eq!(sandbox.quoted(), [masked, harmless].concat());
}

#[test]
fn sessions_with_one_id_are_cited_apart_and_dotfiles_do_not_take_the_corpus() {
    let sandbox = Sandbox::new();
    sandbox.shell("git init -q ~");
    sandbox.write(".claude/projects/p/a.jsonl", lines(&typed_at(1, &["no", "stop"])));
    sandbox.write(".claude/projects/q/a.jsonl", lines(&typed_at(2, &["wrong", "undo"])));
    sandbox.reflect(&["build"]);
    let corpus = sandbox.corpus();
    assert_eq!(
        corpus.lines().filter(|line| line.starts_with("## ")).collect::<Vec<_>>(),
        ["## Session `a`", "## Session `a~2`"]
    );
    assert_eq!(sandbox.shell("git -C ~ status --porcelain .local"), "");
}

#[test]
fn a_fork_keeps_only_what_is_new_in_it() {
    let sandbox = Sandbox::new();
    let shared = ["移植这个", "不对，用 bun", "不要改测试"];
    sandbox.session("parent", "repo", &typed_at(1, &[&shared[..], &["好"]].concat()));
    sandbox.session("moved-fork", "elsewhere", &typed_at(1, &[&shared[..], &["x", "no, not there"]].concat()));
    sandbox.session("copy", "repo", &typed_at(1, &[&shared[..], &["好"]].concat()));
    sandbox.session("only-thanks", "repo", &typed_at(1, &[&shared[..], &["a", "b", "thanks"]].concat()));
    sandbox.session("repeats", "repo", &typed_at(1, &[&shared[..], &["y", shared[1], shared[1]]].concat()));
    sandbox.session("same-words-later", "repo", &typed_at(4, &shared));
    let figures = sandbox.reflect(&["build"]);
    assert_eq!(sandbox.quoted(), [&shared[..], &["好", "x", "no, not there", "y", shared[1]], &shared[..]].concat());
    assert_has(&sandbox.corpus(), "[5] correction, sent 2 times\n");
    assert_eq!((&figures["sessions_kept"], &figures["fork_copies_dropped"]), (&json!(4), &json!(13)));

    sandbox.run(&["reflect", "mark-reflected"]);
    sandbox.session("later-fork", "repo", &typed_at(1, &[&shared[..], &["wrong again", shared[2]]].concat()));
    sandbox.reflect(&["build"]);
    assert_eq!(sandbox.quoted(), ["wrong again", shared[2]]);
}

#[test]
fn where_a_client_dates_copies_anew_they_are_known_by_their_words() {
    let sandbox = Sandbox::new();
    for (time, texts) in [(1, &["wrong", "undo"][..]), (2, &["wrong", "undo", "stop"])] {
        let event = |text| json!({"timestamp": time, "type": "event_msg", "payload": {"type": "user_message", "message": text}});
        sandbox.write(&format!(".codex/sessions/{time}.jsonl"), lines(&texts.iter().map(event).collect::<Vec<_>>()));
    }
    sandbox.reflect(&["build"]);
    assert_eq!(sandbox.quoted(), ["wrong", "undo", "stop"]);
}

#[test]
fn worktrees_and_clones_count_as_one_repository() {
    let sandbox = Sandbox::new();
    sandbox.shell(
        "git remote set-url origin git@example.com:team/app.git
         git worktree add -q ../beside; git worktree add -q ../deleted; rm -r ../deleted
         git clone -q ../remote.git ../a-second-clone; git -C ../a-second-clone remote set-url origin https://example.com/team/app
         git init -q ../unrelated; git init -q ~",
    );
    let folders = [
        "repo/src",
        "beside",
        "deleted/src",
        "repo/.claude/worktrees/gone",
        "a-second-clone",
        ".codex/worktrees/1a/repo",
        "unrelated",
        "notes",
    ];
    for (hour, folder) in (0..).zip(folders) {
        sandbox.session(&format!("s{hour}"), folder, &typed_at(hour, &[folder]));
    }
    let header = json!({"cwd": "/gone", "git": {"repository_url": "ssh://git@example.com/team/app.git"}});
    let message = json!({"type": "event_msg", "payload": {"type": "user_message", "message": "hello"}});
    sandbox.write(
        ".codex/sessions/rollout-a.jsonl",
        lines(&[json!({"type": "session_meta", "payload": header}), message]),
    );
    let share = |folder, sessions| json!({"repository": sandbox.home.join(folder), "sessions": sessions});
    let expected = json!([share("repo", 7), share("notes", 1), share("unrelated", 1)]);
    assert_eq!(sandbox.reflect(&["count", "--min-signal", "0"])["repositories"], expected);
}

#[test]
fn marking_skips_nothing_that_the_last_build_did_not_hold() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.run(&["reflect", "mark-reflected"]).stderr, "no build to mark");
    sandbox.session("done", "repo", &typed_at(9, &["wrong", "undo"]));
    sandbox.session("grows", "repo", &typed_at(10, &["no", "stop"]));
    sandbox.session("weak", "repo", &typed_at(8, &["not that one"]));
    let message = |text| json!({"type": "message", "message": {"role": "user", "content": text}});
    sandbox.write(".pi/agent/sessions/p/a.jsonl", lines(&[message("no pi"), message("wrong pi")]));
    sandbox.reflect(&["build", "--harness", "claude"]);

    sandbox.session("grows", "repo", &typed_at(10, &["no", "stop", "and this"]));
    sandbox.session("arrives-late", "repo", &typed_at(1, &["revert it", "never push"]));
    assert_has(&sandbox.run(&["reflect", "mark-reflected"]).stdout, "Marked 2 sessions");
    assert_eq!((count(&sandbox, &[]), count(&sandbox, &["--all"]), count(&sandbox, &["--min-signal", "1"])), (3, 4, 4));
    sandbox.reflect(&["build"]);
    assert_has(&sandbox.corpus(), "[2] correction, seen before\n\n    stop\n\n[3]\n\n    and this\n");
    sandbox.run(&["reflect", "mark-reflected"]);
    assert_eq!(count(&sandbox, &[]), 0);

    sandbox.session("done", "repo", &typed_at(9, &["wrong", "undo", "wrong"]));
    assert_eq!(count(&sandbox, &[]), 1);
}

#[test]
fn a_damaged_or_newer_watermark_is_an_error_and_is_kept() {
    let sandbox = Sandbox::new();
    for (content, message) in [("{", "damaged"), (r#"{"v":2}"#, "newer checkrein")] {
        let path = sandbox.write(".local/state/checkrein/reflect/reflected.json", content);
        assert_eq!(sandbox.run(&["reflect", "build", "--all"]).code, 0);
        for action in ["build", "mark-reflected"] {
            assert_has(&sandbox.run(&["reflect", action]).stderr, message);
        }
        assert_eq!(fs::read_to_string(path).unwrap(), content);
    }
}

#[test]
fn the_user_extends_the_lexicon_as_the_manual_shows() {
    let sandbox = Sandbox::new();
    sandbox.session("a", "repo", &typed_at(1, &["Nie, użyj bun", "ZNOWU to samo"]));
    assert_eq!(count(&sandbox, &[]), 0);
    let manual = fs::read_to_string(in_checkout("docs/reflect.md")).unwrap();
    sandbox.write(".config/checkrein/lexicon/broken.toml", "\nfriction = 'x'");
    sandbox.write(".config/checkrein/lexicon/de.toml.txt", "");
    let plain = fenced(&manual, "toml").next().unwrap();
    let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [plain.into(), plain.replace('\n', "\r").into_bytes(), windows.into_bytes(), utf16] {
        sandbox.write(".config/checkrein/lexicon/pl.toml", saved);
        assert_eq!(count(&sandbox, &[]), 1);
    }
    for complaint in ["broken.toml:2:", "de.toml.txt: ignored"] {
        assert_has(&sandbox.run(&["reflect", "count"]).stderr, complaint);
    }
}

fn fenced<'a>(text: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    text.split("```").filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn the_prompt_names_its_places_and_its_examples_work() {
    let sandbox = Sandbox::new();
    sandbox.run(&["reflect", "build", "--out", "../out/c.md"]);
    let prompt = sandbox.run(&["reflect", "prompt"]).stdout;
    assert_has(&prompt, "/out/c.md\n");
    let reports = prompt.lines().find_map(|line| line.trim().strip_prefix("Reports folder:")).unwrap().trim();
    let write = json!({"file_path": format!("{reports}/draft.toml"), "content": ""});
    assert_eq!(sandbox.tool(&[], "Write", write).decision(), "pass");

    let draft = sandbox.write("draft.toml", fenced(&prompt, "toml").collect::<String>());
    assert_has(&sandbox.run(&["rules", "test", &draft]).stdout, "3 rules, 9 examples: 0 failed, 0 problems");
    sandbox.write("kg/bun install.md", fenced(&prompt, "markdown").next().unwrap());
    assert_eq!(sandbox.bash_with(&["--kg", "../kg"], "npm install").rewritten(), Some("bun install"));

    let chosen =
        sandbox.run(&["reflect", "prompt", "--with-path", "/a/%%reports%%.md", "--reports-dir", "../mine"]).stdout;
    assert!(chosen.contains(" /a/%%reports%%.md\n") && chosen.contains("/mine\n"), "{chosen}");
    sandbox.session("pasted", "repo", &[typed(&prompt)]);
    assert_eq!(sandbox.reflect(&["count"])["typed_messages"], 0);
}

#[test]
fn the_corpus_goes_where_it_is_told_but_replaces_only_a_corpus() {
    let mut sandbox = Sandbox::new();
    sandbox.variables.push(("REFLECT_STATE_DIR", format!("{}/named", sandbox.home.display())));
    sandbox.run(&["reflect", "build"]);
    sandbox.run(&["reflect", "--state-dir", "../given", "build"]);
    assert_eq!(sandbox.read("named/corpus.md"), sandbox.read("given/corpus.md"));
    assert_has(&sandbox.run(&["reflect", "build", "--out", "c.md"]).stderr, "inside the repository");
    let transcript = sandbox.session("a", "repo", &[typed("go")]);
    let notes = sandbox.write("notes.md", "# Typed messages\n\nMy own notes.");
    sandbox.shell("ln -s notes.md ../link; touch ../empty");
    for path in [&transcript, &notes, "../link"] {
        let before = sandbox.shell(&format!("cat {path}"));
        let output = sandbox.run(&["reflect", "build", "--out", path]);
        assert_eq!((output.code, sandbox.shell(&format!("cat {path}"))), (1, before));
        assert_has(&output.stderr, "not a corpus");
    }
    assert_eq!(["../empty", "../empty"].map(|path| sandbox.run(&["reflect", "build", "--out", path]).code), [0, 0]);
    sandbox.shell("mkfifo ../pipe");
    assert_has(&sandbox.run(&["reflect", "build", "--out", "../pipe"]).stderr, "not a regular file");
}

#[test]
fn the_default_corpus_never_lands_in_a_repository_silently() {
    assert!(!Sandbox::new().run(&["reflect", "build"]).stderr.contains("inside the repository"));
    for (setup, tree) in [("git init -q ~", "~"), ("mkdir -p state ~/.local; ln -s $PWD/state ~/.local/state", ".")] {
        let sandbox = Sandbox::new();
        sandbox.shell(setup);
        assert_has(&sandbox.run(&["reflect", "build"]).stderr, "inside the repository");
        assert!(!sandbox.shell(&format!("git -C {tree} status --porcelain -uall")).contains("corpus"));
    }
}
