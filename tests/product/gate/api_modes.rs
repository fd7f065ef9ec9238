//! The protocols in which Hermes calls a model.

use crate::support::*;

const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

#[tokio::test]
async fn chat_completions() {
    a_turn_is_recorded_steered_and_resumed("chat_completions", [11, 22, 33, 44], 0).await;
}

/// Hermes sends back only the thinking of the last reply.
#[tokio::test]
async fn anthropic_messages() {
    a_turn_is_recorded_steered_and_resumed("anthropic_messages", [11, 22, 33, 44], 1).await;
}

/// This protocol has no count of the tokens written to the cache.
#[tokio::test]
async fn codex_responses() {
    a_turn_is_recorded_steered_and_resumed("codex_responses", [44, 22, 0, 44], 2).await;
}

#[tokio::test]
async fn bedrock_converse() {
    a_turn_is_recorded_steered_and_resumed("bedrock_converse", [11, 22, 33, 44], 0).await;
}

/// `signed_thoughts` is how many the resumed request has. The scripted model refuses one that has been changed.
async fn a_turn_is_recorded_steered_and_resumed(api_mode: &str, first_usage: [u64; 4], signed_thoughts: usize) {
    let rig = Rig::own(&[("RIG_API_MODE", api_mode), ("RIG_CONFIG", "agent: {max_turns: 3}")]).await;
    let studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    let (count, pause, marker, steer) = (rig.victim().join("count"), rig.victim(), unique(), unique());
    let append = shell(&format!("echo ran >> {}", count.display()));
    let calls = steps(&[
        &format!("{marker} [[think Plan]][[say Working]][[usage 11 22 33 44]]{append}"),
        &format!("[[think Wait]]{}", wait_while(&pause)),
        "[[think Sum]][[stream 20 200]]",
    ]);
    let image = json!({ "name": "pixel.png", "contentType": "image/png", "content": PIXEL });
    let sent = studio.send_with(json!({ "message": calls, "attachments": [image] })).await;
    until("the second call runs", async || pause.join("in").exists()).await;
    studio.steer(&sent, &steer).await.ok();
    rig.kill_gateway();
    rig.restart_gateway().await;
    let partial = studio.run_when(&sent, "the last reply has begun", |run| text(&run["output"]).contains("t1")).await;
    assert!(!text(&partial["output"]).contains("t20"));

    assert_eq!(studio.ended(&sent, "completed").await["output"], format!("Working\n\n{}", tokens(20)));
    assert_eq!(each(&studio.turn(&sent).await["replies"], "reasoning"), json!(["Plan", "Wait", "Sum"]));
    assert_eq!((lines_in(&count).len(), lines_in(&pause.join("in")).len()), (1, 1));
    std::fs::remove_dir_all(pause).unwrap();
    let usage = studio.model_calls(&sent).await[0]["usage"].take();
    let kinds = ["inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"];
    assert_eq!(kinds.map(|kind| usage[kind].as_u64().unwrap()), first_usage);

    let requests = rig.requests_with(&marker);
    assert_eq!(requests.len(), 3);
    let times_resent = [steer.as_str(), PIXEL, "signed-"].map(|part| requests[2].to_string().matches(part).count());
    assert_eq!(times_resent, [1, 1, signed_thoughts]);
    for (index, request) in requests.iter().enumerate() {
        let shown = studio.get(&format!("/api/runs/{}/calls/{}", sent.run, index + 1)).await;
        let recorded = items(&shown["parts"]).iter().filter(|part| part["kind"] != "settings");
        assert_eq!(recorded.map(|part| &part["content"]).collect::<Vec<_>>(), parts_of(request));
        assert!(!shown.to_string().contains("rig-model-key"));
        if index == 1 {
            assert_eq!(shown["dropped"], json!([]));
        }
    }

    // An agent that has run out of calls is asked for a summary, and that call is recorded too.
    let endless = studio.send("new", &steps(&[append.as_str(); 4])).await;
    let run = studio.run_when(&endless, "it has ended", |run| !run["endedAt"].is_null()).await;
    assert!(text(&run["output"]).contains("summarizing"), "{run}");
    assert_eq!(items(&studio.model_calls(&endless).await).len(), 4);
}

fn parts_of(request: &Value) -> Vec<&Value> {
    let opening = ["tools", "toolConfig", "system", "instructions"].into_iter().filter_map(|name| request.get(name));
    opening.chain(items(request.get("messages").unwrap_or(&request["input"]))).collect()
}

#[tokio::test]
async fn a_runtime_that_would_bypass_the_gate_is_refused() {
    let config = "model: {api_mode: codex_app_server}";
    let rig = Rig::own(&[("RIG_CONFIG", config)]).await;
    let studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    let run = studio.ended(&studio.send("new", "Hello").await, "failed").await;
    assert!(run.to_string().contains("With the codex_app_server runtime"), "{run}");
}
