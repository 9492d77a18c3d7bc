use checkrein_engine::{Command, Graph, Thesaurus};

use crate::{Project, jumble, shown_by_bash, thesaurus};

fn rewritten(terms: &Thesaurus, command: &str) -> String {
    terms
        .rewrite(&Command::new(command, &Project))
        .map_or(command.to_owned(), |rewrite| rewrite.command.text().to_owned())
}

fn starter(name: &str) -> Thesaurus {
    let mut graph = Graph::default();
    assert!(graph.add_starter(name));
    Thesaurus::new(&graph)
}

#[test]
fn any_replacement_stays_text_under_any_quoting() {
    let commands = [
        "git commit -m TERM",
        "git commit -m 'x TERM b'",
        r#"git commit -m "x TERM b""#,
        r"git commit -m $'x\n TERM b'",
        r#"git commit -m "TE"'RM'"#,
        "git commit -m \"$(cat <<EOF\nx TERM b\nEOF\n)\"",
        "git commit -m \"$(cat <<-'EOF'\n\tx TERM b\n\tEOF\n)\"",
        r#"git commit -m "`echo 'x TERM b'`""#,
        r#"bash -c "git commit -m 'x TERM b'""#,
        r#"bash -c 'eval "git commit -m TERM"'"#,
        "bash <<EOF\ngit commit -m \"x TERM b\"\nEOF",
    ];
    let pieces = [
        "'",
        "\"",
        "$HOME",
        "$(show injected)",
        "`show injected`",
        "\\",
        ";",
        " x ",
        "*",
        "{a,b}",
        "#",
        "!",
        "&",
        "é",
        "~",
        ")",
        "%s",
    ];
    let by_bash = |command: &str| shown_by_bash(&format!("git() {{ show \"$@\"; }}; export -f git\n{command}"));
    let mut rng = fastrand::Rng::with_seed(4);
    for command in commands {
        let before = by_bash(command);
        for _ in 0..12 {
            let replacement = format!("<{}>", jumble(&mut rng, &pieces, 4).replace("  ", " "));
            let mut graph = Graph::default();
            graph.add_json("t.json", &serde_json::json!({ "term": { "nterm": replacement } }).to_string()).unwrap();
            let new = rewritten(&Thesaurus::new(&graph), command);
            let expected: Vec<Vec<_>> = before
                .iter()
                .map(|call| call.iter().map(|word| word.replace("TERM", &replacement)).collect())
                .collect();
            assert_eq!(by_bash(&new), expected, "{new}");
        }
    }
}

#[test]
fn a_rewrite_that_would_change_the_structure_is_not_made() {
    for (replacement, command) in [
        ("EOF", "git commit -F - <<'EOF'\nterm\nls\nEOF"),
        ("100%s", "git commit -m \"$(printf 'term %s' x)\""),
        ("-n", "echo term"),
    ] {
        assert_eq!(rewritten(&thesaurus(&[(replacement, "synonyms:: term\nscope:: text")]), command), command);
    }
}

#[test]
fn only_messages_and_leading_words_change() {
    let terms = thesaurus(&[("Acme", "synonyms:: Claude"), ("bun", "synonyms:: npm"), ("absent", "synonyms:: yarn")]);
    let cases = [
        ("npm i; yarn; claude; echo yarn", "bun i; yarn; claude; echo absent"),
        ("for d in a b; do timeout 5 'npm' i; done", "for d in a b; do timeout 5 bun i; done"),
        ("echo Claude | git commit -F -", "echo Acme | git commit -F -"),
        ("echo Claude >&2", "echo Acme >&2"),
    ];
    for (command, expected) in cases {
        assert_eq!(rewritten(&terms, command), expected);
    }
    let untouched = [
        "x=$(echo Claude); { echo Claude; } > f; exec > log; echo Claude",
        "m=Claude; git commit -m \"$m\" --author Claude -- \"$m\"",
        "ssh host npm i; docker exec c npm i; ./npm i; NPM i; command -v npm",
        "npm() { :; }; npm i",
        "f() { echo Claude; }; f; f > out; { echo Claude >&2; } 2> log",
        "git commit -m 'fixup! Add Claude'",
        "echo 'npm i' > s.sh; bash s.sh",
        "python -c \"import os; os.system('npm i')\"",
    ];
    for command in untouched {
        assert_eq!(rewritten(&terms, command), command);
    }
}

#[test]
fn a_dropped_line_leaves_a_command_that_still_runs() {
    let cases = [
        (
            "attribution",
            "git commit -m Fix -m 'Co-Authored-By: Claude <noreply@anthropic.com>'",
            "git commit -m Fix -m ''",
        ),
        (
            "attribution",
            "git commit -m \"$(cat <<'E'\nFix\n\nCo-Authored-By: Claude <noreply@anthropic.com>\nE\n)\"",
            "git commit -m \"$(cat <<'E'\nFix\nE\n)\"",
        ),
    ];
    for (graph, command, expected) in cases {
        assert_eq!(rewritten(&starter(graph), command), expected);
    }
}
