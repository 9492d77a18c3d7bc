//! Tool calls, through the stable interface alone.

use checkrein_engine::{Action, FileOperation, Guard, Replacement, ToolCall};

use crate::Project;

fn rules_broken(keys: &str, call: &ToolCall) -> Vec<String> {
    let mut guard = Guard::default();
    assert_eq!(guard.add_pack("mine", &format!("[[rule]]\nid = 'mine'\n{keys}")), []);
    guard.judge_call(call, &Project).findings().iter().map(|finding| finding.rule.clone()).collect()
}

fn edit(path: &str, hunks: &[(&str, &str)]) -> FileOperation {
    let replacements = hunks.iter().map(|(old, new)| Replacement { old: old.to_string(), new: new.to_string() });
    FileOperation::Edit { path: path.to_owned(), replacements: replacements.collect() }
}

#[test]
fn a_file_operation_answers_to_its_kind_and_to_the_tools_own_name() {
    let call = ToolCall::new("MultiEdit", Action::Files(vec![edit("a.lock", &[("1", "2")])]));
    for (program, fires) in [("Edit", true), ("MultiEdit", true), ("re:^Multi", true), ("Write", false)] {
        let keys = format!("program = '{program}'\nfile = '*.lock'");
        assert_eq!(rules_broken(&keys, &call) == ["mine"], fires, "{program}");
    }
}

#[test]
fn a_file_operation_has_no_arguments() {
    let call = ToolCall::parse("Write(a.lock)");
    assert_eq!(rules_broken("file = '*.lock'\nunless_flags = '--force'", &call), ["mine"]);
    assert_eq!(rules_broken("file = '*.lock'\noperand = '*'", &call), [""; 0]);
    assert_eq!(rules_broken("file = '*.lock'", &ToolCall::parse("Read(a.lock)")), [""; 0]);
}

#[test]
fn an_edit_of_unknown_content_is_still_a_change() {
    let call = ToolCall::new("MultiEdit", Action::Files(vec![edit(".git/hooks/pre-commit", &[])]));
    assert!(rules_broken("program = 'halt'", &call).iter().any(|rule| rule.starts_with("hooks.")));
}

#[test]
fn a_shell_call_starts_in_its_own_folder() {
    let remove_all = |folder: &str| Action::Shell { command: "rm -rf *".to_owned(), folder: Some(folder.to_owned()) };
    assert_eq!(rules_broken("program = 'halt'", &ToolCall::new("Bash", remove_all("build"))), [""; 0]);
    assert!(rules_broken("program = 'halt'", &ToolCall::new("Bash", remove_all("."))).contains(&"fs.project".into()));
}

#[test]
fn a_patch_names_every_file_that_it_touches() {
    let text = "*** Begin Patch\n*** Add File: new\n+a\n*** Delete File: gone\n*** Update File: old\n*** Move to: moved\n\
        @@ fn main\n keep\n-x\n+y\n@@\n+z\n*** End of File\n*** End Patch\n";
    let expected = vec![
        FileOperation::Write { path: "new".to_owned(), content: "a\n".to_owned() },
        FileOperation::Delete { path: "gone".to_owned() },
        FileOperation::Move { path: "old".to_owned(), to: "moved".to_owned() },
        edit("moved", &[("keep\nx\n", "keep\ny\n"), ("", "z\n")]),
    ];
    assert_eq!(FileOperation::from_patch(text), expected);
    assert_eq!(FileOperation::from_patch(&text.replace('\n', "\r\n")), expected);
    assert_eq!(ToolCall::new("apply_patch", Action::Files(expected)).to_string(), "apply_patch(new, gone, old, moved)");
}
