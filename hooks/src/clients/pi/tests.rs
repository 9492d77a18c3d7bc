use serde_json::{Value, json};

use super::OMP;
use crate::history::testing::read;

#[test]
fn pi_and_omp_keep_only_the_persons_messages() {
    let message = |message: Value| json!({"type": "message", "message": message});
    let call = json!({"type": "toolCall", "id": "a", "name": "bash", "arguments": {"command": "ls"}});
    let records = [
        message(json!({"role": "user", "content": "go"})),
        message(json!({"role": "assistant", "content": [call], "stopReason": "toolUse"})),
        message(json!({"role": "toolResult", "toolCallId": "a", "content": [{"text": "no"}], "isError": true})),
        message(json!({"role": "bashExecution", "command": "pwd"})),
        json!({"type": "custom_message", "content": "a skill"}),
        message(json!({"role": "user", "attribution": "agent", "content": "a reminder"})),
        message(json!({"role": "user", "attribution": "user", "steering": true, "content": "wait"})),
    ];
    assert_eq!(read(&OMP, &records), ["Typed(go)", "$ ls Failed no", "Notice", "Typed(wait)"]);
}
