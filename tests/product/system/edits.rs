//! Two people editing one thing, and what a template keeps of a crew.

use crate::support::*;

on_both_engines! {
    of_the_edits_from_one_version_only_one_holds,
    a_template_makes_a_crew_with_the_same_prompts_and_workflow,
}

async fn of_the_edits_from_one_version_only_one_holds(engine: Engine) {
    let studio = Setup::new(engine, &Rig::shared()).await.portable().start().await;
    let kinds = [
        ("/api/tasks", "task", "title", json!({ "title": "Old" })),
        ("/api/agents", "agent", "name", json!({ "name": "Old" })),
        ("/api/crews", "crew", "name", json!({ "name": "Old", "members": [{ "persona": "ada" }] })),
        ("/api/hermes-jobs", "job", "name", json!({ "prompt": "Old", "schedule": "0 9 1 1 *" })),
        ("/api/analytics/queries", "query", "name", json!({ "name": "Old", "sql": "SELECT 1" })),
        ("/api/channels", "channel", "name", json!({ "kind": "webhook", "url": "http://127.0.0.1:9/unused" })),
    ];
    for (list, kind, field, new) in kinds {
        let made = studio.post(list, new).await.body[kind].take();
        let path = format!("{list}/{}", text(&made["id"]));
        let edit = |number: usize| {
            let body = json!({ field: format!("Edit {number}"), "version": text(&made["version"]) });
            studio.patch(&path, body).key(&format!("{kind} {number}")).into_future()
        };
        let replies = futures::future::join_all((0..6).map(edit)).await;
        let winner = replies.iter().position(|reply| reply.status == 200).unwrap_or_else(|| panic!("{replies:?}"));
        let losers = replies.iter().enumerate().filter(|(number, _)| *number != winner);
        losers.for_each(|(_, reply)| reply.refused(409, "has changed since it was read"));

        let (head, now) = (studio.head().await, &replies[winner].body[kind]);
        assert_eq!(edit(winner).await.ok()[kind], *now, "its repeat is no conflict");
        assert_eq!(studio.head().await, head);
        studio.patch(&path, json!({ field: "Next", "version": now["version"] })).await.ok();
        assert_eq!(studio.patch(&path, json!({ field: "Blind" })).await.ok()[kind][field], "Blind");
    }
}

#[tokio::test]
async fn a_run_leaves_a_jobs_version_and_a_redaction_changes_a_cards() {
    let (studio, secret) = (Setup::sqlite().await.portable().start().await, unique());
    let job = studio.add_job(json!({ "prompt": "Report", "schedule": "0 9 1 1 *" })).await;
    let before = studio.job(&job).await["version"].take();
    studio.run_job(&job, "success").await;
    assert_eq!(studio.job(&job).await["version"], before);

    let card = studio.post("/api/tasks", json!({ "title": "Key", "description": secret })).await.body["task"].take();
    studio.post("/api/log/redact", json!({ "text": secret })).await.ok();
    let stale = json!({ "description": format!("{secret} and more"), "version": card["version"] });
    studio.patch(&format!("/api/tasks/{}", text(&card["id"])), stale).await.refused(409, "has changed");
}

#[tokio::test]
async fn a_workflow_has_a_version_and_a_cleared_one_is_kept() {
    let studio = Setup::sqlite().await.portable().start().await;
    let crew = studio.add_crew(&["ada"]).await;
    let (path, tasks) = (path_of(&crew, "/workflow"), json!([{ "id": "a", "prompt": "Do it.", "x": 0.1 + 0.2 }]));
    let save = |tasks: &Value, version: &Value| {
        studio.request("PUT", &path).json(&json!({ "tasks": tasks, "edges": [], "version": version }))
    };
    let first = save(&tasks, &json!("")).await.ok()["workflow"].take();
    save(&json!([]), &json!("")).await.refused(409, "has changed");
    save(&json!([]), &first["version"]).await.ok();
    let cleared = async || studio.get(&path_of(&crew, "")).await["clearedWorkflow"]["tasks"].take();
    assert_eq!(cleared().await, first["tasks"]);
    studio.request("DELETE", &path).await.ok();
    assert_eq!(cleared().await, first["tasks"]);
    save(&tasks, &json!("")).await.ok();
    assert_eq!(cleared().await, Value::Null);
}

async fn a_template_makes_a_crew_with_the_same_prompts_and_workflow(engine: Engine) {
    let (studio, secret) = (Setup::new(engine, &Rig::shared()).await.portable().start().await, unique());
    let mut fields = json!({
        "name": "Pair",
        "category": "engineering",
        "defaultMembers": [
            { "id": "writer", "persona": "ada", "role": "executor" },
            { "id": "checker", "persona": "ada", "role": "reviewer", "systemPrompt": format!("Check {secret}") },
        ],
        "workflow": {
            "tasks": [{ "id": "a", "assigneeId": "checker", "prompt": format!("Use {secret}") }, { "id": "b" }],
            "edges": [{ "from": "a", "to": "b" }],
        },
    });
    let template = studio.post("/api/crews/templates", fields.clone()).await.body["template"].take();
    let from_it = json!({ "name": "New", "members": template["defaultMembers"], "workflow": template["workflow"] });
    let crew = studio.post("/api/crews", from_it).await.body["crew"].take();
    let workflow = studio.get(&path_of(&crew, "/workflow")).await["workflow"].take();
    assert_eq!(each(&crew["members"], "systemPrompt"), json!([null, format!("Check {secret}")]));
    assert_eq!(each(&workflow["tasks"], "assigneeId"), json!([crew["members"][1]["id"], null]));
    assert_eq!(workflow["edges"], fields["workflow"]["edges"]);

    studio.post("/api/log/redact", json!({ "text": secret })).await.ok();
    assert!(!studio.get("/api/crews/templates").await.to_string().contains(&secret));
    fields["tags"] = (0..11).map(|number| number.to_string()).collect();
    studio.post("/api/crews/templates", fields.clone()).await.refused(400, "one too many");
    fields["workflow"]["edges"] = json!([{ "from": "a", "to": "a" }]);
    studio.post("/api/crews/templates", fields).await.refused(400, "cycle");
}

#[tokio::test]
async fn a_budget_and_a_backend_refuse_an_edit_of_an_older_version() {
    let studio = Setup::sqlite().await.portable().start().await;
    let budget = studio
        .post("/api/budgets", json!({ "scope": "global", "period": "day", "limitTokens": 5 }))
        .await
        .body["budget"]
        .take();
    studio.post("/api/backends", json!({ "id": "spare", "url": Rig::shared().get("MODEL_URL") })).await;
    let backends = studio.get("/api/backends").await["backends"].take();
    let backend = items(&backends).iter().find(|backend| backend["id"] == "spare").unwrap();
    for (path, read, field) in [("budgets", &budget, "limitTokens"), ("backends", backend, "maxRuns")] {
        let edit = |value| {
            studio.patch(
                &format!("/api/{path}/{}", text(&read["id"])),
                json!({ field: value, "version": read["version"] }),
            )
        };
        edit(7).await.ok();
        edit(8).await.refused(409, "has changed since it was read");
    }
}

#[tokio::test]
async fn a_name_a_price_and_a_channels_address_are_not_overwritten_unseen() {
    let studio = Studio::start(Engine::Sqlite).await;
    let session = studio.create(json!({ "label": "Old" })).await;
    let version = studio.get(&format!("/api/sessions/{session}/status")).await["version"].take();
    studio.change(&session, json!({ "label": "Theirs", "version": version })).await.ok();
    studio.change(&session, json!({ "label": "Mine", "version": version })).await.refused(409, "version");

    let price = json!({ "model": "m", "input": 1, "output": 2, "cacheWrite": 3, "onlyIfNew": true });
    studio.post("/api/prices", price.clone()).await.ok();
    studio.post("/api/prices", price).await.refused(409, "has a price already");
    let read = async || studio.get("/api/prices?source=user").await["prices"][0].take();
    let edit = json!({ "input": 10, "version": read().await["version"] });
    studio.patch("/api/prices/m", edit.clone()).await.ok();
    studio.patch("/api/prices/m", edit).await.refused(409, "version");
    let now = read().await;
    assert_eq!([&now["output"], &now["cacheRead"], &now["cacheWrite"]], [2.0, 10.0, 3.0]);

    let id = studio.add_channel(json!({ "kind": "webhook", "url": "http://127.0.0.1:1/old" })).await;
    let version = studio.get("/api/channels").await["channels"][0]["version"].take();
    let move_to = |url: &str| studio.patch(&format!("/api/channels/{id}"), json!({ "url": url, "version": version }));
    assert_eq!(move_to("http://127.0.0.1:1/theirs").await.ok()["channel"]["addressChanges"], 1);
    move_to("http://127.0.0.1:1/mine").await.refused(409, "version");
}
