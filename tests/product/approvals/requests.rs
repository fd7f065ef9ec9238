//! The agent asks, a person answers, and the command really runs or really does not.

use crate::support::*;

on_both_engines! {
    an_approved_command_runs_and_leaves_a_receipt,
    answers_from_two_tabs_make_one_decision,
    grants_answer_for_the_user_until_they_are_revoked,
}

async fn an_approved_command_runs_and_leaves_a_receipt(engine: Engine) {
    let (studio, folder) = (Studio::start(engine).await, Rig::shared().victim());
    let sent = studio.send("new", &format!("[[say Removing it.]]{}[[then]][[say All done.]]", remove(&folder))).await;
    let asked = studio.pending(&sent).await;
    assert_eq!(asked["action"], format!("rm -rf {}", folder.display()));
    assert!(asked["expiresAt"].is_null() && asked["context"] != "" && folder.exists());
    assert_eq!(studio.run(&sent).await["status"], "waiting_for_approval");
    assert_eq!(studio.get(&format!("/api/sessions/{}/status", sent.session)).await["status"], "waiting_for_input");

    let with_prefix = json!({ "id": format!("{}:{}", sent.session, text(&asked["id"])) });
    assert_eq!(studio.approve(&with_prefix, "once").await.ok()["method"], "gateway-endpoint");
    assert_eq!(studio.ended(&sent, "completed").await["output"], "Removing it.\n\nAll done.");
    assert!(!folder.exists());

    let receipt = studio.approvals(&sent).await[0].take();
    assert_eq!([&receipt["status"], &receipt["scope"], &receipt["decidedBy"]], ["approved", "once", "user"]);
    studio.deny(&asked).await.refused(409, "already approved");
    studio.deny(&json!({ "id": "unknown" })).await.refused(404, "no such approval");
}

async fn answers_from_two_tabs_make_one_decision(engine: Engine) {
    let (studio, folder) = (Studio::start(engine).await, Rig::shared().victim());
    let sent = studio.send("new", &remove(&folder)).await;
    let asked = studio.pending(&sent).await;
    let (yes, no) = tokio::join!(studio.approve(&asked, "once"), studio.deny(&asked));
    assert!(matches!((yes.status, no.status), (200, 409) | (409, 200)), "{yes:?} {no:?}");

    studio.ended(&sent, "completed").await;
    assert_eq!(folder.exists(), no.status == 200);
    assert_eq!(studio.events("type=approval.decided").await.len(), 1);
}

async fn grants_answer_for_the_user_until_they_are_revoked(engine: Engine) {
    let (studio, rig) = (Studio::start(engine).await, Rig::shared());
    let folder = rig.victim();
    let remove_with = async |session: &str, answer: Option<&str>| {
        std::fs::create_dir_all(&folder).unwrap();
        let sent = studio.send(session, &remove(&folder)).await;
        if let Some(scope) = answer {
            studio.approve(&studio.pending(&sent).await, scope).await.ok();
        }
        studio.ended(&sent, "completed").await;
        assert!(!folder.exists());
        sent
    };

    let first = remove_with("new", Some("session")).await;
    remove_with(&first.session, None).await;
    let grant = studio.get("/api/grants").await["grants"][0].take();
    let receipts = studio.approvals(&first).await;
    assert_eq!(each(&receipts, "decidedBy"), json!(["user", "grant"]));
    assert_eq!((&grant["patterns"][0], &receipts[1]["grantIds"][0]), (&receipts[0]["action"], &grant["id"]));

    // Another session is asked afresh, and after "always" none is.
    remove_with("new", Some("always")).await;
    remove_with("new", None).await;
    studio.request("DELETE", &format!("/api/sessions?sessionKey={}", first.session)).await.ok();
    let grants = studio.get("/api/grants").await["grants"].take();
    assert_eq!(each(&grants, "scope"), json!(["always"]));

    studio.request("DELETE", &format!("/api/grants/{}", text(&grants[0]["id"]))).await.ok();
    remove_with("new", Some("once")).await;
    let config = std::fs::read_to_string(format!("{}/config.yaml", rig.get("HERMES_HOME"))).unwrap();
    assert!(!config.contains("command_allowlist"), "Hermes was only ever told `once`");
}

#[tokio::test]
async fn answering_the_first_of_two_commands_twice_does_not_answer_the_second() {
    let (studio, rig) = (Studio::start(Engine::Sqlite).await, Rig::shared());
    let (one, two) = (rig.victim(), rig.victim());
    let sent = studio.send("new", &format!("{}{}", remove(&one), remove(&two))).await;
    let first = studio.pending(&sent).await;
    let answer = studio.approve(&first, "once").key("first").await;

    let second = studio.pending(&sent).await;
    studio.approve(&first, "once").await.refused(409, "already approved");
    assert_eq!(studio.approve(&first, "once").key("first").await.position(), answer.position());
    assert_eq!(studio.pending(&sent).await["id"], second["id"]);
    assert_ne!(first["callId"], second["callId"]);

    studio.deny(&second).await.ok();
    studio.ended(&sent, "completed").await;
    assert_eq!((one.exists(), two.exists()), (false, true));
    assert_eq!(each(&studio.approvals(&sent).await, "status"), json!(["approved", "denied"]));
    assert!(text(&studio.history(&sent.session).await[3]["text"]).contains("denied by the user"), "the agent is told");
}

#[tokio::test]
async fn a_click_after_the_timeout_finds_the_request_expired() {
    let rig = Rig::own(&[NO_PLUGIN, ("APPROVAL_TIMEOUT", "4")]).await;
    // Without the home, Studio does not know the deadline and has to notice it.
    let setup = Setup::new(Engine::Sqlite, &rig).await.with("HERMES_HOME", "/nonexistent");
    let setup =
        setup.with("HERMES_API_URL", &rig.get("HERMES_API_URL")).with("HERMES_API_TOKEN", &rig.get("HERMES_API_TOKEN"));
    let mut studio = setup.start().await;
    let (one, two) = (rig.victim(), rig.victim());
    let sent = studio.send("new", &format!("{}{}", remove(&one), remove(&two))).await;
    let first = studio.pending(&sent).await;
    assert!(first["expiresAt"].is_null());

    // The first times out and the second is asked while Studio is not there to see it.
    studio.kill().await;
    let stored = async || rig.request("GET", &format!("/api/sessions/{}/messages", sent.session)).await.ok();
    until("the first has timed out", async || stored().await.to_string().contains("timed out")).await;
    let studio = setup.start().await;
    studio.approve(&first, "once").await.refused(409, "expired");

    studio.ended(&sent, "completed").await;
    assert!(one.exists() && two.exists());
    assert_eq!(studio.approvals(&sent).await[0]["status"], "expired");

    let watched = studio.send("new", &remove(&one)).await;
    let ignored = studio.pending(&watched).await;
    studio.ended(&watched, "completed").await;
    studio.approve(&ignored, "always").await.refused(409, "expired");
    assert_eq!(studio.get("/api/grants").await["grants"], json!([]));
}

#[tokio::test]
async fn a_failed_relay_can_be_tried_again_and_is_one_decision() {
    let rig = Rig::without_plugin();
    let (proxy, folder) = (Proxy::before(&rig.get("HERMES_API_URL")).await, rig.victim());
    let studio = Setup::without_plugin().await.with("HERMES_API_URL", &proxy.url).start().await;
    let sent = studio.send("new", &remove(&folder)).await;
    let asked = studio.pending(&sent).await;

    proxy.inject("/approval", Fault::LoseRequest);
    studio.approve(&asked, "once").key("first").await.refused(500, "has not reached the agent");
    assert!(studio.pending(&sent).await["deliveryError"].is_string() && folder.exists());

    proxy.heal();
    studio.approve(&asked, "once").key("first").await.refused(500, "has not reached the agent");
    studio.approve(&asked, "once").key("second").await.ok();
    studio.ended(&sent, "completed").await;
    assert!(!folder.exists());
    assert_eq!(studio.events("type=approval.decided").await.len(), 1);
}

#[tokio::test]
async fn an_answer_that_arrived_without_its_receipt_is_not_given_to_the_next_command() {
    let rig = Rig::without_plugin();
    let (proxy, one, two) = (Proxy::before(&rig.get("HERMES_API_URL")).await, rig.victim(), rig.victim());
    let studio = Setup::without_plugin().await.with("HERMES_API_URL", &proxy.url).start().await;
    let sent = studio.send("new", &format!("{}{}", remove(&one), remove(&two))).await;
    let first = studio.pending(&sent).await;

    proxy.inject("/approval", Fault::LoseReply);
    assert_eq!(studio.approve(&first, "once").await.status, 500);
    proxy.heal();
    let retried = studio.approve(&first, "once").await;
    assert!(matches!(retried.status, 200 | 409), "{retried:?}");

    until("the second is asked", async || studio.pending(&sent).await["id"] != first["id"]).await;
    studio.deny(&studio.pending(&sent).await).await.ok();
    studio.ended(&sent, "completed").await;
    assert_eq!((one.exists(), two.exists()), (false, true));
    assert_eq!(each(&studio.approvals(&sent).await, "status"), json!(["approved", "denied"]));
}

#[tokio::test]
async fn stopping_a_run_cancels_its_request() {
    let (studio, folder) = (Studio::start(Engine::Sqlite).await, Rig::shared().victim());
    let sent = studio.send("new", &remove(&folder)).await;
    let asked = studio.pending(&sent).await;
    studio.stop_turn(&sent).await;

    assert_eq!(studio.ended(&sent, "cancelled").await["output"], "");
    assert_eq!(each(&studio.approvals(&sent).await, "status"), json!(["cancelled"]));
    studio.approve(&asked, "once").await.refused(409, "cancelled");
    assert!(folder.exists());
}

#[tokio::test]
async fn an_answer_in_flight_at_a_crash_is_not_given_to_the_same_calls_next_request() {
    let rig = Rig::without_plugin();
    let (proxy, one, two) = (Proxy::before(&rig.get("HERMES_API_URL")).await, rig.victim(), rig.victim());
    let mut studio = Setup::without_plugin().await.with("HERMES_API_URL", &proxy.url).start().await;
    let code = format!(
        "from hermes_tools import terminal\nterminal('rm -rf {}')\nterminal('rm -rf {}')",
        one.display(),
        two.display()
    );
    let sent = studio.send("new", &format!("[[tool execute_code {}]]", json!({ "code": code }))).await;
    studio.approve(&studio.pending(&sent).await, "once").await.ok();
    let first = studio.pending(&sent).await;
    assert_eq!(first["action"], format!("rm -rf {}", one.display()));

    let run = format!("/v1/runs/{}", text(&studio.events("type=run.submitted").await[0]["payload"]["backendRun"]));
    proxy.inject("/approval", Fault::HoldReply);
    tokio::spawn(studio.approve(&first, "once").attempt());
    until("the second is asked", async || {
        !one.exists() && rig.request("GET", &run).await.ok()["last_event"] == "approval.request"
    })
    .await;
    proxy.heal();
    studio.crash_and_restart().await;

    until("the second is shown", async || studio.pending(&sent).await["id"] != first["id"]).await;
    studio.deny(&studio.pending(&sent).await).await.ok();
    studio.ended(&sent, "completed").await;
    assert!(two.exists());
    assert_eq!(each(&studio.approvals(&sent).await, "status"), json!(["approved", "approved", "denied"]));
}

#[tokio::test]
async fn a_denial_that_comes_after_someone_elses_approval_is_not_recorded_as_the_outcome() {
    let (mut studio, rig) = (Setup::without_plugin().await.start().await, Rig::without_plugin());
    let command = json!({ "command": format!("rm -rf {}; sleep 3", rig.victim().display()) });
    let sent = studio.send("new", &format!("[[tool terminal {command}]]")).await;
    let asked = studio.pending(&sent).await;
    studio.crash_and_restart().await;
    let run = studio.events("type=run.submitted").await[0]["payload"]["backendRun"].take();
    rig.request("POST", &format!("/v1/runs/{}/approval", text(&run))).json(&json!({ "choice": "once" })).await.ok();

    assert_eq!(studio.deny(&asked).await.status, 409);
    studio.ended(&sent, "completed").await;
    let receipt = studio.approvals(&sent).await[0].take();
    assert_eq!([&receipt["status"], &receipt["decidedBy"]], ["approved", "agent"]);
}
