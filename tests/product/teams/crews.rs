//! Crews, their workflows and templates, as things that are written and kept.

use crate::support::*;

on_both_engines! {
    a_crew_is_made_changed_copied_and_deleted,
    a_workflow_is_kept_and_a_bad_one_refused,
    templates_are_built_in_or_saved,
    usage_is_counted_for_each_member_and_can_be_reported_or_cleared,
}

async fn session_keys(studio: &Studio) -> Value {
    each(&studio.get("/api/sessions").await["sessions"], "key")
}

async fn a_crew_is_made_changed_copied_and_deleted(engine: Engine) {
    let studio = Studio::start(engine).await;
    for (fields, why) in [
        (json!({ "name": " ", "members": [{}] }), "name is required"),
        (json!({ "name": "None" }), "1 to 8"),
        (json!({ "name": "Nine", "members": vec![json!({}); 9] }), "1 to 8"),
        (json!({ "name": "Odd", "members": [{ "role": "boss" }] }), "members[0].role"),
    ] {
        studio.post("/api/crews", fields).await.refused(400, why);
    }
    assert_eq!(studio.head().await, 0);

    let quill = json!({ "name": "Quill", "model": "scripted-alt", "tags": ["sonnets"] });
    let quill = studio.post("/api/agents", quill).await.body["agent"]["id"].take();
    let members = json!([{ "persona": "ROGER", "role": "reviewer" }, { "persona": "quinn" }, { "persona": "auto", "model": "scripted" }, { "persona": "docker" }]);
    let crew =
        studio.add_crew_with(json!({ "name": " Poets ", "description": "Write sonnets", "members": members })).await;
    let (members, path, made) = (&crew["members"], path_of(&crew, ""), studio.head().await);
    assert_eq!([&crew["name"], &crew["goal"], &crew["status"]], ["Poets", "Write sonnets", "draft"]);
    assert_eq!(each(members, "persona"), json!(["roger", "quinn", "quill", "docker"]));
    assert_eq!(each(members, "isStandIn"), json!([false, true, false, false]));
    assert_eq!(each(members, "displayName"), json!(["🎨 Roger", "⚡ Kai", "🤖 Quill", "⚙️ Max"]));
    assert_eq!(
        [&members[0]["status"], &members[2]["model"], &members[2]["agentId"]],
        [&json!("idle"), &json!("scripted-alt"), &quill]
    );
    let key = text(&members[0]["sessionKey"]);
    assert!(key.starts_with("crew-roger-") && key.len() == 19, "{key}");
    assert_eq!(studio.get(&format!("/api/sessions/{key}/status")).await["label"], "Crew: Roger");

    let report =
        json!({ "memberSessionKey": key, "memberStatus": "error", "lastActivity": "Stuck", "status": "paused" });
    let reported = studio.request("PATCH", &path).json(&report).await.ok()["crew"].take();
    assert_eq!(
        [&reported["status"], &reported["members"][0]["status"], &reported["members"][0]["lastActivity"]],
        ["paused", "error", "Stuck"]
    );
    let roster = json!({ "name": "Bards", "members": [{ "persona": "ada" }, { "persona": "roger" }, { "id": members[1]["id"], "persona": "luna" }] });
    let edited = studio.request("PUT", &path).json(&roster).await.ok()["crew"].take();
    assert_eq!(
        [&edited["members"][1]["sessionKey"], &edited["members"][2]["id"]],
        [&members[0]["sessionKey"], &members[1]["id"]]
    );
    assert_eq!(
        studio.get(&format!("/api/sessions/{}/status", text(&members[1]["sessionKey"]))).await["label"],
        "Crew: Luna"
    );
    assert_eq!(studio.get(&format!("{path}?at={made}")).await["crew"], crew);

    let reset = studio
        .post(&format!("{path}/members/{}/session", text(&members[0]["id"])), json!({ "deleteOld": true }))
        .await
        .ok();
    assert!(
        reset["crew"]["members"][1]["sessionKey"] != key && !items(&session_keys(&studio).await).contains(&json!(key))
    );

    studio.draw(&edited, &[("a", 2, "Go")], "").await.ok();
    let copy = studio.request("POST", &format!("{path}/clone")).await.body["crew"].take();
    assert_eq!([&copy["name"], &copy["status"]], ["Copy of Bards", "draft"]);
    assert_ne!(copy["members"][2]["sessionKey"], edited["members"][2]["sessionKey"]);
    assert_eq!(studio.get(&path_of(&copy, "")).await["workflow"]["tasks"][0]["assigneeId"], copy["members"][2]["id"]);
    assert_eq!(each(&studio.get("/api/crews").await["crews"], "name"), json!(["Copy of Bards", "Bards"]));

    let before = items(&session_keys(&studio).await).len();
    studio.request("DELETE", &path).await.ok();
    assert_eq!(items(&session_keys(&studio).await).len(), before);
    studio.request("DELETE", &path_of(&copy, "?deleteSessions=true")).await.ok();
    assert_eq!(items(&session_keys(&studio).await).len(), before - 3);
    for rest in ["", "/workflow", "/usage"] {
        studio.request("GET", &format!("{path}{rest}")).await.refused(404, "Crew not found");
    }
    studio.request("DELETE", &format!("{path}/workflow")).await.ok();
    studio.request("DELETE", "/api/crews/none/usage").await.ok();
}

async fn a_workflow_is_kept_and_a_bad_one_refused(engine: Engine) {
    let studio = Studio::start(engine).await;
    let crew = studio.add_crew(&["kai"]).await;
    let (path, nodes) = (path_of(&crew, "/workflow"), [("a", 0, "One"), ("b", 0, "Two"), ("c", 0, "Three")]);
    assert_eq!(studio.get(&path).await["workflow"], Value::Null);
    studio
        .post(&path_of(&crew, "/dispatch"), json!({ "task": "Go", "strategy": "dag" }))
        .await
        .refused(400, "no tasks");
    let first = studio.draw(&crew, &nodes, "a>b").await.ok()["workflow"].take();
    for (edges, why) in
        [("a>b b>c c>a", "Workflow contains a cycle"), ("a>a", "cycle"), ("a>b a>b", "twice"), ("a>z", "no task z")]
    {
        studio.draw(&crew, &nodes, edges).await.refused(400, why);
    }
    studio.request("PUT", &path).json(&json!({ "tasks": {}, "edges": [] })).await.refused(400, "tasks");
    assert_eq!(studio.get(&path).await["workflow"], first);

    let stranger = json!({ "nodes": [{ "id": "a", "label": "Lost", "assigneeId": "nobody" }], "edges": [] });
    let second = studio.request("PUT", &path).json(&stranger).await.ok()["workflow"].take();
    assert_eq!([&second["id"], &second["createdAt"]], [&first["id"], &first["createdAt"]]);
    studio.post(&path_of(&crew, "/dispatch"), json!({ "task": "Go", "strategy": "dag" })).await.refused(400, "“Lost”");
    studio.request("DELETE", &path).await.ok();
    assert_eq!(studio.get(&path).await["workflow"], Value::Null);
}

async fn templates_are_built_in_or_saved(engine: Engine) {
    let (studio, path) = (Studio::start(engine).await, "/api/crews/templates");
    let fields =
        json!({ "name": "Pair", "category": "creative", "defaultMembers": [{ "persona": "seo", "role": "executor" }] });
    for (field, value, why) in
        [("name", json!(" "), "name"), ("category", json!("x"), "category"), ("defaultMembers", json!([]), "1 to 8")]
    {
        let mut bad = fields.clone();
        bad[field] = value;
        studio.post(path, bad).await.refused(400, why);
    }
    let saved = studio.post(path, fields).await.body["template"].take();
    assert!(text(&saved["id"]).starts_with("user-") && saved["icon"] == "🤖" && saved["templateType"] == "crew");

    let all = studio.get(path).await["templates"].take();
    assert_eq!((items(&all).len(), &all[0]["id"], &all[11]), (12, &json!("builtin-research-team"), &saved));
    assert_eq!(all[10]["conductorConfig"], json!({ "maxParallel": 1, "supervised": true }));
    for template in items(&all) {
        let crew =
            studio.add_crew_with(json!({ "name": template["name"], "members": template["defaultMembers"] })).await;
        let is_cast =
            |member: &Value| member["persona"] == text(&member["name"]).to_lowercase() || member["name"] == "Bill";
        assert!(items(&crew["members"]).iter().all(is_cast), "{crew}");
    }
    studio.request("DELETE", &format!("{path}/conductor-build")).await.refused(403, "built-in");
    studio.request("DELETE", &format!("{path}/{}", text(&saved["id"]))).await.ok();
    studio.request("DELETE", &format!("{path}/{}", text(&saved["id"]))).await.refused(404, "Template not found");
}

async fn usage_is_counted_for_each_member_and_can_be_reported_or_cleared(engine: Engine) {
    let studio = Studio::start(engine).await;
    studio.price_the_model().await;
    let crew = studio.add_crew(&["ada", "max"]).await;
    let (path, key) = (path_of(&crew, "/usage"), text(&crew["members"][0]["sessionKey"]));
    assert_eq!(studio.get(&path).await["usage"], Value::Null);
    studio.finished(&studio.dispatch(&crew, json!({ "task": "[[usage 1000 200 30 4]]" })).await, "completed").await;
    let usage = studio.get(&path).await["usage"].take();
    let own =
        ["inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"].map(|kind| &usage["members"][key][kind]);
    assert_eq!(own, [1000, 200, 30, 4]);
    assert_eq!(
        json!([usage["members"][key]["displayName"], usage["totalInputTokens"], usage["totalEstimatedCostUsd"]]),
        json!(["🔍 Ada", 2000, 0.01234])
    );

    studio.post(&path, json!({})).await.refused(400, "sessionKey");
    let reported = studio.post(&path, json!({ "sessionKey": key, "inputTokens": 7, "outputTokens": -5 })).await.ok();
    assert_eq!([&reported["usage"]["totalInputTokens"], &reported["usage"]["totalOutputTokens"]], [1007, 4]);
    studio.request("DELETE", &path).await.ok();
    assert_eq!(studio.get(&path).await["usage"], Value::Null);
    studio.chat(key, "[[usage 5 0 0 1]]").await;
    assert_eq!(studio.get(&path).await["usage"]["totalInputTokens"], 5);
}
