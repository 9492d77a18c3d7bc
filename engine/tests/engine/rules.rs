use checkrein_engine::binary::rules::{Kind, failing_examples};
use checkrein_engine::{Command, Guard, Level};

use crate::Project;

fn with_rules(toml: &str) -> (Guard, Vec<String>) {
    let mut guard = Guard::default();
    let problems = guard.add_pack("mine", toml);
    (guard, problems.into_iter().map(|problem| problem.to_string()).collect())
}

#[test]
fn every_built_in_rule_is_complete_and_its_examples_hold() {
    let guard = Guard::default();
    for (_, rule) in guard.rules().list() {
        assert!(rule.id.starts_with(&format!("{}.", rule.pack)), "{}", rule.id);
        // A gate says by itself what it needs.
        let shows_way = !rule.instead.is_empty() || rule.kind == Kind::Gate;
        assert!(shows_way && !rule.must_match.is_empty() && !rule.must_not_match.is_empty(), "{}", rule.id);
        assert!(
            !format!("{}{}", rule.reason, rule.instead).contains("checkrein"),
            "{} tells the agent about the guard",
            rule.id
        );
        assert_eq!(failing_examples(&guard, &rule), [""; 0], "{}", rule.id);
    }
}

#[test]
fn each_key_of_a_users_rule_selects_what_it_says() {
    let cases = [
        ("program = 'npm'\nsubcommand = 'publish'", "sudo npm --tag next publish", "npm run publish"),
        ("program = 'git'\nsubcommand = 'commit'\nflags = '--amend'", "git commit --amen", "git commit -m --amend"),
        ("program = 'make'\nsubcommand = 'deploy'", "make -C api deploy", "make test deploy-docs"),
        ("program = 'git'\nsubcommand = 'add'\nflags = ['-A', '--all']", "git add -vA", "git add a"),
        ("program = 'tool'\nall_flags = ['-a', '-b']\nunless_flags = '-n'", "tool -ba", "tool -a -b -n"),
        ("program = 'tool'\nflags = '-auto-approve'", "tool -auto-approve", "tool -auto"),
        ("program = 'tool'\nflags = '--env=prod*'", "tool --env=production", "tool --env=test"),
        ("program = 'tool'\nflags = '--env=prod*'", "tool --env production", "tool --env test prod"),
        (
            "program = 'git'\nsubcommand = 'push'\noperand = ['main', '*:main']",
            "git push origin HEAD:main",
            "git push origin maintenance",
        ),
        (
            "program = 'python*'\noperand = 're:^manage\\.py$'\nunless_operand = 'test'",
            "python3 manage.py flush",
            "python3 manage.py test",
        ),
        ("env = { NODE_ENV = 'prod*' }", "export NODE_ENV=production; node a", "NODE_ENV=test node a"),
        ("program = 'tool'\noperand = 're:(?i)^PROD|live$'", "tool go-Live", "tool test"),
        ("program = 're:^(py|rb)env$'", "rbenv install", "env install"),
        ("text = 're:\\bTODO\\b'", "echo a TODO > f", "echo TODOS > f"),
        ("sets_git_config = 're:^user\\.\\S+$'", "git config user.name x", "git config core.editor x"),
        ("redirect = '.env'", "echo A=1 >> web/.env", "cat .env > out"),
        ("file = 'migrations/**'", "Edit(migrations/1.sql)", "Write(src/migrations/1.sql)"),
        ("file = '*.lock'", "Write(/home/dev/code/project/a/Cargo.lock)", "rm Cargo.lock"),
        ("path = '*.{ts,tsx}'", "Edit(src/a.tsx)", "Edit(src/a.js)"),
        ("path = 're:^src/.*\\.gen\\.'", "Edit(src/a/b.gen.ts)", "Edit(lib/src/b.gen.ts)"),
        ("program = 'rm'\nunless_path = '*.tmp'", "rm a.tmp b", "rm a.tmp"),
        ("wrapper = 'docker compose exec'\nprogram = 'rm'", "docker compose exec web sh -c 'rm a'", "sudo rm a"),
        ("line = 're:curl.*\\| *jq'", "curl a | jq .", "curl a; jq . b"),
        ("program = 'make'\nfolder = 'web/'", "cd web/a && make", "make -f web"),
        ("tool = 'web-search'\ntext = '*secret*'", "WebSearch(a secret)", "Fetch(https://secret.test)"),
        ("program = 'bun'\nsubcommand = 'test'\nunless_flags = '--bail'", "bun test -u", "bun test --bail"),
        ("program = 'python*'\nflags = '--env=prod*'", "python seed.py --env production", "python seed.py --env test"),
        ("program = 'Read'\npath = '.env'", "Read(.env)", "Edit(.env)"),
        ("path = 'vendor/'", "sed -i s/a/b/ vendor/x/y.go", "cat vendor/x/y.go"),
    ];
    for (keys, hit, miss) in cases {
        let (guard, problems) =
            with_rules(&format!("[[rule]]\nid = 'mine'\nmatch = [{hit:?}]\nnot_match = [{miss:?}]\n{keys}"));
        assert_eq!(problems, [""; 0], "{keys}");
        assert_eq!(failing_examples(&guard, &guard.rules().list().last().unwrap().1), [""; 0], "{keys}");
    }
}

#[test]
fn a_typo_is_named_with_its_line_and_costs_only_its_rule() {
    let cases = [
        ("progam = 'npm'", "line 3: unknown key `progam`; did you mean `program`?"),
        ("level = 'dney'\nprogram = 'x'", "line 3: unknown value `dney`; did you mean `deny`?"),
        ("program = 5", "line 3: invalid type: integer `5`, expected text in quotes"),
        ("program = []", "line 3: `program` is an empty list"),
        ("program = 'npm publish'", "line 3: `npm publish` is not a program's bare name"),
        ("flags = 'force'", "line 3: `force` is not one option"),
        (
            "flags = '--froce'\nprogram = 'git'\nsubcommand = 'push'",
            "line 3: unknown option `--froce`; did you mean `--force`?",
        ),
        ("subcommand = 'comit'\nprogram = 'git'", "line 3: unknown git command `comit`; did you mean `commit`?"),
        ("operand = 're:('", "line 3: `(` is not a valid regular expression"),
        ("sets_git_config = 're:('", "line 3: `(` is not a valid regular expression"),
        ("env = { 're:(' = '*' }", "line 3: `(` is not a valid regular expression"),
        ("git_config = { 're:[a' = '*' }", "line 3: `[a` is not a valid regular expression"),
        ("env = { A = [] }", "line 3: `env` has an empty list"),
        ("git_config = { 'a.b' = [] }", "line 3: `git_config` has an empty list"),
        ("subcommand = ' '\nprogram = 'git'", "line 3: `subcommand` is blank"),
        ("operand = '^main$'", "did you mean `re:^main$`?"),
        ("file = '{projcet}/x'", "did you mean `{project}`?"),
        ("tool = 'Read'", "line 3: unknown tool `Read`; did you mean `read`?"),
        ("tool = 'mcp__db__query'", "did you mean `mcp:db/query`?"),
        ("tool = 'mcp:db'", "did you mean `mcp:db/*`?"),
        ("tool = 'fetch'\nflags = '-x'", "a tool's arguments go in `input`"),
        ("adds = 'a'\ntool = 'read'", "use `contains`"),
        ("adds = 'console\\.log'", "did you mean `re:console\\.log`?"),
        ("staged = 'a'\nprogram = 'git'\nsubcommand = 'push'", "use `branch_changes`"),
        ("unless = {}\nprogram = 'x'", "line 3: `unless` has nothing to match"),
        ("unless = { pth = 'a' }\nprogram = 'x'", "line 3: unknown key `pth`; did you mean `path`?"),
        ("unless = { path = [] }\nprogram = 'x'", "line 3: `path` is an empty list"),
        ("unless = { subject = 're:(' }\nprogram = 'x'", "line 3: `(` is not a valid regular expression"),
        ("match = { cal = 'x' }\nprogram = 'x'", "did you mean `call`?"),
        ("reason = 'why'", "would stop every command"),
    ];
    for (keys, expected) in cases {
        let (guard, problems) =
            with_rules(&format!("[[rule]]\nid = 'broken'\n{keys}\n\n[[rule]]\nid = 'sound'\nprogram = 'halt'"));
        assert!(matches!(&problems[..], [only] if only.contains(expected)), "{keys}: {problems:?}");
        assert_eq!(guard.judge(&Command::new("halt", &Project)).level(), Some(Level::Deny));
    }
    for (toml, expected) in [
        ("[[rules]]\nid = 'a'", "did you mean `rule`?"),
        ("[rule]\nid = 'a'", "[[rule]]"),
        ("version = 2", "version 2"),
        ("[[rule]]\nid = 'git.clean'\nprogram = 'x'", "already has the id"),
    ] {
        assert!(with_rules(toml).1.concat().contains(expected), "{toml}");
    }
}

#[test]
fn the_strictest_finding_comes_first() {
    let (guard, _) = with_rules("[[rule]]\nid = 'w'\nlevel = 'warn'\nprogram = 'make'");
    let verdict = guard.judge(&Command::new("make; terraform destroy; git push -f", &Project));
    let rules: Vec<_> = verdict.findings().iter().map(|finding| &*finding.rule).collect();
    assert_eq!(rules, ["git.force-push", "cloud.terraform", "w"]);
}
