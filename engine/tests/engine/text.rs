use checkrein_engine::binary::graphs::Style;
use checkrein_engine::{Graph, Thesaurus};

use crate::{jumble, thesaurus};

fn replaced(terms: &Thesaurus, text: &str) -> String {
    String::from_utf8(terms.replace(text.as_bytes()).text).unwrap()
}

fn acme() -> Thesaurus {
    thesaurus(&[("Acme", "synonyms:: Claude, Claude Code, Straße, ΟΔΟΣ, café")])
}

fn attribution() -> Thesaurus {
    let mut graph = Graph::default();
    assert!(graph.add_starter("attribution"));
    graph.add_markdown("Acme.md", "synonyms:: Claude").unwrap();
    Thesaurus::new(&graph)
}

#[test]
fn terms_match_in_any_case_and_script() {
    let cases = [
        ("STRASSE straße", "Acme Acme"),
        ("οδος", "Acme"),
        ("CAFE\u{301} CAFÉ", "Acme Acme"),
        ("これはClaudeです", "これはAcmeです"),
        ("so...Claude--yes", "so...Acme--yes"),
    ];
    for (text, expected) in cases {
        assert_eq!(replaced(&acme(), text), expected);
    }
}

#[test]
fn names_and_code_are_left_alone() {
    let texts = [
        "claude_code $CLAUDE ${CLAUDE} --claude .claude claude::run claude() model=claude @claude claude+x@a.org C:\\claude",
        "https://a.org/?a=1&claude www.a.org/(claude) [text](claude) Claude Code-based claude\u{301}",
        "app/(claude)/a.ts app/[claude] src/{claude,b}.rs claude[bot]@a.org claude(1).txt git@host:claude mailto:claude [x](<claude>)",
        "```sh\nClaude\n\nClaude\n```\n~~~\nClaude\n~~~\n`a\nClaude`",
    ];
    for text in texts {
        assert_eq!(replaced(&acme(), text), text);
    }
    assert_eq!(replaced(&acme(), "a ` Claude\n\n` Claude"), "a ` Acme\n\n` Acme");
}

#[test]
fn a_synonym_that_is_a_whole_address_matches_only_all_of_it() {
    let terms = thesaurus(&[
        ("new_site", "# https://new.org\nsynonyms:: https://old.org"),
        ("new_mail", "# a@new.org\nsynonyms:: a@old.org"),
    ]);
    assert_eq!(
        replaced(&terms, "[x](https://old.org) <a@old.org> https://old.org."),
        "[x](https://new.org) <a@new.org> https://new.org."
    );
    let longer = "https://old.org/docs https://old.org.uk https://old.org?q=1 https://old.org:80 b.a@old.org https://x.org/?to=https://old.org";
    assert_eq!(replaced(&terms, longer), longer);
}

#[test]
fn the_file_name_is_the_replacement_unless_it_is_a_slug() {
    let cases = [
        ("bun", "# Bun is fast", "bun"),
        ("bun", "# Bun", "Bun"),
        ("my_tool", "# My *Tool*", "My Tool"),
        ("my-tool", "My Tool\n===", "My Tool"),
        ("my_tool", "", "my_tool"),
    ];
    for (name, heading, expected) in cases {
        assert_eq!(
            replaced(&thesaurus(&[(name, &format!("{heading}\nrelated:: x\nsynonyms:: old"))]), "old"),
            expected
        );
    }
}

#[test]
fn concept_files_are_read_as_people_write_them() {
    for markdown in
        ["\u{feff}synonyms:: old", "Synonyms:: a,\r\nsynonyms :: old,\r\n", "- synonyms:: old", "# T\rsynonyms::old\r"]
    {
        assert_eq!(replaced(&thesaurus(&[("new", markdown)]), "old, x"), "new, x", "{markdown:?}");
    }
    let problem = Graph::default().add_markdown("a.md", "\nscope:: comand").unwrap_err();
    assert_eq!(problem.to_string(), "line 2: unknown scope `comand`; did you mean `command`?");
}

#[test]
fn thesaurus_json_loads_in_both_shapes() {
    for json in [
        r#"{"name":"n","data":{"Old":{"id":1,"nterm":"x","display_value":"new","url":null}}}"#,
        r#"{"old":{"id":1,"nterm":"new"}}"#,
    ] {
        let mut graph = Graph::default();
        graph.add_json("t.json", json).unwrap();
        assert_eq!(replaced(&Thesaurus::new(&graph), "old"), "new");
    }
    let problem = Graph::default().add_json("t.json", "{\"data\":\n{\"old\":{\"id\":1}}}").unwrap_err();
    assert!(problem.line == 2 && problem.message.contains("nterm"), "{problem}");
}

#[test]
fn replacing_twice_changes_nothing_more() {
    let terms = thesaurus(&[("Claude Code", "synonyms:: Claude")]);
    assert_eq!(replaced(&terms, "Claude\n\nClaude Code"), "Claude Code\n\nClaude Code");
}

#[test]
fn a_commit_message_keeps_its_comments_diff_and_bytes() {
    let below = b"# Claude\n# ------------------------ >8 ------------------------\n+Claude\nCo-Authored-By: Claude <noreply@anthropic.com>\n";
    let message = [b"caf\xe9 Claude \xff\r\n\n", &below[..]].concat();
    assert_eq!(
        attribution().replace_commit_message(&message, "#").text,
        [b"caf\xe9 Acme \xff\r\n\n", &below[..]].concat()
    );
    assert_eq!(attribution().replace_commit_message(b"#1 Claude\n; Claude\n", ";").text, b"#1 Acme\n; Claude\n");
}

#[test]
fn a_subject_that_names_a_commit_or_branch_is_kept() {
    for subject in ["fixup! Add Claude", "Merge branch 'claude'", "Revert \"Add Claude\""] {
        let replaced = acme().replace_commit_message(format!("{subject}\n\nClaude\n").as_bytes(), "#");
        assert_eq!(replaced.text, format!("{subject}\n\nAcme\n").as_bytes());
    }
}

#[test]
fn named_lines_are_dropped_but_never_the_whole_message() {
    let trailer = "Co-authored-by: Claude Opus <noreply@anthropic.com>\n";
    let cases = [
        (format!("Fix\n\n🤖 Generated with [Claude Code](https://claude.com)\n\n{trailer}"), "Fix\n"),
        (
            format!("Fix\n\n{trailer}Co-authored-by: Ann <ann@example.com>\n"),
            "Fix\n\nCo-authored-by: Ann <ann@example.com>\n",
        ),
        (trailer.to_owned(), trailer),
    ];
    for (message, expected) in cases {
        assert_eq!(
            String::from_utf8(attribution().replace_commit_message(message.as_bytes(), "#").text).unwrap(),
            expected
        );
    }
}

const PIECES: [&str; 20] =
    ["a", "b", "ab", "A", "ß", "ẞ", "é", "日", " ", " ", " ", " ", "-", ".", "\n", "\n\n", "`", "/", "_", ","];

/// A short text is searched with the transducer alone, and a long one in a way that depends on the number of terms.
#[test]
fn the_transducer_and_the_searchers_agree() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut replacements = 0;
    for round in 0..300 {
        let concepts: Vec<_> = (0..[8, 200][round % 2])
            .map(|number| {
                (format!("R{number}"), format!("synonyms:: {}", jumble(&mut rng, &PIECES[..14], 1 + number % 4)))
            })
            .collect();
        let terms = thesaurus(&concepts.iter().map(|(name, markdown)| (&**name, &**markdown)).collect::<Vec<_>>());
        let paragraphs: Vec<_> = (0..[200, 400][round % 2])
            .map(|_| format!("x {} x\n\n", jumble(&mut rng, &PIECES, 40).replace("```", "`")))
            .collect();
        let whole = terms.replace(paragraphs.concat().as_bytes());
        assert_eq!(
            String::from_utf8(whole.text).unwrap(),
            paragraphs.iter().map(|text| replaced(&terms, text)).collect::<String>(),
            "{concepts:?}"
        );
        replacements += whole.count;
    }
    assert!(replacements > 10_000, "{replacements}");
}

#[test]
fn a_stream_gives_the_same_result_as_the_whole_text() {
    let terms = thesaurus(&[("R", "synonyms:: a, a b, ß a, é日\ndrop-line:: b *"), ("ox", "synonyms:: c, c c")]);
    let mut rng = fastrand::Rng::with_seed(3);
    for pieces in [
        &PIECES[..],
        &PIECES[..12],
        &["a ", "b "],
        &["b x\n", "\n", "a\n", "```\n"],
        &["an ", "c ", "c", "ox ", "\n", "\r\n\r\n", "\r\r", "    ", "- ", "To-by: "],
    ] {
        let text = jumble(&mut rng, pieces, 2_500_000);
        let mut streamed = Vec::new();
        let count = terms.replace_stream(text.as_bytes(), &mut streamed, Style::Plain).unwrap();
        let whole = terms.replace(text.as_bytes());
        assert!(count > 0 && count == whole.count && streamed == whole.text, "{pieces:?}");
    }
}
