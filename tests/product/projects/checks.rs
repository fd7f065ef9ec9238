//! A project's check command, at the end of a card's turn.

use crate::support::*;

on_both_engines!(a_failed_check_goes_back_to_the_agent_until_it_passes);

async fn run_card(studio: &Studio, project: &Project, status: &str) -> (String, Value) {
    let card = studio.add_card(json!({ "title": "Water", "assignee": "kai", "projectId": project.id })).await;
    let attempt = studio.run_card(&card, status).await[0].take();
    (card, attempt)
}

async fn a_failed_check_goes_back_to_the_agent_until_it_passes(engine: Engine) {
    let studio = Studio::start(engine).await;
    // The scripted model does what the check's output says.
    let files = [("advice", shell("touch mended"))];
    let fields = json!({ "checkCommand": "test -f mended || ! cat advice" });
    let project = studio.add_project_with(&files.each_ref().map(|(path, text)| (*path, text.as_str())), fields).await;
    let (card, attempt) = run_card(&studio, &project, "completed").await;
    assert_eq!([&attempt["check"]["status"], &attempt["timesSentBack"]], [&json!("passed"), &json!(1)], "{attempt}");
    assert!(project.has("mended") && attempt["worktree"].is_null());
    let progress = studio.get("/api/task-progress").await.to_string();
    assert!(progress.contains(&card) && progress.contains("passed"), "{progress}");
}

#[tokio::test]
async fn a_check_runs_in_the_sandbox_and_goes_back_only_as_often_as_is_set() {
    let (studio, outside) = (Studio::start(Engine::Sqlite).await, tempfile::tempdir().unwrap());
    let command = format!("echo >> runs; touch {}/made", outside.path().display());
    let project = studio.add_project_with(&[], json!({ "checkCommand": command, "checkRetries": 1 })).await;
    let (_, attempt) = run_card(&studio, &project, "completed").await;
    assert_eq!([&attempt["check"]["status"], &attempt["timesSentBack"]], [&json!("failed"), &json!(1)]);
    assert!(text(&attempt["check"]["output"]).contains("Permission denied") && !outside.path().join("made").exists());
    assert_eq!(project.read("runs"), "\n\n");
}
