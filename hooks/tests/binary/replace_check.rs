//! `replace --check`, and `--in-place` with many files.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has};

fn with_terms() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("repo/.checkrein/kg/allowlist.md", "# allowlist\n\nNot whitelist.\n\nsynonyms:: whitelist");
    sandbox.write("repo/.checkrein/kg/use.md", "synonyms:: leverage\naction:: suggest");
    sandbox.write(
        "repo/docs/my guide.md",
        "\u{feff}---\rslug: whitelist\r---\rÉ, a whitelist to leverage\r\r    whitelist\r",
    );
    sandbox.write("repo/.github/a.py", b"def f():\n    # caf\xe9 whitelist\n");
    sandbox
}

#[test]
fn each_term_is_reported_with_its_place() {
    let sandbox = with_terms();
    let utf16: Vec<u8> = "\u{feff}whitelist".encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write("repo/wide.txt", utf16);
    for skipped in ["dist/a.md", "a.log", ".git/a.md"] {
        sandbox.write(&format!("repo/{skipped}"), "whitelist");
    }
    sandbox.write("repo/a.bin", "\0 whitelist");
    let output = sandbox.run(&["replace", "--check"]);
    let expected = ".github/a.py:2:12: `whitelist` -> `allowlist`\ndocs/my guide.md:4:6: `whitelist` -> `allowlist`\n\
                    docs/my guide.md:4:19: `leverage` -> `use` (suggestion)\nwide.txt:1:1: `whitelist` -> `allowlist`\n";
    assert_eq!((output.code, &*output.stdout), (1, expected));
    assert_has(&output.stderr, "4 terms in 3 files");
    let clean = sandbox.run(&["replace", "--check", "src", "README.md"]);
    assert_eq!((clean.code, clean.stdout + &clean.stderr), (0, String::new()));
    let named: Value = serde_json::from_str(&sandbox.run(&["replace", "--check", "--json", "a.log"]).stdout).unwrap();
    let term = json!({ "file": "a.log", "line": 1, "column": 1, "term": "whitelist", "suggestion": "allowlist", "replaces": true });
    assert_eq!(named, term);
}

#[test]
fn a_check_that_cannot_be_made_exits_2() {
    let missing = with_terms().run(&["replace", "--check", "gone", "docs"]);
    assert!(missing.code == 2 && missing.stderr.contains("gone") && missing.stdout.contains("guide"), "{missing:?}");
    let without_graph = Sandbox::new().run(&["replace", "--check", "."]);
    assert!(without_graph.code == 2 && without_graph.stderr.contains("no graph"), "{without_graph:?}");
}

#[test]
fn the_diff_applies_and_does_what_in_place_does() {
    let (patched, in_place) = (with_terms(), with_terms());
    for sandbox in [&patched, &in_place] {
        sandbox.write("repo/docs/my guide.md", "---\r\nslug: whitelist\r\n---\r\nA whitelist to leverage");
    }
    patched
        .shell(&format!("{} replace --check --diff > ../diff || git apply ../diff", env!("CARGO_BIN_EXE_checkrein")));
    let files = [".github/a.py", "gone", "src", "docs/my guide.md"];
    let output = in_place.run(&[&["replace", "--kg", ".checkrein/kg", "--in-place"], &files[..]].concat());
    assert!(
        output.code == 1 && output.stderr.contains("gone") && output.stderr.contains("src is a folder"),
        "{output:?}"
    );
    for sandbox in [&patched, &in_place] {
        assert_eq!(sandbox.read("repo/docs/my guide.md"), "---\r\nslug: whitelist\r\n---\r\nAn allowlist to leverage");
        assert_eq!(std::fs::read(sandbox.folder.join(".github/a.py")).unwrap(), b"def f():\n    # caf\xe9 allowlist\n");
    }
}

#[test]
fn standard_input_is_checked_too() {
    let output = with_terms().pipe(&["replace", "--check", "-"], b"whitelist");
    assert_eq!((output.code, &*output.stdout), (1, "<stdin>:1:1: `whitelist` -> `allowlist`\n"));
}

#[test]
fn a_binary_file_that_is_named_is_skipped_with_a_word() {
    let sandbox = with_terms();
    for (mode, content) in
        [("--check", "\0 whitelist"), ("--in-place", "\0 whitelist"), ("--in-place", "%PDF-1.4 whitelist")]
    {
        let file = sandbox.write("data", content);
        let output = sandbox.run(&["replace", "--kg", ".checkrein/kg", mode, &file]);
        assert_has(&output.stderr, "data is skipped: it is binary");
        assert_eq!((output.code, sandbox.read("data")), (0, content.to_owned()));
    }
}

#[test]
fn options_of_the_check_are_refused_without_it() {
    for arguments in [["replace", "--diff", "a.md"], ["replace", "two", "words"]] {
        assert_eq!(with_terms().run(&arguments).code, 2);
    }
}
