//! The agent library, and personas in a chat.

use crate::support::*;

on_both_engines! {
    agents_are_written_changed_and_deleted_and_their_past_is_kept,
    a_persona_reaches_the_model_as_it_was_when_each_turn_was_sent,
}

async fn add(studio: &Studio, fields: Value) -> Value {
    let mut reply = studio.post("/api/agents", fields).await;
    assert_eq!(reply.status, 201, "{}", reply.body);
    reply.body["agent"].take()
}

fn address(agent: &Value) -> String {
    format!("/api/agents/{}", text(&agent["id"]))
}

/// A turn, and the request that the model got for it.
async fn ask(studio: &Studio, session: &str) -> (Sent, Value) {
    let marker = unique();
    let sent = studio.send(session, &marker).await;
    studio.ended(&sent, "completed").await;
    (sent, Rig::shared().prompts_with(&marker).remove(0))
}

fn system(request: &Value) -> &str {
    text(&request["messages"][0]["content"])
}

async fn agents_are_written_changed_and_deleted_and_their_past_is_kept(engine: Engine) {
    let studio = Setup::new(engine, &Rig::shared()).await.portable().start().await;
    let ada = studio.get("/api/agents/builtin-ada").await["agent"].take();
    assert_eq!(ada["tags"], json!(["test", "qa", "bug", "fix", "error"]));
    assert_eq!(json!([ada["color"], ada["isBuiltIn"], ada["createdAt"]]), json!(["text-emerald-400", true, 0]));
    for method in ["PATCH", "PUT", "DELETE"] {
        studio.request(method, &address(&ada)).json(&json!({ "name": "Eve" })).await.refused(403, "built-in");
        studio.request(method, "/api/agents/nobody").json(&json!({})).await.refused(404, "Not found");
    }
    for (fields, cause) in [
        (json!({ "name": " " }), "name is required"),
        (json!({ "name": "名".repeat(41) }), "the limit is 40"),
        (json!({ "name": "A", "tags": "one" }), "tags"),
        (json!({ "name": "A", "systemPrompt": "x".repeat(50_001) }), "systemPrompt has 50001"),
    ] {
        studio.post("/api/agents", fields).await.refused(400, cause);
    }

    let plain = add(&studio, json!({ "name": " Plain ", "color": "mauve" })).await;
    let looks = ["name", "emoji", "color", "roleLabel", "systemPrompt", "model"].map(|field| &plain[field]);
    assert_eq!(json!(looks), json!(["Plain", "🤖", "text-blue-400", "Custom Agent", "", null]));
    let mut tags: Vec<_> = (0..11).map(|number| format!("tag{number}")).collect();
    studio.post("/api/agents", json!({ "name": "Quill", "tags": tags })).await.refused(400, "“tag10” is one too many");
    // A repeat and a blank are no further tags.
    tags.splice(10.., ["tag0".into(), " ".into()]);
    let quill = add(&studio, json!({ "name": "Quill", "color": "text-teal-400", "model": "m", "tags": tags })).await;
    assert_eq!(quill["tags"], json!(tags[..10]));
    let (then, listed) = (studio.head().await, studio.get("/api/agents").await);
    let names = json!(["Roger", "Sally", "Bill", "Ada", "Max", "Luna", "Kai", "Nova", "Quill", "Plain"]);
    assert_eq!(each(&listed["agents"], "name"), names);

    studio.request("PUT", &address(&quill)).json(&json!({ "name": "Quill" })).await.ok();
    assert_eq!(studio.head().await, then, "what changes nothing is no event");
    studio.patch(&address(&quill), json!({ "name": "名".repeat(41) })).await.refused(400, "the limit is 40");
    let edit = json!({ "name": "名".repeat(40), "model": null });
    let edited = studio.request("PATCH", &address(&quill)).json(&edit).await.ok()["agent"].take();
    assert_eq!(
        json!([edited["name"], edited["model"], edited["color"]]),
        json!(["名".repeat(40), null, "text-teal-400"])
    );
    studio.create(json!({ "agentId": plain["id"] })).await;
    studio.request("DELETE", &address(&plain)).await.ok();
    studio.request("GET", &address(&plain)).await.refused(404, "Not found");
    assert_eq!(studio.get(&format!("/api/agents?at={then}")).await, listed);
    let told = studio.get("/api/audit/entries?limit=2").await;
    assert_eq!(
        each(&told["entries"], "sentence"),
        json!(["You deleted the agent “Plain”", "You chose the agent “Plain”"])
    );
}

async fn a_persona_reaches_the_model_as_it_was_when_each_turn_was_sent(engine: Engine) {
    let (studio, first_words, later_words) = (Studio::start(engine).await, unique(), unique());
    let quill = add(&studio, json!({ "name": "Quill", "systemPrompt": first_words })).await;
    studio.post("/api/sessions", json!({ "agentId": "nobody" })).await.refused(400, "there is no agent nobody");
    let session = studio.create(json!({ "agentId": quill["id"] })).await;
    let (first, seen) = ask(&studio, &session).await;
    assert!(system(&seen).contains("your name is Quill") && system(&seen).contains(&first_words));

    studio.request("PATCH", &address(&quill)).json(&json!({ "systemPrompt": later_words })).await.ok();
    let fork = studio.fork(&session, json!({ "at": studio.head().await })).await.session;
    for key in [&session, &fork] {
        let seen = ask(&studio, key).await.1;
        assert!(system(&seen).contains(&later_words) && !system(&seen).contains(&first_words));
    }
    studio.change(&fork, json!({ "agentId": "builtin-ada" })).await.ok();
    let seen = ask(&studio, &fork).await.1;
    assert!(system(&seen).contains("Reproduce a fault") && !system(&seen).contains("Quill"));

    studio.request("DELETE", &address(&quill)).await.ok();
    assert!(!system(&ask(&studio, &session).await.1).contains("Quill"));
    let record = format!("/api/runs/{}/sent", first.run);
    assert!(text(&studio.get(&record).await["instructions"]).contains(&first_words));
    studio.post("/api/log/redact", json!({ "text": first_words })).await.ok();
    let sent = studio.get(&record).await;
    assert!(text(&sent["instructions"]).contains("[redacted]") && !sent.to_string().contains(&first_words));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_agents_model_stands_in_for_the_default_and_one_that_is_not_offered_is_refused() {
    let studio = Studio::start(Engine::Sqlite).await;
    let usual = ask(&studio, "new").await.1["model"].take();
    let agent = add(&studio, json!({ "name": "Quill", "model": "scripted-alt" })).await;
    let session = studio.create(json!({ "model": "scripted" })).await;
    assert_eq!(studio.change(&session, json!({ "agentId": agent["id"] })).await.ok()["entry"]["model"], "");
    let own = ask(&studio, &session).await.1["model"].take();
    assert!(own == "scripted-alt" && own != usual, "{own}");

    let plain = Setup::without_plugin().await.start().await;
    let lost = add(&plain, json!({ "name": "Quill", "model": "absent" })).await;
    let message = json!({ "agentId": lost["id"], "message": "Hello" });
    plain.post("/api/sessions/send", message).await.refused(400, "the model of the agent Quill");
    studio.change(&session, json!({ "model": "scripted" })).await.ok();
    assert_eq!(ask(&studio, &session).await.1["model"], usual);
}
