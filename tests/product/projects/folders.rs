//! Making a project, and a session's place in its folder.

use crate::support::*;

on_both_engines!(a_project_is_made_changed_archived_and_seen_in_the_past);

async fn a_project_is_made_changed_archived_and_seen_in_the_past(engine: Engine) {
    let studio = Studio::start(engine).await;
    let project = studio.add_project(&[]).await;
    let (made, at) = (studio.get(&project.route("")).await["project"].take(), studio.head().await);
    assert_eq!([&made["name"], &made["path"]], [&json!("Garden"), &json!(project.folder())]);

    studio.patch(&project.route(""), json!({ "name": "Orchard", "version": made["version"] })).await.ok();
    let stale = studio.patch(&project.route(""), json!({ "name": "Field", "version": made["version"] })).await;
    assert_eq!(stale.status, 409, "{}", stale.body);
    let session = studio.create(json!({ "projectId": project.id })).await;
    studio.create(json!({})).await;
    for list in ["sessions", "session-history"] {
        let listed = studio.get(&format!("/api/{list}?projectId={}", project.id)).await;
        assert_eq!(each(&listed["sessions"], "key"), json!([session]));
    }

    studio.patch(&project.route(""), json!({ "archived": true })).await.ok();
    studio.post("/api/sessions", json!({ "projectId": project.id })).await.refused(409, "Orchard is archived");
    studio.post("/api/sessions", json!({ "projectId": "absent" })).await.refused(400, "no project is called absent");
    for (query, names) in
        [("", json!([])), ("archived=true", json!(["Orchard"])), (&format!("at={at}"), json!(["Garden"]))]
    {
        assert_eq!(each(&studio.get(&format!("/api/projects?{query}")).await["projects"], "name"), names, "{query}");
    }
    let audit = studio.get("/api/audit/entries").await.to_string();
    assert!(audit.contains("Garden") && audit.contains("Orchard"), "{audit}");
}

#[tokio::test]
async fn a_folder_is_picked_made_or_cloned_and_one_that_is_too_wide_is_refused() {
    let user = tempfile::tempdir().unwrap();
    let home = Home::at(user.path().canonicalize().unwrap());
    let studio = Setup::sqlite().await.with("HOME", home.0.to_str().unwrap()).start().await;
    let create = |mut fields: Value| {
        fields["name"] = json!("One");
        studio.post("/api/projects", fields)
    };
    for wide in ["~", "/", &Rig::shared().get("HERMES_HOME")] {
        create(json!({ "path": wide })).await.refused(400, "choose a folder inside it");
    }
    create(json!({ "path": "code" })).await.refused(400, "must begin with / or ~/");
    create(json!({ "path": "~/new/deep" })).await.refused(400, "does not exist");
    assert_eq!(
        create(json!({ "path": "~/new/deep/", "createFolder": true })).await.body["project"]["path"],
        json!(home.0.join("new/deep"))
    );

    let origin = studio.add_repository(&[("README.md", "Hello")], json!({})).await;
    let cloned = create(json!({ "path": "~/copy", "cloneUrl": origin.folder() })).await;
    assert_eq!((cloned.status, home.read("copy/README.md").as_str()), (201, "Hello"), "{}", cloned.body);
    let as_command = format!("ext::touch {}/ran", home.0.display());
    assert!(create(json!({ "path": "~/other", "cloneUrl": as_command })).await.status >= 400);
    assert!(!home.has("ran") && !home.has("other"));
    let listing = studio.get("/api/folders").await;
    assert_eq!(
        [each(&listing["folders"], "name"), each(&listing["folders"], "isRepository")],
        [json!(["copy", "new"]), json!([true, false])]
    );

    studio.patch("/api/checkpoints", json!({ "limitBytes": 1_000_000 })).await.ok();
    home.write("large/film", vec![0; 600_000]);
    create(json!({ "path": "~/large" })).await.refused(400, "more than 0.5 MB");
    home.write("large/.gitignore", "film");
    assert_eq!(create(json!({ "path": "~/large" })).await.status, 201);
}

#[tokio::test]
async fn tools_the_sandbox_attachments_files_and_the_terminal_are_in_the_projects_folder() {
    let (studio, rig, marker) = (Studio::start(Engine::Sqlite).await, Rig::shared(), unique());
    let files = [("AGENTS.md", "Indent with tabs."), ("CLAUDE.md", "Indent with spaces.")];
    let project = studio.add_project_with(&files, json!({ "instructions": "Answer in rhyme." })).await;
    let outside = rig.victim();
    let calls = steps(&[
        &shell(&format!("pwd > where; touch {}/made", outside.display())),
        &tool("write_file", json!({ "path": "notes/plan.md", "content": "Plan" })),
    ]);
    let attachment = json!({ "name": "data.bin", "contentType": "application/octet-stream", "content": "AAEC" });
    let message = format!("{marker} {calls}");
    let sent =
        studio.send_with(json!({ "projectId": project.id, "message": message, "attachments": [attachment] })).await;
    assert!(studio.results(&sent).await[0].contains("Permission denied") && !outside.join("made").exists());
    let folder = project.folder().to_str().unwrap();
    assert_eq!([project.read("where").trim(), &project.read("notes/plan.md")], [folder, "Plan"]);
    assert_eq!(outline(&studio.changes(&sent).await), ["added notes/plan.md", "added where"]);

    let told = rig.told_with(&marker);
    assert!(told.contains(folder) && told.contains("Answer in rhyme.") && !told.contains("spaces."), "{told}");
    assert_eq!(told.matches("Indent with tabs.").count(), 1);
    assert!(rig.prompts_with(&marker)[0].to_string().contains(&format!("{folder}/.studio/attachments/")));

    assert_eq!(studio.get(&format!("/api/files?sessionKey={}", sent.session)).await["base"], folder);
    let plain = studio.create(json!({})).await;
    assert_eq!(studio.get(&format!("/api/files?sessionKey={plain}")).await["base"], rig.get("WORKSPACE"));
    studio
        .post("/api/terminals", json!({ "sessionKey": sent.session, "command": ["/bin/sh", "-c", ": > typed"] }))
        .await;
    until("the terminal has begun in the project", async || project.has("typed")).await;

    std::fs::remove_dir_all(project.folder()).unwrap();
    let failed = studio.ended(&studio.send(&sent.session, "Again").await, "failed").await;
    assert!(text(&failed["error"]).contains("is missing"), "{failed}");
}

#[tokio::test]
async fn a_project_has_its_own_defaults_rules_grants_and_budget() {
    let studio = Studio::start(Engine::Sqlite).await;
    let project = studio.add_project_with(&[], json!({ "agentId": "builtin-kai", "mode": "ask" })).await;
    let other = studio.add_project(&[]).await;
    let rule = json!({ "effect": "deny", "tool": "terminal", "pattern": "touch denied", "projectId": project.id });
    assert_eq!(studio.post("/api/rules", rule).await.status, 201);

    let sent = studio.send_to(&project, &steps(&[&shell("touch denied"), &shell("touch asked")])).await;
    studio.approve(&studio.pending(&sent).await, "always").await.ok();
    assert_eq!(studio.ended(&sent, "completed").await["agentId"], "builtin-kai");
    studio.work_in(&other, "touch denied").await;
    assert_eq!([project.has("denied"), project.has("asked"), other.has("denied")], [false, true, true]);
    let grants =
        async |of: &Project| items(&studio.get(&format!("/api/grants?projectId={}", of.id)).await["grants"]).len();
    assert_eq!([grants(&project).await, grants(&other).await], [1, 0]);

    assert_eq!(studio.get(&project.route("")).await["tokens"], 360);
    let budget = json!({ "scope": "project", "scopeId": project.id, "period": "total", "limitTokens": 300 });
    assert_eq!(studio.post("/api/budgets", budget).await.status, 201);
    let held = studio.send_to(&project, "More").await;
    studio.run_when(&held, "the budget holds it", |run| run.to_string().contains("budget")).await;
    studio.work_in(&other, "true").await;
    assert_eq!(studio.run(&held).await["status"], "queued");
}

#[tokio::test]
async fn a_gateway_that_cannot_work_in_the_folder_runs_no_turn_of_a_project() {
    let studio = Setup::without_plugin().await.start().await;
    let project = studio.add_project(&[]).await;
    let failed = studio.ended(&studio.send_to(&project, &shell("touch made")).await, "failed").await;
    assert!(text(&failed["error"]).contains("cannot work in a project's folder"), "{failed}");
}

#[tokio::test]
async fn a_link_in_the_place_of_a_projects_folder_is_not_followed() {
    let (studio, elsewhere) = (Studio::start(Engine::Sqlite).await, tempfile::tempdir().unwrap());
    let project = studio.add_project(&[("a.txt", "one")]).await;
    let sent = studio.work_in(&project, "rm a.txt").await;
    std::fs::remove_dir(project.folder()).unwrap();
    std::os::unix::fs::symlink(elsewhere.path(), project.folder()).unwrap();
    studio.ended(&studio.send(&sent.session, &shell("touch made")).await, "failed").await;
    studio.request("GET", &format!("/api/files?projectId={}", project.id)).await.refused(404, "is missing");
    assert_eq!(studio.undo(&sent, json!({})).await["reasons"], json!([{ "path": "a.txt", "reason": "folder_gone" }]));
    assert_eq!(std::fs::read_dir(elsewhere.path()).unwrap().count(), 0);
}
