//! A rule that names one spelling of an option covers the others.

use crate::sandbox::Sandbox;

/// The rule's program and subcommand, its flag, arguments that it stops, and arguments that it lets through.
const CASES: [(&str, &str, &str, &str); 22] = [
    ("git add", "--all", "-A", "-u"),
    ("git add", "-A", "--al", "-- --all"),
    ("git add", "--force", "-vf dist", "--chmod -f a"),
    ("git apply", "--3way", "-3 a.patch", "-p3 a.patch"),
    ("git branch", "--delete", "-D merged", "-m merged other"),
    ("git branch", "-f", "-M merged other", "-m merged other"),
    ("git diff", "--cached", "--staged", "-S --cached"),
    ("git log", "--patch", "-p", "--grep -p"),
    ("git log", "--max-count=1", "-n 1", "-n 10"),
    ("git grep", "--ignore-case", "-ni a", "-e -i"),
    ("git status", "--untracked-files=all", "-uall", "-uno"),
    ("git remote", "--fetch", "add -f up ../up", "add -t f up ../up"),
    ("git notes", "--force", "add -fm note", "add -m -f"),
    ("git worktree", "--dry-run", "prune -n", "prune"),
    ("git push", "--all", "--branches", "--tags"),
    ("gh pr create", "--draft", "-fd", "-t -d"),
    ("gh pr merge", "--squash", "12 -sd", "12 -b -s"),
    ("gh pr review", "--approve", "12 -a", "12 -c -b -a"),
    ("gh issue create", "--label=bug", "-l bug", "-t bug"),
    ("gh release create", "--prerelease", "v1 -p", "v1 -n -p"),
    ("glab mr create", "--target-branch=main", "-R me/app -b main", "-s main"),
    ("glab mr merge", "--squash", "12 -ys", "12 -m -s"),
];

#[test]
fn one_spelling_of_a_flag_covers_the_others() {
    let sandbox = Sandbox::new();
    sandbox.shell("git branch merged");
    for (command, flag, stopped, passed) in CASES {
        let (program, subcommand) = command.split_once(' ').unwrap();
        let rule =
            format!("[[rule]]\nid = 'mine'\nprogram = '{program}'\nsubcommand = '{subcommand}'\nflags = '{flag}'");
        sandbox.write(".config/checkrein/rules/mine.toml", rule);
        for (arguments, decision) in [(stopped, "deny"), (passed, "pass")] {
            let reply = sandbox.bash(&format!("{command} {arguments}"));
            assert_eq!((reply.decision(), reply.for_user()), (decision, ""), "{flag} on {command} {arguments}");
        }
    }
}
