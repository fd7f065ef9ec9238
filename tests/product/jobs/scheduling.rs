//! Jobs on Studio's own scheduler.

use futures::future::join_all;

use crate::support::*;

on_both_engines!(
    a_due_job_runs_through_the_gateway_once_whenever_studio_is_killed,
    a_job_keeps_to_its_budget_alone_and_with_a_crew
);

async fn a_due_job_runs_through_the_gateway_once_whenever_studio_is_killed(engine: Engine) {
    let (mut studio, rig) = (Studio::start(engine).await, Rig::shared());
    for moment in ["job.created", "job.fired", "run.submitted"] {
        let (marker, head) = (unique(), studio.head().await);
        let mut log = studio.request("GET", &format!("/api/log/stream?after={head}")).stream().await;
        let id =
            studio.add_job(json!({ "schedule": in_seconds(1), "prompt": format!("{marker} [[stream 5 100]]") })).await;
        while log.next().await.data["type"] != moment {}
        studio.crash_and_restart().await;
        let run = studio.last_run_when(&id, "it has ended", |run| !run["endedAt"].is_null()).await;
        // Killed between its record and its request, a turn is not sent again.
        let ran = rig.prompts_with(&marker).len();
        assert!((run["status"] == "success" && ran == 1) || (moment == "job.fired" && ran <= 1), "{moment}: {run}");
        assert_eq!(
            (items(&studio.job_runs(&id).await).len(), &studio.job(&id).await["state"]),
            (1, &json!("completed"))
        );
    }
}

#[tokio::test]
async fn two_nodes_fire_each_job_once() {
    let setup = Setup::new(Engine::Postgres, &Rig::shared()).await.portable();
    let (nodes, marker, schedule) = ([setup.start().await, setup.start().await], unique(), in_seconds(4));
    let fields = json!({ "schedule": schedule, "prompt": format!("{marker} [[say Done.]]") });
    for id in join_all((0..10).map(|number| nodes[number % 2].add_job(fields.clone()))).await {
        nodes[0].settled(&id, "success").await;
    }
    assert_eq!((nodes[1].events("type=job.fired").await.len(), Rig::shared().prompts_with(&marker).len()), (10, 10));
}

#[tokio::test]
async fn a_time_that_passes_while_studio_is_down_is_late_or_skipped() {
    let mut studio = Setup::sqlite().await.portable().start().await;
    let (schedule, back_at) = (in_seconds(5), in_seconds(7));
    let job = |policy| studio.add_job(json!({ "schedule": schedule, "prompt": "[[say Done.]]", "catchUp": policy }));
    let (late, skipped) = (job("once").await, job("skip").await);
    studio.kill().await;
    until("the time has passed", async || in_seconds(0) > back_at).await;
    let studio = studio.setup.start().await;
    assert_eq!(studio.settled(&late, "success").await["late"], true);
    assert_eq!(studio.settled(&skipped, "skipped").await["skipReason"], "missed");
    let request = &studio.events("type=run.requested").await[0];
    let causes = studio.get(&format!("/api/log/{}/causes", request["position"])).await["events"].take();
    assert!(items(&causes).iter().any(|cause| cause["actor"] == "schedule"), "{causes}");
}

#[tokio::test]
async fn a_job_is_managed_and_followed_as_in_1_20() {
    let studio = Studio::start(Engine::Sqlite).await;
    studio.price_the_model().await;
    let prompt = r#"[[tool terminal {"command": "echo tide"}]][[then]][[stream 6 50]]"#;
    let fields = json!({ "name": " Tides ", "schedule": "0 9 * * mon", "prompt": prompt, "deliver": "local", "timezone": "asia/tokyo" });
    let create = || studio.post("/api/hermes-jobs", fields.clone()).key("once");
    let (created, repeated) = (create().await, create().await.ok());
    let (position, job) = (created.position(), created.ok()["job"].take());
    assert_eq!((&job, &job["name"], &job["runner"]), (&repeated["job"], &json!("Tides"), &json!("studio")));
    assert!(text(&job["next_run_at"]).ends_with("T00:00:00.000Z"));
    let (id, path) = (text(&job["id"]), format!("/api/hermes-jobs/{}", text(&job["id"])));

    assert_eq!(studio.act(id, "pause").await.ok()["job"]["state"], "paused");
    let started = studio.act(id, "run").await.ok();
    studio.act(id, "run").await.refused(409, "never overlaps");
    let frames = studio
        .request("GET", &format!("/api/hermes-runs/{}/events", text(&started["runId"])))
        .stream()
        .await
        .rest()
        .await;
    let mut names: Vec<_> = frames.iter().map(|frame| text(&frame.data["event"])).collect();
    names.dedup();
    assert_eq!(names, ["tool.started", "tool.completed", "message.delta", "run.completed"]);
    let run = studio.settled(id, "success").await;
    assert!(run["output"] == tokens(6) && run["tokens"].as_u64() > Some(0) && run["costUsd"].is_f64(), "{run}");
    assert_eq!(studio.get(&format!("{path}?action=output")).await["outputs"][0]["content"], tokens(6));
    assert_eq!(studio.get("/api/sessions").await["sessions"], json!([]));

    let changed =
        studio.request("PUT", &path).json(&json!({ "schedule": "every 2h", "enabled": true })).await.ok()["job"].take();
    assert_eq!(
        (&changed["schedule"]["minutes"], &changed["state"], &changed["run_count"]),
        (&json!(120), &json!("scheduled"), &json!(1))
    );
    studio.request("DELETE", &path).await.ok();
    studio.request("GET", &path).await.refused(404, "no such job");
    assert_eq!(studio.get(&format!("/api/hermes-jobs?at={position}")).await["jobs"], json!([job]));
    let told = studio.get("/api/audit/entries?types=job.*").await["entries"].take();
    assert_eq!(told[0]["sentence"], "You deleted the job “Tides”");

    let once = studio.post("/api/hermes-runs", json!({ "input": "[[fail 401]]" })).await;
    assert_eq!((once.status, &once.body["status"]), (202, &json!("started")));
    let frames = studio
        .request("GET", &format!("/api/hermes-runs/{}/events", text(&once.body["run_id"])))
        .stream()
        .await
        .rest()
        .await;
    assert_eq!(frames.last().unwrap().data["event"], "run.failed");
    assert_eq!(each(&studio.get("/api/hermes-runs").await["runs"], "id"), json!([once.body["run_id"], run["id"]]));
    assert_eq!(studio.get("/api/hermes-jobs").await["jobs"], json!([]));
}

#[tokio::test]
async fn bad_jobs_are_refused_with_the_cause() {
    let studio = Setup::without_plugin().await.start().await;
    for (field, value, said) in [
        ("schedule", json!("61 * * * *"), "the minute is"),
        ("schedule", json!("2020-01-01T00:00Z"), "has passed"),
        ("schedule", Value::Null, "required"),
        ("prompt", json!(" "), "prompt is required"),
        ("timezone", json!("Mars/Olympus"), "timezone"),
        ("deliver", json!(["pigeon"]), "deliver: pigeon"),
        ("repeat", json!(0), "repeat"),
        ("model", json!("nope"), "model nope"),
        ("crewId", json!("nobody"), "crewId"),
        ("catchUp", json!("all"), "catchUp"),
    ] {
        let mut fields = json!({ "schedule": "@daily", "prompt": "Go" });
        fields[field] = value;
        studio.post("/api/hermes-jobs", fields).await.refused(400, said);
    }
    assert!(studio.events("type=job.created").await.is_empty());
    let preview = studio
        .get("/api/schedule-preview?schedule=0 9 * * 1-5&timezone=Europe/Berlin&from=2026-10-23T09:00:00+02:00")
        .await;
    assert_eq!((&preview["next"][0], items(&preview["next"]).len()), (&json!("2026-10-26T08:00:00.000Z"), 5));
    assert!(text(&preview["description"]).contains("09:00"), "{preview}");
}

#[tokio::test]
async fn a_run_ends_at_its_time_limit_or_when_stopped_and_tells_of_an_approval_that_expired() {
    let rig = Rig::shared();
    let (studio, victim) = (Setup::new(Engine::Sqlite, &rig).await.start().await, rig.victim());
    let asking = studio.add_job(json!({ "prompt": remove(&victim), "waitSeconds": 1 })).await;
    let run = studio.run_job(&asking, "success").await;
    assert!(victim.exists() && text(&run["unanswered"][0]).contains("rm -rf"), "{run}");

    let slow = studio.add_job(json!({ "prompt": "[[stream 600 100]]", "timeoutSeconds": 2 })).await;
    studio.run_job(&slow, "timeout").await;
    studio.patch(&format!("/api/hermes-jobs/{slow}"), json!({ "timeoutSeconds": 600 })).await.ok();
    studio.act(&slow, "run").await.ok();
    studio.last_run_when(&slow, "it speaks", |run| run["output"] != "").await;
    studio.act(&slow, "stop").await.ok();
    assert!(text(&studio.settled(&slow, "cancelled").await["output"]).starts_with("t1"));
}

#[tokio::test]
async fn skills_and_a_scripts_output_reach_the_model_and_a_script_is_never_run_twice() {
    let ((home, setup), rig, marker) = (Home::empty(Engine::Sqlite).await, Rig::shared(), unique());
    home.write("skills/tides/SKILL.md", "---\nname: tides\ndescription: Tides\n---\nAlways give the tide.");
    home.write("scripts/level.sh", "echo level-$((6 * 7))$DATABASE_URL");
    let mut studio = setup.with("PATH", "/usr/bin:/bin").start().await;
    let id = studio.add_job(json!({ "prompt": marker, "skills": "tides,absent", "pre_run_script": "level.sh" })).await;
    studio.run_job(&id, "success").await;
    assert!(
        rig.told_with(&marker).contains("Always give the tide.")
            && rig.told_with(&marker).contains("absent was asked for")
    );
    assert!(rig.prompts_with(&marker)[0].to_string().contains(r"level-42\n```"));

    let script = async |studio: &Studio, text: &str, seconds: u64| {
        studio
            .patch(&format!("/api/hermes-jobs/{id}"), json!({ "pre_run_script": text, "timeoutSeconds": seconds }))
            .await
            .ok()
    };
    script(&studio, "\u{feff}echo dry >&2\r\nexit 3\r\n", 60).await;
    assert!(text(&studio.run_job(&id, "failure").await["error"]).ends_with("3. dry"));
    script(&studio, "sleep 600", 1).await;
    studio.run_job(&id, "timeout").await;
    script(&studio, "echo $$ >> began; sleep 600", 60).await;
    studio.act(&id, "run").await.ok();
    until("the script runs", async || home.has("workspace/began")).await;
    studio.crash_and_restart().await;
    assert!(text(&studio.settled(&id, "failure").await["error"]).contains("not run again"));
    let began = home.read("workspace/began");
    assert_eq!((began.lines().count(), rig.prompts_with(&marker).len()), (1, 1));
    let is_gone = || std::fs::read(format!("/proc/{}/cmdline", began.trim())).unwrap_or_default().is_empty();
    until("the script has ended with the server", async || is_gone()).await;
}

async fn a_job_keeps_to_its_budget_alone_and_with_a_crew(engine: Engine) {
    let studio = Studio::start(engine).await;
    let crew = studio.add_crew(&["kai"]).await;
    for crew in [&Value::Null, &crew["id"]] {
        let id = studio.add_job(json!({ "prompt": "[[say Charted.]]", "crewId": crew })).await;
        let budget = json!({ "scope": "job", "scopeId": id, "period": "total", "limitTokens": 1 });
        let path = format!("/api/budgets/{}", text(&studio.post("/api/budgets", budget).await.body["budget"]["id"]));
        let run = studio.run_job(&id, "success").await;
        assert_eq!((&run["output"], run["dispatchId"].is_null()), (&json!("Charted."), crew.is_null()));
        assert_eq!(studio.get(&path).await["budget"]["spentTokens"], run["tokens"]);
        studio.act(&id, "run").await.ok();
        studio.last_run_when(&id, "it is held", |run| run["heldBy"]["scope"] == "job").await;
        studio.request("DELETE", &path).await.ok();
        studio.settled(&id, "success").await;
    }
    let orphan = studio.add_job(json!({ "prompt": "Use hunter2-secret", "crewId": crew["id"] })).await;
    studio.patch(&path_of(&crew, ""), json!({ "status": "paused" })).await.ok();
    assert!(text(&studio.run_job(&orphan, "failure").await["error"]).contains("the crew is paused"));
    assert!(studio.get("/api/audit/entries?q=hunter2").await.to_string().contains("job.fired"));
    studio.request("DELETE", &path_of(&crew, "")).await.refused(409, "still used by");
    studio.post("/api/log/redact", json!({ "text": "hunter2-secret" })).await.ok();
    assert!(!studio.job(&orphan).await.to_string().contains("hunter2"));
}
