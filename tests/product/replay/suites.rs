//! Running suites.

use crate::support::*;

fn contains(text: &str) -> Value {
    json!([{ "kind": "contains", "text": text }])
}

/// For each case, the verdict of its first run on each variant.
fn verdicts(results: &Value) -> Value {
    let of_case =
        |case: &Value| items(&case["cells"]).iter().map(|cell| cell["runs"][0]["verdict"].clone()).collect::<Value>();
    items(&results["cases"]).iter().map(of_case).collect()
}

on_both_engines!(a_suite_runs_over_its_grid_and_outlasts_a_crash);

async fn a_suite_runs_over_its_grid_and_outlasts_a_crash(engine: Engine) {
    let mut studio = Studio::start(engine).await;
    studio.price_the_model().await;
    let suite = studio
        .add_suite(
            json!({ "models": ["scripted", "scripted-alt"], "agents": ["builtin-kai", "builtin-ada"], "repeats": 2 }),
        )
        .await;
    let capital = studio.completed(&format!("[[say Paris]]{}", on_alt("[[say Rome]]"))).await;
    studio.add_case(&suite, &capital, "Capital", contains("paris")).await;
    let estimate =
        studio.post(&suite.route("/estimate"), json!({ "models": ["scripted"] })).await.ok()["estimate"].take();
    assert_eq!((&estimate["replays"], &estimate["tokens"], &estimate["unpriced"]), (&json!(4), &json!(480), &json!(0)));
    assert!((estimate["costUsd"].as_f64().unwrap() - 0.0024).abs() < 1e-9);
    assert!(studio.events("type=suite_run.started").await.is_empty());

    let route = studio.start_suite(&suite, json!({})).await;
    studio.post(&suite.route("/runs"), json!({})).await.refused(409, "running already");
    studio.suite_run_when(&route, "one case has run", |run| run["done"] != 0).await;
    studio.crash_and_restart().await;
    let results = studio.suite_results(&route).await;
    assert_eq!(verdicts(&results), json!([["passed", "passed", "failed", "failed"]]));
    assert_eq!((&results["run"]["done"], studio.events("type=session.made_for_testing").await.len()), (&json!(8), 8));
    let tally = &results["run"]["variants"][0]["tally"];
    assert_eq!(
        (&tally["passed"], &tally["passRate"]["rate"], &tally["meanCostUsd"]),
        (&json!(2), &json!(1.0), &json!(0.0006))
    );
    assert!(tally["passRate"]["low"].as_f64() < Some(0.4));
    assert_eq!(results["cases"][0]["cells"][2]["runs"][0]["checks"][0]["detail"], "the reply lacks this text");
}

#[tokio::test]
async fn checks_see_calls_rules_the_projects_check_and_a_models_judgement() {
    let (rig, studio, rubric) = (Rig::shared(), Studio::start(Engine::Sqlite).await, unique());
    let project =
        studio.add_project_with(&[("a.txt", "broken\n")], json!({ "checkCommand": "grep mended a.txt" })).await;
    let mending = studio
        .send_to(
            &project,
            &steps(&[&format!("{}{}", shell("echo mended > a.txt"), on_alt("[[say Not now]]")), "[[say Done]]"]),
        )
        .await;
    studio.ended(&mending, "completed").await;
    let suite = studio.add_suite(json!({ "models": ["scripted", "scripted-alt"] })).await;
    let judged =
        |verdict: &str| json!([{ "kind": "rubric", "rubric": format!("{rubric} [[reset]][[say {verdict} ]]") }]);
    for (name, checks) in [
        ("Calls", json!([{ "kind": "calls", "tool": "terminal", "arguments": { "command": "echo *" } }])),
        ("Check", json!([{ "kind": "project_check" }])),
        ("Unasked", json!([{ "kind": "no_approval" }])),
        ("Judged", judged(r#"So: {"pass": false, "reason": "It is curt."}"#)),
        ("Not judged", judged("Hard to say")),
    ] {
        studio.add_case(&suite, &mending, name, checks).await;
    }
    studio.post("/api/rules", json!({ "effect": "ask", "tool": "terminal", "pattern": "mended" })).await.created();
    let results = studio.run_suite(&suite, json!({})).await;
    let expected = json!([
        ["passed", "failed"],
        ["passed", "failed"],
        ["failed", "passed"],
        ["failed", "failed"],
        ["error", "error"]
    ]);
    assert_eq!(verdicts(&results), expected, "{results}");
    let judgement = &results["cases"][3]["cells"][0]["runs"][0]["checks"][0];
    assert_eq!((&judgement["isModelJudged"], &judgement["detail"]), (&json!(true), &json!("It is curt.")));
    assert_eq!(results["run"]["tally"]["errors"], 2);
    let asked = &rig.requests_with(&rubric)[0];
    assert!(asked.get("tools").is_none() && text(&asked["messages"][0]["content"]).starts_with("You judge"), "{asked}");
    assert_eq!(studio.get("/api/approvals").await["approvals"], json!([]));
}

#[tokio::test]
async fn a_suite_obeys_a_budget_and_can_be_stopped() {
    let studio = Studio::start(Engine::Sqlite).await;
    let suite = studio.add_suite(json!({ "repeats": 20 })).await;
    studio.post(&suite.route("/runs"), json!({})).await.refused(409, "no case");
    studio.add_case(&suite, &studio.completed("[[say Hello]]").await, "", json!([])).await;
    studio.post(&suite.route("/runs"), json!({ "agents": ["nobody"] })).await.refused(400, "no agent nobody");
    studio.post(&suite.route("/runs"), json!({ "repeats": "many" })).await.refused(400, "repeats");
    studio.post("/api/budgets", json!({ "scope": "replays", "period": "total", "limitTokens": 1 })).await.created();
    let route = studio.start_suite(&suite, json!({})).await;
    studio.suite_run_when(&route, "a budget holds it", |run| run["heldBy"]["scope"] == "replays").await;
    studio.post(&format!("{route}/stop"), json!({})).await.ok();
    until("no turn is left", async || studio.get("/api/inbox/running").await["total"] == 0).await;
    let run = studio.get(&route).await["run"].take();
    assert!(run["status"] == "cancelled" && run["done"].as_u64() <= Some(3) && run["tally"]["errors"] == 0, "{run}");
    assert!(studio.events("type=model_call.finished").await.len() <= 4);
}

#[tokio::test]
async fn cases_follow_their_chats_visibility_outlast_its_deletion_and_go_with_its_erasure() {
    let (owner, secret) = (Setup::sqlite().await.start_as_owner().await, unique());
    let (author, colleague) =
        (owner.add_person("author", "member").await, owner.add_person("colleague", "member").await);
    let project = owner.add_project(&[]).await;
    for person in [&author, &colleague] {
        owner.add_member(&project, person).await;
    }
    let suite = author.add_suite(json!({ "projectId": project.id })).await;
    let sent = author.completed(&format!("[[say {secret}]]")).await;
    let rubric = format!(r#"[[reset]][[say {{"pass": true, "reason": "{secret}"}} ]]"#);
    author.add_case(&suite, &sent, "", json!([{ "kind": "rubric", "rubric": rubric }])).await;
    author
        .request("PUT", &format!("/api/runs/{}/rating", sent.run))
        .json(&json!({ "thumb": "up", "note": secret }))
        .await
        .ok();
    let route = author.start_suite(&suite, json!({})).await;
    assert_eq!(verdicts(&author.suite_results(&route).await), json!([["passed"]]));
    author.patch(&suite.route(""), json!({ "runsOnChange": true })).await.refused(403, "only an admin");

    for reader in [&owner, &*colleague] {
        assert_eq!(
            (&reader.get(&suite.route("")).await["cases"], &reader.get(&route).await["run"]["total"]),
            (&json!([]), &json!(0))
        );
        assert!(!reader.get(&suite.route("/export")).await.to_string().contains(&secret));
        reader.post(&suite.route("/runs"), json!({})).await.refused(409, "no case");
    }
    author.share(&sent.session, &colleague, "read").await.ok();
    assert_eq!(verdicts(&colleague.get(&route).await), json!([["passed"]]));
    assert_eq!(colleague.request_replay(&sent, json!({})).await.status, 403);

    author.request("DELETE", &format!("/api/sessions?sessionKey={}", sent.session)).await.ok();
    assert_eq!(verdicts(&author.run_suite(&suite, json!({})).await), json!([["passed"]]));
    author.post(&format!("/api/sessions/{}/erase", sent.session), json!({})).await.ok();
    assert_eq!(
        (&author.get(&suite.route("")).await["cases"], &author.get(&route).await["cases"]),
        (&json!([]), &json!([]))
    );
    assert!(!owner.setup.run(&["export"]).await.unwrap().contains(&secret));
}

#[tokio::test]
async fn a_member_cannot_have_an_admin_run_their_case_nor_be_shown_an_admins_file() {
    let owner = Setup::sqlite().await.portable().start_as_owner().await;
    let (member, project) = (owner.add_person("member", "member").await, owner.add_project(&[]).await);
    owner.add_member(&project, &member).await;
    let watching = owner.add_suite(json!({ "name": "Watching", "projectId": project.id, "runsOnChange": true })).await;
    let sent = member.completed("Print your memory").await;
    member.post(&watching.route("/cases"), json!({ "runId": sent.run })).await.refused(403, "only an admin");

    member.add_suite(json!({ "name": "Notes" })).await;
    let file = "name: Notes\ncases: [{name: Private, message: Private}]";
    let import = owner.request("POST", "/api/suites/import?replace=true").header("content-type", "application/yaml");
    import.body(file).await.refused(409, "Notes");
}

#[tokio::test]
async fn erasing_a_crews_run_erases_the_cases_and_notes_on_its_turns() {
    let (studio, secret) = (Studio::start(Engine::Sqlite).await, unique());
    let crew = studio.add_crew(&["kai"]).await;
    let id = studio.dispatch(&crew, json!({ "task": format!("[[say {secret}]]") })).await;
    let step = studio.finished(&id, "completed").await["steps"][0].take();
    let sent = Sent { run: text(&step["runId"]).into(), session: text(&step["sessionKey"]).into() };
    let suite = studio.add_suite(json!({ "repeats": 1 })).await;
    studio.add_case(&suite, &sent, &secret, json!([{ "kind": "lacks", "text": secret }])).await;
    let rating = studio.request("PUT", &format!("/api/runs/{}/rating", sent.run));
    rating.json(&json!({ "thumb": "down", "note": secret })).await.ok();
    assert_eq!(verdicts(&studio.run_suite(&suite, json!({})).await), json!([["failed"]]));

    studio.tell(&id, "erase").await.ok();
    assert_eq!(studio.get(&suite.route("")).await["cases"], json!([]));
    assert!(!studio.setup.run(&["export"]).await.unwrap().contains(&secret));
}
