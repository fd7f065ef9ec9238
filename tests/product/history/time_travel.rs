//! The past, and forks of it.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::support::*;

on_both_engines! {
    after_random_commands_each_read_at_a_position_is_what_it_was_then,
    a_fork_runs_with_exactly_the_history_up_to_its_point,
}

async fn after_random_commands_each_read_at_a_position_is_what_it_was_then(engine: Engine) {
    let seed = std::env::var("SEED").map_or_else(|_| rand::random(), |seed| seed.parse::<u64>().unwrap());
    eprintln!("replay with SEED={seed}");
    let (mut random, mut studio) = (rand::rngs::StdRng::seed_from_u64(seed), Studio::start(engine).await);
    let (mut sessions, mut cards) =
        (vec![studio.create(json!({})).await], vec![studio.add_card(json!({ "title": "0" })).await]);
    let mut recorded = Vec::new();

    for step in 0..40 {
        let (session, card) =
            (sessions.choose(&mut random).unwrap().clone(), cards.choose(&mut random).unwrap().clone());
        let column = *["backlog", "todo", "done"].choose(&mut random).unwrap();
        let send =
            |message: String| studio.post("/api/sessions/send", json!({ "sessionKey": session, "message": message }));
        // A command on something deleted is refused, which is as good a step as any.
        let reply = match random.random_range(0..12) {
            0 => studio.post("/api/sessions", json!({})),
            1 => studio.post(&format!("/api/sessions/{session}/fork"), json!({})),
            2 => studio
                .request("PATCH", "/api/sessions")
                .json(&json!({ "sessionKey": session, "label": step.to_string() })),
            3 if step > 20 => studio.request("DELETE", &format!("/api/sessions?sessionKey={session}")),
            3..5 => send("[[stream 4 120]]".into()),
            5 => send(remove(&Rig::shared().victim())),
            6..8 => studio.post("/api/tasks", json!({ "title": step.to_string(), "column": column })),
            8 => studio.request("PATCH", &format!("/api/tasks/{card}")).json(&json!({ "tags": [step.to_string()] })),
            9 => studio.request("DELETE", &format!("/api/tasks/{card}")),
            _ => studio.post(&format!("/api/tasks/{card}/move"), json!({ "column": column, "afterId": "" })),
        };
        let reply = reply.await.body;
        sessions.extend(reply["sessionKey"].as_str().map(str::to_owned));
        cards.extend(reply["task"]["id"].as_str().map(str::to_owned));

        let reads = [
            "sessions?limit=3".to_owned(),
            format!("sessions/{session}/status?"),
            format!("sessions/{session}/turns?limit=2"),
            format!("history?sessionKey={session}"),
            format!("tasks/{card}?"),
            format!("tasks?column={column}"),
            "approvals?status=pending".to_owned(),
            "grants?".to_owned(),
        ];
        // Runs go on meanwhile, so a reply counts only if the head stood still around it.
        for read in reads {
            let (head, reply) = (studio.head().await, studio.request("GET", &format!("/api/{read}")).await);
            recorded.extend((studio.head().await == head).then(|| (format!("/api/{read}&at={head}"), reply.body)));
        }
        for asked in items(&studio.get("/api/approvals?status=pending").await["approvals"]) {
            studio.approve(asked, "session").await;
        }
    }
    until("all is quiet", async || {
        for asked in items(&studio.get("/api/approvals?status=pending").await["approvals"]) {
            studio.deny(asked).await;
        }
        items(&studio.get("/api/sessions").await["sessions"]).iter().all(|session| session["status"] == "idle")
    })
    .await;
    assert!(recorded.len() > 100);

    for is_rebuilt in [false, true] {
        if is_rebuilt {
            studio.stop().await;
            studio.setup.run(&["rebuild"]).await.unwrap();
            studio = studio.setup.start().await;
        }
        for (read, then) in &recorded {
            assert_eq!(&studio.request("GET", read).await.body, then, "{read}");
        }
    }
}

async fn a_fork_runs_with_exactly_the_history_up_to_its_point(engine: Engine) {
    let (studio, rig, [one, two]) = (Studio::start(engine).await, Rig::shared(), [unique(), unique()]);
    let seen = |marker: &str| items(&each(&rig.prompts_with(marker)[0]["messages"], "content"))[1..].to_vec();
    let parent = text(&studio.chat("new", "first").await["sessionKey"]).to_owned();
    let point = studio.head().await;
    let second = studio.send(&parent, &remove(&rig.victim())).await;
    studio.approve(&studio.pending(&second).await, "session").await.ok();
    studio.ended(&second, "completed").await;
    let before = studio.history(&parent).await;

    let fork = studio.fork(&parent, json!({ "at": point, "model": "scripted-alt" })).await.session;
    let run = studio.chat(&fork, &one).await;
    assert_eq!(
        (seen(&one), &run["model"]),
        (vec![json!("first"), json!("echo: first"), json!(one)], &json!("scripted-alt"))
    );
    let sent = studio.get(&format!("/api/runs/{}/sent", text(&run["id"]))).await;
    assert_eq!([items(&each(&sent["history"], "content")), &[sent["text"].clone()]].concat(), seen(&one));

    let edited = studio.fork(&fork, json!({ "redoRunId": run["id"], "message": two })).await;
    studio.ended(&edited, "completed").await;
    assert_eq!(seen(&two), ["first", "echo: first", &two]);

    let late = studio.fork(&parent, json!({})).await.session;
    assert_eq!(studio.get(&format!("/api/grants?sessionKey={late}")).await["grants"], json!([]));
    assert_eq!(studio.history(&parent).await, before);
    studio.post(&format!("/api/sessions/{late}/fork"), json!({ "at": point })).await.refused(400, "was not there");
}

#[tokio::test]
async fn an_event_tells_its_causes_its_changes_and_its_time() {
    let studio = Studio::start(Engine::Sqlite).await;
    let sent = studio.send("new", &remove(&Rig::shared().victim())).await;
    let delivered = studio.approve(&studio.pending(&sent).await, "once").await.position();
    studio.ended(&sent, "completed").await;
    let causes = studio.get(&format!("/api/log/{delivered}/causes")).await["events"].take();
    assert_eq!(
        (each(&causes, "type"), &causes[1]["actor"]),
        (json!(["approval.delivered", "approval.decided", "approval.requested", "run.requested"]), &json!("user"))
    );
    let changes = studio.get(&format!("/api/log/{delivered}/changes")).await["changes"].take();
    assert!(
        items(&changes)
            .contains(&json!({ "view": "approvals", "field": "status", "before": "pending", "after": "approved" }))
    );

    let then = studio.get(&format!("/api/approvals?at={}", text(&causes[1]["at"]))).await;
    assert_eq!(then["approvals"][0]["verdict"], "approve");
    assert_eq!(studio.get("/api/sessions?at=2001-01-01T00:00:00+08:00").await["sessions"], json!([]));
    studio.request("GET", "/api/tasks?at=yesterday").await.refused(400, "at must be");
    studio.request("GET", "/api/tasks?at=9999").await.refused(400, "past the log's head");

    let spans = studio.get(&format!("/api/sessions/{}/timeline", sent.session)).await["spans"].take();
    assert_eq!(each(&each(&spans, "start"), "kind"), json!(["message", "tool", "approval"]));
    assert_eq!((&spans[2]["end"]["position"], &spans[0]["usage"]["outputTokens"]), (&json!(delivered), &json!(40)));
}
