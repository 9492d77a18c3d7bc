//! What ships beside the binary. `.ci/packaging` tries the same with the real shells, `man` and hook managers.

use std::fs;

use crate::sandbox::{BINARY, Sandbox, assert_has, in_checkout};

#[test]
fn bash_completes_subcommands_options_and_values() {
    let sandbox = Sandbox::new();
    for (words, expected) in
        [("expl", "explain"), ("replace --in", "--in-place"), ("replace --mode commit", "commit-msg")]
    {
        let script = format!(
            r#"eval "$('{BINARY}' completions bash)"; set +e; COMP_WORDS=(checkrein {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
               _checkrein checkrein "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"; echo "${{COMPREPLY[@]}}""#
        );
        assert_eq!(sandbox.shell(&script).trim(), expected);
    }
    assert_eq!(sandbox.run(&["completions", "csh"]).code, 2);
}

#[test]
fn the_man_page_has_every_subcommand_with_its_options() {
    let sandbox = Sandbox::new();
    let (page, help) = (sandbox.run(&["man"]).stdout, sandbox.run(&["--help"]).stdout);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names: Vec<_> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help").collect();
    assert!(names.contains(&"install"), "{help}");
    for name in names.iter().chain(&["rules test", "kg check"]) {
        assert_has(&page, &format!(".SS \"checkrein {name}\""));
    }
    assert_has(&page, r"\-\-in\-place");
}

#[test]
fn the_manual_shows_the_embedding_example_as_it_is() {
    let read = |path| fs::read_to_string(in_checkout(path)).unwrap();
    assert_has(&read("docs/embedding.md"), read("engine/examples/embed.rs").split_once("\n\n").unwrap().1);
}
