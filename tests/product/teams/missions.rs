//! Conductor.

use crate::support::*;

on_both_engines! {
    a_mission_is_planned_carried_out_within_its_limit_and_summed_up,
    stopping_a_mission_ends_every_step_and_none_starts_afterwards,
}

async fn a_mission_is_planned_carried_out_within_its_limit_and_summed_up(engine: Engine) {
    let (studio, rig, marker) = (Studio::start(engine).await, Rig::shared(), unique());
    studio.post("/api/conductor-spawn", json!({})).await.refused(400, "goal required");
    let plain = Setup::without_plugin().await.start().await;
    plain.post("/api/conductor-spawn", json!({ "goal": "Go", "workerModel": "absent" })).await.refused(400, "absent");
    studio.post("/api/agents", json!({ "name": "Quill", "tags": ["sonnet"], "model": "scripted" })).await;
    let work = |what: &str| format!("[[stream 8 100]]{what} {marker}");
    let tasks = json!([
        { "id": "last", "title": "Check It", "prompt": work("Look"), "dependsOn": [1, "b", "c"], "persona": "Nova" },
        { "id": 1, "prompt": work("Write sonnets") },
        { "id": "b", "prompt": work("Deploy with Docker"), "persona": "nobody" },
        { "id": "c", "prompt": work("Something") },
    ]);
    let out = tempfile::tempdir().unwrap();
    let fields = json!({ "goal": format!("Ship it! {}", planning(tasks)), "maxParallel": 2, "workerModel": "scripted-alt", "projectsDir": format!("{}/", out.path().display()) });
    let spawned = studio.post("/api/conductor-spawn", fields).await.ok();
    let id = text(&spawned["missionId"]);
    let started = studio.events("type=dispatch.started").await.remove(0);
    let at_first = studio.get(&format!("/api/missions/{id}?at={}", started["position"])).await;
    assert_eq!([&at_first["mission"]["phase"], &at_first["mission"]["steps"]], [&json!("decomposing"), &json!([])]);

    let done = studio.finished(id, "completed").await;
    assert_eq!(studio.get(&format!("/api/missions/{id}")).await["mission"], done);
    assert_eq!((&done["phase"], each(&done["steps"], "id")), (&json!("complete"), json!(["last", "1", "b", "c"])));
    let agents = each(&done["steps"], "agentId");
    assert_eq!([&agents[0], &agents[2], &agents[3]], ["builtin-nova", "builtin-max", "builtin-roger"]);
    let mut at_once = (0, 0);
    for event in studio.events("").await.iter().filter(|event| text(&event["type"]).starts_with("step.")) {
        at_once.0 += if event["type"] == "step.started" { 1 } else { -1 };
        at_once.1 = at_once.1.max(at_once.0);
    }
    assert_eq!(at_once, (0, 2));

    let asked = rig.prompts_with(&marker);
    let sent = |words: &str| {
        asked[1..]
            .iter()
            .find(|request| items(&request["messages"]).last().unwrap().to_string().contains(words))
            .unwrap()
    };
    assert!(text(&asked[0]["messages"][0]["content"]).contains("- Quill, Custom Agent: sonnet"));
    assert_eq!([&sent("sonnets")["model"], &sent("Docker")["model"]], ["scripted", "scripted-alt"]);
    let system = text(&sent("Look")["messages"][0]["content"]);
    assert!(
        system.contains("your name is Nova")
            && system.contains("Ship it!")
            && system.contains(&format!("{}/dispatch-ship-it-", out.path().display())),
        "{system}"
    );
    assert!(
        text(&done["summary"]).contains("<result of=\"Check It\">\nt1")
            && done["closing"]["sessionKey"] == spawned["sessionKey"]
    );

    let listed = studio.get("/api/missions").await["missions"][0].take();
    assert_eq!([&listed["stepCount"], &listed["totalTokens"]], [4, 720]);
    let workers = studio.get("/api/operations").await["agents"].take();
    assert!(
        items(&workers).len() == 5
            && items(&workers).iter().all(|worker| worker["missionId"] == id && worker["source"] == "conductor")
    );
    assert!(items(&each(&workers, "title")).contains(&json!("worker-check-it")));
}

async fn stopping_a_mission_ends_every_step_and_none_starts_afterwards(engine: Engine) {
    let studio = Setup::new(engine, &Rig::shared()).await.with("STUDIO_MAX_RUNS", "1").start().await;
    let tasks: Value = ["a", "b", "c"].iter().map(|id| json!({ "id": id, "prompt": STALL })).collect();
    let id = studio.spawn(json!({ "goal": planning(tasks), "maxParallel": 2 })).await;
    let going = studio.dispatch_when(&id, "a worker speaks", |mission| step(mission, "a")["output"] == "t1").await;
    assert_eq!(each(&going["steps"], "status"), json!(["running", "queued", "pending"]));

    let stopped = studio.request("POST", &format!("/api/missions/{id}/stop")).await.position();
    assert_eq!(each(&studio.finished(&id, "cancelled").await["steps"], "status"), json!(vec!["cancelled"; 3]));
    assert!(studio.events("type=run.started").await.iter().all(|event| event["position"].as_u64() < Some(stopped)));

    studio.tell(&id, "retry").await.ok();
    let worker = studio.step_when(&id, "a", "running").await;
    let dismissed =
        studio.post("/api/conductor-stop", json!({ "sessionKeys": [worker["sessionKey"], "unknown"] })).await.ok();
    assert_eq!(dismissed["deleted"], 1);
    studio.finished(&id, "cancelled").await;
}

#[tokio::test]
async fn a_malformed_cyclic_or_oversized_plan_gets_one_repair_and_then_fails_with_the_reason() {
    let studio = Setup::sqlite().await.start().await;
    let cyclic =
        json!([{ "id": "a", "prompt": "x", "dependsOn": ["b"] }, { "id": "b", "prompt": "x", "dependsOn": ["a"] }]);
    let oversized = (0..31).map(|id| json!({ "id": id, "prompt": "x" })).collect();
    for (goal, why) in [
        (r#"[[say {"tasks": [{"id": "a",}]} ]]"#.to_owned(), "not valid JSON"),
        (planning(cyclic), "cycle: a → b → a"),
        (planning(oversized), "31 tasks"),
    ] {
        let failed = studio.finished(&studio.spawn(json!({ "goal": goal })).await, "failed").await;
        assert_eq!([&failed["steps"], &failed["planning"]["attempts"]], [&json!([]), &json!(2)]);
        assert!(text(&failed["planning"]["output"]).contains(why), "the repair request says what is wrong: {failed}");
        assert!(text(&failed["error"]).contains(why), "{failed}");
    }
}

#[tokio::test]
async fn a_repaired_plan_can_be_reviewed_and_changed_before_any_worker_starts() {
    let mut studio = Setup::sqlite().await.start().await;
    // The repair request quotes the unknown id, which makes the scripted model answer with a sound plan.
    let sound = r#"[[say {"tasks":[{"id":"a","prompt":"One"},{"id":"b","prompt":"Two"}]} ]]"#;
    let goal = planning(json!([{ "id": "a", "prompt": "x", "dependsOn": [sound] }]));
    let id = studio.spawn(json!({ "goal": goal, "reviewPlan": true, "personas": ["luna"] })).await;
    let waiting = studio.dispatch_when(&id, "the plan waits", |mission| mission["phase"] == "reviewing").await;
    assert_eq!(each(&waiting["steps"], "agentId"), json!(["builtin-luna", "builtin-luna"]));
    studio.crash_and_restart().await;

    let approve = |tasks| studio.post(&format!("/api/missions/{id}/approve"), json!({ "tasks": tasks }));
    approve(json!([{ "id": "a", "prompt": " " }])).await.refused(400, "no prompt");
    assert_eq!(studio.events("type=run.requested").await.len(), 2);
    approve(json!([{ "id": "a", "prompt": "Mine" }])).await.ok();
    assert_eq!(each(&studio.finished(&id, "completed").await["steps"], "output"), json!(["echo: Mine"]));
    approve(Value::Null).await.refused(409, "no plan that waits");
}
