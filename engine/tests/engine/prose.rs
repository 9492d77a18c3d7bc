//! A replacement fits its sentence, and is not made where it would change what the text says.

use checkrein_engine::{Command, Graph, Thesaurus};

use crate::{Project, thesaurus};

fn terms() -> Thesaurus {
    thesaurus(&[
        ("allowlist", "synonyms:: whitelist, white list, allowlist\ncase:: follow"),
        ("Acme AI", "synonyms:: Claude, Claude Code"),
        ("round", "synonyms:: epoch\nexcept:: Unix epoch, epoch time"),
        ("the agent", "synonyms:: Jarvis\ncase:: follow"),
        ("GitHub", "synonyms:: github"),
        ("use", "synonyms:: leverage\naction:: suggest"),
        ("branch", "synonyms:: feature branch"),
    ])
}

fn replaced(terms: &Thesaurus, text: &str) -> String {
    String::from_utf8(terms.replace(text.as_bytes()).text).unwrap()
}

#[track_caller]
fn assert_replaced(cases: &[(&str, &str)]) {
    cases.iter().for_each(|(text, expected)| assert_eq!(replaced(&terms(), text), *expected));
}

#[track_caller]
fn assert_kept(texts: &[&str]) {
    texts.iter().for_each(|text| assert_eq!(replaced(&terms(), text), *text));
}

#[test]
fn a_name_in_a_trailer_changes_whole_or_not_at_all() {
    assert_kept(&[
        "Signed-off-by: Claude Monet <c@example.com>",
        "Reviewed-by: Marie Claude",
        "Fixes: 54a4f0239f2e (\"add a whitelist\")",
        "x\r\n  Cc: \"Claude Monet\" <c@example.com>\r\n",
        "Thanks: Claude Code Team <c@example.com>",
    ]);
    assert_replaced(&[
        ("Co-Authored-By: Claude Code <c@example.com>", "Co-Authored-By: Acme AI <c@example.com>"),
        ("Helped-by: Claude\nCode is fine", "Helped-by: Acme AI\nCode is fine"),
        ("Note: Claude wrote it", "Note: Acme AI wrote it"),
    ]);
}

#[test]
fn a_paragraph_that_speaks_of_both_is_left_alone() {
    assert_kept(&[
        "rename whitelist to allowlist",
        "whitelist to allowlists",
        "It is `allowlist` now.\nThe old name was whitelist.",
        "Acme\nAI, once Claude",
    ]);
    assert_replaced(&[
        ("the allowlist\n\nthe whitelist", "the allowlist\n\nthe allowlist"),
        ("the whitelist in docs/allowlist.md", "the allowlist in docs/allowlist.md"),
        ("GitHub or github", "GitHub or GitHub"),
        ("one feature branch per feature branch", "one branch per branch"),
        ("Claude renames whitelist to allowlist", "Acme AI renames whitelist to allowlist"),
    ]);
    let chain = thesaurus(&[("graph", "synonyms:: ontology"), ("base", "synonyms:: graph")]);
    assert_eq!(replaced(&chain, "ontology and graph"), "graph and base");
}

#[test]
fn a_message_is_one_text_apart_from_its_signatures() {
    let filtered =
        |message: &str| String::from_utf8(terms().replace_commit_message(message.as_bytes(), "#").text).unwrap();
    let rename = "Call it the allowlist\n\nNobody liked whitelist.\n";
    assert_eq!(filtered(rename), rename);
    assert_eq!(filtered("Fix Acme AI\n\nGenerated with Claude Code\n"), "Fix Acme AI\n\nGenerated with Acme AI\n");
    assert_eq!(filtered("Fix whitelist\n# allowlist\n"), "Fix allowlist\n# allowlist\n");
    assert!(
        terms().rewrite(&Command::new("gh pr create -t 'Add allowlist' -b 'It was whitelist'", &Project)).is_none()
    );
}

#[test]
fn the_article_follows_the_new_word() {
    assert_replaced(&[
        ("a whitelist, an epoch", "an allowlist, a round"),
        ("A whitelist. An **epoch** (a \"whitelist\")", "An allowlist. A **round** (an \"allowlist\")"),
        ("add a\r\n  whitelist", "add an\r\n  allowlist"),
        ("the plan A whitelist, data whitelist, -a whitelist", "the plan A allowlist, data allowlist, -a allowlist"),
        ("a\n\nwhitelist", "a\n\nallowlist"),
        ("A WHITELIST by MIT, a whitelist for en and de", "AN ALLOWLIST by MIT, an allowlist for en and de"),
        ("gracias a Claude", "gracias a Acme AI"),
    ]);
    let expected = "an hour, a user, a Unix, an update, an uninstaller, a one-off, a European, an npm, an SDK, a URL, \
                    a README, an HTML, an SQLite, an 8-bit, a 1-bit, a macOS, an S3, a UI, an API, a GPU, an éclair";
    for phrase in expected.split(", ") {
        let word = thesaurus(&[(phrase.split_once(' ').unwrap().1, "synonyms:: term")]);
        assert_eq!([replaced(&word, "a term"), replaced(&word, "an term")], [phrase; 2]);
    }
    assert_eq!(replaced(&thesaurus(&[("SQL", "synonyms:: term\narticle:: a")]), "an term"), "a SQL");
    let rewrite = terms().rewrite(&Command::new("git commit -m 'Add a whitelist'", &Project)).unwrap();
    assert_eq!((rewrite.command.text(), rewrite.count), ("git commit -m 'Add an allowlist'", 1));
}

#[test]
fn capitals_follow_only_where_the_concept_says_so() {
    assert_replaced(&[
        ("Whitelist it, WHITELIST it, whitelist it", "Allowlist it, ALLOWLIST it, allowlist it"),
        (
            "Jarvis ran. Jarvis saw that Jarvis ran.\n- Jarvis",
            "The agent ran. The agent saw that the agent ran.\n- The agent",
        ),
        ("Epoch one", "round one"),
    ]);
}

#[test]
fn exceptions_and_suggestions_change_nothing() {
    assert_kept(&["since the UNIX epoch", "in epoch\ntime", "we leverage it"]);
    assert_replaced(&[("the Unix epoch, then epoch two", "the Unix epoch, then round two")]);
}

#[test]
fn indented_code_is_code_and_a_nested_list_is_not() {
    assert_kept(&[
        "Run it.\n\n    Claude go\n      Claude on\n\n    Claude end",
        "Run:\n\tClaude go",
        "    Claude go",
        "# Title\n    Claude go",
        "- Run it.\n\n      Claude go",
        "Like so.\r\r    - Claude",
    ]);
    for text in [
        "- a\n    - Claude",
        "Changes:\n    - Claude",
        "1. a\n\n    Claude too",
        "some words\n    and Claude",
        "- a\n  - b\n    - c\n      Claude",
        "x\n\n   Claude",
    ] {
        assert_eq!(replaced(&terms(), text), text.replace("Claude", "Acme AI"));
    }
}

#[test]
fn a_term_wrapped_across_lines_is_one_term() {
    assert_replaced(&[
        ("by Claude\nCode now", "by Acme\nAI now"),
        ("- by Claude \r\n  Code now", "- by Acme \r\n  AI now"),
        ("> by Claude\n> Code", "> by Acme\n> AI"),
        ("the white\nlist", "the allowlist"),
        ("Claude\n\nCode", "Acme AI\n\nCode"),
        ("# Claude\nCode is here", "# Acme AI\nCode is here"),
    ]);
}

#[test]
fn semicolons_separate_synonyms_or_are_named() {
    assert_eq!(
        replaced(&thesaurus(&[("new", "synonyms:: old; older, tl;dr;")]), "old older tl;dr tl"),
        "new new new tl"
    );
    let mistakes = |markdown: &str| {
        let mut graph = Graph::default();
        graph.add_markdown("new.md", markdown).unwrap();
        graph.concepts()[0].mistakes.iter().map(ToString::to_string).collect::<String>()
    };
    assert!(mistakes("synonyms:: old;older").starts_with("line 1: `old;older` is read as one term"));
    assert_eq!(mistakes("synonyms:: tl;dr,"), "");
    assert_eq!(mistakes("\nrequires:: scrpt"), "line 2: unknown fact `scrpt`; did you mean `script`?");
}

#[test]
fn another_programs_property_of_the_same_name_costs_nothing() {
    let terms =
        thesaurus(&[("bun", "synonyms:: npm\nrequires:: Node 18\noptions:: many\ncase:: study\naction:: item")]);
    assert_eq!(terms.rewrite(&Command::new("npm i -x", &Project)).unwrap().command.text(), "bun i -x");
}

#[test]
fn a_mistyped_safeguard_still_holds() {
    for line in ["requires:: fille bun.lock", "requires:: file", "action:: sugest"] {
        let terms = thesaurus(&[("bun", &format!("synonyms:: npm\n{line}"))]);
        assert!(terms.rewrite(&Command::new("npm i", &Project)).is_none(), "{line}");
    }
}
