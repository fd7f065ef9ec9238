//! Going on after a failure: with what has been corrected, without a step, or after a refusal.

use crate::support::hooks::Hooks;
use crate::support::*;

const FAIL: &str = "[[reset]][[fail 400]]";

fn say(words: &str) -> String {
    format!("[[reset]][[say {words}]]")
}

#[tokio::test]
async fn a_retried_run_of_a_job_takes_its_corrected_prompt_and_is_delivered() {
    let (studio, hooks) = (Studio::start(Engine::Sqlite).await, Hooks::start().await);
    let (channel, crew) = (studio.add_channel(hooks.channel("webhook")).await, studio.add_crew(&["kai"]).await);
    for crew in [&crew["id"], &Value::Null] {
        let job = studio.add_job(json!({ "prompt": FAIL, "crewId": crew, "deliver": [channel] })).await;
        let failed = studio.run_job(&job, "failure").await;
        let is_delivered = |run: &Value| run["deliveries"][0]["status"] == "delivered";
        studio.last_run_when(&job, "the failure is delivered", is_delivered).await;
        studio.patch(&format!("/api/hermes-jobs/{job}"), json!({ "prompt": say("Mended.") })).await.ok();
        studio.request("POST", &format!("/api/hermes-runs/{}/retry", text(&failed["id"]))).await.ok();

        let run = studio.last_run_when(&job, "the result is delivered", is_delivered).await;
        assert_eq!([&run["status"], &run["output"]], ["success", "Mended."]);
        assert_eq!(run["id"] == failed["id"], !crew.is_null());
        assert_eq!(hooks.taken("webhook").last().unwrap()["run"]["output"], "Mended.");
        assert_eq!(studio.job(&job).await["lastOutcome"], "success");
    }
    assert_eq!(hooks.taken("webhook").len(), 4);
}

#[tokio::test]
async fn a_failed_step_follows_its_corrected_workflow_and_can_be_edited_or_skipped() {
    let studio = Studio::start(Engine::Sqlite).await;
    let crew = studio.add_crew(&["kai", "ada", "max"]).await;
    let last = say("Last.");
    studio.draw(&crew, &[("a", 0, FAIL), ("b", 1, FAIL), ("c", 2, FAIL), ("d", 0, &last)], "a>d b>d c>d").await.ok();
    let id = studio.dispatch(&crew, json!({ "task": "Go", "strategy": "dag" })).await;
    studio.finished(&id, "failed").await;
    let tell = |what: &str, body: Value| studio.post(&format!("/api/dispatches/{id}/{what}"), body);
    tell("skip", json!({ "stepId": "d" })).await.refused(409, "can be skipped");

    let nodes = [("a", 0, &*say("Corrected.")), ("b", 1, FAIL), ("c", 2, FAIL), ("d", 0, &last)];
    studio.draw(&crew, &nodes, "a>d b>d c>d").await.ok();
    tell("retry", json!({ "stepId": "a" })).await.ok();
    tell("retry", json!({ "stepId": "b", "prompt": say("Edited.") })).await.ok();
    tell("skip", json!({ "stepId": "c" })).await.ok();
    let done = studio.finished(&id, "completed").await;
    assert_eq!(each(&done["steps"], "status"), json!(["completed", "completed", "skipped", "completed"]));
    assert_eq!(each(&done["steps"], "output"), json!(["Corrected.", "Edited.", "", "Last."]));
    assert_eq!((&done["incomplete"], &done["error"]), (&json!(true), &Value::Null));
}

#[tokio::test]
async fn a_card_is_retried_with_its_corrected_text() {
    let studio = Studio::start(Engine::Sqlite).await;
    let path = format!("/api/tasks/{}", studio.add_card(json!({ "title": FAIL, "assignee": "max" })).await);
    let started = studio.request("POST", &format!("{path}/run")).await.ok();
    let id = text(&started["dispatchId"]);
    let failed = studio.finished(id, "failed").await;
    let by_hand = json!({ "stepId": failed["steps"][0]["id"], "prompt": format!("Again. {FAIL}") });
    studio.post(&format!("/api/dispatches/{id}/retry"), by_hand).await.ok();
    studio.finished(id, "failed").await;
    studio.patch(&path, json!({ "title": say("Mended.") })).await.ok();
    studio.tell(id, "retry").await.ok();
    assert_eq!(studio.finished(id, "completed").await["summary"], "Mended.");
}

#[tokio::test]
async fn a_mission_whose_request_was_denied_is_incomplete_until_that_step_is_retried() {
    let studio = Studio::start(Engine::Sqlite).await;
    let project = studio.add_project(&[("build/a.o", "")]).await;
    let folder = project.folder().join("build");
    let goal = planning(json!([{ "id": "a", "prompt": shell("rm -rf build") }]));
    let id = studio.spawn(json!({ "goal": goal, "projectId": project.id })).await;
    let asking = run_of(&studio.step_when(&id, "a", "waiting_for_approval").await);
    assert_eq!(studio.get("/api/missions").await["missions"][0]["waitingFor"], "approval");
    studio.deny(&studio.pending(&asking).await).await.ok();
    let short = studio.finished(&id, "completed").await;
    assert_eq!([&short["incomplete"], &step(&short, "a")["incomplete"]], [true, true]);
    assert_eq!(step(&short, "a")["refused"][0]["status"], "denied");

    studio.tell(&id, "retry").await.ok();
    studio.approve(&studio.pending(&asking).await, "once").await.ok();
    let whole = studio.finished(&id, "completed").await;
    assert_eq!(
        (&whole["incomplete"], &whole["closing"]["attempts"], folder.exists()),
        (&json!(false), &json!(2), false)
    );
}

#[tokio::test]
async fn the_research_team_works_in_the_order_that_it_describes() {
    let studio = Studio::start(Engine::Sqlite).await;
    let templates = studio.get("/api/crews/templates").await["templates"].take();
    let team = items(&templates).iter().find(|template| template["name"] == "Research Team").unwrap();
    let crew = json!({ "name": "Team", "members": team["defaultMembers"], "workflow": team["workflow"] });
    let id = studio.dispatch(&studio.add_crew_with(crew).await, json!({ "task": "Tides", "strategy": "dag" })).await;
    let steps = studio.finished(&id, "completed").await["steps"].take();
    assert_eq!(each(&steps, "dependsOn"), json!([[], ["step-1"], ["step-1", "step-2"]]));
}
