//! The modes of agents, crews, cards, missions and jobs.

use crate::support::*;

#[tokio::test]
async fn an_agent_a_crew_and_a_card_each_have_a_mode_and_the_strictest_holds() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    let file = rig.victim().join("made");
    let agent = studio.post("/api/agents", json!({ "name": "Reader", "mode": "plan" })).await.body["agent"].take();
    let sent = studio.send_with(json!({ "agentId": agent["id"], "message": writing(&file) })).await;
    assert!(studio.results(&sent).await[0].contains("plan mode"));
    assert_eq!(studio.session(&sent.session).await["mode"], "plan");

    for (persona, mode) in [("kai", "plan"), ("reader", "full")] {
        let crew =
            studio.add_crew_with(json!({ "name": "Crew", "mode": mode, "members": [{ "persona": persona }] })).await;
        assert_eq!(crew["mode"], mode);
        let done = studio.finished(&studio.dispatch(&crew, json!({ "task": writing(&file) })).await, "completed").await;
        // A message to the member stays in the crew's mode.
        let later = studio.send(text(&done["steps"][0]["sessionKey"]), &writing(&file)).await;
        assert!(studio.results(&later).await[0].contains("plan mode"));
    }

    let card = studio
        .add_card(json!({ "title": "Write", "description": writing(&file), "assignee": "kai", "mode": "ask" }))
        .await;
    let id = studio.request("POST", &format!("/api/tasks/{card}/run")).await.ok()["dispatchId"].take();
    let running =
        studio.dispatch_when(text(&id), "it has a run", |dispatch| dispatch["steps"][0]["runId"].is_string()).await;
    let request = studio.pending(&run_of(&running["steps"][0])).await;
    assert!(!file.exists());
    studio.approve(&request, "once").await.ok();
    studio.finished(text(&id), "completed").await;
    assert!(file.exists());
}

#[tokio::test]
async fn an_orchestrator_only_plans_and_its_workers_write_in_the_missions_folder() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    let (projects, by_planner) = (tempfile::tempdir().unwrap(), rig.victim().join("made"));
    let work = shell(&format!("cd {}/* && touch made ../beside", projects.path().display()));
    let goal = steps(&[&writing(&by_planner), &planning(json!([{ "id": "work", "prompt": work }]))]);
    let id = studio.spawn(json!({ "goal": goal, "projectsDir": projects.path() })).await;
    let mission = studio.finished(&id, "completed").await;
    let made = std::path::Path::new(text(&mission["settings"]["folder"])).join("made");
    assert_eq!([by_planner, made, projects.path().join("beside")].map(|path| path.exists()), [false, true, false]);
}

#[tokio::test]
async fn a_jobs_wait_ends_at_its_own_deadline_or_when_it_is_next_due() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    let file = rig.victim().join("made");
    let job = studio.add_job(json!({ "prompt": writing(&file), "mode": "ask", "waitSeconds": 1 })).await;
    let run = studio.run_job(&job, "success").await;
    assert!(text(&run["output"]).contains("nobody approved this call in time") && !file.exists(), "{run}");

    // The job is due once more, while a run that was begun by hand waits.
    studio.patch(&format!("/api/hermes-jobs/{job}"), json!({ "waitSeconds": null })).await.ok();
    studio.act(&job, "run").await.ok();
    let waiting = studio.last_run_when(&job, "it waits", |run| run["status"] == "waiting_for_approval").await;
    studio.patch(&format!("/api/hermes-jobs/{job}"), json!({ "schedule": in_seconds(1) })).await.ok();
    studio
        .last_run_when(&job, "the due run waits", |run| {
            run["status"] == "waiting_for_approval" && run["id"] != waiting["id"]
        })
        .await;
    assert_eq!(each(&studio.job_runs(&job).await, "status"), json!(["waiting_for_approval", "timeout", "success"]));
    studio.act(&job, "stop").await.ok();
    studio.settled(&job, "cancelled").await;

    let held = studio.add_job(json!({ "prompt": "Go", "waitSeconds": 1 })).await;
    studio.post("/api/budgets", json!({ "scope": "job", "scopeId": held, "period": "total", "limitTokens": 0 })).await;
    studio.run_job(&held, "timeout").await;
}
