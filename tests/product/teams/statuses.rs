//! A status says what is true.

use crate::support::*;

#[tokio::test]
async fn work_that_waits_says_for_what() {
    let studio = Studio::start(Engine::Sqlite).await;
    let plan = planning(json!([{ "id": "a", "prompt": "Go" }]));
    let mission = studio.spawn(json!({ "goal": plan, "reviewPlan": true })).await;
    studio.dispatch_when(&mission, "its plan waits", |it| it["waitingFor"] == "review").await;

    let budget = json!({ "scope": "global", "period": "total", "limitTokens": 1 });
    let budget = studio.post("/api/budgets", budget).await.body["budget"]["id"].take();
    let crew = studio.add_crew(&["kai"]).await;
    let dispatch = studio.dispatch(&crew, json!({ "task": "Go" })).await;
    studio.dispatch_when(&dispatch, "it is held", |it| it["waitingFor"] == "budget").await;
    let member = studio.get(&path_of(&crew, "")).await["crew"]["members"][0].take();
    let session = format!("/api/sessions/{}/status", text(&member["sessionKey"]));
    assert_eq!([&member["waitingFor"], &studio.get(&session).await["waitingFor"]], ["budget", "budget"]);
    let job = studio.add_job(json!({ "prompt": "Go" })).await;
    studio.act(&job, "run").await.ok();
    until("the job is held", async || studio.job(&job).await["waitingFor"] == "budget").await;

    studio.request("DELETE", &format!("/api/budgets/{}", text(&budget))).await.ok();
    assert!(studio.finished(&dispatch, "completed").await["waitingFor"].is_null());
    assert!(studio.get(&session).await["waitingFor"].is_null());
}

#[tokio::test]
async fn an_export_tells_what_was_withdrawn_and_what_was_stopped() {
    let studio = Studio::start(Engine::Sqlite).await;
    let first = studio.send("new", STALL).await;
    studio.speaking(&first).await;
    let second = studio.send(&first.session, "Never mind").await;
    studio.request("POST", &format!("/api/runs/{}/stop", second.run)).await.ok();
    studio.stop_turn(&first).await;
    studio.ended(&first, "cancelled").await;
    let export = studio.get(&format!("/api/sessions/{}/export", first.session)).await;
    assert!(text(&export).contains("t1\n\n*The reply was stopped here.*"), "{export}");
    assert!(text(&export).ends_with("withdrawn\n\nNever mind\n\n*This was withdrawn, and never sent.*\n"), "{export}");
}

#[tokio::test]
async fn a_call_that_is_allowed_twice_has_one_grant_which_holds_after_a_restart_in_mid_turn() {
    let (mut studio, folder) = (Studio::start(Engine::Sqlite).await, Rig::shared().victim());
    let both = [studio.send("new", &remove(&folder)).await, studio.send("new", &remove(&folder)).await];
    for asked in [studio.pending(&both[0]).await, studio.pending(&both[1]).await] {
        studio.approve(&asked, "always").await.ok();
    }
    studio.ended(&both[1], "completed").await;
    assert_eq!(items(&studio.get("/api/grants").await["grants"]).len(), 1);

    let later = studio.send("new", &format!("[[stream 30 100]]{}", remove(&folder))).await;
    studio.speaking(&later).await;
    studio.crash_and_restart().await;
    studio.ended(&later, "completed").await;
    assert_eq!(each(&studio.approvals(&later).await, "decidedBy"), json!(["grant"]));

    let decisions = studio.events("type=approval.decided").await;
    let causes = async |event: &Value| {
        each(&studio.get(&format!("/api/log/{}/causes", event["position"])).await["events"], "type")
    };
    let (by_hand, by_grant) = (causes(&decisions[0]).await, causes(&decisions[2]).await);
    assert_eq!([&by_hand[1], items(&by_hand).last().unwrap()], ["approval.requested", "run.requested"]);
    assert_eq!([&by_grant[1], &by_grant[2]], ["grant.given", "approval.requested"]);
}
