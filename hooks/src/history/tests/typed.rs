use checkrein_engine::judge::Entry;

use super::super::typed::{Message, read};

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
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.rs\n\n## My request for Codex:\nuse bun\n",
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
        "use bun\n--- Content from referenced files ---\nnever do this",
    ] {
        assert_eq!(read(&[wrapped]), Message::Entry(Entry::Typed("use bun".to_owned())), "{wrapped}");
    }
    let blocks = ["<image name=[Image #1]>", "</image>", "<ide_selection>x</ide_selection>", "use bun"];
    assert_eq!(read(&blocks), Message::Entry(Entry::Typed("use bun".to_owned())));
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
        "不对，不要用 npm",
    ] {
        assert_eq!(read(&[words]), Message::Entry(Entry::Typed(words.to_owned())));
    }
}

#[test]
fn injected_messages_are_never_typed() {
    let notice = || Message::Entry(Entry::Notice);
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
        ("System: Potential loop detected. Details: none", notice()),
        ("<<autonomous-loop-dynamic>>", notice()),
        ("# Files mentioned by the user:\n\n## a.png: /a.png", Message::Context),
        ("3 background agents were stopped by the user", notice()),
        ("[Image #1]", notice()),
        ("<bash-input>ls</bash-input>", Message::Context),
        ("<session_context>cut short", Message::Context),
        ("# AGENTS.md instructions for /repo\n\n<INSTRUCTIONS>never</INSTRUCTIONS>", Message::Context),
        ("<local-command-stdout>Bye</local-command-stdout>", Message::LocalOutput),
        ("[Request interrupted by user for tool use]", Message::Entry(Entry::Interruption)),
        ("This session is being continued from a previous conversation that", Message::Entry(Entry::Compaction)),
        ("Stop hook feedback:\nGo on.", Message::Entry(Entry::Push("Go on.".to_owned()))),
        ("[checkrein] Go on.", Message::Entry(Entry::Push("[checkrein] Go on.".to_owned()))),
    ] {
        assert_eq!(read(&[text]), expected, "{text}");
    }
}
