//! Results of jobs on their way to chats and webhooks, against stand-ins for those.

use crate::support::hooks::Hooks;
use crate::support::telegram::{self, Telegram};
use crate::support::*;

on_both_engines!(a_delivery_outlasts_a_crash_and_one_that_is_given_up_can_be_retried);

const KINDS: [&str; 4] = ["discord", "slack", "signal", "webhook"];

async fn delivered(studio: &Studio, job: &str) -> Value {
    let is_over =
        |run: &Value| !run["endedAt"].is_null() && items(&run["deliveries"]).iter().all(|it| it["status"] != "pending");
    studio.last_run_when(job, "its deliveries are over", is_over).await["deliveries"].take()
}

#[tokio::test]
async fn every_kind_of_channel_gets_a_long_result_whole_and_within_its_limits() {
    let (assistant, telegram, hooks) =
        (Assistant::new(Engine::Sqlite).await, Telegram::start().await, Hooks::start().await);
    let bot = json!({ "channel": "telegram", "profileId": "p", "adapter": { "token": telegram::TOKEN, "apiUrl": telegram.url } });
    assistant.configure(json!({ "profiles": [{ "id": "p" }], "bots": [bot] }));
    let studio = assistant.setup.start().await;
    studio
        .post("/api/channels", json!({ "kind": "telegram", "sender": "other", "recipient": "7" }))
        .await
        .refused(400, "no Telegram bot other");
    studio.post("/api/channels", json!({ "kind": "slack", "url": "hooks.slack.test" })).await.refused(400, "url must");
    let chat = studio.add_channel(json!({ "kind": "telegram", "sender": "telegram", "recipient": "7" })).await;
    assert_eq!(studio.request("POST", &format!("/api/channels/{chat}/test")).await.ok()["delivered"], true);
    telegram.shown(7, "This is a test").await;
    for kind in KINDS {
        studio.add_channel(hooks.channel(kind)).await;
        hooks.trouble(kind, [429, 200, 429]);
    }

    let deliver = [&chat, "my Discord", "slack", "signal", "webhook"];
    let id =
        studio.add_job(json!({ "name": "Tides <!channel>", "prompt": "[[stream 700 0]]", "deliver": deliver })).await;
    studio.act(&id, "run").await.ok();
    assert_eq!(each(&delivered(&studio, &id).await, "status"), json!(vec!["delivered"; 5]));
    for (kind, field) in KINDS.into_iter().zip(["/content", "/text", "/params/message", "/run/output"]) {
        let parts: Vec<_> =
            hooks.taken(kind).iter().map(|body| text(body.pointer(field).unwrap()).trim().to_owned()).collect();
        assert!(
            parts.join(" ").ends_with(&tokens(700)) && parts.join(" ").matches("t1 ").count() == 1,
            "{kind}: {parts:?}"
        );
    }
    assert!(text(&hooks.taken("slack")[0]["text"]).starts_with("*Tides &lt;!channel&gt;*"));
    assert_eq!(hooks.taken("discord")[0]["allowed_mentions"], json!({ "parse": [] }));
    telegram.shown(7, "t700").await;
    assert_eq!(hooks.inbox.lock().breaches, [""; 0]);
    studio.request("DELETE", &format!("/api/channels/{chat}")).await.refused(409, "used by “Tides");
}

async fn a_delivery_outlasts_a_crash_and_one_that_is_given_up_can_be_retried(engine: Engine) {
    let (mut studio, hooks) = (Setup::new(engine, &Rig::shared()).await.portable().start().await, Hooks::start().await);
    let hook = studio.add_channel(hooks.channel("webhook")).await;
    studio.add_channel(hooks.channel("slack")).await;
    hooks.trouble("webhook", [503; 50]);
    hooks.trouble("slack", [404]);
    let id =
        studio.add_job(json!({ "name": "Tides", "prompt": "[[fail 401]]", "deliver": "webhook,slack,signal" })).await;
    let run = studio.run_job(&id, "failure").await;
    let have_failed = |run: &Value| items(&run["deliveries"]).iter().all(|it| it["error"].is_string());
    studio.last_run_when(&id, "each has been tried", have_failed).await;
    studio.kill().await;
    hooks.trouble("webhook", []);
    let studio = studio.setup.start().await;

    let errors = json!([null, "Slack answered 404 Not Found. channel_not_found", "No signal channel is set up."]);
    assert_eq!(
        (each(&delivered(&studio, &id).await, "error"), &studio.job(&id).await["delivery_failures"]),
        (errors, &json!(2))
    );
    let taken = hooks.taken("webhook");
    assert!(
        taken.len() == 1
            && taken[0]["run"]["status"] == "failure"
            && text(&taken[0]["text"]).ends_with(text(&run["error"]))
    );
    assert!(hooks.inbox.lock().keys.iter().all(|key| *key == run["id"]));

    studio.add_channel(hooks.channel("signal")).await;
    studio.request("POST", &format!("/api/hermes-runs/{}/redeliver", text(&run["id"]))).await.ok();
    assert_eq!(each(&delivered(&studio, &id).await, "status"), json!(vec!["delivered"; 3]));
    assert_eq!(studio.job(&id).await["delivery_failures"], 0);

    studio.patch(&format!("/api/hermes-jobs/{id}"), json!({ "prompt": "[[say [SILENT] All is well]]" })).await.ok();
    let run = studio.run_job(&id, "success").await;
    assert_eq!((&run["deliveries"], &run["silent"]), (&json!([]), &json!(true)));
    hooks.trouble("webhook", [404]);
    studio.request("POST", "/api/channels/webhook/test").await.refused(404, "no such channel");
    let trial = studio.request("POST", &format!("/api/channels/{hook}/test")).await.ok();
    assert!(text(&trial["error"]).contains("404"), "{trial}");
    assert!(!json!([studio.events("").await, studio.get("/api/channels").await]).to_string().contains(Hooks::SECRET));
}

#[tokio::test]
async fn a_crews_report_leaves_out_the_members_who_had_nothing_to_say() {
    let (studio, hooks) = tokio::join!(Studio::start(Engine::Sqlite), Hooks::start());
    studio.add_channel(hooks.channel("webhook")).await;
    let crew = studio.add_crew(&["kai"]).await;
    let run_with_replies = async |replies: [&str; 2]| {
        let task = |(id, reply)| json!({ "id": id, "label": id, "prompt": format!("[[say {reply}]]") });
        let tasks: Vec<_> = ["disks", "memory"].into_iter().zip(replies).map(task).collect();
        studio.request("PUT", &path_of(&crew, "/workflow")).json(&json!({ "tasks": tasks, "edges": [] })).await.ok();
        let job = json!({ "prompt": "Check", "crewId": crew["id"], "strategy": "dag", "deliver": ["webhook"] });
        let id = studio.add_job(job).await;
        (studio.run_job(&id, "success").await, id)
    };

    let (run, _) = run_with_replies(["NO_REPLY", "NO_REPLY"]).await;
    assert_eq!((&run["deliveries"], &run["silent"]), (&json!([]), &json!(true)));

    let (run, id) = run_with_replies(["Disk full", "NO_REPLY"]).await;
    delivered(&studio, &id).await;
    assert_eq!(run["silent"], false);
    assert!(text(&hooks.taken("webhook")[0]["text"]).ends_with("## disks\n\nDisk full"));
}
