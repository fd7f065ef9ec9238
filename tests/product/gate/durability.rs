//! Turns that outlast their gateway, and that wait without holding a place.

use futures::future::join_all;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::support::*;

#[tokio::test]
async fn a_turn_goes_on_after_its_gateway_is_killed_and_repeats_nothing() {
    let rig = Rig::own(&[]).await;
    let mut studio = Setup::new(Engine::Postgres, &rig).await.start().await;
    let (folder, pause, marker) = (rig.victim(), rig.victim(), unique());
    let set_up = shell(&format!("cd {} && export COLOUR=teal && echo first >> count", folder.display()));
    let ask = tool("ask_user", json!({ "question": "Go on?" }));
    let calls = steps(&[
        &format!("[[say Working]]{set_up}"),
        &wait_while(&pause),
        &(tool("read_file", json!({ "path": "count" })) + &shell("echo $COLOUR >> count")),
        &ask,
        "[[say Done]]",
    ]);
    let sent = studio.send("new", &format!("{marker} {calls}")).await;
    until("the second call runs", async || pause.join("in").exists()).await;
    rig.kill_gateway();
    let waiting = studio.run_when(&sent, "it waits for the gateway", |run| run["waitingFor"] == "gateway").await;
    assert!(text(&waiting["reason"]).contains("goes on when it is back"));
    rig.restart_gateway().await;

    // A question outlasts both programs, and can be answered while the gateway is down.
    let question = studio.question(&sent).await;
    assert_eq!(lines_in(&pause.join("in")).len(), 1);
    rig.kill_gateway();
    studio.crash_and_restart().await;
    studio.answer(&question, "Yes").await.ok();
    rig.restart_gateway().await;
    let results = studio.results(&sent).await;
    until("the command that outlived the gateway has ended", async || !is_alive(&lines_in(&pause.join("in"))[0])).await;

    assert!(
        results.len() == 5
            && results[1].contains("outcome is unknown")
            && results[2].contains("first")
            && results[4].contains("Yes"),
        "{results:#?}"
    );
    assert_eq!(lines_in(&folder.join("count")), ["first", "teal"]);
    let requests = rig.requests_with(&marker);
    assert_eq!(requests.len(), 5);
    assert!(requests[2].to_string().contains("Background processes"));
    let run = studio.run(&sent).await;
    assert_eq!((&run["output"], &run["usage"]["outputTokens"]), (&json!("Working\n\nDone"), &json!(100)));

    // After three resumes, Studio asks first.
    let pauses = [(); 4].map(|()| rig.victim());
    let sent = studio.send("new", &pauses.each_ref().map(|pause| wait_while(pause)).join("[[then]]")).await;
    for pause in &pauses {
        until("the call runs", async || pause.join("in").exists()).await;
        rig.kill_gateway();
        rig.restart_gateway().await;
        std::fs::remove_dir_all(pause).unwrap();
    }
    let question = studio.question(&sent).await;
    assert_eq!(question["cause"], "resumed_too_often");
    studio.answer(&question, "Continue").await.ok();
    studio.ended(&sent, "completed").await;
}

#[tokio::test]
async fn after_the_user_stopped_the_gateway_studio_asks_first() {
    let rig = Rig::own(&[]).await;
    let studio = Setup::new(Engine::Sqlite, &rig).await.with("HERMES_AGENT_PATH", &rig.get("HERMES_BIN")).start().await;
    let (pause, file) = (rig.victim(), rig.victim().join("made"));
    let sent = studio.send("new", &steps(&[&wait_while(&pause), &writing(&file)])).await;
    until("the call runs", async || pause.join("in").exists()).await;
    studio.request("POST", "/api/stop-hermes").await.ok();
    rig.restart_gateway().await;
    let question = studio.question(&sent).await;
    std::fs::remove_dir_all(pause).unwrap();
    assert_eq!((&question["cause"], file.exists()), (&json!("gateway_stopped"), false));
    studio.answer(&question, "Continue").await.ok();
    studio.ended(&sent, "completed").await;
    assert!(file.exists());

    // Hermes's own command counts too, but not for a turn that began after it.
    for is_stopped in [true, false] {
        let pause = rig.victim();
        let sent = studio.send("new", &wait_while(&pause)).await;
        until("the call runs", async || pause.join("in").exists()).await;
        if is_stopped {
            tokio::process::Command::new(rig.get("HERMES_BIN")).args(["gateway", "stop"]).output().await.unwrap();
        } else {
            rig.kill_gateway();
        }
        rig.restart_gateway().await;
        if is_stopped {
            studio.answer(&studio.question(&sent).await, "Continue").await.ok();
        }
        studio.ended(&sent, "completed").await;
    }
}

on_both_engines!(while_studio_is_down_no_call_runs, of_200_answers_in_one_instant_one_counts_and_the_call_runs_once);

async fn of_200_answers_in_one_instant_one_counts_and_the_call_runs_once(engine: Engine) {
    let (rig, studio) = (Rig::shared(), Studio::start(engine).await);
    let count = rig.victim().join("count");
    let calls =
        steps(&[&tool("ask_user", json!({ "question": "Go?" })), &shell(&format!("echo >> {}", count.display()))]);
    let sent = studio.send_in("ask", &calls).await;
    let accepted = |replies: Vec<Reply>| {
        replies.iter().filter(|reply| reply.status != 409).map(|reply| reply.status).collect::<Vec<_>>()
    };
    let question = studio.question(&sent).await;
    studio.answer(&question, &"a".repeat(500_000)).await.refused(400, "the limit is");
    assert_eq!(
        accepted(join_all((0..200).map(|number| studio.answer(&question, &number.to_string()).into_future())).await),
        [200]
    );
    let request = studio.pending(&sent).await;
    assert_eq!(accepted(join_all((0..200).map(|_| studio.approve(&request, "once").into_future())).await), [200]);
    studio.ended(&sent, "completed").await;
    assert_eq!(lines_in(&count).len(), 1);
}

async fn while_studio_is_down_no_call_runs(engine: Engine) {
    let (rig, mut studio, marker) = (Rig::shared(), Studio::start(engine).await, unique());
    let (pause, file) = (rig.victim(), rig.victim().join("made"));
    let sent = studio.send("new", &format!("{marker} {}{}", wait_while(&pause), writing(&file))).await;
    until("the first call runs", async || pause.join("in").exists()).await;
    studio.kill().await;
    std::fs::remove_dir_all(pause).unwrap();
    // Another client's turn takes longer than the waiting call would have, and is none of Studio's business.
    let outside = tempfile::tempdir().unwrap();
    let theirs = outside.path().join("theirs");
    rig.request("POST", "/v1/runs").json(&json!({ "input": steps(&[&shell("sleep 1"), &writing(&theirs)]) })).await;
    until("the other client's turn has written", async || theirs.exists()).await;
    assert_eq!((file.exists(), rig.requests_with(&marker).len()), (false, 1));

    let studio = studio.setup.start().await;
    assert!(!studio.results(&sent).await[0].contains("unknown") && file.exists());
}

#[tokio::test]
async fn with_fifty_turns_waiting_a_new_message_is_answered() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    let folders: Vec<_> = (0..50).map(|_| rig.victim()).collect();
    let waiting = join_all(folders.iter().map(async |folder| studio.send("new", &remove(folder)).await)).await;
    for sent in &waiting {
        studio.pending(sent).await;
    }
    assert_eq!(studio.chat("new", "Still there?").await["output"], "echo: Still there?");

    studio.approve(&studio.pending(&waiting[0]).await, "once").await.ok();
    studio.ended(&waiting[0], "completed").await;
    assert_eq!(folders.iter().filter(|folder| !folder.exists()).count(), 1);
    assert_eq!(items(&studio.model_calls(&waiting[0]).await).len(), 2);
    for sent in &waiting[1..] {
        studio.stop_turn(sent).await;
        studio.ended(sent, "cancelled").await;
    }
}

/// `FAULTS` says how many kills, and `FAULT_SEED` which.
#[tokio::test(flavor = "multi_thread")]
async fn through_faults_at_random_points_each_tool_has_its_effect_at_most_once() {
    const CALLS: usize = 8;
    let (seed, kills) = (setting("FAULT_SEED", 1), setting("FAULTS", 6));
    eprintln!("FAULT_SEED={seed} FAULTS={kills}");
    let mut random = StdRng::seed_from_u64(seed);
    let rig = Rig::own(&[]).await;
    let mut studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    let mut turns = Vec::new();
    for kill in 0..kills {
        let count = rig.victim().join("count");
        let call = |number| shell(&format!("echo {number} >> {}; sleep 0.1", count.display()));
        let calls = (0..CALLS).map(|number| call(number) + if number % 3 == 0 { "" } else { "[[then]]" });
        let sent = studio.send("new", &calls.collect::<String>()).await;
        let effects = random.random_range(1..CALLS);
        until("the turn is that far", async || lines_in(&count).len() >= effects).await;
        tokio::time::sleep(std::time::Duration::from_millis(random.random_range(0..250))).await;
        if kill % 3 != 0 {
            rig.kill_gateway();
        }
        if kill % 3 != 1 {
            studio.crash_and_restart().await;
        }
        if kill % 3 != 0 {
            rig.restart_gateway().await;
        }
        turns.push((sent, count));
    }
    for (sent, count) in turns {
        let results = loop {
            let run = studio
                .run_when(&sent, "it ends or asks", |run| !run["endedAt"].is_null() || run["waitingFor"] == "question")
                .await;
            if run["waitingFor"] != "question" {
                break studio.results(&sent).await;
            }
            studio.answer(&studio.question(&sent).await, "Continue").await.ok();
        };
        assert_eq!(results.len(), CALLS);
        for (number, result) in results.iter().enumerate() {
            let times = lines_in(&count).iter().filter(|line| **line == number.to_string()).count();
            assert!(
                times == 1 || (times == 0 && result.contains("outcome is unknown")),
                "call {number} ran {times} times: {result}"
            );
        }
    }
}
