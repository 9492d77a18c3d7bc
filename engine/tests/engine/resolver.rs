use checkrein_engine::{Command, Run};

use crate::{Project, shown_by_bash};

fn runs_of(program: &str, script: &str) -> Vec<Run> {
    Command::new(script, &Project)
        .runs()
        .filter(|run| run.words.first().is_some_and(|first| first == program))
        .collect()
}

#[test]
fn arguments_are_what_real_bash_passes() {
    let scripts = [
        r#"show a\ b 'c d' "e $HOME" $'f\tg\x41\u00e9' $"h" "" ''"#,
        "show a\\\nb \"c\\\nd\" 'e\\\nf' g#h # comment",
        r#"show -{a,n} x{1..3} {a,b}{c,d} {a} {} {a,{b,c}}z "{a,b}" {c..a} a{,} {01..03}"#,
        r#"show ~ ~/x "~" a=~/y \~ x~"#,
        r#"v='a  b'; show $v "$v" ${v}c "${v:-z}" ${u:-p q} "${u:-p q}" ${u:-"p q"} ${v:+set} ${u:+set}"#,
        r#"v=dir/file.tar.gz; show ${v#*/} ${v##*.} ${v%.*} ${v%%.*} ${v/a/A} ${v//i/I} ${v:4:4} ${v^^}"#,
        r#"a=(x "y z"); a+=(w); a[0]=q; show "${a[@]}" ${a[*]} "${a[*]}" ${a[1]} $a"#,
        r#"set -- p "q r" s; shift; show "$@" "$*" $1 "x$@y""#,
        r#"n=v; v=1; show ${!n}; : ${w:=2}; show $w; unset v; show "$v" $v"#,
        r#"IFS=:; p=a:b; show $p"#,
        r#"f() { local v=in; show $v "$1"; return; show never; }; v=out; f arg; show $v"#,
        r#"v=1; (v=2); v=3 true; echo | v=4; show $v"#,
        r#"show "$(echo a; echo b)" $(printf '%s-%s\n' 1 2 3) `echo \`echo c\`` "$(echo -e 'x\ty')""#,
        "v=1; show \"$(cat <<EOF\n$v \\$v 'q' \"d\" \\\"\nEOF\n)\" \"$(cat <<-'EOF'\n\t$v 1)\n\tEOF\n)\"",
        "show \"$(cat <<'EOF'\nit's\nEOF)\" after",
        "cat <<A >/dev/null; show \"$(cat <<B\ninner\nB\n)\"\nouter\nA",
        r#"true && show 1; true || show 2; false && show 3; ! true || show 4; if false; then show 5; elif true; then show 6; else show 7; fi"#,
        r#"for x in a "b c"; do show "$x"; [ "$x" = a ] && continue; show last; done; while false; do show never; done"#,
        r#"bash -c 'show "$0" "$@"' name a b; eval 'show "e v"' al; echo 'show piped' | bash; bash <<< 'show here'"#,
        r#"echo 'show "$1"' > s.sh; bash s.sh file; source <(echo show sourced)"#,
        r#"trap 'show $v' EXIT; v=late; show first; exit; show never"#,
        r#"echo "a 'b c'" | xargs -n1 bash -c 'show "$1"' _; echo d | xargs -I{} bash -c 'show x{}'"#,
        r#"read v <<< 'one two'; printf -v w '%s!' "$v"; show "$w" "$(dirname a/b)" "$(basename a/b)""#,
        "show before\nshow same-line; echo 'unclosed",
        "bash -c 'show before\nshow same-line; fi\nshow after'",
    ];
    for script in scripts {
        let ours: Vec<_> = runs_of("show", script).into_iter().map(|run| run.words).collect();
        assert!(!ours.is_empty(), "{script}");
        assert_eq!(ours, shown_by_bash(script), "{script}");
    }
}

#[test]
fn syntax_errors_are_those_of_real_bash() {
    let scripts = [
        "a |",
        "a &&",
        "; a",
        "a;;",
        "a & ;",
        "( )",
        "{ a }",
        "{ a; }",
        "if a; then fi",
        "if a; then b; fi c",
        "echo (",
        "echo )",
        "echo $(",
        "echo ${x",
        "echo `a",
        "a() b",
        "a() { b; }",
        "function a { b; }",
        "function a() ( b )",
        "for x; do a; done",
        "for x in; do a; done",
        "for ((;;)) { a; }",
        "case x in esac",
        "case x in (a|b) ;; c) d;& e) f;;& esac",
        "case x in a) b esac",
        "a >",
        "a > > b",
        "a 2>&1 <&- {fd}>f",
        "x=(a\nb) c",
        "echo x=(a)",
        "[[ a =~ (b|c d) && ( -n $e ) ]]",
        "[[ a",
        "((a); b)",
        "(( a << 2 ))",
        "echo $((1 + (2)))",
        "echo $[1+2]",
        "time",
        "! ! a",
        "coproc n { a; }",
        "a | ! b",
        "cat <<E",
        "echo \"${x:-'}'}\"",
        "echo $'a\\'b'",
        "echo $(case a in a) b;; esac)",
        "echo $(# )\n)",
        "done",
        "a # (",
        "select x in a; do b; done",
    ];
    for script in scripts {
        let is_valid = std::process::Command::new("bash").args(["-n", "-c", script]).output().unwrap().status.success();
        assert_eq!(Command::new(script, &Project).syntax_error().is_none(), is_valid, "{script}");
    }
}

#[test]
fn each_run_has_its_folder_and_environment() {
    let script = "export A=1; cd src; (cd /etc); B=2 env -u A -C lib C=3 make; pushd ~; popd; make";
    let seen: Vec<_> =
        runs_of("make", script).into_iter().map(|run| (run.folder, format!("{:?}", run.environment))).collect();
    let expected =
        [("/home/dev/project/src/lib", r#"[("B", "2"), ("C", "3")]"#), ("/home/dev/project/src", r#"[("A", "1")]"#)];
    assert_eq!(seen, expected.map(|(folder, environment)| (folder.to_owned(), environment.to_owned())));
}

#[test]
fn a_value_set_in_one_branch_is_still_seen() {
    let words: Vec<_> = runs_of("make", "if test -f x; then t=a; else t=b; fi; make $t")
        .into_iter()
        .map(|run| run.words.join(" "))
        .collect();
    assert_eq!(words, ["make a", "make b"]);
}

#[test]
fn a_nested_invocation_points_at_its_own_text() {
    let script = "ls; bash -c 'cd x && sh -c \"make all\"'";
    assert_eq!(&script[runs_of("make", script)[0].span.clone()], "make all");
}

#[test]
fn the_environment_lends_paths_and_never_other_values() {
    assert_eq!(runs_of("make", "make $API_KEY $HOME")[0].words, ["make", "…", "/home/dev"]);
}
