//! SIGKILL, at the worst moments.

use std::collections::BTreeMap;

use futures::future::join_all;

use crate::support::*;

on_both_engines! {
    a_reply_cut_by_a_crash_is_there_whole_and_its_prompt_ran_once,
    an_approval_can_be_answered_after_a_crash,
    no_acknowledged_event_is_lost_under_load,
}

async fn a_reply_cut_by_a_crash_is_there_whole_and_its_prompt_ran_once(engine: Engine) {
    let (mut studio, marker) = (Studio::start(engine).await, unique());
    let sent = studio.send("new", &format!("[[stream 40 100]]{marker}")).await;
    let queued = studio.send(&sent.session, "[[say Next.]]").await;
    studio.speaking(&sent).await;
    studio.crash_and_restart().await;

    let run = studio.ended(&sent, "completed").await;
    assert_eq!((&run["output"], &run["usage"]["cacheReadTokens"]), (&json!(tokens(40)), &json!(40)));
    studio.ended(&queued, "completed").await;
    assert_eq!(items(&studio.history(&sent.session).await).len(), 4);
    assert_eq!(Rig::shared().prompts_with(&marker).len(), 1);

    let mut replay =
        studio.request("GET", &format!("/api/chat-events?after=0&sessionKey={}", sent.session)).stream().await;
    assert_eq!(Frame::text_of(&replay.through("done").await), tokens(40));
}

async fn an_approval_can_be_answered_after_a_crash(engine: Engine) {
    let (mut studio, rig) = (Studio::start(engine).await, Rig::shared());
    let (one, two) = (rig.victim(), rig.victim());
    let sent = studio.send("new", &format!("{}[[then]]{}[[then]][[say Both gone.]]", remove(&one), remove(&two))).await;
    let first = studio.pending(&sent).await;
    studio.crash_and_restart().await;

    assert_eq!(studio.pending(&sent).await["id"], first["id"]);
    studio.approve(&first, "once").await.ok();
    // This one is asked when there is no live stream any more.
    let second = studio.pending(&sent).await;
    assert_eq!(second["action"], format!("rm -rf {}", two.display()));
    assert_eq!(second["scopes"], json!(["once", "session", "always"]));
    studio.approve(&second, "once").await.ok();

    assert_eq!(studio.ended(&sent, "completed").await["output"], "Both gone.");
    assert!(!one.exists() && !two.exists());
    assert_eq!(each(&studio.approvals(&sent).await, "status"), json!(["approved", "approved"]));
}

async fn no_acknowledged_event_is_lost_under_load(engine: Engine) {
    let seed = std::env::var("SEED").map_or_else(|_| rand::random(), |seed| seed.parse::<u64>().unwrap());
    eprintln!("replay with SEED={seed}");
    let mut random = <rand::rngs::StdRng as rand::SeedableRng>::seed_from_u64(seed);
    let setup = Setup::new(engine, &Rig::shared()).await.portable();
    let (mut acknowledged, mut in_doubt) = (BTreeMap::new(), Vec::new());
    let create = |url: &str, label: &str| {
        Request::new("POST", &format!("{url}/api/sessions")).json(&json!({ "label": label })).key(label)
    };

    for _ in 0..3 {
        let mut studio = setup.start().await;
        let (url, fatal) = (studio.url.clone(), studio.head().await + rand::Rng::random_range(&mut random, 50..300));
        let write_until_it_dies = async |_| {
            let mut done = Vec::new();
            loop {
                let label = unique();
                match create(&url, &label).attempt().await {
                    Ok(reply) => done.push((reply.position(), label)),
                    Err(_) => return (done, label),
                }
            }
        };
        let kill = async {
            until("the load is up", async || studio.head().await >= fatal).await;
            studio.kill().await;
        };
        for (done, last) in tokio::join!(join_all((0..32).map(write_until_it_dies)), kill).0 {
            for (position, label) in done {
                assert_eq!(acknowledged.insert(position, label), None, "position {position} was given twice");
            }
            in_doubt.push(last);
        }
    }

    // Whether or not a command without an answer had committed, its retry leaves it there once.
    let studio = setup.start().await;
    for label in &in_doubt {
        create(&studio.url, label).await.ok();
    }
    let log = studio.events("").await;
    assert_eq!(log.len(), acknowledged.len() + in_doubt.len());
    for (position, label) in acknowledged {
        assert_eq!(log[position as usize - 1]["payload"]["title"], label);
    }
    assert_eq!(studio.get("/api/log/verify").await["valid"], true);
    studio.get("/api/sessions").await;
    assert_eq!(setup.database.view("sessions").await.len(), log.len());
}

#[tokio::test]
async fn a_crash_before_the_gateway_has_named_the_run_does_not_send_it_again() {
    let (rig, marker) = (Rig::without_plugin(), unique());
    let proxy = Proxy::before(&rig.get("HERMES_API_URL")).await;
    let mut studio = Setup::without_plugin().await.with("HERMES_API_URL", &proxy.url).start().await;
    proxy.inject("POST /v1/runs ", Fault::HoldReply);
    let sent = studio.send("new", &format!("[[stream 30 100]]{marker}")).await;
    let queued = studio.send(&sent.session, &format!("after {}", &marker[..16])).await;
    until("the model has the prompt", async || !rig.prompts_with(&marker).is_empty()).await;
    proxy.heal();
    studio.crash_and_restart().await;

    assert_eq!(studio.ended(&sent, "completed").await["output"], tokens(30));
    studio.ended(&queued, "completed").await;
    assert_eq!(rig.prompts_with(&marker).len(), 1);
    let next = &rig.prompts_with(&format!("after {}", &marker[..16]))[0];
    assert_eq!(next["messages"][2]["content"], tokens(30), "the queue waited for it");
}

#[tokio::test]
async fn a_run_is_answered_and_stopped_through_any_node() {
    let (owner, folder) = (Studio::start(Engine::Postgres).await, Rig::shared().victim());
    let sent = owner.send("new", &format!("{}[[then]][[stream 600 100]]", remove(&folder))).await;
    owner.pending(&sent).await;
    let other = owner.setup.start().await;

    other.approve(&other.pending(&sent).await, "once").await.ok();
    other.speaking(&sent).await;
    other.stop_turn(&sent).await;
    owner.ended(&sent, "cancelled").await;
    assert!(!folder.exists() && other.events("type=run.taken_over").await.is_empty());
}

#[tokio::test]
async fn a_frozen_node_that_wakes_after_a_takeover_writes_nothing() {
    let frozen = Studio::start(Engine::Postgres).await;
    let sent = frozen.send("new", "[[stream 60 100]]").await;
    frozen.speaking(&sent).await;
    let other = frozen.setup.start().await;
    frozen.signal("STOP");
    until("the run is taken over", async || !other.events("type=run.taken_over").await.is_empty()).await;
    frozen.signal("CONT");

    assert_eq!(frozen.ended(&sent, "completed").await["output"], tokens(60));
    let types = each(&json!(other.events("").await), "type");
    let since: Vec<_> = items(&types).iter().skip_while(|kind| *kind != "output.handed_over").skip(1).collect();
    assert_eq!(
        since.iter().filter(|kind| ***kind != "message.delta").collect::<Vec<_>>(),
        [&"model_call.finished", &"message.completed", &"run.completed"]
    );
}
