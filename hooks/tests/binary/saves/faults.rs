use std::fs;
use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use super::STORE;
use crate::sandbox::{BINARY, Sandbox, assert_has};

fn event(sandbox: &Sandbox, command: &str) -> String {
    json!({ "session_id": "s1", "cwd": sandbox.folder, "tool_name": "Bash", "tool_input": { "command": command } })
        .to_string()
}

#[test]
fn if_saving_fails_only_what_needed_the_copy_is_stopped() {
    let sandbox = Sandbox::new();
    sandbox.prompt("Go on.");
    sandbox.act("echo x > try.py", "pass");
    sandbox.shell(&format!("rm -r ~/{STORE}/content; touch ~/{STORE}/content"));
    assert_has(sandbox.act("git clean -f", "deny").reason(), "try.py");
    assert_has(sandbox.act("rm try.py", "pass").for_user(), "could be saved");
    assert_has(&sandbox.run(&["doctor"]).stdout, "could be saved");
}

#[test]
fn a_full_disk_leaves_no_half_of_a_file() {
    let sandbox = Sandbox::new();
    sandbox.shell("head -c 100000 /dev/urandom > big.bin");
    sandbox.write("event", event(&sandbox, "rm big.bin"));
    assert_has(&sandbox.shell(&format!("ulimit -f 50; {BINARY} hook < ~/event")), "could be saved");
    assert_eq!((sandbox.saves().len(), sandbox.stored("content").len()), (0, 0));
}

#[test]
fn after_a_kill_or_a_race_every_listed_save_is_whole() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkdir data; echo data >> .git/info/exclude; for n in $(seq 100); do head -c 20000 /dev/urandom > data/$n; done");
    let start = || {
        let mut child =
            sandbox.command(BINARY).arg("hook").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(event(&sandbox, "rm -rf data").as_bytes()).unwrap();
        child
    };
    for milliseconds in (0..60).step_by(5) {
        let mut child = start();
        std::thread::sleep(Duration::from_millis(milliseconds));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let racing: Vec<_> = (0..4).map(|_| start()).collect();
    racing.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
    let saves = sandbox.saves();
    assert!(saves.len() >= 4);
    for id in saves.iter().map(|save| save["id"].as_str().unwrap()) {
        sandbox.undo(&[id, "--to", &format!("../{id}")]);
        sandbox.shell(&format!("diff -r data ../{id}/data"));
    }
}

#[test]
fn damage_is_reported_and_never_restored_and_the_next_save_mends_it() {
    let sandbox = Sandbox::new();
    sandbox.shell("echo one > a; echo two > b");
    sandbox.act("rm a b", "pass");
    let copy = sandbox.stored("content").into_iter().find(|path| fs::read(path).unwrap() == b"one\n").unwrap();
    fs::write(&copy, "eno\n").unwrap();
    assert_has(&sandbox.run(&["undo", "--dry-run"]).stdout, "a (its copy is damaged)");
    let output = sandbox.run(&["undo"]);
    assert_eq!((output.code, sandbox.shell("git status --short")), (1, "?? b\n".to_owned()));
    assert_has(&output.stderr, "a: its copy is damaged");

    sandbox.shell("echo one > a");
    sandbox.act("rm a", "pass");
    assert_eq!(fs::read(&copy).unwrap(), b"one\n");
    let id = sandbox.saves()[0]["id"].as_str().unwrap().to_owned();
    sandbox.shell(&format!("sed -i s,repo/a,repo/c, ~/{STORE}/records/{id}*"));
    for arguments in [&["undo", &id], &["undo", "--list"]] {
        assert_has(&sandbox.run(arguments).stderr, &format!("save {id} is damaged"));
    }
    assert!(!sandbox.folder.join("c").exists());
}

#[test]
fn a_prune_takes_what_is_old_or_does_not_fit_and_the_content_that_only_that_needed() {
    let sandbox = Sandbox::new();
    for name in ["old", "large", "new"] {
        sandbox.shell(&format!("echo {name} > {name}; echo shared > also"));
        sandbox.act(&format!("rm {name} also"), "pass");
    }
    let causes = || sandbox.saves().iter().map(|save| save["cause"].to_string()).collect::<String>();
    let prune = |script: &str| {
        sandbox.shell(&format!("cd ~/{STORE}; {script}; touch -d '1 hour ago' content/*; {BINARY} upkeep"))
    };
    prune("touch -d '15 days ago' $(grep -l 'rm old' records/*)");
    assert_eq!((causes(), sandbox.stored("content").len()), (r#""rm new also""rm large also""#.to_owned(), 3));
    prune("truncate -s 3G $(grep -lx large content/*)");
    assert_eq!((causes(), sandbox.stored("content").len()), (r#""rm new also""#.to_owned(), 2));
    sandbox.undo(&[]);
    assert_eq!(sandbox.shell("cat new also"), "new\nshared\n");
}

#[test]
fn a_save_starts_a_prune_once_one_is_due() {
    let sandbox = Sandbox::dirty();
    sandbox.bash("rm notes.txt");
    sandbox.shell(&format!("touch -d '15 days ago' ~/{STORE}/pruned ~/{STORE}/records/*"));
    sandbox.bash("rm src/util.py");
    let mut polls = (0..600).inspect(|_| std::thread::sleep(Duration::from_millis(100)));
    assert!(polls.any(|_| sandbox.saves().len() == 1));
}

#[test]
fn a_record_of_version_1_is_read_and_one_of_a_later_version_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.shell(&format!(
        r#"mkdir -p ~/{STORE}/records ~/{STORE}/content
           put() {{ cat > ~/draft; name=$(sha256sum < ~/draft | cut -c-64); mv ~/draft ~/{STORE}/$1/$name; echo $name; }}
           content=$(echo old | put content); unknown=$(echo newer | put content); touch -d yesterday ~/{STORE}/content/*
           echo '{{"v":2}}' | put records
           put records << END
{{"v":1,"time":"2026-01-01T00:00:00Z","kind":"save","session":"s","folder":"$PWD","cause":"rm a",
 "files":[{{"path":"$PWD/a","mode":416,"size":4,"content":{{"bytes":"$content"}},"role":"work"}}]}}
END"#
    ));
    assert_eq!(sandbox.run(&["upkeep"]).code, 0);
    assert_has(&sandbox.run(&["undo"]).stderr, "from a newer checkrein");
    assert_eq!((sandbox.shell("stat -c %a a; cat a"), sandbox.stored("content").len()), ("640\nold\n".to_owned(), 2));
}
