//! What must hold when the faults are over.

use std::collections::{HashMap, HashSet};

use super::people::{Client, MARK};
use crate::support::*;

pub fn of_type<'a>(log: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    log.iter().filter(move |event| event["type"] == kind)
}

/// `log` is what this person may read.
pub fn nothing_acknowledged_is_lost(client: &Client, log: &[Value]) {
    let hashes = |events: &[Value]| events.iter().map(|event| event["hash"].clone()).collect::<Vec<_>>();
    assert!(hashes(&client.streamed.borrow()[..log.len()]) == hashes(log), "a subscriber saw another log");
    let mut payloads = HashMap::<_, Vec<_>>::new();
    for event in log {
        payloads
            .entry(text(&event["type"]))
            .or_default()
            .push((event["position"].as_u64(), event["payload"].to_string()));
    }
    for (word, kind, position) in &client.acknowledged.borrow().commands {
        let found: Vec<_> = payloads[kind].iter().filter(|(_, payload)| payload.contains(word)).collect();
        assert!(found.len() == 1 && found[0].0 <= Some(*position), "{kind} {word} is there {} times", found.len());
    }
}

pub fn nothing_private_is_seen(writer: &Client, other: &Client) {
    let seen = json!(*other.streamed.borrow()).to_string();
    assert_eq!(writer.acknowledged.borrow().private.iter().find(|word| seen.contains(*word)), None);
}

pub fn nothing_erased_is_left(client: &Client, export: &str) {
    assert_eq!(client.acknowledged.borrow().erased.iter().find(|word| export.contains(*word)), None);
}

pub fn no_tool_ran_twice_and_each_undo_holds(client: &Client) {
    for (file, is_undone) in &client.acknowledged.borrow().effects {
        assert!(lines_in(file).len() <= usize::from(!is_undone), "{} has {:?}", file.display(), lines_in(file));
    }
}

/// Only a model call that was cut off is made again, when its turn is resumed.
pub fn no_model_call_is_paid_twice(rig: &Rig, log: &[Value], export: &str) {
    let requests = rig.prompts_with(MARK);
    let prompts: HashSet<_> = requests.iter().map(|it| items(&it["messages"]).last().unwrap().to_string()).collect();
    assert!(requests.len() - prompts.len() <= export.matches("\"run.resumed\"").count(), "a prompt ran twice");
    let (mut keys, mut answered) = (HashMap::new(), HashSet::new());
    for event in log {
        let (stream, payload) = (text(&event["stream"]), &event["payload"]);
        if event["type"] == "model_call.started" {
            assert!(
                !answered.contains(&(stream, text(&payload["key"]))),
                "a finished model call was made again: {event}"
            );
            keys.insert((stream, payload["number"].as_u64()), text(&payload["key"]));
        } else if event["type"] == "model_call.finished" {
            answered.insert((stream, keys[&(stream, payload["number"].as_u64())]));
        }
    }
}

pub async fn each_card_reaches_the_webhook_in_order(receiver: &Receiver, secret: &str, log: &[Value]) {
    let titles: Vec<_> = of_type(log, "task.created").map(|event| &event["payload"]["card"]["title"]).collect();
    let accepted = receiver.accepted(secret, titles.len()).await;
    assert!(accepted.iter().map(|body| &body["data"]["payload"]["card"]["title"]).eq(titles));
}
