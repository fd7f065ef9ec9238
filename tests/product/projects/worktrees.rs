//! Work on a branch of its own, and its review.

use std::path::Path;

use crate::support::*;

on_both_engines!(a_card_works_in_its_own_worktree_and_is_merged_after_a_request_for_changes);

fn route(attempt: &Value, rest: &str) -> String {
    format!("/api/worktrees/{}{rest}", text(&attempt["worktree"]["id"]))
}

async fn add_card(studio: &Studio, project: &Project, command: &str) -> String {
    let fields =
        json!({ "title": "Plant roses", "description": shell(command), "assignee": "kai", "projectId": project.id });
    studio.add_card(fields).await
}

async fn column(studio: &Studio, card: &str) -> Value {
    studio.get(&format!("/api/tasks/{card}")).await["task"]["column"].take()
}

async fn a_card_works_in_its_own_worktree_and_is_merged_after_a_request_for_changes(engine: Engine) {
    let studio = Studio::start(engine).await;
    let project = studio.add_repository(&[("a.txt", "one\n"), ("mine.txt", "old")], json!({})).await;
    project.write("mine.txt", "not committed");
    let card = add_card(&studio, &project, "echo two >> a.txt; git status --short").await;
    let attempt = studio.run_card(&card, "completed").await[0].take();
    assert!(text(&attempt["output"]).contains("M a.txt"), "the agent can use Git there: {attempt}");
    assert_eq!([project.read("a.txt"), project.git("branch --show-current")], ["one\n", "main"]);
    assert_eq!(outline(&studio.get(&route(&attempt, "/diff")).await), ["modified a.txt"]);
    studio.patch(&project.route(""), json!({ "path": "/elsewhere" })).await.refused(409, "open worktrees");

    studio.post(&route(&attempt, "/request-changes"), json!({ "message": shell("echo b > b.txt") })).await.ok();
    let is_back = async || {
        studio.attempts(&card).await[0]["runId"] != attempt["runId"] && column(&studio, &card).await == "review"
    };
    until("the card is back in review", is_back).await;
    assert_eq!(outline(&studio.get(&route(&attempt, "/diff")).await), ["modified a.txt", "added b.txt"]);

    let at = studio.head().await;
    for _ in 0..2 {
        studio.post(&route(&attempt, "/merge"), json!({})).key("once").await.ok();
    }
    assert_eq!(
        [project.read("a.txt"), project.read("b.txt"), project.read("mine.txt")],
        ["one\ntwo\n", "b\n", "not committed"]
    );
    assert_eq!(
        [project.git("branch --format='%(refname:short)'"), project.git("status --short")],
        ["main", " M mine.txt"]
    );
    assert_eq!(column(&studio, &card).await, "done");
    assert!(!Path::new(text(&attempt["worktree"]["path"])).exists());
    assert_eq!(studio.get(&route(&attempt, "")).await["worktree"]["state"], "merged");
    assert_eq!(studio.get(&route(&attempt, &format!("?at={at}"))).await["worktree"]["state"], "open");
}

#[tokio::test]
async fn a_conflict_leaves_the_project_alone_and_can_be_handed_to_the_agent() {
    let (studio, rig) = (Studio::start(Engine::Sqlite).await, Rig::shared());
    let name = format!("{}.txt", unique());
    let project = studio.add_repository(&[(&name, "one\n")], json!({})).await;
    let session = studio.create(json!({ "projectId": project.id, "worktree": true })).await;
    studio.work(&session, "for f in *.txt; do echo agent > $f; done").await;
    let path = format!("/api/worktrees/{}", text(&studio.session(&session).await["worktreeId"]));
    let merge = || studio.post(&format!("{path}/merge"), json!({}));

    project.write(&name, "person\n");
    assert_eq!((merge().await.status, project.read(&name).as_str()), (409, "person\n"), "unsaved work is kept");
    project.commit_all("Mine");
    assert_eq!(merge().await.body["code"], "merge_conflicts");
    assert_eq!([project.read(&name), project.git("status --short")], ["person\n", ""]);

    studio.post(&format!("{path}/resolve"), json!({})).await.ok();
    until("the agent is asked", async || !rig.prompts_with(&format!("- {name}")).is_empty()).await;
    studio.work(&session, "grep -q '<<<<<<<' *.txt").await;
    assert_eq!(merge().await.body["code"], "merge_conflicts", "conflict markers are not merged");
    studio.work(&session, "for f in *.txt; do echo both > $f; done").await;
    merge().await.ok();
    assert_eq!(project.read(&name), "both\n");
}

#[tokio::test]
async fn unmerged_work_outlives_its_card_and_its_chat_and_is_discarded_only_on_confirmation() {
    let mut studio = Studio::start(Engine::Sqlite).await;
    let project = studio.add_repository(&[("a.txt", "one\n")], json!({})).await;
    let card = add_card(&studio, &project, "echo new > new.txt").await;
    let attempt = studio.run_card(&card, "completed").await[0].take();
    studio.request("DELETE", &format!("/api/tasks/{card}")).await.ok();
    studio.request("DELETE", &format!("/api/sessions?sessionKey={}", text(&attempt["sessionKey"]))).await.ok();
    studio.crash_and_restart().await;

    let folder = Path::new(text(&attempt["worktree"]["path"]));
    assert_eq!(each(&studio.get(&project.route("/worktrees")).await["worktrees"], "path"), json!([folder]));
    assert_eq!(studio.post(&route(&attempt, "/discard"), json!({})).await.body["code"], "worktree_has_work");
    assert!(folder.join("new.txt").exists());
    studio.post(&route(&attempt, "/discard"), json!({ "confirm": true })).await.ok();
    assert!(!folder.exists() && !project.has("new.txt"));
    assert_eq!(project.git("branch --format='%(refname:short)'"), "main");
}

#[tokio::test]
async fn several_agents_try_one_card_side_by_side() {
    let studio = Studio::start(Engine::Sqlite).await;
    studio.price_the_model().await;
    let project = studio.add_repository(&[("a.txt", "one\n")], json!({ "checkCommand": "test -s where" })).await;
    let card = add_card(&studio, &project, "pwd > where").await;
    let path = format!("/api/tasks/{card}/attempts");
    studio.post(&path, json!({ "candidates": [{}] })).await.refused(400, "candidates");
    let started = studio.post(&path, json!({ "candidates": [{}, { "agentId": "builtin-roger" }] })).await.ok();
    let run = studio.finished(text(&started["dispatchId"]), "completed").await;
    assert_eq!(each(&run["steps"], "title"), json!(["Plant roses (Kai)", "Plant roses (Roger)"]));

    let attempts = studio.attempts(&card).await;
    assert_eq!(each(&attempts, "agentId"), json!(["builtin-kai", "builtin-roger"]));
    for attempt in items(&attempts) {
        assert!(attempt["check"]["status"] == "passed" && attempt["costUsd"].as_f64() > Some(0.0), "{attempt}");
        let diff = studio.get(&route(attempt, "/diff")).await;
        assert!(text(&diff["changes"][0]["diff"]).contains(text(&attempt["worktree"]["path"])), "{diff}");
    }
    studio.post(&route(&attempts[1], "/merge"), json!({})).await.ok();
    assert_eq!(project.read("where").trim(), attempts[1]["worktree"]["path"]);
    assert_eq!(
        each(&studio.get(&project.route("/worktrees")).await["worktrees"], "id"),
        json!([attempts[0]["worktree"]["id"]])
    );
}

#[tokio::test]
async fn ignored_results_are_named_before_they_go_and_a_worktrees_hooks_never_run() {
    let studio = Studio::start(Engine::Sqlite).await;
    let project = studio.add_repository(&[(".gitignore", "out\nnode_modules\n")], json!({})).await;
    project.git("config core.hooksPath hooks");
    let session = studio.create(json!({ "projectId": project.id, "worktree": true })).await;
    studio.work(&session, "mkdir out node_modules; touch out/report.pdf node_modules/a").await;
    let path = format!("/api/worktrees/{}", text(&studio.session(&session).await["worktreeId"]));
    studio.post(&format!("{path}/discard"), json!({})).await.refused(409, "with the worktree: out/");

    let hook = format!("#!/bin/sh\ntouch '{0}/ran' '{0}/.git/ran'\n", project.folder().display());
    let worktree = Home::at(text(&studio.get(&path).await["worktree"]["path"]).into());
    worktree.write("hooks/post-index-change", hook);
    studio.work(&session, "chmod +x hooks/*").await;
    assert_eq!(outline(&studio.get(&format!("{path}/diff")).await), ["added hooks/post-index-change"]);
    assert_eq!(studio.post(&format!("{path}/merge"), json!({})).await.body["code"], "worktree_has_ignored_files");
    assert!(worktree.has("out/report.pdf") && !project.has("hooks"));
    studio.post(&format!("{path}/merge"), json!({ "confirm": true })).await.ok();
    assert!(project.has("hooks") && !project.has("ran") && !project.has(".git/ran"));
}
