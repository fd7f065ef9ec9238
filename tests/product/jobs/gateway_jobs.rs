//! Jobs on the real gateway's scheduler.

use crate::support::*;

async fn theirs(rig: &Rig) -> Value {
    rig.request("GET", "/api/jobs?include_disabled=true").await.ok()["jobs"].take()
}

/// The gateway would take up to a minute to do this itself.
async fn tick(rig: &Rig) {
    let mut command = tokio::process::Command::new(rig.get("HERMES_BIN"));
    assert!(
        command
            .args(["cron", "tick"])
            .env("HERMES_HOME", rig.get("HERMES_HOME"))
            .output()
            .await
            .unwrap()
            .status
            .success()
    );
}

#[tokio::test]
async fn they_are_listed_with_their_history_managed_kept_and_moved_without_firing_twice() {
    let (rig, marker) = (Rig::own(&[]).await, unique());
    let add = async |schedule: &str, prompt: &str| {
        let job = rig
            .request("POST", "/api/jobs")
            .json(&json!({ "name": "Theirs", "schedule": schedule, "prompt": prompt }))
            .await
            .ok();
        text(&job["job"]["id"]).to_owned()
    };
    let (daily, failing) = (add("0 9 * * *", "[[say Report ready.]]").await, add("every 9h", "[[fail 401]]").await);
    for id in [&daily, &failing] {
        rig.request("POST", &format!("/api/jobs/{id}/run")).await.ok();
    }
    tick(&rig).await;

    let studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    let run = studio.settled(&daily, "success").await;
    assert!(
        run["output"] == "Report ready." && run["tokens"].as_u64() > Some(0) && run["runner"] == "gateway",
        "{run}"
    );
    assert!(text(&studio.settled(&failing, "failure").await["error"]).contains("401"));
    assert_eq!(items(&studio.job_runs(&failing).await).len(), 1);

    let path = format!("/api/hermes-jobs/{daily}");
    let version = studio.job(&daily).await["version"].take();
    studio.patch(&path, json!({ "name": "First", "version": version })).await.ok();
    studio.patch(&path, json!({ "name": "Second", "version": version })).await.refused(409, "has changed");
    studio.patch(&path, json!({ "name": "Theirs", "version": studio.job(&daily).await["version"] })).await.ok();
    studio.patch(&path, json!({ "schedule": "0 9 * * MON" })).await.refused(400, "the gateway refused");
    studio.patch(&path, json!({ "catchUp": "skip" })).await.refused(400, "only a job on Studio's");
    studio.patch(&path, json!({ "name": "Daily", "repeat": 9, "deliver": "slack", "enabled": false })).await.ok();
    let stored = theirs(&rig).await[0].take();
    assert_eq!(
        (&stored["name"], &stored["state"], &stored["repeat"]),
        (&json!("Daily"), &json!("paused"), &json!({ "times": 9, "completed": 1 }))
    );
    studio.act(&daily, "run").await.refused(409, "resume it first");
    studio.act(&daily, "move").await.refused(409, "delivers to slack");
    rig.request("PATCH", &format!("/api/jobs/{daily}"))
        .json(&json!({ "deliver": "local", "schedule": "0 22-2 * * *" }))
        .await
        .ok();
    studio.act(&daily, "move").await.refused(409, "ranges that rise");
    studio.patch(&path, json!({ "schedule": "0 9 * * *" })).await.ok();
    let moved = studio.act(&daily, "move").await.ok()["job"].take();
    assert_eq!(
        (&moved["runner"], &moved["state"], &moved["run_count"]),
        (&json!("studio"), &json!("paused"), &json!(1))
    );
    assert_eq!(each(&studio.job_runs(&daily).await, "id"), json!([run["id"]]));
    studio.request("DELETE", &format!("/api/hermes-jobs/{failing}")).await.ok();
    assert_eq!(theirs(&rig).await, json!([]));

    let once =
        studio.add_job(json!({ "runner": "gateway", "schedule": in_seconds(0), "prompt": "[[say Only once.]]" })).await;
    tick(&rig).await;
    assert_eq!(studio.settled(&once, "success").await["output"], "Only once.");
    assert_eq!((theirs(&rig).await, &studio.job(&once).await["state"]), (json!([]), &json!("completed")));

    // It is due at the gateway as it moves. Either may run it, and only one does.
    let due = studio.add_job(json!({ "runner": "gateway", "prompt": marker })).await;
    studio.act(&due, "run").await.ok();
    let has_moved = async || studio.act(&due, "move").await.status == 200;
    tokio::join!(until("it has moved", has_moved), tick(&rig));
    studio.settled(&due, "success").await;
    tick(&rig).await;
    assert_eq!((rig.prompts_with(&marker).len(), theirs(&rig).await), (1, json!([])));
}
