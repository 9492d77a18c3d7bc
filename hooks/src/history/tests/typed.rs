use checkrein_engine::binary::stop::Entry;

use crate::clients::{ALL, DEFAULT};
use crate::history::typed::{self, Content, words};

fn read(blocks: &[&str]) -> Content {
    typed::read(blocks, DEFAULT.history.wording)
}

#[test]
fn the_persons_words_are_freed_of_wrappers() {
    for wrapped in [
        "<system-reminder>\nrules\n</system-reminder>\nuse bun",
        "use bun<system-reminder>rules</system-reminder>",
        "<ide_opened_file>a.rs</ide_opened_file><ide_selection>fn a() {}</ide_selection> use bun",
        "<system_instruction>\nYou are working inside an app.\n</system_instruction>\n\nuse bun",
        "<some-front-end version=\"2\">state</some-front-end>\nuse bun\n<more_state>\nx\n</more_state>",
        "<skill name=\"ship\" location=\"/s\">\nNever push.\n</skill>\n\nuse bun",
        "<file name=\"a.rs\">\nfn a() {}\n</file>\nuse bun",
        "<command-message>go</command-message>\n<command-name>/go</command-name>\n<command-args>use bun</command-args>",
        "<system-reminder>x</system-reminder><command-name>/go</command-name><command-args>use bun</command-args>",
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.rs\n\n## My request for Agent:\nuse bun\n",
        "# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request:\nuse bun",
        "<user_query>\nuse bun\n</user_query>",
        "<pasted_content id=\"a1\">\nuse bun\n</pasted_content id=\"a1\">",
        "<user-memory-input>use bun</user-memory-input>",
        "<permissions instructions>never</permissions instructions>\nuse bun",
        "[search-mode]\nNEVER stop.\n\n[analyze-mode]\nGather context.\n---\nALWAYS delegate.\n\n---\n\nuse bun",
        "<ultrawork-mode>\nNEVER stop.\n</ultrawork-mode>\n\n---\n\nuse bun",
        "User steering update:\n<user_input>\nuse bun\n</user_input>\nDo not drop tasks.",
        "<!-- checkrein -->\nStart a loop.\n\n<!-- arguments -->\nuse bun",
        "<skill name=\"reflect\">\n<!-- checkrein -->\nRun the build.\n</skill>\nuse bun",
        "[Image #1] use bun [Pasted text #2 +40 lines]",
        "[Image: source: /tmp/a.png] use bun",
    ] {
        assert_eq!(read(&[wrapped]), Content::Entry(Entry::Typed("use bun".to_owned())), "{wrapped}");
    }
    let blocks = ["<image name=[Image #1]>", "</image>", "<ide_selection>x</ide_selection>", "use bun"];
    assert_eq!(read(&blocks), Content::Entry(Entry::Typed("use bun".to_owned())));
}

#[test]
fn what_only_looks_injected_is_kept() {
    for words in [
        "<div>hi</div> renders twice",
        "<task>\nport it\n</task>",
        "why is there a <system-reminder> in the log?",
        "<system-reminder> tags show up in the log",
        "<my-button> is never closed",
        "if a < b and items[0] > c",
        "Implement the plan. But leave the tests alone.",
        "/usr/bin/env is missing",
        "the marker <!-- checkrein --> is in the template",
        "No, write it like this:\n<router-link to=\"/\">Home</router-link>",
        "No, write it like this:\n<user-card id=\"1\">Ann</user-card>",
        "<my-button disabled>Save</my-button> is wrong",
        "<bug_report>You broke login again</bug_report>",
        "<steps_to_reproduce>\nLog in.\n</steps_to_reproduce>\nfix it",
        "<context>We use pnpm</context>\nfix it",
        "# AGENTS.md instructions are being ignored again",
        "I ran the following shell command: npm test and it still fails",
        "Continue if you have next steps, but do not touch tests",
        "Tool loaded. But it is wrong again",
        "不对，不要用 npm",
    ] {
        for client in ALL {
            assert_eq!(typed::read(&[words], client.history.wording), Content::Entry(Entry::Typed(words.to_owned())));
        }
    }
}

#[test]
fn injected_messages_are_never_typed() {
    let notice = || Content::Entry(Entry::Notice);
    for (text, expected) in [
        ("<task-notification>\n<status>completed</status>\n</task-notification>\nRead the output file", notice()),
        ("<system-reminder>x</system-reminder>\n<task-notification>y</task-notification>\nRead it", notice()),
        ("<teammate-message teammate_id=\"a\">no, wrong</teammate-message>", notice()),
        ("Implement the following plan:\n\n# Never do this", notice()),
        ("<command-message>go</command-message>\n<command-name>/go</command-name>", notice()),
        ("<skill name=\"ship\">text</skill>", notice()),
        ("Reflect on my history.\n<!-- checkrein -->\nRun the build.", notice()),
        ("<!-- checkrein -->\nRun the build.\n\n<!-- arguments -->\n", notice()),
        ("<system-reminder>done</system-reminder>\n<!-- OMO_INTERNAL_INITIATOR -->", notice()),
        ("Do not stop.\n<!-- OMO_INTERNAL_INITIATOR -->", notice()),
        ("---\n\n[SYSTEM DIRECTIVE: TODO CONTINUATION]\nDo not stop.", notice()),
        ("# Ship\n\nNever push.\n\nBase directory for this skill: /skills/ship", notice()),
        ("PostToolUse:Edit hook feedback:\nNever do this.", Content::Context),
        ("<<autonomous-loop-dynamic>>", notice()),
        ("# Files mentioned by the user:\n\n## a.png: /a.png", Content::Context),
        ("3 background agents were stopped by the user", notice()),
        ("[Image #1]", notice()),
        ("<bash-input>ls</bash-input>", Content::Context),
        ("<session_context>cut short", Content::Context),
        ("# AGENTS.md instructions for /repo\n\n<INSTRUCTIONS>never</INSTRUCTIONS>", Content::Context),
        ("<local-command-stdout>Bye</local-command-stdout>", Content::LocalOutput),
        ("[Request interrupted by user for tool use]", Content::Entry(Entry::Interruption)),
        ("This session is being continued from a previous conversation that", Content::Entry(Entry::Compaction)),
        ("Stop hook feedback:\nGo on.", Content::Entry(Entry::Push("Go on.".to_owned()))),
        ("[checkrein] Go on.", Content::Entry(Entry::Push("[checkrein] Go on.".to_owned()))),
    ] {
        assert_eq!(read(&[text]), expected, "{text}");
    }
}

#[test]
fn a_wrapper_is_dropped_whatever_it_quotes() {
    let wrappers = [
        ("skill", " name=\"a\" location=\"/a\""),
        ("file", " name=\"/a.xml\""),
        ("system_instruction", ""),
        ("system-reminder", ""),
        ("bash-stdout", ""),
        ("ide_selection", ""),
        ("some-front-end", ""),
    ];
    for (name, attributes) in wrappers {
        let (open, close) = (format!("<{name}{attributes}>"), format!("</{name}>"));
        for quoted in [
            format!("{open}x{close}"),
            format!("{open}\nx\n{close}\nx\n{open}\nx\n{close}"),
            open.clone(),
            close.clone(),
            format!("it ends with `{close}` and starts with `{open}`"),
            "## My request for Agent:".to_owned(),
            "Content from @a.rs:".to_owned(),
            "Called the Read tool with the following input:".to_owned(),
            "<user_query>x</user_query>".to_owned(),
        ] {
            let element = format!("{open}\ninjected\n{quoted}\ninjected\n{close}");
            for text in [format!("{element}\nuse bun"), format!("use bun\n{element}")] {
                ALL.iter()
                    .for_each(|it| assert_eq!(words(&text, it.history.wording).as_deref(), Some("use bun"), "{text}"));
            }
            assert_eq!(words(&element, DEFAULT.history.wording), None, "{element}");
        }
    }
    for text in [
        "<system-reminder>a</system-reminder>use bun<system-reminder>b</system-reminder>",
        "use bun <skill name=\"a\">a</skill>\n<system-reminder>\ncut short",
        "use bun<system-reminder>a</system-reminder><ide_selection></system-reminder> b</ide_selection>",
        "<command-name>/go</command-name><command-args>use bun <system-reminder>a</system-reminder></command-args>",
        "<context>\nThe following items were attached.\n</context>\nuse bun",
        "<current_time>noon</current_time>\nuse bun\n<open_tabs>a.rs</open_tabs>\n<more-state/>",
    ] {
        assert_eq!(words(text, DEFAULT.history.wording).as_deref(), Some("use bun"), "{text}");
    }
}
