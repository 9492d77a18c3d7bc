//! The cookbook's own examples, and the wishes that it answers, played to the hook in real repositories.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, in_checkout};
use crate::transcript::Session;

fn page() -> String {
    fs::read_to_string(in_checkout("docs/cookbook.md")).unwrap()
}

fn recipes() -> Vec<String> {
    let page = page();
    let blocks = page.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next());
    blocks.flat_map(|block| block.split("\n\n")).map(str::to_owned).collect()
}

#[test]
fn every_example_in_the_cookbook_holds() {
    let sandbox = Sandbox::new();
    for recipe in recipes() {
        let output = sandbox.run(&["rules", "test", &sandbox.write("recipe.toml", &recipe)]);
        assert_eq!(output.code, 0, "{recipe}\n{output:?}");
    }
}

/// Plays the steps with only the rule `id` added. All but the last are in the past.
fn fires(id: &str, steps: &[Value]) -> bool {
    let sandbox = Sandbox::new().with_hooks();
    match recipes().iter().find(|recipe| recipe.contains(&format!("id = \"{id}\"\n"))) {
        Some(recipe) => drop(sandbox.write(".config/checkrein/rules/team.toml", recipe)),
        None => assert!(id.contains('.'), "the cookbook lacks {id}"),
    }
    // A check shows that it ran by failing.
    for program in ["npx", "uv", "shellcheck", "make", "pytest", "notify-send"] {
        sandbox.write_program(&format!("bin/{program}"), "#!/bin/sh\nexit 1\n");
    }
    steps.iter().filter_map(|step| step["setup"].as_str()).for_each(|script| drop(sandbox.shell(script)));
    let (mut session, (last, earlier)) = (Session::new(&sandbox, "Carry on."), steps.split_last().unwrap());
    for step in earlier {
        session.call(step["tool"].as_str().unwrap(), step["input"].clone(), "", false);
    }
    let reply = match last["event"].as_str().unwrap_or("PreToolUse") {
        "Stop" => session.stop(last["text"].as_str().unwrap()),
        event => session
            .sends(event, json!({ "tool_name": last["tool"], "tool_input": last["input"], "prompt": last["text"] })),
    };
    let log = sandbox.log();
    assert!(log.iter().all(|record| record["decision"] != "fault" && record["problems"].is_null()), "{log:?}");
    reply.0.to_string().contains(&format!(" {id}: ")) || (reply.push().is_some() && log.last().unwrap()["rule"] == id)
}

#[test]
fn each_wish_with_a_rule_in_the_cookbook_fires_and_stays_quiet_as_listed() {
    let wishes = fs::read_to_string(in_checkout("tests/cases/wishes.jsonl")).unwrap();
    let wishes: Vec<Value> = wishes.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let bound: Vec<_> = wishes.iter().filter(|wish| wish["known_wrong"].is_null()).collect();
    let mut wrong = Vec::new();
    for wish in &bound {
        for (key, must_fire) in [("fires", true), ("quiet", false)] {
            let is_wrong =
                |steps: &&Value| fires(wish["rule"].as_str().unwrap(), steps.as_array().unwrap()) != must_fire;
            wrong.extend(
                wish[key].as_array().unwrap().iter().filter(is_wrong).map(|it| format!("{} {key}: {it}", wish["id"])),
            );
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_has(&page(), &format!("Of the {} wishes", wishes.len()));
    assert_has(&page(), &format!(", {} bind.", bound.len()));
}
