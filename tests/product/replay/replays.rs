//! Replaying one turn.

use base64::prelude::{BASE64_STANDARD, Engine as _};

use crate::support::*;

on_both_engines!(a_replay_is_answered_from_the_record_in_any_order_and_changes_nothing);

async fn a_replay_is_answered_from_the_record_in_any_order_and_changes_nothing(engine: Engine) {
    let (rig, studio, marker) = (Rig::shared(), Studio::start(engine).await, unique());
    studio.price_the_model().await;
    let project = studio.add_project(&[("a.txt", "one\n")]).await;
    let (append, random) = (shell("echo two >> a.txt"), shell("echo $RANDOM$RANDOM"));
    let message = steps(&[
        &format!("{append}{}", on_alt(&random)),
        &format!("{random}{}", on_alt(&append)),
        &format!("[[say {marker}]]{}", on_alt("[[say Other]]")),
    ]);
    let original = studio.send_to(&project, &message).await;
    let results = studio.results(&original).await;
    let files = project.snapshot();

    let same = studio.replay(&original, json!({})).await;
    assert_eq!(studio.results(&same).await, results);
    let compared = studio.compared(&same, "completed").await;
    assert_eq!((&compared["firstDifference"], &compared["replyDiff"]), (&Value::Null, &json!("")));
    assert_eq!(compared["replay"]["files"], compared["original"]["files"]);
    assert!(text(&compared["replay"]["files"][0]["diff"]).contains("+two"));

    let swapped = studio.replay(&original, json!({ "model": "scripted-alt" })).await;
    assert_eq!(studio.results(&swapped).await, [results[1].clone(), results[0].clone()]);
    let compared = studio.compared(&swapped, "completed").await;
    assert_eq!((&compared["firstDifference"], &compared["replay"]["reply"]), (&json!(0), &json!("Other")));
    assert!(text(&compared["replyDiff"]).contains(&format!("-{marker}\n+Other")));
    assert_eq!(compared["replay"]["run"]["usage"]["outputTokens"], 60);
    assert_eq!(project.snapshot(), files);

    assert_eq!(each(&studio.get("/api/sessions").await["sessions"], "key"), json!([original.session]));
    assert_eq!(studio.get(&format!("/api/sessions/{}/forks", original.session)).await["sessions"], json!([]));
    let found = studio.get(&format!("/api/search?q={marker}")).await["results"].take();
    assert!(!items(&found).is_empty() && items(&found).iter().all(|hit| hit["sessionKey"] == *original.session));
    assert_eq!(rig.request("GET", &format!("/api/sessions/{}", same.session)).await.status, 404);
    assert_eq!(
        each(&studio.get(&format!("/api/runs/{}/replays", original.run)).await["replays"], "id"),
        json!([swapped.run, same.run])
    );
    studio
        .post("/api/sessions/send", json!({ "sessionKey": same.session, "message": "Go on" }))
        .await
        .refused(409, "only for a replay");
    let (rewind, at) = (format!("/api/sessions/{}/rewind", same.session), studio.get("/api/log").await["head"].take());
    studio.post(&rewind, json!({ "at": at })).await.refused(409, "only for a replay");
    assert_eq!(studio.inbox().await, json!([]));

    studio.post(&format!("/api/sessions/{}/erase", original.session), json!({})).await.ok();
    assert!(!studio.setup.run(&["export"]).await.unwrap().contains(&marker));
    studio.request_replay(&original, json!({})).await.refused(409, "erased");
}

#[tokio::test]
async fn a_replay_stops_at_a_call_that_the_record_lacks_or_runs_it_in_a_copy() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    let project = studio.add_project(&[("a.txt", "first\n"), ("node_modules/lib.js", "a library")]).await;
    let (folder, outside) = (project.folder().display().to_string(), rig.victim().join("escaped"));
    project.write("typed.txt", "by hand\n");
    let explore = format!("cat a.txt typed.txt '{folder}/b.txt' node_modules/lib.js; pwd; echo new > '{folder}/c.txt'");
    let escape = format!(
        "touch {} node_modules/x; python3 -c \"import urllib.request as u; u.urlopen('{}/models')\"",
        outside.display(),
        rig.get("MODEL_URL")
    );
    let message = steps(&[
        &shell("echo made > b.txt"),
        &format!("{}{}", shell("echo second > a.txt"), on_alt(&shell(&explore))),
        &on_alt(&format!(
            "{}{}",
            shell(&escape),
            tool("write_file", json!({ "path": "d.txt", "content": "written\n" }))
        )),
    ]);
    let original = studio.send_to(&project, &message).await;
    studio.ended(&original, "completed").await;
    studio.work(&original.session, "echo later > b.txt").await;
    let files = project.snapshot();

    let stopped =
        studio.compared(&studio.replay(&original, json!({ "model": "scripted-alt" })).await, "diverged").await;
    assert_eq!((&stopped["replay"]["run"]["cause"], &stopped["firstDifference"]), (&json!("diverged"), &json!(1)));
    let diverging = &stopped["calls"][1];
    assert_eq!(
        (&diverging["answer"]["kind"], &diverging["replay"]["arguments"]["command"]),
        (&json!("missing"), &json!(explore))
    );
    assert_eq!(each(&stopped["replay"]["files"], "path"), json!(["b.txt"]));

    let copied = studio.replay(&original, json!({ "model": "scripted-alt", "unrecordedCalls": "sandbox" })).await;
    let results = studio.results(&copied).await;
    let explored: Value = serde_json::from_str(&results[1]).unwrap();
    assert_eq!(explored["output"], format!("first\nby hand\nmade\na library{folder}"));
    assert_eq!(results[2].matches("touch: ").count(), 2, "{}", results[2]);
    assert!(results[2].contains("urlopen error"), "{}", results[2]);
    let compared = studio.compared(&copied, "completed").await;
    assert_eq!(each(&compared["replay"]["files"], "path"), json!(["b.txt", "c.txt", "d.txt"]));
    assert!(text(&compared["replay"]["files"][2]["diff"]).contains("+written"));
    assert_eq!(project.snapshot(), files);
    assert!(!outside.exists() && !rig.home().has(&format!("cache/studio-replays/{}", copied.run)));
}

#[tokio::test]
async fn a_replay_leaves_memory_and_skills_alone_even_through_hermess_review() {
    let rig = Rig::own(&[("RIG_CONFIG", "memory: {nudge_interval: 1}")]).await;
    let (studio, home) = (Setup::new(Engine::Sqlite, &rig).await.start().await, rig.home());
    let skill = |advice: &str| format!("---\nname: tides\ndescription: About tides\n---\n{advice}");
    home.write("skills/tides/SKILL.md", skill("Ask the Moon."));
    let remember = tool("memory", json!({ "action": "add", "target": "memory", "content": "Tides turn." }));
    let original =
        studio.completed(&steps(&[&remember, &tool("skill_view", json!({ "name": "tides" })), "[[say Noted]]"])).await;
    let reviews = || rig.requests_with("Review the conversation above").len();
    until("the real turn is reviewed", async || reviews() > 0).await;
    home.write("memories/MEMORY.md", "");
    home.write("skills/tides/SKILL.md", skill("Ask the Sun."));
    let usage = home.read("skills/.usage.json");

    let results = studio.results(&studio.replay(&original, json!({})).await).await;
    assert!(results[0].contains("success") && results[1].contains("Ask the Sun."), "{results:?}");
    // A review of the replay would come before that of this turn.
    let marker = unique();
    studio.completed(&marker).await;
    until("the last turn is reviewed", async || rig.requests_with(&marker).len() > 1).await;
    assert_eq!(
        (reviews(), home.read("memories/MEMORY.md"), home.read("skills/.usage.json")),
        (2, String::new(), usage)
    );
}

async fn any_text_of_any_step_can_be_changed(rig: Rig) {
    let (studio, marker) = (Setup::new(Engine::Sqlite, &rig).await.start().await, unique());
    let message = steps(&[
        &format!("[[say Looking]]{}", shell("echo one")),
        &shell("echo two"),
        &format!("[[say {marker}]][[if CHANGED]][[say It has changed]]"),
    ]);
    let original = studio.completed(&message).await;
    let texts = studio.get(&format!("/api/runs/{}/calls/2/texts", original.run)).await["texts"].take();
    assert_eq!(each(&texts, "role"), json!(["system", "user", "assistant", "tool"]));
    for (index, new_text) in [(0, "CHANGED"), (2, "CHANGED"), (3, "CHANGED"), (1, "[[then]][[say Another request]]")] {
        let replay =
            studio.replay(&original, json!({ "edit": { "modelCall": 2, "index": index, "text": new_text } })).await;
        let compared = studio.compared(&replay, "completed").await;
        let (reply, paid_calls) = if index == 1 { ("Another request", 1) } else { ("It has changed", 2) };
        assert_eq!(
            (&compared["replay"]["reply"], items(&studio.model_calls(&replay).await).len()),
            (&json!(reply), paid_calls),
            "{index}"
        );
        assert_eq!(studio.session(&replay.session).await["replayRunId"], replay.run);
        let sent = studio.get(&format!("/api/runs/{}/calls/1/texts", replay.run)).await["texts"].take();
        assert_eq!(sent[index]["text"], new_text);
    }
    let beyond = json!({ "edit": { "modelCall": 2, "index": 4, "text": "x" } });
    studio.request_replay(&original, beyond).await.refused(400, "no such text");
}

#[tokio::test]
async fn any_text_of_any_step_can_be_changed_with_chat_completions() {
    any_text_of_any_step_can_be_changed(Rig::shared()).await;
}

#[tokio::test]
async fn any_text_of_any_step_can_be_changed_with_anthropic_messages() {
    any_text_of_any_step_can_be_changed(Rig::own(&[("RIG_API_MODE", "anthropic_messages")]).await).await;
}

#[tokio::test]
async fn a_changed_text_is_for_its_author_alone_and_is_erased_with_the_chat() {
    let (owner, secret) = (Setup::sqlite().await.start_as_owner().await, unique());
    let (author, reader) = (owner.add_person("author", "member").await, owner.add_person("reader", "member").await);
    let original = author.completed("[[say Hello]]").await;
    author.share(&original.session, &reader, "read").await.ok();
    let replay = author.replay(&original, json!({ "edit": { "modelCall": 1, "index": 0, "text": secret } })).await;
    assert_eq!(author.compared(&replay, "completed").await["edit"]["text"], secret);
    assert_eq!(
        reader.compared(&replay, "completed").await["edit"],
        json!({ "modelCall": 1, "index": 0, "text": null })
    );
    assert!(!reader.get("/api/log?limit=1000").await.to_string().contains(&secret));
    assert!(owner.setup.run(&["export"]).await.unwrap().contains(&BASE64_STANDARD.encode(&secret)));
    author.post(&format!("/api/sessions/{}/erase", original.session), json!({})).await.ok();
    assert!(!owner.setup.run(&["export"]).await.unwrap().contains(&BASE64_STANDARD.encode(&secret)));
}

#[tokio::test]
async fn a_backend_that_would_run_the_tools_is_refused_and_one_without_tools_is_not() {
    let (rig, plain, studio) = (Rig::shared(), Rig::without_plugin(), Studio::start(Engine::Sqlite).await);
    let ungated =
        json!({ "id": "ungated", "url": plain.get("HERMES_API_URL"), "token": plain.get("HERMES_API_TOKEN") });
    for backend in [ungated, json!({ "id": "bare", "url": rig.get("MODEL_URL") })] {
        studio.post("/api/backends", backend).await.created();
    }
    let original = studio.completed("[[say Hello]]").await;
    studio
        .request_replay(&original, json!({ "backendOverride": "ungated" }))
        .await
        .refused(409, "keep a replay's tools from running");
    assert_eq!(
        studio.compared(&studio.replay(&original, json!({ "backendOverride": "bare" })).await, "completed").await["replay"]
            ["reply"],
        "Hello"
    );
    studio.request_replay(&original, json!({ "agentId": "nobody" })).await.refused(400, "no agent nobody");
    let running = studio.send("new", STALL).await;
    studio.request_replay(&running, json!({})).await.refused(409, "has ended");
    studio.stop_turn(&running).await;
}

#[tokio::test]
async fn replays_count_in_budgets_under_their_own_label_and_not_as_their_chats() {
    let studio = Studio::start(Engine::Sqlite).await;
    studio.price_the_model().await;
    let original = studio.completed("[[say Hello]]").await;
    let add = async |budget: Value| studio.post("/api/budgets", budget).await.created()["budget"]["id"].take();
    add(json!({ "scope": "session", "scopeId": original.session, "period": "total", "limitTokens": 120 })).await;
    add(json!({ "scope": "global", "period": "total", "limitTokens": 10_000 })).await;
    let of_replays = add(json!({ "scope": "replays", "period": "total", "limitTokens": 120 })).await;
    studio.ended(&studio.replay(&original, json!({})).await, "completed").await;
    assert_eq!(each(&studio.get("/api/budgets").await["budgets"], "spentTokens"), json!([120, 240, 120]));
    let counts = studio.get("/api/analytics").await["totals"].take();
    assert_eq!([&counts["sessions"], &counts["userMessages"]], [1, 1]);
    let held = studio.replay(&original, json!({})).await;
    assert_eq!(
        studio.run_when(&held, "it is held", |run| run["heldBy"].is_object()).await["heldBy"]["budgetId"],
        of_replays
    );
    studio.completed("[[say Others go on]]").await;
    let now = chrono::Utc::now().timestamp_millis();
    let (since, until) = (now - 3_600_000, now + 60_000);
    let breakdown = studio.get(&format!("/api/analytics/work?since={since}&until={until}")).await.to_string();
    assert_eq!(breakdown.matches(r#""kind":"replays""#).count(), 1, "{breakdown}");
}

#[tokio::test]
async fn a_rating_is_an_event_that_can_be_changed_and_taken_back() {
    let studio = Setup::sqlite().await.portable().start().await;
    let sent = studio.completed("Hello").await;
    let rate =
        async |rating: Value| studio.request("PUT", &format!("/api/runs/{}/rating", sent.run)).json(&rating).await;
    let ratings = async || studio.get(&format!("/api/sessions/{}/ratings", sent.session)).await["ratings"].take();
    for _ in 0..2 {
        rate(json!({ "thumb": "down", "note": " Too short " })).await.ok();
    }
    assert_eq!(
        (each(&ratings().await, "note"), studio.events("type=turn.rated").await.len()),
        (json!(["Too short"]), 1)
    );
    rate(json!({ "note": "No thumb" })).await.refused(400, "thumb");
    rate(json!({ "thumb": null })).await.ok();
    assert_eq!(ratings().await, json!([]));
}
