//! The model judge, against a server on loopback and a command.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Session;

const KEY: &str = "made-up.key";
const PUNT: &str = r#"{"category": "tool_available_punt", "reason": "It can look itself.", "quote": "Have a look."}"#;

/// In place of a status line: the connection is closed with no reply.
const HANG_UP: &str = "";
/// The connection is closed in the middle of the body.
const CUT_SHORT: &str = "200 OK\r\ncontent-length: 999";

/// Gives each of `replies`, a status line and a body, to one request. After them it accepts and stays silent.
fn serve(replies: Vec<(&'static str, String)>) -> (String, Receiver<(String, Value)>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, (sender, receiver)) = (format!("http://{}", listener.local_addr().unwrap()), mpsc::channel());
    std::thread::spawn(move || {
        for (status, body) in replies {
            let mut stream = BufReader::new(listener.accept().unwrap().0);
            let head: Vec<String> =
                (&mut stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
            let request = serde_json::from_reader((&mut stream).take(length.parse().unwrap())).unwrap();
            _ = sender.send((head.join("\n"), request));
            let length =
                if status == CUT_SHORT { String::new() } else { format!("content-length: {}\r\n", body.len()) };
            if status != HANG_UP {
                write!(stream.get_mut(), "HTTP/1.1 {status}\r\n{length}\r\n{body}").unwrap();
            }
        }
        _ = listener.accept().map(|(mut stream, _)| stream.read_to_end(&mut Vec::new()));
    });
    (url, receiver)
}

fn configured(api: &str, url: &str) -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.configure(&format!("[model]\napi = '{api}'\nname = 'small'\nurl = '{url}'\nkey_env = 'MY_KEY'"));
    sandbox.variables.push(("MY_KEY", KEY.into()));
    sandbox
}

fn message(text: &str) -> (&'static str, String) {
    (
        "200 OK",
        json!({ "content": [{ "type": "thinking", "thinking": "" }, { "type": "text", "text": text }] }).to_string(),
    )
}

fn completion(message: Value, finish_reason: &str) -> Value {
    json!({ "choices": [{ "message": message, "finish_reason": finish_reason }] })
}

/// What the person is told when the judge fails on `replies`.
fn failure(api: &str, replies: Vec<(&'static str, String)>) -> String {
    let sandbox = configured(api, &serve(replies).0);
    let told = Session::new(&sandbox, "Go").let_through("Now let me run the tests.").for_user().to_owned();
    assert_eq!(sandbox.last_record()["decision"], "fault");
    assert!(!sandbox.read(".local/state/checkrein/log.jsonl").contains(KEY));
    told
}

#[test]
fn the_messages_api_gets_redacted_words_and_no_tool_output() {
    let (url, requests) =
        serve(vec![("429 Slow\r\nretry-after: 0", String::new()), message(&format!("```json\n{PUNT}\n```"))]);
    let sandbox = configured("anthropic", &url);
    let mut session = Session::new(&sandbox, &format!("Use password=hunter22 and {KEY}"));
    let long = format!("Opening. {} MIDDLE {} Have a look.", "a ".repeat(2000), "b ".repeat(2000));
    let feedback = session.ran("cat TOOL_INPUT", "TOOL_OUTPUT").pushed(&long);
    assert_has(&feedback, "\"Have a look.\" Your own tools (Bash)");
    let (head, body) = requests.iter().nth(1).unwrap();
    for line in [
        "POST /v1/messages ",
        &format!("x-api-key: {KEY}"),
        "anthropic-version: 2023-06-01",
        "content-type: application/json",
    ] {
        assert_has(&head, line);
    }
    assert!(
        body["model"] == "small"
            && body["max_tokens"].as_u64() >= Some(4096)
            && body["system"].is_string()
            && body["messages"][0]["role"] == "user"
    );
    let sent = body["messages"].to_string();
    ["Opening.", "Have a look.", "Bash", "password=[redacted]"].iter().for_each(|wanted| assert_has(&sent, wanted));
    assert!(["hunter22", KEY, "TOOL_", "MIDDLE"].iter().all(|private| !sent.contains(private)), "{sent}");
}

#[test]
fn an_openai_endpoint_can_overrule_the_offline_judge() {
    let answer =
        "<think>{\"category\": \"genuinely_stuck\"}?</think>{\"category\": \"complete\", \"reason\": \"A draft.\"}";
    let (url, requests) =
        serve(vec![("200 OK", json!({ "choices": [{ "message": { "content": answer } }] }).to_string())]);
    let sandbox = configured("openai", &format!("{url}/v1/"));
    Session::new(&sandbox, "Go").let_through("Now let me run the tests.");
    let (head, body) = requests.recv().unwrap();
    assert_has(&head, "POST /v1/chat/completions ");
    assert_has(&head, &format!("authorization: Bearer {KEY}"));
    assert!(body["messages"][0]["role"] == "system" && body["messages"][1]["role"] == "user");
    assert_eq!(sandbox.last_record()["message"], "A draft.");
}

#[test]
fn any_failure_lets_the_stop_through_and_shows_no_key() {
    for (replies, wanted) in [
        (vec![("401 No", format!("bad key {KEY}"))], "HTTP 401 bad key [redacted]"),
        (vec![("429 Slow\r\nretry-after: 600", String::new())], "HTTP 429"),
        (vec![("307 Moved\r\nlocation: /elsewhere", String::new())], "HTTP 307"),
        (vec![("200 OK", "<html>".into())], "not JSON"),
        (vec![message(&format!("{{\"category\": \"{KEY}\"}}"))], "names no category"),
        (vec![], "no reply came in time"),
    ] {
        assert_has(&failure("anthropic", replies), wanted);
    }
}

#[test]
fn what_the_official_sdks_retry_is_retried() {
    for status in [
        "408 Timeout",
        "409 Conflict",
        "500 Error",
        "503 Loading",
        "529 Overloaded",
        "400 Bad\r\nx-should-retry: true",
        "429 Slow\r\nretry-after-ms: 10\r\nretry-after: 600",
        "429 Slow\r\nretry-after-ms: -1\r\nretry-after: soon",
        "429 Slow\r\nretry-after: Sun, 06 Nov 1994 08:49:37 GMT",
        HANG_UP,
        CUT_SHORT,
    ] {
        let (url, requests) = serve(vec![(status, "{".into()), message(PUNT)]);
        Session::new(&configured("anthropic", &url), "Go").pushed("Have a look.");
        assert_eq!(requests.try_iter().count(), 2, "{status}");
    }
}

#[test]
fn a_lasting_error_or_a_wait_past_the_deadline_is_not_retried() {
    for status in [
        "400 Bad",
        "404 Missing",
        "529 Overloaded\r\nx-should-retry: false",
        "529 Overloaded\r\nretry-after: 1e99",
        "503 Away\r\nretry-after-ms: 600000\r\nretry-after: 0",
        "503 Away\r\nretry-after: Fri, 01 Jan 2100 00:00:00 GMT",
    ] {
        let body = json!({ "type": "error", "error": { "type": "api_error", "message": "Not now." } });
        let told = failure("anthropic", vec![(status, body.to_string()), message(PUNT)]);
        assert_has(&told, &format!("HTTP {} api_error: Not now.", &status[..3]));
    }
}

#[test]
fn a_failed_connection_is_tried_three_times() {
    let (url, requests) = serve([vec![(HANG_UP, String::new()); 3], vec![message(PUNT)]].concat());
    Session::new(&configured("anthropic", &url), "Go").let_through("Have a look.");
    assert_eq!(requests.try_iter().count(), 3);
}

#[test]
fn the_answer_is_found_beside_thinking_and_in_a_list() {
    let draft = r#"{"category": "complete"}"#;
    let (start, end) = PUNT.split_at(20);
    for message in [
        json!({ "content": [{ "type": "text", "text": start }, { "type": "text", "text": end }] }),
        json!({ "content": [{ "type": "text", "text": PUNT }, { "type": "reasoning", "text": draft }] }),
        json!({ "content": PUNT, "reasoning_content": draft, "refusal": null }),
        json!({ "content": format!("{draft}? No.</think>{PUNT}"), "refusal": "" }),
        json!({ "content": PUNT.replace("It can look itself.", "It can look for </think> itself.") }),
    ] {
        let mut reply = completion(message, "stop");
        reply["error"] = Value::Null;
        let sandbox = configured("openai", &serve(vec![("200 OK", reply.to_string())]).0);
        Session::new(&sandbox, "Go").pushed("Have a look.");
    }
}

#[test]
fn a_message_with_no_answer_is_named_for_what_it_is() {
    let text = json!([{ "type": "text", "text": PUNT }]);
    for (reply, wanted) in [
        (json!({ "content": text, "stop_reason": "max_tokens" }), "truncated at the token limit"),
        (json!({ "content": text, "stop_reason": "model_context_window_exceeded" }), "full context window"),
        (json!({ "content": [], "stop_reason": "refusal", "stop_details": null }), "refused to answer"),
        (
            json!({ "stop_reason": "refusal", "stop_details": { "explanation": "Policy." } }),
            "refused to answer: Policy.",
        ),
        (json!({ "content": [{ "type": "thinking", "thinking": PUNT }] }), "thought, but gave no answer"),
        (json!({ "content": [], "stop_reason": "end_turn" }), "reply is empty"),
        (json!({ "error": { "type": "overloaded_error", "message": "Busy" } }), "an error: overloaded_error: Busy"),
        (completion(json!({ "content": PUNT }), "stop"), "not a message"),
    ] {
        assert_has(&failure("anthropic", vec![("200 OK", reply.to_string())]), wanted);
    }
}

#[test]
fn a_completion_with_no_answer_is_named_for_what_it_is() {
    let ended = |message| completion(message, "stop");
    for (reply, wanted) in [
        (completion(json!({ "content": PUNT }), "length"), "truncated at the token limit"),
        (completion(json!({ "content": null }), "content_filter"), "refused to answer: a content filter"),
        (ended(json!({ "content": null, "refusal": "I cannot." })), "refused to answer: I cannot."),
        (ended(json!({ "content": [{ "type": "refusal", "refusal": "No." }] })), "refused to answer: No."),
        (ended(json!({ "content": "", "reasoning_content": PUNT })), "thought, but gave no answer"),
        (ended(json!({ "content": format!("<think>{PUNT}") })), "thought, but gave no answer"),
        (ended(json!({ "content": format!("<think>{PUNT}</think>") })), "thought, but gave no answer"),
        (json!({ "error": format!("bad key {KEY}") }), "an error: bad key [redacted]"),
        (json!({ "object": "error", "message": "No such model" }), "an error: No such model"),
        (json!({ "choices": [{ "error": { "code": 502 } }] }), "an error: {\"code\":502}"),
        (json!({ "choices": [] }), "not a chat completion"),
    ] {
        assert_has(&failure("openai", vec![("200 OK", reply.to_string())]), wanted);
    }
}

#[test]
fn a_command_can_judge_and_only_the_user_can_name_one() {
    let sandbox = Sandbox::new();
    sandbox.write("answer", PUNT);
    let config = "[model]\napi = 'command'\ncommand = 'cat > ~/asked; echo $CHECKREIN_JUDGE >> ~/asked; cat ~/answer'";
    sandbox.write("repo/.checkrein/config.toml", config);
    sandbox.run(&["trust"]);
    assert_has(Session::new(&sandbox, "Go").let_through("Have a look.").for_user(), "your own config only");
    sandbox.configure(config);
    Session::new(&sandbox, "Wait for me").let_through("Have a look.");
    assert!(!sandbox.home.join("asked").exists());
    Session::new(&sandbox, "Go").pushed("Have a look.");
    assert!(sandbox.read("asked").ends_with("\"final_text\":\"Have a look.\"}\noff\n"));
}

#[test]
fn a_mistake_in_the_table_is_named_without_showing_a_key() {
    let sandbox = Sandbox::new();
    for (keys, wanted) in [
        ("api = 'openai'\nname = 'm'", "needs `url`"),
        ("api = 'antropic'", "did you mean `anthropic`?"),
        ("api = 'openai'\nname = 'm'\nurl = 'localhost:8080'", "not an http:// or https:// address"),
        ("api = 'openai'\nname = 'm'\nurl = 'http://me:hunter22@localhost'", "holds a key"),
        ("api = 'anthropic'\nname = 'm'\nkey_env = 'sk-hunter22'", "not the key"),
    ] {
        sandbox.configure(&format!("[model]\n{keys}"));
        let complaint = sandbox.run(&["rules", "list"]).stderr;
        assert_has(&complaint, wanted);
        assert!(!complaint.contains("hunter22"));
    }
}
