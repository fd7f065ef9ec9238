//! Where Hermes 0.21 differs from the one that installs here, on a stand-in for it.

use crate::support::*;

#[tokio::test(flavor = "multi_thread")]
async fn a_turn_whose_acceptance_was_lost_is_sent_again_and_runs_once() {
    let (rig, marker) = (Rig::without_plugin(), unique());
    let proxy = Proxy::before(&NewerGateway::before(&rig).await.url).await;
    let studio = Setup::without_plugin().await.with("HERMES_API_URL", &proxy.url).start().await;
    proxy.inject("POST /v1/runs ", Fault::LoseReply);
    let (folder, faults) = (rig.victim(), async || proxy.faults() > 0);
    let sent = studio.send("new", &format!("{marker}{}", remove(&folder))).await;
    until("the reply is lost", faults).await;
    proxy.heal();
    studio.approve(&studio.pending(&sent).await, "once").await.ok();
    studio.ended(&sent, "completed").await;
    assert!(!folder.exists() && rig.prompts_with(&marker).len() == 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_answer_names_its_request_and_one_found_after_a_restart_is_whole() {
    let (rig, newer) = (Rig::without_plugin(), NewerGateway::before(&Rig::without_plugin()).await);
    let (mut studio, [first, second]) =
        (newer.setup(Engine::Sqlite, &rig).await.start().await, [rig.victim(), rig.victim()]);
    let sent = studio.send("new", &format!("{}[[then]]{}", remove(&first), remove(&second))).await;
    let asked = studio.pending(&sent).await;
    studio.crash_and_restart().await;
    studio.deny(&asked).await.ok();
    let found = studio.pending(&sent).await;
    assert_eq!(found["action"], format!("rm -rf {}", second.display()));
    assert_eq!([&found["scopes"], &found["context"]], [&asked["scopes"], &asked["context"]]);
    studio.approve(&found, "once").await.ok();
    studio.ended(&sent, "completed").await;
    let answers = json!(newer.book.lock().answers);
    assert_eq!((each(&answers, "choice"), first.exists(), second.exists()), (json!(["deny", "once"]), true, false));
    assert!(answers[0]["request_id"].is_string() && answers[0]["request_id"] != answers[1]["request_id"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn commentary_is_shown_while_its_tool_runs_and_a_subagent_is_counted_once() {
    let (rig, newer) = (Rig::without_plugin(), NewerGateway::before(&Rig::without_plugin()).await);
    newer.book.lock().withholds_deltas = true;
    let studio = newer.setup(Engine::Sqlite, &rig).await.start().await;
    let script = r#"[[say Looking.]][[tool delegate_task {"goal": "[[say Found.]]"}]][[then]][[say Done.]]"#;
    let run = studio.chat("new", script).await;
    assert_eq!([&run["output"], &run["usage"]["outputTokens"]], [&json!("Looking.\n\nDone."), &json!(60)]);
    assert_eq!(studio.events("type=message.delta").await[0]["payload"]["text"], "Looking.");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_turn_that_runs_out_of_calls_or_loses_its_gateway_says_so_and_the_plugin_then_holds_a_call() {
    let rig = Rig::own(&[NO_PLUGIN, ("RIG_CONFIG", "agent: {max_turns: 2}")]).await;
    let newer = NewerGateway::before(&rig).await.setup(Engine::Sqlite, &rig).await.start().await;
    for studio in [&Setup::new(Engine::Sqlite, &rig).await.start().await, &newer] {
        let endless = r#"[[tool terminal {"command": "true"}]][[then]]"#.repeat(4);
        let run = studio.ended(&studio.send("new", &endless).await, "failed").await;
        assert!(run["cause"] == "unfinished" && text(&run["error"]).contains("all the model calls"), "{run}");
        assert!(text(&run["output"]).contains("echo: You've reached"), "its last words are kept: {run}");
    }

    newer.request("POST", "/api/supervision/plugin").await.ok();
    let sent = newer.send("new", STALL).await;
    newer.speaking(&sent).await;
    rig.kill_gateway();
    rig.restart_gateway().await;
    assert_eq!(newer.ended(&sent, "interrupted").await["output"], "t1");
    assert_eq!(newer.get("/api/supervision").await["state"], "ready");
    let asking = newer.send_in("ask", &shell("echo hello")).await;
    newer.approve(&newer.pending(&asking).await, "once").await.ok();
    assert!(newer.results(&asking).await[0].contains("hello"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_profile_is_reached_with_its_own_key_and_only_when_it_is_served() {
    let (rig, marker) = (Rig::own(&[NO_PLUGIN]).await, unique());
    let studio = NewerGateway::before(&rig).await.setup(Engine::Sqlite, &rig).await.start().await;
    studio.post("/api/profiles/create", json!({ "name": "work", "cloneFrom": "default" })).await.ok();
    rig.home().write("profiles/work/SOUL.md", "All business.");
    let begin = || studio.post("/api/sessions", json!({ "profile": "work" }));
    begin().await.refused(400, "multiplex_profiles");

    // The real gateway behind the stand-in would take a profile's key for a second listener.
    let with_key = rig.home().read("profiles/work/.env");
    rig.home().write("profiles/work/.env", "");
    studio.patch("/api/hermes-config", json!({ "gateway": { "multiplex_profiles": true } })).await.ok();
    rig.restart_gateway().await;
    begin().await.refused(400, "API_SERVER_KEY");
    rig.home().write("profiles/work/.env", with_key);
    studio.chat(text(&begin().await.ok()["sessionKey"]), &marker).await;
    assert!(rig.told_with(&marker).contains("All business."));
}
