use checkrein_engine::{Command, Guard, Level};

use crate::Project;

fn denial(script: &str) -> Option<String> {
    let verdict = Guard::default().judge(&Command::new(script, &Project));
    verdict.findings().first().filter(|finding| finding.level == Level::Deny).map(ToString::to_string)
}

#[test]
fn a_command_past_a_limit_is_denied_with_the_limit_named() {
    let nested = |open: &str, close: &str| format!("{}true{}", open.repeat(5000), close.repeat(5000));
    let doubling: String = (0..40).map(|_| "a=$a$a; ").collect();
    let calls: String = (0..30).map(|level| format!("f{}() {{ f{level}; f{level}; }}; ", level + 1)).collect();
    let cases = [
        (format!("echo {}", "a".repeat(5 << 20)), "size limit of 4 MiB"),
        (nested("$(", ")"), "nesting limit"),
        (nested("{ ", "; }"), "nesting limit"),
        (nested("echo \"${a:-", "}\""), "nesting limit"),
        (nested("$((", "))"), "nesting limit"),
        (nested("case a in a) ", ";; esac"), "nesting limit"),
        (nested("eval ", ""), "nesting limit"),
        (nested("env ", ""), "nesting limit"),
        (nested("repeat 2 ", ""), "nesting limit"),
        (nested("f() ", ""), "nesting limit"),
        (format!("fi; {}", nested("( a ", "")), "nesting limit"),
        (format!("echo {}", "{a,b}".repeat(40)), "brace expansion limit"),
        (format!("a=xx; {doubling}"), "expansion limit of 64 MiB"),
        (format!("{calls} f30"), "limit of 250000 steps"),
    ];
    for (script, limit) in cases {
        assert!(denial(&script).is_some_and(|reason| reason.contains(limit)), "{limit}: {:?}", denial(&script));
    }
}

#[test]
fn a_value_on_which_thousands_of_branches_agree_is_still_known() {
    let branches: String = (0..3000).map(|n| format!("if test -f f{n}; then v{n}=1; g{n}() {{ :; }}; fi\n")).collect();
    let script = format!("how=--force\n{branches}git push $how");
    assert!(denial(&script).is_some_and(|reason| reason.contains("git.force-push")));
}

#[test]
fn large_honest_commands_pass_and_hide_nothing() {
    let scripts = [
        format!("cat > big.txt <<'EOF'\n{}EOF", "a line of text, it's (fine)\n".repeat(100_000)),
        "for a in {1..100000}; do for b in {a..z}; do for c in {a..z}; do for d in {a..z}; do echo $a$b$c$d; done; done; done; done".to_owned(),
        format!("{}true{}", "case a in a) ".repeat(20), ";; esac".repeat(20)),
        (0..200).map(|n| format!("test -f f{n} && v{n}=1\n")).collect::<String>() + "true",
        (0..3000).map(|n| format!("if test -f f{n}; then v{n}=1; fi\n")).collect::<String>() + "true",
        "f() { test -d x && f; }; f".to_owned(),
        "fi; echo 'git reset --hard' )\n".repeat(20_000),
    ];
    for script in scripts {
        assert_eq!(denial(&script), None, "{:.60}", script);
        assert!(
            denial(&format!("{script}\ngit push -f")).is_some_and(|reason| reason.contains("git.force-push")),
            "{:.60}",
            script
        );
    }
}
