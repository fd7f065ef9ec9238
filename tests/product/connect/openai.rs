//! The OpenAI-compatible endpoint, with OpenAI's own package as its client.

use futures::StreamExt;

use super::{python, requested};
use crate::support::*;

const COMPLETIONS: &str = "/v1/chat/completions";

async fn with_openai(studio: &Studio, token: &str, requests: Value) -> Value {
    python("with_openai", json!({ "url": format!("{}/v1", studio.url), "token": token, "requests": requests })).await
}

fn from(role: &str, content: impl Into<Value>) -> Value {
    json!({ "role": role, "content": content.into() })
}

fn asking(message: &str) -> Value {
    json!({ "model": "hermes", "messages": [from("user", message)] })
}

fn with(mut request: Value, field: &str, value: impl Into<Value>) -> Value {
    request[field] = value.into();
    request
}

on_both_engines!(an_agent_answers_whole_or_streamed_in_one_recorded_chat);

async fn an_agent_answers_whole_or_streamed_in_one_recorded_chat(engine: Engine) {
    let (rig, marker) = (Rig::shared(), unique());
    let owner = Setup::new(engine, &rig).await.with("STUDIO_BASE_PATH", "/studio").start_as_owner().await;
    owner.post("/api/agents", json!({ "name": "Tea/茶", "systemPrompt": "Speak of tea." })).await;
    let token = owner.make_token(&["chat"]).await;
    let first = format!("Hello [[say Looking.]] {}[[then]][[say Found.]]", shell("true"));
    let earlier = [from("system", "Be brief."), from("user", &*first), from("assistant", "Looking.\n\nFound.")];
    let image = json!({ "type": "image_url", "image_url": { "url": "data:image/png;base64,iVBORw0KGgo=" } });
    let next = from("user", json!([{ "type": "text", "text": format!("{marker} [[stream 5 250]]") }, image]));
    let continued = json!({
        "model": "tea/茶", "messages": [earlier[0], earlier[1], earlier[2], next],
        "stream": true, "stream_options": { "include_usage": true },
    });
    let again = with(continued.clone(), "messages", json!([earlier[1], earlier[2], from("user", "Otherwise")]));
    let requests = json!([{ "list": true }, { "retrieve": "Tea/茶" }, { "model": "Tea/茶", "messages": earlier[..2] }, continued, again]);
    let replies = with_openai(&owner, &token, requests).await;
    assert!(
        replies[0][0] == "hermes" && items(&replies[0]).contains(&replies[1]) && replies[1] == "Tea/茶",
        "{replies}"
    );

    let (whole, streamed) = (&replies[2], &replies[3]);
    assert_eq!(whole["choices"][0]["message"]["content"], "Looking.\n\nFound.", "{whole}");
    assert_eq!(
        whole["usage"],
        json!({ "prompt_tokens": 200, "completion_tokens": 40, "total_tokens": 240, "prompt_tokens_details": { "cached_tokens": 80 } })
    );
    assert!(items(&streamed["deltas"]).len() > 1, "{streamed}");
    let choice = &streamed["choices"][0];
    assert_eq!(
        json!([choice["message"]["content"], choice["finish_reason"], streamed["usage"]["total_tokens"]]),
        json!([tokens(5), "stop", 120])
    );
    let sent = rig.prompts_with(&marker).remove(0);
    assert_eq!(each(&sent["messages"], "role"), json!(["system", "user", "assistant", "user"]));
    assert!(["Speak of tea.", "Be brief.", "Found."].iter().all(|part| sent.to_string().contains(part)), "{sent}");

    // The third branches off from the first, so it is a chat of its own.
    let [one, two, three] = [requested(&owner, 0).await, requested(&owner, 1).await, requested(&owner, 2).await];
    assert!(one.session == two.session && two.session != three.session);
    assert_eq!(streamed["id"], format!("chatcmpl-{}", two.run));
    assert_eq!(owner.turn(&two).await["attachments"][0]["contentType"], "image/png");
}

#[tokio::test(flavor = "multi_thread")]
async fn each_refusal_is_an_error_of_the_package_and_no_turn_is_repeated() {
    let owner = Setup::sqlite().await.portable().start_as_owner().await;
    let member = owner.add_person("member", "member").await;
    let (token, private) = (member.make_token(&["chat"]).await, owner.create(json!({})).await);
    let hello = |field: &str, value: Value| with(asking("Hello"), field, value);
    let link = json!([{ "type": "image_url", "image_url": { "url": format!("{}/favicon.png", owner.url) } }]);
    let cases = [
        (hello("token", json!("wrong")), "AuthenticationError", "Unauthorized"),
        (hello("token", json!(member.make_token(&["read"]).await)), "PermissionDeniedError", "scope chat"),
        (hello("model", json!("gpt-4")), "NotFoundError", "no agent is called gpt-4"),
        (hello("extra_body", json!({ "session": private })), "NotFoundError", "no such session"),
        (hello("extra_body", json!({ "project": "None such" })), "BadRequestError", "None such"),
        (hello("extra_body", json!({ "mode": "full" })), "PermissionDeniedError", "full"),
        (hello("messages", json!([])), "BadRequestError", "last message"),
        (hello("messages", json!([from("user", 7)])), "BadRequestError", "messages[0].content"),
        (hello("messages", json!([from("user", link)])), "BadRequestError", "fetches no links"),
        (hello("n", json!(2)), "BadRequestError", "one reply"),
        (hello("tool_choice", json!("required")), "BadRequestError", "its own tools"),
        (hello("response_format", json!({ "type": "json_object" })), "BadRequestError", "format"),
        (asking("[[fail 400]]"), "InternalServerError", "400"),
        (with(asking("[[fail 400]]"), "stream", true), "APIError", "400"),
    ];
    let replies = with_openai(&owner, &token, cases.iter().map(|case| case.0.clone()).collect()).await;
    for ((request, raised, cause), reply) in cases.iter().zip(items(&replies)) {
        assert!(reply["raised"] == *raised && text(&reply["body"]["message"]).contains(cause), "{request}: {reply}");
    }
    assert_eq!(member.events("type=run.requested").await.len(), 2);

    let cut_off = member.post(COMPLETIONS, asking("[[say Half]] [[finish length]]")).await.ok()["choices"][0].take();
    assert_eq!([&cut_off["message"]["content"], &cut_off["finish_reason"]], ["Half", "length"]);

    let foreign = member.post(COMPLETIONS, asking("Hello")).header("origin", "https://example.com").await;
    assert_eq!((foreign.status, text(&foreign.body["error"]["type"])), (403, "permission_error"));
    assert_eq!(member.request("GET", "/v1/embeddings").await.body["error"]["type"], "invalid_request_error");

    // The same words from someone else do not continue this person's chat.
    let mine = member.post(COMPLETIONS, asking("Hello")).await;
    let messages = json!([from("user", "Hello"), from("assistant", "echo: Hello"), from("user", "More")]);
    let chat_of = async |person: &Studio| {
        person.post(COMPLETIONS, hello("messages", messages.clone())).await.header("x-hermes-session-key").to_owned()
    };
    assert_ne!(chat_of(&owner).await, mine.header("x-hermes-session-key"));
    assert_eq!(chat_of(&member).await, mine.header("x-hermes-session-key"));

    owner.post("/api/budgets", json!({ "scope": "global", "period": "total", "limitTokens": 1 })).await.created();
    let held = member.post(COMPLETIONS, asking("Hello")).await;
    assert_eq!((held.status, text(&held.body["error"]["type"])), (429, "insufficient_quota"));
    member.ended(&Sent { session: String::new(), run: held.header("x-hermes-run-id").into() }, "cancelled").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_turn_waits_for_its_approval_and_is_stopped_when_its_client_leaves() {
    let (rig, mut owner) = (Rig::shared(), Setup::sqlite().await.start_as_owner().await);
    let file = rig.victim().join("made");
    let request = with(asking(&steps(&[&writing(&file), "[[say Made]]"])), "mode", "ask");
    let waiting = tokio::spawn(owner.post(COMPLETIONS, request).attempt());
    owner.approve(&owner.pending(&requested(&owner, 0).await).await, "once").await.ok();
    assert_eq!(waiting.await.unwrap().unwrap().ok()["choices"][0]["message"]["content"], "Made");
    assert!(file.exists());

    for (number, streams) in [(1, false), (2, true)] {
        let client = tokio::spawn(owner.post(COMPLETIONS, with(asking(STALL), "stream", streams)).attempt());
        let sent = requested(&owner, number).await;
        owner.speaking(&sent).await;
        client.abort();
        owner.ended(&sent, "cancelled").await;
    }

    // With an idempotency key, a client that comes back gets the same turn.
    let folder = rig.victim();
    let keyed = || owner.post(COMPLETIONS, asking(&steps(&[&wait_while(&folder), "[[say Once]]"]))).key("one");
    let client = tokio::spawn(keyed().attempt());
    until("the command runs", async || folder.join("in").exists()).await;
    client.abort();
    assert!(client.await.is_err());
    std::fs::remove_dir_all(&folder).unwrap();
    assert_eq!(keyed().await.ok()["choices"][0]["message"]["content"], "Once");

    // A stream that is cut off says so, or its client would take it for whole.
    let made = owner.post("/api/tokens", json!({ "name": "script", "scopes": ["chat"] })).await.created();
    let last_frame = async |response: reqwest::Response| {
        let frames = sse_stream::SseStream::from_bytes_stream(response.bytes_stream()).collect::<Vec<_>>().await;
        frames.into_iter().rev().find_map(|frame| frame.unwrap().data).unwrap()
    };
    let streaming = |studio: &Studio| studio.post(COMPLETIONS, with(asking(STALL), "stream", true)).open();
    let response = streaming(&owner.with_token(made["token"].as_str())).await;
    owner.request("DELETE", &format!("/api/tokens/{}", text(&made["id"]))).await.ok();
    assert!(last_frame(response).await.contains("authentication_error"));
    owner.ended(&requested(&owner, 4).await, "cancelled").await;
    let response = streaming(&owner).await;
    owner.speaking(&requested(&owner, 5).await).await;
    owner.stop().await;
    assert!(last_frame(response).await.contains("shutting down"));
}
