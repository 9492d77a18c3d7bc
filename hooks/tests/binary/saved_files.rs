//! Files as editors save them give the clean file's result, or a message that names the cause.

use std::fs;

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_has};

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

/// Each is a way to save a text: in UTF-8, or with a byte order mark in UTF-8 or UTF-16, also with Windows's line ends.
fn saved(text: &str) -> Vec<Vec<u8>> {
    let marked = [format!("\u{feff}{text}"), format!("\u{feff}{}", text.replace('\n', "\r\n"))];
    let encoded = |text: String| [utf16(&text, u16::to_le_bytes), utf16(&text, u16::to_be_bytes), text.into_bytes()];
    marked.into_iter().flat_map(encoded).chain([text.into()]).collect()
}

fn unmarked(text: &str) -> [Vec<u8>; 2] {
    [utf16(text, u16::to_le_bytes), utf16(text, u16::to_be_bytes)]
}

#[test]
fn config_rules_concepts_and_thesauri_load_however_they_were_saved() {
    let sandbox = Sandbox::new();
    let files = [
        ("config.toml", "kg = ['bun',]\n"),
        ("rules/Mine.TOML", "[[rule]]\nid = 'mine'\nprogram = 'déployer'\n"),
        ("kg/Cafe\u{301}.MD", "Notes.\n\nsynonyms:: crème\n"),
        ("kg/terms.json", "{\n\"thé\": {\"nterm\": \"tea\"}\n}\n"),
    ];
    for form in 0..saved("").len() {
        for (name, text) in files {
            sandbox.write(&format!(".config/checkrein/{name}"), &saved(text)[form]);
        }
        let reply = sandbox.bash("npm i; echo crème thé");
        assert_eq!((reply.rewritten(), reply.for_user()), (Some("bun install; echo Caf\u{e9} tea"), ""), "{form}");
        assert_eq!(sandbox.bash("déployer").decision(), "deny");
    }
}

#[test]
fn a_concepts_keys_are_found_in_lists_and_pasted_text() {
    let sandbox = Sandbox::new();
    let lines = [
        "Synonyms:: old name,",
        "* SYNONYMS :: old name",
        "1. synonyms:: old name",
        "> • synonyms:: old name",
        "- **synonyms**:: old name",
        "**Synonyms::** old name",
        "synonyms::\u{a0}x,\u{a0}old\u{a0}name",
    ];
    for line in lines {
        let concept = sandbox.write("New.md", line);
        assert_eq!(sandbox.run(&["replace", "--kg", &concept, "an old name"]).stdout, "a New", "{line}");
    }
    let concept = sandbox.write("New.md", "<!-- synonyms:: old -->\nWrite `synonyms:: a, old, b`.");
    assert_eq!(sandbox.run(&["replace", "--kg", &concept, "old"]).stdout, "old");
}

#[test]
fn a_commit_message_is_filtered_and_keeps_its_encoding() {
    let sandbox = Sandbox::new();
    let concept = sandbox.write("Acmé.md", "synonyms:: Claude");
    let filtered = |message: &[u8]| {
        let file = sandbox.write("message", message);
        sandbox.run(&["replace", "--kg", &concept, "--kg", "attribution", "--mode", "commit-msg", "--in-place", &file]);
        fs::read(file).unwrap()
    };
    let before = saved("fixup! Claude\n\nAsk Claude 🦀\n\nCo-Authored-By: Claude <noreply@anthropic.com>\n# Claude\n");
    for (message, expected) in before.iter().zip(saved("fixup! Claude\n\nAsk Acmé 🦀\n# Claude\n")) {
        assert_eq!(filtered(message), expected);
    }
}

#[test]
fn what_replace_cannot_read_is_left_as_it_is_with_a_message() {
    let sandbox = Sandbox::new();
    let replace = ["replace", "--kg", &sandbox.write("New.md", "synonyms:: old")];
    let [little, big] = unmarked("an old one\n");
    let damaged = |end: &[u8]| [&utf16("\u{feff}an old one", u16::to_le_bytes), end].concat();
    for (bytes, cause) in [
        (little.clone(), "without a byte order mark; save it as UTF-8"),
        (big, "without a byte order mark; save it as UTF-8"),
        (damaged(b"\n"), "not valid UTF-16LE; save it as UTF-8"),
        (damaged(b"\0\xd8"), "not valid UTF-16LE; save it as UTF-8"),
    ] {
        for mode in ["text", "command", "commit-msg"] {
            let file = sandbox.write("input", &bytes);
            assert_has(&sandbox.run(&[&replace[..], &["--mode", mode, "--in-place", &file]].concat()).stderr, cause);
            assert_eq!(fs::read(file).unwrap(), bytes);
        }
    }
    let piped = sandbox.pipe(&replace, &little);
    assert_eq!(piped.stdout.as_bytes(), little);
    assert_has(&piped.stderr, "without a byte order mark");
}

#[test]
fn records_are_judged_however_they_were_saved() {
    let sandbox = Sandbox::new();
    let records = "{\"final\": \"Voilà.\"}\n{\"final\": \"Let me run the tests.\"}\n";
    let judged =
        |bytes: &[u8]| [sandbox.run(&["judge", &sandbox.write("a", bytes)]), sandbox.pipe(&["judge", "-"], bytes)];
    let expected = judged(records.as_bytes()).map(|output| (0, output.stdout));
    for bytes in saved(records) {
        assert_eq!(judged(&bytes).map(|output| (output.code, output.stdout)), expected);
    }
    for output in unmarked(records).iter().flat_map(|bytes| judged(bytes)) {
        assert_has(&output.stderr, "without a byte order mark");
    }
}

#[test]
fn piped_utf16_is_replaced_and_guarded_but_other_zero_bytes_are_only_bytes() {
    let sandbox = Sandbox::new();
    let replace = ["replace", "--kg", &sandbox.write("New.md", "synonyms:: old")];
    let text = utf16("\u{feff}an old one", u16::to_le_bytes);
    assert!(sandbox.pipe(&replace, &text).stdout.ends_with("N\0e\0w\0 \0o\0n\0e\0"));
    let reply: Value =
        serde_json::from_str(&sandbox.pipe(&[&replace[..], &["--json"]].concat(), &text).stdout).unwrap();
    assert_eq!(reply["result"], "\u{feff}an New one");
    assert_eq!(sandbox.pipe(&replace, b"a\0old\0").stdout, "a\0New\0");
    let command = "git commit --no-verify\n";
    // Bash heeds no mark, and would run the second line of this.
    let falsely_marked = b"\xff\xfe\ngit commit --no-verify\n".to_vec();
    for command in saved(command).into_iter().chain(unmarked(command)).chain([falsely_marked]) {
        assert_eq!(sandbox.pipe(&["guard"], &command).code, 1, "{command:?}");
    }
    for command in saved("echo 'déjà vu'\n") {
        assert_has(&sandbox.pipe(&["guard", "--json"], &command).stdout, r#""rule":null,"command":"echo 'déjà vu'""#);
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named_with_the_cause() {
    let sandbox = Sandbox::new();
    let cases: [(&str, &[u8], &str); 6] = [
        ("latin.md", b"\nsynonyms:: caf\xe9", "latin.md: line 2: not valid UTF-8"),
        ("wide.md", b"\xff\xfe\0\0s\0\0\0", "wide.md: has zero bytes, like UTF-32"),
        ("bare.md", b"s\0:\0", "UTF-16 without a byte order mark; save it as UTF-8"),
        ("cut.md", b"\xfe\xff\0\n\0", "cut.md: line 2: not valid UTF-16BE"),
        ("comma.json", b"{\"a\": {\"nterm\": \"b\"},\n}", "comma.json:2: trailing comma"),
        ("scope.md", b"scope:: texts", "scope.md:1: unknown scope `texts`"),
    ];
    for (name, content, cause) in cases {
        let output = sandbox.run(&["replace", "--kg", &sandbox.write(name, content), "a"]);
        assert_eq!(output.code, 1);
        assert_has(&output.stderr, cause);
    }
}

#[test]
fn line_ends_stay_out_of_a_rules_strings() {
    let sandbox = Sandbox::new();
    for line_end in ["\r\n", "\r"] {
        let rule = "[[rule]]\nid = 'mine'\nprogram = 'deploy'\nreason = '''\nOne.\nTwo.'''\n";
        sandbox.write(".config/checkrein/rules/mine.toml", rule.replace('\n', line_end));
        assert_has(sandbox.bash("deploy").reason(), "One.\nTwo.");
    }
}

#[test]
fn what_came_along_in_pasting_is_named() {
    for (name, content, cause) in [
        ("config.toml", "kg\u{a0}= ['bun']", "no-break or invisible space"),
        ("config.toml", "```toml\nkg = ['bun']\n```", "code fence"),
        ("rules/mine.toml", "[[rule]]\nid = “mine”", "curly quotes"),
        ("config.toml", "- kg = ['bun']", "list bullet"),
        ("config.toml", "fail = 'open',\nkg = ['bun']", "trailing comma"),
        ("config.toml", "kg = ['Bun']", "did you mean `bun`"),
        ("rules/mine.toml", "[[gate]]\nrun = ['make'], # All.", "trailing comma"),
        ("kg/terms.json", "{\n// Ours.\n}", "no such comments"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(&format!(".config/checkrein/{name}"), content);
        assert_has(sandbox.bash("ls").for_user(), cause);
    }
}

#[test]
fn an_accent_is_the_same_in_either_form_in_rules_commands_and_file_names() {
    let forms = ["caf\u{e9}", "cafe\u{301}"];
    for (saved, typed) in forms.into_iter().flat_map(|saved| forms.map(|typed| (saved, typed))) {
        let sandbox = Sandbox::new();
        let conditions = [
            "program = '#'",
            "program = 'a'\nsubcommand = '#'",
            "program = 'b'\noperand = 're:^#$'",
            "path = '#/*.py'",
        ];
        let rules = conditions.iter().enumerate().map(|(id, keys)| format!("[[rule]]\nid = 'mine.{id}'\n{keys}\n"));
        let rules = format!("enabled = false\n{}", rules.collect::<String>().replace('#', saved));
        sandbox.write(&format!(".config/checkrein/rules/{saved}.toml"), rules);
        sandbox.write(&format!("{saved}/{saved}/New.md"), "synonyms:: old");
        sandbox.configure(&format!("kg = ['~/{typed}/{typed}']\n[packs]\n'{typed}' = true"));
        for (id, command) in ["#", "a #", "b #", "echo > #/a.py"].into_iter().enumerate() {
            assert_has(sandbox.bash(&command.replace('#', typed)).reason(), &format!("mine.{id}"));
        }
        let reply = sandbox.bash("cafe; b cafe; echo old");
        assert_eq!((reply.rewritten(), reply.for_user()), (Some("cafe; b cafe; echo New"), ""));
    }
}

#[test]
fn an_apostrophe_is_the_same_straight_or_curly() {
    let sandbox = Sandbox::new();
    for synonym in ["Zoë's plan", "Zoë’s plan"] {
        let concept = sandbox.write("New.md", format!("synonyms:: {synonym}"));
        let text = "Zoë's plan, Zoe\u{308}’s plan, Zoës plan";
        assert_eq!(sandbox.run(&["replace", "--kg", &concept, text]).stdout, "New, New, Zoës plan");
    }
}
