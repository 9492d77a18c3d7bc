use checkrein_engine::{Command, Guard, Level, Syntax};

use crate::Project;

fn denial(script: &str) -> Option<String> {
    denial_in(Syntax::Bash, script)
}

fn denial_in(syntax: Syntax, script: &str) -> Option<String> {
    let verdict = Guard::default().judge(&Command::written_in(syntax, script, &Project));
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
fn powershell_and_cmd_have_the_same_limits() {
    let nested = |open: &str, close: &str| format!("{}a{}", open.repeat(5000), close.repeat(5000));
    let calls: String = (0..30).map(|level| format!("function f{} {{ f{level}; f{level} }}; ", level + 1)).collect();
    let brackets =
        [("(", ")"), ("\"$(", ")\""), ("& {", "}"), ("@{a=", "}"), ("$a[", "]"), ("$a.b(", ")"), ("if (1) {", "}")];
    let prefixes = ["$a = ", "-not ", "[int]", "return ", "cmd /c ", "pwsh -c "].map(|open| (open, ""));
    let mut cases = vec![
        (Syntax::PowerShell, format!("echo {}", "a".repeat(5 << 20)), "size limit"),
        (Syntax::PowerShell, format!("$a = 'xx'; {}", "$a = \"$a$a\"; ".repeat(40)), "expansion limit"),
        (Syntax::PowerShell, format!("$a = 1, 2; {}", "$a += $a; ".repeat(40)), "expansion limit"),
        (Syntax::PowerShell, format!("{calls} f30"), "limit of"),
        (Syntax::Cmd, format!("set a=xx\n{}", "set a=%a%%a%\n".repeat(40)), "expansion limit"),
    ];
    for (open, close) in brackets.into_iter().chain(prefixes) {
        cases.push((Syntax::PowerShell, nested(open, close), "nesting limit"));
    }
    for (open, close) in [("(", ")"), ("if a==a ", ""), ("call ", ""), ("for %a in (b) do ", "")] {
        cases.push((Syntax::Cmd, nested(open, close), "nesting limit"));
    }
    for (syntax, script, limit) in cases {
        let reason = denial_in(syntax, &script);
        assert!(reason.as_ref().is_some_and(|reason| reason.contains(limit)), "{script:.30}: {reason:?}");
    }
}

#[test]
fn large_honest_powershell_passes_and_hides_nothing() {
    let scripts = [
        format!("@'\n{}'@ | Set-Content big.txt", "a line of text, it's (fine)\n".repeat(50_000)),
        (0..1000).map(|n| format!("if (Test-Path f{n}) {{ $v{n} = 1 }}\n")).collect(),
        "function f { if ($a) { f } }; f".to_owned(),
    ];
    for script in scripts {
        assert_eq!(denial_in(Syntax::PowerShell, &script), None, "{script:.60}");
        let reason = denial_in(Syntax::PowerShell, &format!("{script}\ngit push -f"));
        assert!(reason.is_some_and(|reason| reason.contains("git.force-push")), "{script:.60}");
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
