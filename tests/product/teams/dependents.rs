//! Nothing that a job or a crew needs is deleted under it.

use crate::support::*;

#[tokio::test]
async fn an_agent_or_a_crew_is_deleted_only_once_nothing_would_break() {
    let studio = Studio::start(Engine::Sqlite).await;
    let agent = studio.post("/api/agents", json!({ "name": "Quill" })).await.body["agent"]["id"].take();
    let crew = studio.add_crew(&["quill"]).await;
    let job = studio.add_job(json!({ "name": "Verse", "prompt": "Go", "agentId": agent })).await;
    studio.add_card(json!({ "title": "Rhyme", "assignee": "Quill" })).await;
    let uses = studio.get(&format!("/api/uses?kind=agent&id={}", text(&agent))).await["uses"].take();
    assert_eq!(
        (each(&uses, "name"), each(&uses, "blocks")),
        (json!(["Verse", "Builders", "Rhyme"]), json!([true, true, false]))
    );

    let delete_agent = || studio.request("DELETE", &format!("/api/agents/{}", text(&agent)));
    delete_agent().await.refused(409, "“Verse”, “Builders”");
    let job = format!("/api/hermes-jobs/{job}");
    studio.patch(&job, json!({ "agentId": null, "crewId": crew["id"] })).await.ok();
    studio.request("DELETE", &path_of(&crew, "")).await.refused(409, "“Verse”");
    studio.request("DELETE", &job).await.ok();
    studio.request("DELETE", &path_of(&crew, "")).await.ok();
    delete_agent().await.ok();
}
