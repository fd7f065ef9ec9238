//! What raises an item, and what clears it.

use crate::support::*;

on_both_engines!(
    what_waits_comes_first_and_is_cleared_by_its_answer,
    a_job_shows_its_latest_news,
    a_card_goes_from_review_to_changes_and_back,
    a_plan_a_missions_result_a_crews_card_and_a_budget_each_raise_one_item
);

async fn what_waits_comes_first_and_is_cleared_by_its_answer(engine: Engine) {
    let (rig, mut studio) = (Rig::shared(), Studio::start(engine).await);
    let failed = studio.send("new", "[[fail 400]] Broken").await;
    let error = studio.ended(&failed, "failed").await["error"].take();
    let asking = studio.send("new", &tool("ask_user", json!({ "question": "Which port?" }))).await;
    let question = studio.question(&asking).await;
    let removing = studio.send("new", &format!("[[say It is only a cache.]]{}", remove(&rig.victim()))).await;
    let approval = studio.pending(&removing).await;

    let (inbox, then) = (studio.inbox().await, studio.head().await);
    assert_eq!(each(&inbox, "kind"), json!(["approval", "question", "failure"]));
    assert_eq!(each(&inbox, "sessionKey"), json!([removing.session, asking.session, failed.session]));
    assert_eq!(each(&inbox, "title"), json!([approval["action"], "Which port?", "[[fail 400]] Broken"]));
    assert_eq!([&inbox[0]["text"], &inbox[0]["approval"]["folder"]], ["It is only a cache.", &rig.get("WORKSPACE")]);
    assert_eq!(inbox[2]["error"], error);
    let running = studio.get("/api/inbox/running").await["turns"].take();
    assert_eq!(each(&running, "waitingFor"), json!(["question", "approval"]));
    assert_eq!(running[1]["step"]["arguments"]["command"], approval["action"]);
    assert_eq!(items(&studio.get("/api/sessions?needsYou=true").await["sessions"]).len(), 3);

    studio.tell_inbox("dismiss", &inbox[0]).await.refused(409, "answer it");
    studio.tell_inbox("dismiss", &json!({ "id": "failure-0" })).await.refused(404, "no such item");
    for _ in 0..2 {
        studio.tell_inbox("dismiss", &inbox[2]).await.ok();
    }
    studio.approve(&approval, "once").await.ok();
    studio.answer(&question, "80").await.ok();
    studio.crash_and_restart().await;
    assert_eq!(
        [studio.inbox().await, studio.get("/api/sessions?needsYou=true").await["sessions"].take()],
        [json!([]), json!([])]
    );
    assert_eq!(studio.get(&format!("/api/inbox?at={then}")).await["items"], inbox);
    assert!(studio.get("/api/audit/entries?types=inbox.*").await.to_string().contains("You dismissed a failure"));

    studio.tell_inbox("restore", &inbox[2]).await.ok();
    assert_eq!(studio.inbox().await, json!([inbox[2]]));
    studio.request("POST", &format!("/api/sessions/{}/erase", failed.session)).await.ok();
    assert_eq!(studio.inbox().await, json!([]));
}

async fn a_job_shows_its_latest_news(engine: Engine) {
    let studio = Studio::start(engine).await;
    let job = studio.add_job(json!({ "name": "Tides", "prompt": "Go" })).await;
    let run_with = async |prompt: &str, status| {
        studio.patch(&format!("/api/hermes-jobs/{job}"), json!({ "prompt": prompt })).await.ok();
        (studio.run_job(&job, status).await, studio.inbox().await)
    };
    let (run, reported) = run_with(&steps(&[&shell("exit 3"), "[[say High at noon]]"]), "success").await;
    assert_eq!(run["failedTools"], json!(["terminal"]));
    assert_eq!(studio.get(&format!("/api/hermes-jobs/{job}")).await["job"]["lastFailedTools"], json!(["terminal"]));
    assert_eq!(each(&reported, "text"), json!(["High at noon"]));
    assert_eq!([&reported[0]["work"]["name"], &reported[0]["hasProblems"]], [&json!("Tides"), &json!(true)]);
    assert_eq!(studio.session(text(&run["sessionKey"])).await["parent"]["id"], job);

    // A failure takes the result's place. A run with nothing to report ends the failure, and hides no result.
    let (run, failed) = run_with("[[fail 400]]", "failure").await;
    assert_eq!(each(&failed, "kind"), json!(["failure"]));
    assert!(run["cause"].is_string() && failed[0]["cause"] == run["cause"], "{run} {failed}");
    assert_eq!(run_with("[[say [SILENT] ]]", "success").await.1, reported);
    studio.tell_inbox("dismiss", &reported[0]).await.ok();
    assert_eq!(run_with("[[say [SILENT] ]]", "success").await.1, json!([]));
    assert_eq!(each(&run_with("[[say Low at six]]", "success").await.1, "text"), json!(["Low at six"]));
}

async fn a_card_goes_from_review_to_changes_and_back(engine: Engine) {
    let (rig, studio, marker) = (Rig::shared(), Studio::start(engine).await, unique());
    studio.price_the_model().await;
    let pause = rig.victim();
    let work = steps(&[&wait_while(&pause), "[[say First draft]]"]);
    let card = studio.add_card(json!({ "title": "Chart", "description": work, "assignee": "kai" })).await;
    let path = format!("/api/tasks/{card}");
    let send_back = |message: &str| studio.post(&format!("{path}/request-changes"), json!({ "message": message }));
    let progress = async || studio.get("/api/task-progress").await["cards"][0].take();
    send_back("Too early").await.refused(409, "no result yet");

    let session = studio.request("POST", &format!("{path}/run")).await.ok()["sessionKey"].take();
    until("its command runs", async || pause.join("in").exists()).await;
    let working = progress().await;
    assert_eq!(
        [&working["state"], &working["step"]["tool"], &working["costUsd"]],
        [&json!("working"), &json!("terminal"), &json!(0.0006)]
    );
    send_back("Too early").await.refused(409, "being run");
    std::fs::remove_dir_all(pause).unwrap();
    let first = studio.inbox_item("review").await;
    assert_eq!([&first["title"], &first["text"]], ["Chart", "First draft"]);
    assert_eq!(studio.session(text(&session)).await["parent"], json!({ "kind": "card", "id": card, "name": "Chart" }));
    studio.tell_inbox("dismiss", &first).await.ok();

    send_back(" ").await.refused(400, "message is required");
    send_back(&format!("{marker} [[say Second draft]]")).await.ok();
    assert_eq!(studio.inbox_item("review").await["text"], "Second draft");
    assert!(rig.prompts_with(&marker)[0].to_string().contains("First draft"));
    let reviewed = studio.get(&path).await["task"].take();
    assert_eq!(
        [&reviewed["result"], &reviewed["progress"]["state"], &reviewed["sessionKey"]],
        [&json!("Second draft"), &json!("finished"), &session]
    );
    assert_eq!(reviewed["progress"]["tokens"], 360);

    send_back("[[fail 400]]").await.ok();
    let failure = studio.inbox_item("failure").await;
    assert_eq!([&progress().await["state"], &progress().await["error"]], [&json!("failed"), &failure["error"]]);
    studio.post(&format!("{path}/move"), json!({ "column": "done" })).await.ok();
    assert_eq!(studio.inbox().await, json!([]));
}

async fn a_plan_a_missions_result_a_crews_card_and_a_budget_each_raise_one_item(engine: Engine) {
    let studio = Studio::start(engine).await;
    let goal = planning(json!([{ "id": "count", "title": "Count", "prompt": "[[say Three]]" }]));
    let mission = studio.spawn(json!({ "goal": goal, "reviewPlan": true })).await;
    let plan = studio.inbox_item("review").await;
    assert!(plan["dispatchId"] == mission && text(&plan["text"]).starts_with("1. Count"), "{plan}");
    studio.request("POST", &format!("/api/missions/{mission}/approve")).await.ok();
    let result = studio.inbox_item("result").await;
    assert_eq!((studio.inbox().await, &result["work"]["kind"]), (json!([result]), &json!("mission")));
    studio.tell_inbox("dismiss", &result).await.ok();

    let crew = studio.add_crew(&["kai"]).await;
    studio.dispatch(&crew, json!({ "task": "[[say One]]", "reviewTask": true })).await;
    let review = studio.inbox_item("review").await;
    let path = format!("/api/tasks/{}/request-changes", text(&review["work"]["id"]));
    studio.post(&path, json!({ "message": "[[say Two]]" })).await.ok();
    let review = studio.inbox_item("review").await;
    assert_eq!((studio.inbox().await, &review["text"]), (json!([review]), &json!("Two")));

    let budget =
        studio.post("/api/budgets", json!({ "scope": "global", "period": "day", "limitTokens": 100 })).await.body;
    assert_eq!(studio.inbox_item("budget").await["budget"]["id"], budget["budget"]["id"]);
    studio
        .patch(&format!("/api/budgets/{}", text(&budget["budget"]["id"])), json!({ "limitTokens": 100_000 }))
        .await
        .ok();
    assert_eq!(studio.inbox().await, json!([review]));
}
