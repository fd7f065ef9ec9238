//! Crews, missions, jobs and bots' chats in a project.

use crate::support::{telegram, *};

#[tokio::test]
async fn a_crew_a_job_and_a_mission_work_in_their_project() {
    let studio = Studio::start(Engine::Sqlite).await;
    let project = studio.add_project(&[]).await;
    let crew = json!({ "name": "Gardeners", "members": [{ "persona": "kai" }], "projectId": project.id });
    let crew = studio.add_crew_with(crew).await;
    studio.finished(&studio.dispatch(&crew, json!({ "task": shell("touch crew") })).await, "completed").await;
    studio
        .run_job(&studio.add_job(json!({ "prompt": shell("touch job"), "projectId": project.id })).await, "success")
        .await;
    let goal = planning(json!([{ "id": "a", "title": "A", "prompt": shell("touch mission") }]));
    studio.finished(&studio.spawn(json!({ "goal": goal, "projectId": project.id })).await, "completed").await;
    assert_eq!(project.snapshot().into_keys().collect::<Vec<_>>(), ["crew", "job", "mission"]);
    assert_eq!(items(&studio.get(&project.route("/changes")).await["turns"]).len(), 3);
}

#[tokio::test]
async fn a_missions_step_begins_in_a_worktree_that_has_the_work_of_the_steps_before_it() {
    let studio = Studio::start(Engine::Sqlite).await;
    let project = studio.add_repository(&[("a.txt", "0\n")], json!({})).await;
    let goal = planning(json!([
        { "id": "a", "title": "A", "prompt": shell("echo 1 >> a.txt") },
        { "id": "b", "title": "B", "prompt": format!("[[reset]]{}", shell("echo 2 >> a.txt")), "dependsOn": ["a"] },
    ]));
    let id = studio.spawn(json!({ "goal": goal, "projectId": project.id, "worktrees": true })).await;
    let mission = studio.finished(&id, "completed").await;
    assert_eq!(project.read("a.txt"), "0\n");
    let worktree = studio.session(&run_of(step(&mission, "b")).session).await["worktreeId"].take();
    studio.post(&format!("/api/worktrees/{}/merge", text(&worktree)), json!({})).await.ok();
    assert_eq!(project.read("a.txt"), "0\n1\n2\n");
}

#[tokio::test]
async fn a_mission_without_a_project_is_confined_to_its_own_folder_in_the_workspace() {
    let (studio, rig) = (Studio::start(Engine::Sqlite).await, Rig::shared());
    let beside = rig.victim();
    let goal = planning(
        json!([{ "id": "a", "title": "A", "prompt": shell(&format!("touch made {}/made", beside.display())) }]),
    );
    let mission = studio.finished(&studio.spawn(json!({ "goal": goal })).await, "completed").await;
    let files = studio.get(&format!("/api/files?sessionKey={}", run_of(step(&mission, "a")).session)).await;
    assert_eq!(std::path::Path::new(text(&files["base"])).parent(), beside.parent());
    assert_eq!((each(&files["entries"], "path"), beside.join("made").exists()), (json!(["made"]), false));
}

#[tokio::test]
async fn a_bots_chat_moves_to_a_project() {
    let ((home, setup), rig) = (Home::empty(Engine::Sqlite).await, Rig::shared());
    let telegram = telegram::Telegram::start().await;
    let adapter = json!({ "token": telegram::TOKEN, "apiUrl": telegram.url });
    let bot = json!({ "channel": "telegram", "profileId": "p", "access": { "allowUsers": [7] }, "adapter": adapter });
    home.write("config.yaml", json!({ "profiles": [{ "id": "p" }], "bots": [bot] }).to_string());
    let studio = setup.start().await;
    let project = studio.add_project_with(&[], json!({ "instructions": "Answer in rhyme." })).await;
    telegram.say(7, "/project garden");
    telegram.shown(7, "arden").await;
    let marker = unique();
    telegram.say(7, &marker);
    telegram.shown(7, &marker).await;
    assert!(rig.told_with(&marker).contains("Answer in rhyme."));
    assert_eq!(each(&studio.get("/api/sessions").await["sessions"], "projectId"), json!([project.id]));
}
