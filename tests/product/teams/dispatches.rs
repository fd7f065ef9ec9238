//! The engine, as crews and cards use it.

use crate::support::*;

on_both_engines! {
    each_member_is_sent_its_persona_the_goal_and_the_earlier_results,
    a_diamond_overlaps_its_middle_and_survives_a_crash_with_four_model_calls,
    a_failed_step_blocks_only_what_needs_it_and_can_be_retried,
    a_card_is_run_by_its_assignee,
    erasing_a_dispatch_leaves_nothing_of_it_but_keeps_the_members_other_turns,
}

fn at(step: &Value, field: &str) -> i64 {
    step[field].as_i64().unwrap()
}

fn last_message(request: &Value) -> &str {
    text(&items(&request["messages"]).last().unwrap()["content"])
}

async fn each_member_is_sent_its_persona_the_goal_and_the_earlier_results(engine: Engine) {
    let (studio, rig, marker) = (Studio::start(engine).await, Rig::shared(), unique());
    studio
        .post("/api/agents", json!({ "name": "Quill", "systemPrompt": "Rhyme always.", "model": "scripted-alt" }))
        .await;
    let members = json!([{ "persona": "quill", "model": "scripted" }, { "persona": "ada", "role": "reviewer", "systemPrompt": "Be curt." }]);
    let crew = studio.add_crew_with(json!({ "name": "Poets", "goal": "Verse for all", "members": members })).await;
    let path = path_of(&crew, "/dispatch");
    studio.post(&path, json!({ "task": " " })).await.refused(400, "task is required");
    studio.post(&path, json!({ "task": "Go", "target": "nobody" })).await.refused(400, "no matching members found");

    let order = json!({ "goal": format!("[[stream 3 0]]{marker}"), "strategy": "sequential", "reviewTask": true });
    let reply = studio.post(&path, order.clone()).key("once").await.ok();
    assert_eq!(studio.post(&path, order).key("once").await.ok(), reply);
    assert_eq!(reply["dispatched"], each(&crew["members"], "sessionKey"));
    let done = studio.finished(text(&reply["dispatchId"]), "completed").await;
    assert!(at(&done["steps"][0], "endedAt") <= at(&done["steps"][1], "startedAt"));
    let [first, second] = &rig.prompts_with(&marker)[..] else { panic!("each member is asked once") };
    let system = |request: &Value| text(&request["messages"][0]["content"]).to_owned();
    assert!(
        system(first).contains("Rhyme always.")
            && system(first).contains("Verse for all")
            && first["model"] == "scripted-alt"
    );
    assert!(
        system(second).contains("your name is Ada")
            && system(second).contains("Be curt.")
            && system(second).contains("a reviewer")
    );
    assert!(last_message(second).contains("<result of=\"Quill\">\nt1 t2 t3\n</result>"), "{second}");

    let now = studio.get(&path_of(&crew, "")).await;
    assert_eq!(
        [&now["crew"]["status"], &now["crew"]["members"][1]["status"], &now["crew"]["members"][1]["lastActivity"]],
        ["active", "done", "t1 t2 t3"]
    );
    assert_eq!(json!([now["dispatches"][0]["id"], now["dispatches"][0]["totalTokens"]]), json!([done["id"], 240]));
    let card = studio.get("/api/tasks?sourceType=crew&column=review").await["tasks"][0].take();
    assert_eq!(card["sourceId"], crew["id"]);
    assert_eq!(studio.get(&format!("/api/tasks/{}", text(&card["id"]))).await["task"]["result"], "t1 t2 t3");

    let again = format!("again {}", unique());
    let one = studio.dispatch(&crew, json!({ "task": again, "target": crew["members"][0]["sessionKey"] })).await;
    assert_eq!(each(&studio.finished(&one, "completed").await["steps"], "title"), json!(["Quill"]));
    assert!(rig.prompts_with(&again)[0]["messages"].to_string().contains(&marker), "a member keeps its session");
    let agents = studio.get("/api/operations").await["agents"].take();
    assert_eq!(
        json!([agents[0]["source"], agents[0]["crewName"], agents[0]["status"], agents[0]["taskCount"]]),
        json!(["crew", "Poets", "offline", 2])
    );
}

async fn a_diamond_overlaps_its_middle_and_survives_a_crash_with_four_model_calls(engine: Engine) {
    let (mut studio, rig, marker) = (Studio::start(engine).await, Rig::shared(), unique());
    let crew = studio.add_crew(&["kai", "ada"]).await;
    let prompts = ["[[say Found it.]]", "[[stream 40 100]]", "[[stream 41 100]]", "[[say Done.]]"]
        .map(|script| format!("{script}{marker}"));
    // One member has both middle steps.
    let nodes = [("a", 0, &*prompts[0]), ("b", 1, &prompts[1]), ("c", 1, &prompts[2]), ("d", 0, &prompts[3])];
    studio.draw(&crew, &nodes, "a>b a>c b>d c>d").await.ok();
    let id = studio.dispatch(&crew, json!({ "task": "Reach the summit", "strategy": "dag" })).await;
    let both_speak = |dispatch: &Value| ["b", "c"].iter().all(|id| step(dispatch, id)["output"] != "");
    let midway = studio.dispatch_when(&id, "the middle steps speak", both_speak).await;
    assert_eq!(each(&midway["steps"], "status"), json!(["completed", "running", "running", "pending"]));
    let then = studio.head().await;
    studio.crash_and_restart().await;

    let done = studio.finished(&id, "completed").await;
    assert_eq!(each(&done["steps"], "output"), json!(["Found it.", tokens(40), tokens(41), "Done."]));
    let asked = rig.prompts_with(&marker);
    assert_eq!(asked.len(), 4);
    assert!(last_message(&asked[3]).contains(&tokens(41)) && last_message(&asked[3]).contains("<result of=\"B\">"));
    assert!(asked.iter().all(|request| text(&request["messages"][0]["content"]).contains("Reach the summit")));
    let past = studio.get(&format!("/api/dispatches/{id}?at={then}")).await["dispatch"].take();
    assert_eq!(
        (&past["status"], each(&past["steps"], "status")),
        (&json!("running"), each(&midway["steps"], "status"))
    );
}

async fn a_failed_step_blocks_only_what_needs_it_and_can_be_retried(engine: Engine) {
    // Without the plugin, a wait for an approval counts towards the step's time limit.
    let rig = Rig::without_plugin();
    let studio = Setup::new(engine, &rig).await.start().await;
    let (crew, folder) = (studio.add_crew(&["kai", "ada", "max"]).await, rig.victim());
    let slow = remove(&folder);
    let nodes = [
        ("bad", 0, "[[fail 500]]"),
        ("lost", 0, "Never"),
        ("free", 1, "Fine"),
        ("slow", 2, &slow),
        ("late", 2, "[[say At last.]]"),
    ];
    studio.draw(&crew, &nodes, "bad>lost slow>late").await.ok();
    let id = studio.dispatch(&crew, json!({ "task": "Go", "strategy": "dag", "stepTimeoutSeconds": 20 })).await;
    let failed = studio.finished(&id, "failed").await;
    assert_eq!(each(&failed["steps"], "status"), json!(["failed", "blocked", "completed", "failed", "blocked"]));
    assert!(
        text(&failed["error"]).starts_with("BAD: ")
            && text(&step(&failed, "slow")["error"]).contains("time limit of 20 seconds")
    );

    let retry = format!("/api/dispatches/{id}/retry");
    studio.post(&retry, json!({ "stepId": "free" })).await.refused(409, "only a step that failed");
    studio.post(&retry, json!({ "stepId": "slow" })).await.ok();
    let waiting = studio.step_when(&id, "slow", "waiting_for_approval").await;
    studio.approve(&studio.pending(&run_of(&waiting)).await, "once").await.ok();
    let after = studio.finished(&id, "failed").await;
    assert_eq!(each(&after["steps"], "status"), json!(["failed", "blocked", "completed", "completed", "completed"]));
    assert_eq!((each(&after["steps"], "attempts"), folder.exists()), (json!([1, 0, 1, 2, 1]), false));
}

async fn a_card_is_run_by_its_assignee(engine: Engine) {
    let (studio, rig, marker) = (Studio::start(engine).await, Rig::shared(), unique());
    let fields = json!({ "title": "Tidy up", "description": format!("{}[[then]][[say Tidied.]]{marker}", remove(&rig.victim())), "assignee": "A person" });
    let path = format!("/api/tasks/{}", studio.add_card(fields).await);
    let run = || studio.request("POST", &format!("{path}/run"));
    run().await.refused(400, "assignee");
    studio.request("PATCH", &path).json(&json!({ "assignee": "max" })).await.ok();

    let stopped = run().await.ok();
    run().await.refused(409, "already");
    studio.tell(text(&stopped["dispatchId"]), "stop").await.ok();
    studio.finished(text(&stopped["dispatchId"]), "cancelled").await;
    assert_eq!(studio.get(&path).await["task"]["column"], "todo");

    let started = run().await.ok();
    let card = studio.get(&path).await["task"].take();
    assert_eq!([&card["column"], &card["sessionKey"]], [&json!("in_progress"), &started["sessionKey"]]);
    studio
        .approve(&studio.pending(&Sent { session: text(&card["sessionKey"]).into(), run: String::new() }).await, "once")
        .await
        .ok();
    studio.finished(text(&started["dispatchId"]), "completed").await;
    let card = studio.get(&path).await["task"].take();
    assert_eq!([&card["column"], &card["result"]], ["review", "Tidied."]);
    assert!(rig.prompts_with(&marker)[0]["messages"][0].to_string().contains("your name is Max"));

    studio.request("PATCH", &path).json(&json!({ "description": STALL })).await.ok();
    let run = async || text(&studio.post(&format!("{path}/run"), json!({})).await.ok()["dispatchId"]).to_owned();
    let first = run().await;
    studio.tell(&first, "stop").await.ok();
    studio.finished(&first, "cancelled").await;
    let second = run().await;
    studio.tell(&first, "retry").await.refused(409, "run again since");
    studio.request("DELETE", &path).await.ok();
    studio.finished(&second, "cancelled").await;
}

#[tokio::test]
async fn a_redacted_text_leaves_the_sessions_that_were_sent_it_and_the_titles_made_from_it() {
    let (studio, rig, key) = (Setup::sqlite().await.start().await, Rig::shared(), format!("Sk_Live{}", unique()));
    let (file, token) = (rig.victim().join("token.txt"), unique());
    std::fs::write(&file, &token).unwrap();
    let read = format!("[[tool read_file {}]]", json!({ "path": file }));
    let tasks = json!([{ "id": "a", "prompt": read }, { "id": "b", "prompt": "[[say Fine.]]", "dependsOn": ["a"] }]);
    let id =
        studio.spawn(json!({ "goal": format!("Please rotate the old key, which is {key} {}", planning(tasks)) })).await;
    let copy =
        format!("/api/sessions/{}/messages", run_of(step(&studio.finished(&id, "completed").await, "b")).session);
    assert!(rig.request("GET", &copy).await.body.to_string().contains(&token));
    studio.post("/api/log/redact", json!({ "text": token })).await.ok();
    assert!(!rig.request("GET", &copy).await.body.to_string().contains(&token));

    studio.post("/api/log/redact", json!({ "text": key })).await.ok();
    let sessions = studio.get("/api/sessions").await.to_string();
    assert!(sessions.contains("conductor-please-rotate-the-old-key-which-is-[redacted]\""), "{sessions}");
}

#[tokio::test]
async fn a_members_figures_count_the_steps_that_it_ran_at_once() {
    let studio = Setup::sqlite().await.start().await;
    let crew = studio.add_crew(&["kai"]).await;
    studio.draw(&crew, &[("a", 0, "Go"), ("b", 0, "Go"), ("c", 0, "Go")], "").await.ok();
    studio.finished(&studio.dispatch(&crew, json!({ "task": "Go", "strategy": "dag" })).await, "completed").await;
    let member = studio.get("/api/operations").await["agents"][0].take();
    assert_eq!([&member["taskCount"], &member["totalTokens"]], [3, 360]);
}

async fn erasing_a_dispatch_leaves_nothing_of_it_but_keeps_the_members_other_turns(engine: Engine) {
    let (studio, secret) = (Studio::start(engine).await, unique());
    let crew = studio.add_crew(&["kai", "ada"]).await;
    let kept = studio.chat(text(&crew["members"][0]["sessionKey"]), "Kept").await;
    let id = studio.dispatch(&crew, json!({ "task": secret, "strategy": "sequential", "reviewTask": true })).await;
    studio.finished(&id, "completed").await;
    let mission = studio
        .spawn(
            json!({ "goal": planning(json!([{ "id": "a", "title": secret, "prompt": format!("{STALL}{secret}") }])) }),
        )
        .await;
    studio.step_when(&mission, "a", "running").await;
    studio.post("/api/log/redact", json!({ "text": secret })).await.refused(409, "stop it first");

    for id in [&id, &mission] {
        assert_eq!(studio.tell(id, "erase").await.ok()["unreached"], json!([]));
    }
    assert!(!json!(studio.events("").await).to_string().contains(&secret));
    assert_eq!(studio.get("/api/dispatches").await["dispatches"], json!([]));
    assert_eq!(studio.get(&format!("/api/runs/{}", text(&kept["id"]))).await["run"]["output"], "echo: Kept");
    studio.tell(&mission, "retry").await.refused(409, "erased");
    assert_eq!(studio.get("/api/log/verify").await["valid"], true);
}

#[tokio::test]
async fn eight_members_all_finish_on_a_gateway_that_serves_six_at_a_time() {
    let rig = Rig::own(&[("MAX_RUNS", "6")]).await;
    let studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    // Hermes answers nothing while it sets up its first agent, which on a busy machine can outlast a request.
    studio.chat("new", "Hello").await;
    let crew = studio.add_crew(&["roger", "sally", "bill", "ada", "max", "luna", "kai", "nova"]).await;
    let id = studio.dispatch(&crew, json!({ "task": "[[stream 10 100]]" })).await;
    assert_eq!(each(&studio.get(&path_of(&crew, "")).await["crew"]["members"], "status"), json!(vec!["running"; 8]));
    assert_eq!(each(&studio.finished(&id, "completed").await["steps"], "output"), json!(vec![tokens(10); 8]));
}

#[tokio::test]
async fn a_paused_crew_begins_no_further_step_and_one_for_all_members_runs_on_each() {
    let (studio, folder) = (Setup::sqlite().await.start().await, Rig::shared().victim());
    let crew = studio.add_crew(&["kai", "ada"]).await;
    // Member 9 does not exist, which makes the assignee null.
    studio.draw(&crew, &[("first", 0, &remove(&folder)), ("all", 9, "[[say Here.]]")], "first>all").await.ok();
    let id = studio.dispatch(&crew, json!({ "task": "Go", "strategy": "dag" })).await;
    let first = run_of(&studio.step_when(&id, "first", "waiting_for_approval").await);
    let set = |status| studio.request("PATCH", &path_of(&crew, "")).json(&json!({ "status": status }));
    set("paused").await.ok();
    studio.deny(&studio.pending(&first).await).await.ok();
    let paused =
        studio.dispatch_when(&id, "the first is done", |dispatch| dispatch["steps"][0]["status"] == "completed").await;
    assert_eq!(each(&paused["steps"], "status"), json!(["completed", "pending", "pending"]));

    studio.request("DELETE", &format!("/api/sessions?sessionKey={}", first.session)).await.ok();
    set("active").await.ok();
    let done = studio.finished(&id, "completed").await;
    assert_eq!(each(&done["steps"], "id"), json!(["first", "all", "all"]));
    let members = studio.get(&path_of(&crew, "")).await["crew"]["members"].take();
    assert_eq!(
        [&done["steps"][1]["sessionKey"], &done["steps"][2]["sessionKey"]],
        [&members[0]["sessionKey"], &members[1]["sessionKey"]]
    );
    assert_ne!(members[0]["sessionKey"], first.session);
}

#[tokio::test]
async fn a_node_that_freezes_in_mid_step_is_replaced_and_repeats_nothing_when_it_wakes() {
    let (frozen, marker) = (Studio::start(Engine::Postgres).await, unique());
    let crew = frozen.add_crew(&["kai", "ada", "max"]).await;
    let id =
        frozen.dispatch(&crew, json!({ "task": format!("[[stream 20 100]]{marker}"), "strategy": "sequential" })).await;
    frozen.dispatch_when(&id, "the first speaks", |dispatch| dispatch["steps"][0]["output"] != "").await;
    let other = frozen.setup.start().await;
    frozen.signal("STOP");
    other.dispatch_when(&id, "the second has begun", |dispatch| dispatch["steps"][1]["status"] != "pending").await;
    frozen.signal("CONT");

    assert_eq!(each(&frozen.finished(&id, "completed").await["steps"], "output"), json!(vec![tokens(20); 3]));
    assert_eq!(Rig::shared().prompts_with(&marker).len(), 3);
    for (kind, count) in [("step.started", 3), ("step.ended", 3), ("dispatch.ended", 1)] {
        assert_eq!(other.events(&format!("type={kind}")).await.len(), count, "{kind}");
    }
}

#[tokio::test]
async fn a_step_whose_gateway_dies_fails_and_is_not_sent_again_until_it_is_retried() {
    let (rig, marker) = (Rig::own(&[NO_PLUGIN]).await, unique());
    let studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    let crew = studio.add_crew(&["kai", "ada"]).await;
    let id =
        studio.dispatch(&crew, json!({ "task": format!("[[stream 30 100]]{marker}"), "strategy": "sequential" })).await;
    studio.dispatch_when(&id, "the first speaks", |dispatch| dispatch["steps"][0]["output"] != "").await;
    rig.kill_gateway();
    rig.restart_gateway().await;
    assert_eq!(each(&studio.finished(&id, "failed").await["steps"], "status"), json!(["failed", "blocked"]));
    assert_eq!(
        (rig.prompts_with(&marker).len(), &studio.get("/api/operations").await["agents"][0]["status"]),
        (1, &json!("unknown"))
    );
    studio.tell(&id, "retry").await.ok();
    studio.finished(&id, "completed").await;
}
