//! The slash commands.

use super::installed;
use crate::sandbox::assert_has;

const NAMES: [&str; 4] = ["reflect", "checkrein-loop", "checkrein-loop-status", "checkrein-loop-cancel"];
const FILES: [(&str, &str); 4] = [
    ("claude", ".claude/commands/NAME.md"),
    ("codex", ".codex/skills/NAME/SKILL.md"),
    ("gemini", ".gemini/commands/NAME.toml"),
    ("opencode", ".config/opencode/commands/NAME.md"),
];

#[test]
fn each_client_gets_every_command_and_each_names_real_subcommands() {
    for (client, pattern) in FILES {
        let sandbox = installed(client);
        for name in NAMES.into_iter().chain(["checkrein-rules"]) {
            let text = sandbox.read(&pattern.replace("NAME", name));
            assert_has(&text, "`checkrein ");
            for mention in text.split("`checkrein ").skip(1).filter_map(|rest| rest.split('`').next()) {
                let words: Vec<_> = mention.split(' ').take(2).chain(["--help"]).collect();
                assert_eq!(sandbox.run(&words).code, 0, "{words:?}");
            }
            if client == "gemini" {
                assert!(text.parse::<toml::Table>().unwrap()["prompt"].is_str());
            }
        }
    }
}

#[test]
fn an_edited_command_or_the_users_own_is_neither_replaced_nor_removed() {
    for (client, pattern) in FILES {
        let sandbox = installed(client);
        let [own, edited, lost, with_crlf] = NAMES.map(|name| pattern.replace("NAME", name));
        let (edit, original) = (sandbox.read(&edited).replace("Start on", "Plan"), sandbox.read(&lost));
        sandbox.write(&own, b"My own caf\xe9");
        sandbox.write(&edited, &edit);
        sandbox.write(&with_crlf, sandbox.read(&with_crlf).trim_end().replace('\n', " \r\n"));
        sandbox.shell(&format!("rm ~/{lost}"));
        assert_has(&sandbox.run(&["doctor"]).stdout, "checkrein-loop-status");

        assert_eq!(sandbox.run(&["install", client]).stdout.matches("Left ").count(), 2, "{client}");
        assert_eq!(sandbox.read(&lost), original);
        assert_eq!(sandbox.run(&["uninstall", client]).code, 0);
        assert_eq!(sandbox.read(&edited), edit);
        assert_eq!(std::fs::read(sandbox.home.join(&own)).unwrap(), b"My own caf\xe9");
        assert!(!sandbox.home.join(lost).exists() && !sandbox.home.join(with_crlf).exists());
    }
}

#[test]
fn a_command_from_another_version_is_brought_up_to_date() {
    let (sandbox, path) = (installed("claude"), ".claude/commands/reflect.md");
    let current = sandbox.read(path);
    sandbox.write(path, "---\n# checkrein v1 checksum e52fffa5\ndescription: Old\n---\nOld text\n");
    assert_has(&sandbox.run(&["doctor"]).stdout, "/reflect");
    sandbox.run(&["install", "claude"]);
    assert_eq!(sandbox.read(path), current);
}
