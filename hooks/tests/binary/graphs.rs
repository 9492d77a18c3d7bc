//! `replace`, `kg`, and the calls that Terraphim's scripts make.

use serde_json::{Value, json};

use crate::sandbox::{BINARY, Sandbox, assert_has};

#[test]
fn replace_filters_and_reports() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/checkrein/kg/Acme.md", "synonyms:: Claude");
    assert_eq!(sandbox.run(&["replace", "Claude"]).stdout, "Acme");
    assert_eq!(
        sandbox.run(&["replace", "--kg", "bun", "--mode", "command", "npm i # Claude"]).stdout,
        "bun install # Claude"
    );
    let reply: Value = serde_json::from_str(&sandbox.pipe(&["replace", "--json"], b"Claude, claude\n").stdout).unwrap();
    assert_eq!(
        reply,
        json!({ "result": "Acme, Acme\n", "original": "Claude, claude\n", "replacements": 2, "changed": true })
    );
    assert_eq!(
        sandbox.shell(&format!(
            "set +o pipefail; yes Claude | {{ {BINARY} replace; echo $? >&3; }} 3> status | head -1; cat status"
        )),
        "Acme\n0\n"
    );
}

#[test]
fn a_missing_graph_is_an_error_unless_it_may_fail_open() {
    let sandbox = Sandbox::new();
    let failed = sandbox.run(&["replace", "--kg", "bunn", "text"]);
    assert_eq!((failed.code, &*failed.stdout), (1, ""));
    assert_has(&failed.stderr, "did you mean `bun`?");
    let passed = sandbox.run(&["replace", "--kg", "bunn", "--fail-open", "text"]);
    assert_eq!((passed.code, &*passed.stdout), (0, "text"));
    assert_has(
        &sandbox.run(&["replace", "--kg", "bunn", "--fail-open", "--json", "text"]).stdout,
        r#""changed":false,"error":"#,
    );
}

#[test]
fn starter_graphs_are_off_until_named() {
    let sandbox = Sandbox::new();
    sandbox.write("repo/bun/x.md", "synonyms:: npm\nscope:: command");
    assert_eq!(sandbox.bash("npm i").rewritten(), None);
    assert_eq!(sandbox.bash_with(&["--kg", "bun"], "npm i").rewritten(), Some("bun install"));
}

#[test]
fn links_are_escaped() {
    let sandbox = Sandbox::new();
    let graph =
        sandbox.write("t.json", r#"{"data": {"old": {"nterm": "A&B [<x>]", "url": "https://a.org/(1)?q=\"2\"&r"}}}"#);
    let links = [
        ("markdown", r"[A&B \[\<x\>\]](https://a.org/%281%29?q=%222%22&r)"),
        ("wiki", "[[A&B &#91;&lt;x&gt;&#93;]]"),
        ("html", r#"<a href="https://a.org/(1)?q=&quot;2&quot;&amp;r">A&amp;B [&lt;x&gt;]</a>"#),
    ];
    for (format, link) in links {
        assert_eq!(
            sandbox.run(&["replace", "--kg", &graph, "--format", format, "--boundary", "word", "old"]).stdout,
            link
        );
    }
}

#[test]
fn terraphims_calls_find_the_graph_where_it_left_it() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/terraphim/docs/src/kg/bun_install.md", "# bun install\nsynonyms:: npm install");
    sandbox.write_program("bin/bun", "");
    assert_eq!(sandbox.run(&["graph", "--role", "Terraphim Engineer"]).stdout, "bun install\n");
    assert_has(
        &sandbox.pipe(&["replace", "--role", "Terraphim Engineer", "--json", "--fail-open"], b"npm install").stdout,
        r#""result":"bun install""#,
    );
    assert_eq!(
        sandbox.bash_with(&["--hook-type", "pre-tool-use", "--json"], "npm install").rewritten(),
        Some("bun install")
    );
    assert_eq!(sandbox.bash("npm install").rewritten(), None);
    assert_eq!(sandbox.run(&["guard", "--json", "--fail-open", "git push -f"]).code, 0);
}

#[test]
fn kg_lists_concepts_and_finds_their_faults() {
    let sandbox = Sandbox::new();
    let concepts = [
        ("Alpha.md", "synonyms:: shared"),
        ("Beta.md", "synonyms:: Shared"),
        ("Empty.md", ""),
        ("absent-tool.md", "synonyms:: t\nscope:: command"),
        ("Old.md.old", "synonyms:: x"),
    ];
    for (name, markdown) in concepts {
        sandbox.write(&format!(".config/checkrein/kg/{name}"), markdown);
    }
    let listed = sandbox.run(&["kg", "list"]).stdout;
    assert_eq!(listed.lines().count(), 4);
    assert_has(
        &listed,
        &format!("absent-tool  [command]  <- t  ({}/.config/checkrein/kg/absent-tool.md)", sandbox.home.display()),
    );
    let checked = sandbox.run(&["kg", "check"]);
    assert_eq!(checked.code, 1);
    for finding in [
        "`shared` becomes `Beta`",
        "`Empty` has no synonyms",
        "`absent-tool` is not installed",
        "4 concepts, 3 problems",
    ] {
        assert_has(&checked.stdout, finding);
    }
    assert_eq!(sandbox.run(&["replace", "shared"]).stdout, "Beta");
}
