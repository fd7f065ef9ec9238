//! Steering, questions and subagents.

use crate::support::*;

on_both_engines!(a_question_waits_for_its_answer_and_takes_only_one);

#[tokio::test]
async fn a_steering_message_reaches_the_next_model_call_or_else_becomes_the_next_message() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    let (pause, word) = (rig.victim(), unique());
    let sent = studio.send("new", &steps(&[&wait_while(&pause), &shell("true"), "[[say Done]]"])).await;
    until("the first call runs", async || pause.join("in").exists()).await;
    assert_eq!(studio.steer(&sent, &word).await.ok(), json!({ "ok": true, "steered": true, "runId": sent.run }));
    studio.steer(&sent, " ").await.refused(400, "message");
    std::fs::remove_dir_all(pause).unwrap();
    studio.ended(&sent, "completed").await;
    let times_sent: Vec<_> =
        rig.requests_with(&word).iter().map(|request| request.to_string().matches(&word).count()).collect();
    assert_eq!(times_sent, [1, 1]);
    let steer = studio.turn(&sent).await["steers"][0].take();
    assert_eq!((&steer["text"], &steer["beforeMessage"]), (&json!(word), &json!(2)));

    // Later turns have it in their history.
    let next = unique();
    studio.chat(&sent.session, &next).await;
    assert!(rig.prompts_with(&next)[0].to_string().contains(&word));

    let last = studio.send(&sent.session, "[[stream 20 100]]").await;
    studio.speaking(&last).await;
    assert_eq!(studio.steer(&last, "Too late").await.ok()["steered"], true);
    let has_reply = async || studio.history(&sent.session).await.to_string().contains("echo: Too late");
    until("it has been answered as a message", has_reply).await;
}

async fn a_question_waits_for_its_answer_and_takes_only_one(engine: Engine) {
    let studio = Studio::start(engine).await;
    let ask = tool("ask_user", json!({ "question": "Which colour?", "choices": ["Red", "蓝色"] }));
    let sent = studio.send("new", &ask).await;
    let question = studio.question(&sent).await;
    let asked_at = studio.head().await;
    assert_eq!((&question["question"], &question["choices"]), (&json!("Which colour?"), &json!(["Red", "蓝色"])));
    assert_eq!(studio.run(&sent).await["waitingFor"], "question");
    studio.answer(&question, " ").await.refused(400, "answer");
    studio.answer(&question, "蓝色").await.ok();
    studio.answer(&question, "Red").await.refused(409, "already answered");
    studio.answer(&json!({ "id": "none" }), "Red").await.refused(404, "no such question");
    assert!(text(&studio.ended(&sent, "completed").await["output"]).contains("蓝色"));
    assert_eq!(studio.get(&format!("/api/questions?at={asked_at}")).await["questions"], json!([question]));

    let stopped = studio.send(&sent.session, &ask).await;
    let question = studio.question(&stopped).await;
    studio.stop_turn(&stopped).await;
    studio.ended(&stopped, "cancelled").await;
    studio.answer(&question, "Red").await.refused(409, "cancelled");
    assert_eq!(each(&studio.get("/api/questions").await["questions"], "status"), json!(["answered", "cancelled"]));
}

#[tokio::test]
async fn a_turn_that_repeats_a_failing_call_ten_times_stops_and_asks() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    let count = rig.victim().join("count");
    let failing = shell(&format!("echo >> {}; exit 3", count.display()));
    let sent = studio.send("new", &steps(&[failing.as_str(); 15])).await;
    let question = studio.question(&sent).await;
    assert_eq!((&question["cause"], lines_in(&count).len()), (&json!("repeated_failure"), 10));
    studio.answer(&question, "Stop").await.ok();
    studio.ended(&sent, "cancelled").await;
    assert_eq!(lines_in(&count).len(), 10);
}

#[tokio::test]
async fn subagents_show_with_their_tools_and_cost_while_they_work() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    studio.price_the_model().await;
    let pause = rig.victim();
    let sent = studio
        .send(
            "new",
            &tool("delegate_task", json!({ "tasks": [{ "goal": wait_while(&pause) }, { "goal": "[[say Quick]]" }] })),
        )
        .await;
    until("the subagent works", async || pause.join("in").exists()).await;
    let subagent = async |goal: &str| {
        items(&studio.turn(&sent).await["subagents"])
            .iter()
            .find(|row| text(&row["goal"]).contains(goal))
            .unwrap()
            .clone()
    };
    let working = subagent("terminal").await;
    assert_eq!([&working["outcome"], &working["tools"][0]["result"]], [&Value::Null; 2]);
    assert_eq!((&working["tools"][0]["name"], working["costUsd"].as_f64()), (&json!("terminal"), Some(0.0006)));
    std::fs::remove_dir_all(pause).unwrap();
    let run = studio.ended(&sent, "completed").await;
    assert_eq!([&subagent("terminal").await["outcome"], &subagent("Quick").await["outcome"]], ["completed"; 2]);
    assert_eq!(run["usage"]["outputTokens"], 5 * 20);
}
