//! The model judge, against a server on loopback and a command.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Session;

const KEY: &str = "made-up.key";
const PUNT: &str = r#"{"category": "tool_available_punt", "reason": "It can look itself.", "quote": "Have a look."}"#;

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
            write!(stream.get_mut(), "HTTP/1.1 {status}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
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
            && body["max_tokens"].is_u64()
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
        let sandbox = configured("anthropic", &serve(replies).0);
        assert_has(Session::new(&sandbox, "Go").let_through("Now let me run the tests.").for_user(), wanted);
        assert_eq!(sandbox.last_record()["decision"], "fault");
        assert!(!sandbox.read(".local/state/checkrein/log.jsonl").contains(KEY));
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
