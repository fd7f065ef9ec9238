//! Turns on the real gateway.

use base64::prelude::{BASE64_STANDARD, Engine as _};

use crate::support::*;

on_each_gateway! {
    a_reply_streams_and_is_kept_with_its_usage,
    turns_in_one_session_run_in_order_and_see_the_earlier_ones,
    stopping_keeps_the_partial_text_and_the_queue_goes_on,
    text_stays_text_whatever_is_in_it,
    tool_calls_show_their_real_arguments_and_results,
    a_turn_with_no_reply_says_so_and_stays_in_the_history_apart_from_the_next,
    a_reply_that_the_provider_broke_off_and_continued_is_one_message,
    each_run_keeps_the_model_that_it_was_sent_with,
    attachments_reach_the_model_and_can_be_downloaded,
    a_script_can_wait_for_the_end_of_a_turn,
    replies_stay_their_own_after_hermes_has_compacted_the_conversation,
}

async fn a_reply_streams_and_is_kept_with_its_usage(setup: Setup, _: Rig) {
    let studio = setup.start().await;
    let stream =
        studio.post("/api/send-stream", json!({ "message": "[[think Counting.]][[stream 30 30]]" })).stream().await;
    let session = stream.headers["x-hermes-session-key"].to_str().unwrap().to_owned();
    let frames = stream.rest().await;

    // Only the plugin streams the reasoning.
    let outline: Vec<_> = Frame::outline(&frames).into_iter().filter(|name| *name != "thinking").collect();
    assert_eq!(outline[..3], ["started", "message", "chunk"]);
    assert_eq!(frames.last().unwrap().name, "done");
    assert_eq!(Frame::text_of(&frames), tokens(30));
    let chunks = frames.iter().filter(|frame| frame.name == "chunk").count();
    assert!((2..30).contains(&chunks), "30 tokens made {chunks} events");

    let history = studio.history(&session).await;
    assert_eq!(each(&history, "role"), json!(["user", "assistant"]));
    assert_eq!(
        history[1]["content"],
        json!([{ "type": "thinking", "thinking": "Counting." }, { "type": "text", "text": tokens(30) }])
    );

    let run = studio.run(&Sent { session, run: text(&frames[0].data["runId"]).into() }).await;
    assert_eq!(
        run["usage"],
        json!({ "inputTokens": 60, "outputTokens": 20, "cacheReadTokens": 40, "cacheWriteTokens": 0 })
    );
    assert_eq!(
        (&run["costUsd"], &run["model"], &run["backend"]),
        (&Value::Null, &json!("scripted"), &json!("gateway"))
    );
}

async fn turns_in_one_session_run_in_order_and_see_the_earlier_ones(setup: Setup, rig: Rig) {
    let (studio, marker) = (setup.start().await, unique());
    let first = studio.send("new", "[[stream 20 50]]").await;
    let second = studio.send(&first.session, &marker).await;
    assert_eq!(studio.run(&second).await["status"], "queued");

    let run = studio.ended(&second, "completed").await;
    let said = json!(["[[stream 20 50]]", tokens(20), marker, format!("echo: {marker}")]);
    assert_eq!(each(&studio.history(&first.session).await, "text"), said);
    let seen = each(&rig.prompts_with(&marker)[0]["messages"], "content");
    assert_eq!(items(&seen)[1..], items(&said)[..3]);
    assert_eq!(run["usage"]["inputTokens"], 60, "a turn counts only its own tokens");
}

async fn stopping_keeps_the_partial_text_and_the_queue_goes_on(setup: Setup, rig: Rig) {
    let (studio, never) = (setup.start().await, unique());
    let long = studio.send("new", "[[stream 600 100]]").await;
    let withdrawn = studio.send(&long.session, &never).await;
    let next = studio.send(&long.session, "[[say Next.]]").await;
    let seen = studio.speaking(&long).await;
    let active = studio.get(&format!("/api/sessions/{}/active-run", long.session)).await["run"].take();
    assert_eq!((text(&active["runId"]), text(&active["status"])), (long.run.as_str(), "active"));

    studio.request("POST", &format!("/api/runs/{}/stop", withdrawn.run)).await.ok();
    assert_eq!(studio.stop_turn(&long).await["runId"], long.run);

    let kept = studio.ended(&long, "cancelled").await;
    assert!(text(&kept["output"]).starts_with(text(&seen["output"])) && tokens(599).starts_with(text(&kept["output"])));
    assert_eq!(studio.ended(&withdrawn, "cancelled").await["costUsd"], Value::Null);
    assert_eq!(studio.ended(&next, "completed").await["output"], "Next.");
    assert!(rig.prompts_with(&never).is_empty());
    assert_eq!(studio.stop_turn(&long).await["runId"], Value::Null);
}

async fn text_stays_text_whatever_is_in_it(setup: Setup, _: Rig) {
    let studio = setup.start().await;
    let message = "'); DROP TABLE events; -- <script> $1 {rows} \\u0000 \0 你好🌍\r\nend";
    let run = studio.chat("new", message).await;
    let stored = message.replace('\0', "\u{fffd}");
    assert_eq!(
        each(&studio.history(text(&run["sessionKey"])).await, "text"),
        json!([stored, format!("echo: {stored}")])
    );
    assert_eq!(studio.get("/api/log/verify").await["valid"], true);
}

async fn tool_calls_show_their_real_arguments_and_results(setup: Setup, rig: Rig) {
    let (studio, marker) = (setup.start().await, unique());
    let command = format!("echo {} && echo {}", "x".repeat(200), "$((6 * 7))");
    let script = format!(
        "[[say First.]][[tool terminal {}]][[then]][[tool terminal {}]][[then]][[tool nope {{}}]][[then]][[say Last.]]",
        json!({ "command": command }),
        json!({ "command": "exit 3" }),
    );
    let frames = studio.post("/api/send-stream", json!({ "message": script })).stream().await.rest().await;
    assert_eq!(Frame::text_of(&frames), "First.\n\nLast.");

    let tools: Value = frames.iter().filter(|frame| frame.name == "tool").map(|frame| frame.data.clone()).collect();
    assert_eq!(each(&tools, "phase"), json!(["start", "complete", "start", "error", "start", "error"]));
    assert_eq!((&tools[0]["args"]["command"], &tools[0]["toolCallId"]), (&json!(command), &tools[1]["toolCallId"]));
    assert!(text(&tools[1]["result"]).contains("\\n42"));

    let session = text(&frames[0].data["sessionKey"]);
    let history = studio.history(session).await;
    assert_eq!(
        each(&history, "role"),
        json!(["user", "assistant", "tool", "assistant", "tool", "assistant", "tool", "assistant"])
    );
    assert_eq!(history[1]["content"][1]["arguments"], json!({ "command": command }));
    assert_eq!(history[2]["content"][0]["toolCallId"], history[1]["content"][1]["id"]);
    let listed = studio.get(&format!("/api/sessions/{session}/status")).await;
    assert_eq!((&listed["messageCount"], &listed["toolCallCount"]), (&json!(8), &json!(3)));

    studio.chat(session, &marker).await;
    let remembered = rig.prompts_with(&marker)[0]["messages"][2].to_string();
    assert!(remembered.contains("42") && remembered.contains("Last."), "{remembered}");
}

async fn a_turn_with_no_reply_says_so_and_stays_in_the_history_apart_from_the_next(setup: Setup, rig: Rig) {
    let (studio, marker) = (setup.start().await, unique());
    let frames = studio.post("/api/send-stream", json!({ "message": "[[fail 500]]" })).stream().await.rest().await;
    let error = frames.last().unwrap();
    assert_eq!((error.name.as_str(), &error.data["cause"]), ("error", &json!("provider")));
    assert!(text(&error.data["message"]).contains("scripted failure 500"));

    let session = text(&error.data["sessionKey"]);
    assert_eq!(studio.chat(session, "[[say ]]").await["output"], "");
    let note = json!([{ "name": "tides.txt", "content": BASE64_STANDARD.encode("High at six") }]);
    let hanging = format!("[[hang]]{}", unique());
    let stopped = studio.send_with(json!({ "sessionKey": session, "message": hanging, "attachments": note })).await;
    let withdrawn = studio.send(session, "Never mind this.").await;
    until("the model has it", async || !rig.prompts_with(&hanging).is_empty()).await;
    studio.request("POST", &format!("/api/runs/{}/stop", withdrawn.run)).await.ok();
    studio.stop_turn(&stopped).await;
    studio.ended(&stopped, "cancelled").await;

    studio.chat(session, &marker).await;
    let seen = each(&rig.prompts_with(&marker)[0]["messages"], "content");
    let expected = [
        "[[fail 500]]",
        "failed before any reply",
        "[[say ]]",
        "no reply",
        "High at six",
        "stopped this turn before any reply",
        &marker,
    ];
    assert_eq!(items(&seen).len(), 1 + expected.len(), "{seen}");
    assert!(items(&seen)[1..].iter().zip(expected).all(|(said, words)| text(said).contains(words)), "{seen}");
}

async fn a_reply_that_the_provider_broke_off_and_continued_is_one_message(setup: Setup, _: Rig) {
    let studio = setup.start().await;
    let run = studio.chat("new", "[[say abc]][[drop]]").await;
    let history = studio.history(text(&run["sessionKey"])).await;
    assert_eq!(each(&history, "role"), json!(["user", "assistant"]));
    assert!(text(&history[1]["text"]).starts_with("abc"), "{history}");
}

async fn each_run_keeps_the_model_that_it_was_sent_with(setup: Setup, rig: Rig) {
    let (studio, [first, queued, other]) = (setup.start().await, [unique(), unique(), unique()]);
    assert_eq!(items(&each(&studio.get("/api/models").await["models"], "id"))[..2], ["hermes-agent", "scripted-alt"]);
    let session = studio.create(json!({ "model": "scripted-alt" })).await;
    studio.send(&session, &format!("[[stream 15 50]]{first}")).await;
    let waiting = studio.send(&session, &queued).await;
    let elsewhere = studio.send("new", &other).await;
    studio.request("PATCH", "/api/sessions").json(&json!({ "sessionKey": session, "model": "" })).await.ok();

    assert_eq!(studio.ended(&waiting, "completed").await["model"], "scripted-alt");
    studio.ended(&elsewhere, "completed").await;
    let asked = [first, queued, other].map(|marker| rig.prompts_with(&marker)[0]["model"].take());
    assert_eq!(asked, ["scripted-alt", "scripted-alt", "scripted"]);

    assert_eq!(studio.chat(&session, "hello").await["model"], "scripted");
}

#[tokio::test]
async fn without_the_plugin_a_model_that_the_gateway_would_ignore_is_refused() {
    let studio = Setup::without_plugin().await.start().await;
    let unknown = json!({ "message": "hi", "model": "gpt-nine" });
    studio.post("/api/sessions/send", unknown).await.refused(400, "hermes-agent, scripted-alt");
}

async fn attachments_reach_the_model_and_can_be_downloaded(setup: Setup, rig: Rig) {
    const PIXEL: &str =
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
    let (studio, marker) = (setup.start().await, unique());
    let from_notepad: Vec<u8> =
        format!("\u{feff}<b>{marker}</b>\r\nGröße").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let attachments = json!([
        { "fileName": "说明.HTML", "content": BASE64_STANDARD.encode(from_notepad) },
        { "name": "dot.png", "dataUrl": format!("data:image/png;base64,{PIXEL}"), "content": PIXEL },
    ]);
    let sent = studio.send_with(json!({ "attachments": attachments })).await;
    studio.ended(&sent, "completed").await;

    let parts = items(&rig.prompts_with(&marker)[0]["messages"]).last().unwrap()["content"].clone();
    assert!(text(&parts[0]["text"]).contains(&format!("<b>{marker}</b>\nGröße")), "{parts}");
    assert_eq!(parts[1]["image_url"]["url"], format!("data:image/png;base64,{PIXEL}"));
    assert!(!json!(studio.events("").await).to_string().contains(PIXEL), "events hold only the hash");

    let page = studio.request("GET", &format!("/api/runs/{}/attachments/0", sent.run)).await;
    assert_eq!(
        (page.header("content-type"), page.header("x-content-type-options")),
        ("application/octet-stream", "nosniff")
    );
    assert!(page.header("content-security-policy").starts_with("sandbox"));
    assert_eq!(studio.get(&format!("/api/sessions/{}/status", sent.session)).await["title"], "说明.HTML");
}

async fn a_script_can_wait_for_the_end_of_a_turn(setup: Setup, rig: Rig) {
    let (studio, marker) = (setup.start().await, unique());
    let body = json!({ "message": format!("[[stream 5 50]]{marker}"), "thinking": "Be brief.", "wait": true });
    let run = studio.post("/api/send", body).await.ok()["run"].take();
    assert_eq!((&run["status"], &run["output"]), (&json!("completed"), &json!(tokens(5))));
    assert!(text(&rig.prompts_with(&marker)[0]["messages"][0]["content"]).ends_with("Be brief."));
}

async fn replies_stay_their_own_after_hermes_has_compacted_the_conversation(setup: Setup, rig: Rig) {
    // Told of a wider window, Studio makes no summary first.
    let studio = setup.with("STUDIO_CONTEXT_WINDOW", "1000000").start().await;
    let session = studio.create(json!({})).await;
    for number in 0..8 {
        let padding: Vec<_> = (0..8000).map(|word| format!("w{}", 10_000 + word * (number + 1))).collect();
        let run = studio.chat(&session, &format!("[[say Reply {number}.]] {}", padding.join(" "))).await;
        assert_eq!(run["output"], format!("Reply {number}."));
    }
    let stored = rig.request("GET", &format!("/api/sessions/{session}/messages")).await.ok();
    assert!(stored.to_string().contains("CONTEXT COMPACTION"), "the conversation was too short to be compacted");
}
