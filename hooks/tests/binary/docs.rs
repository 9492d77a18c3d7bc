//! The parts of the documentation that must follow the code.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;

use checkrein_engine::Guard;
use serde_json::Value;

use crate::sandbox::{Sandbox, in_checkout};

fn rule_reference() -> String {
    let cell = |text: &str| text.replace('|', "\\|").replace('<', "&lt;");
    let code = |text: &str| format!("`` {} ``", text.replace('|', "\\|"));
    let mut page = "# Built-in rules\n\nGenerated from `engine/rules/packs/` by `UPDATE_DOCS=1 cargo test docs`. `checkrein rules show ID` gives a rule's conditions and all of its examples.\n".to_owned();
    for pack in Guard::default().rules().list().chunk_by(|(_, a), (_, b)| a.pack == b.pack) {
        let first = &pack[0].1;
        let state = if first.on_by_default { "On" } else { "Off" };
        write!(page, "\n## {}\n\n{}. {state} by default.\n\n| Rule | Level | Why | Instead | Stops | Passes |\n|---|---|---|---|---|---|\n", first.pack, first.pack_description).unwrap();
        for (_, rule) in pack {
            let cells = [
                cell(&rule.reason),
                cell(&rule.instead),
                code(&rule.must_match[0].to_string()),
                code(&rule.must_not_match[0].to_string()),
            ];
            writeln!(page, "| `{}` | {} | {} |", rule.id, rule.level, cells.join(" | ")).unwrap();
        }
    }
    page
}

#[test]
fn the_rule_reference_is_current() {
    let path = in_checkout("docs/rule-reference.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, rule_reference()).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == rule_reference(), "run `UPDATE_DOCS=1 cargo test docs`");
}

#[test]
fn the_manual_has_every_key_and_value_of_the_schema() {
    let schema: Value = serde_json::from_str(&Sandbox::new().run(&["rules", "schema"]).stdout).unwrap();
    let manual = ["docs/rules.md", "docs/gates.md"].map(|page| fs::read_to_string(in_checkout(page)).unwrap()).concat();
    let is_named = |name: &str| {
        [format!("`{name}`"), format!("`{name} ="), format!(".{name}]"), format!("\"{name}\"`")]
            .iter()
            .any(|it| manual.contains(it))
    };
    let mut names = BTreeSet::new();
    for definition in schema["definitions"].as_object().unwrap().values() {
        names.extend(definition["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str()));
        names.extend(definition["enum"].as_array().into_iter().flatten().filter_map(Value::as_str));
    }
    assert!(names.contains("adds") && names.contains("needs_call") && names.contains("has-hooks"));
    assert_eq!(names.into_iter().filter(|name| !is_named(name)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_toml_in_the_manual_loads() {
    let sandbox = Sandbox::new();
    let configs = ["docs/configuration.md", "docs/stop.md", "docs/loop.md"].map(|page| (page, "config.toml"));
    for (page, file) in
        configs.into_iter().chain(["README.md", "docs/rules.md", "docs/gates.md"].map(|page| (page, "rules/a.toml")))
    {
        let text = fs::read_to_string(in_checkout(page)).unwrap();
        for block in text.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next()) {
            sandbox.write(&format!(".config/checkrein/{file}"), block);
            let output = sandbox.run(&["rules", "test"]);
            assert_eq!(output.code, 0, "{page}: {output:?}");
        }
    }
}
