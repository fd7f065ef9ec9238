//! Tests for what the agent learns.

use crate::support::*;

const FRAGILE: &str = "[[say Fine]][[if POISON]][[say Broken]]";

/// A suite that runs on changes, and has passed once.
async fn watching_suite(studio: &Studio, message: Value) -> Suite {
    let sent = studio.send_with(message).await;
    studio.ended(&sent, "completed").await;
    let suite = studio.add_suite(json!({})).await;
    studio.add_case(&suite, &sent, "Fine", json!([{ "kind": "contains", "text": "Fine" }])).await;
    assert_eq!(studio.run_suite(&suite, json!({})).await["run"]["tally"]["passed"], 1);
    suite
}

async fn culprit_of(studio: &Studio, route: &str) -> Value {
    studio.post(&format!("{route}/bisect"), json!({})).await.ok();
    let results =
        studio.suite_run_when(route, "the search has ended", |run| run["bisection"]["ending"].is_object()).await;
    let ending = &results["run"]["bisection"]["ending"];
    assert_eq!(ending["kind"], "found", "{results}");
    studio.get(&format!("/api/learning/changes/{}", ending["change"])).await
}

#[tokio::test]
async fn a_change_that_breaks_a_suite_is_reported_found_among_others_and_undone() {
    let rig = Rig::own(&[]).await;
    let home = rig.home();
    let skill = |advice: &str| format!("---\nname: tides\ndescription: About tides\n---\n{advice}\n");
    home.write("skills/tides/SKILL.md", skill("Ask the Moon."));
    let studio = Setup::new(Engine::Postgres, &rig).await.with("STUDIO_PUSH_HOSTS", "127.0.0.1").start_as_owner().await;
    let phone = push::Phone::subscribe(&studio, None).await;
    let suite = watching_suite(
        &studio,
        json!({ "message": steps(&[&tool("skill_view", json!({ "name": "tides" })), FRAGILE]) }),
    )
    .await;
    let write = async |path: &str, content: &str| {
        drop(studio.post("/api/memory/write", json!({ "path": path, "content": content })).await.ok())
    };
    write("memories/MEMORY.md", "Tides turn.").await;
    home.write("skills/tides/SKILL.md", skill("POISON"));
    write("SOUL.md", "Be kind.").await;
    studio.patch(&suite.route(""), json!({ "runsOnChange": true })).await.ok();
    write("memories/USER.md", "Likes the sea.").await;

    let item = studio.inbox_item("failure").await;
    let route = format!("/api/suite-runs/{}", text(&item["work"]["id"]));
    let results = studio.get(&route).await;
    assert_eq!(
        (&item["title"], &results["run"]["cause"]["kind"], &results["cases"][0]["cells"][0]["regressed"]),
        (&json!("Basics"), &json!("change"), &json!(true))
    );
    assert_eq!(
        each(&results["suspects"], "name"),
        json!(["memories/MEMORY.md", "skills/tides/SKILL.md", "SOUL.md", "memories/USER.md"])
    );
    until("the phone is told", async || phone.received.lock().iter().any(|notice| notice["kind"] == "regressed")).await;

    let culprit = culprit_of(&studio, &route).await;
    assert!(
        culprit["change"]["name"] == "skills/tides/SKILL.md"
            && text(&culprit["diff"]).contains("-Ask the Moon.\n+POISON")
    );
    assert_eq!((home.read("skills/tides/SKILL.md"), home.read("SOUL.md")), (skill("POISON"), "Be kind.".into()));
    studio.post(&format!("/api/learning/changes/{}/undo", culprit["change"]["id"]), json!({})).await.ok();
    let passes = async || {
        items(&studio.get(&suite.route("/runs")).await["runs"])
            .iter()
            .map(|run| run["tally"]["passed"].clone())
            .collect::<Value>()
    };
    until("the suite passes again", async || passes().await == json!([1, 0, 1])).await;
}

#[tokio::test]
async fn earlier_memory_identity_and_personas_reach_the_model_in_a_search() {
    let rig = Rig::own(&[]).await;
    let studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    let agent =
        studio.post("/api/agents", json!({ "name": "Quill", "systemPrompt": "Write well." })).await.created()["agent"]
            ["id"]
            .take();
    let suite = watching_suite(&studio, json!({ "message": FRAGILE, "agentId": agent })).await;
    for name in ["memories/MEMORY.md", "SOUL.md", "Quill"] {
        if name == "Quill" {
            studio.patch(&format!("/api/agents/{}", text(&agent)), json!({ "systemPrompt": "POISON" })).await.ok();
        } else {
            rig.home().write(name, "POISON");
        }
        let route = studio.start_suite(&suite, json!({})).await;
        assert_eq!(items(&studio.suite_results(&route).await["run"]["regressions"]).len(), 1, "{name}");
        let culprit = culprit_of(&studio, &route).await;
        assert!(culprit["change"]["name"] == name && text(&culprit["diff"]).contains("+POISON"), "{culprit}");
        let change = format!("/api/learning/changes/{}", culprit["change"]["id"]);
        studio.post(&format!("{change}/undo"), json!({})).await.ok();
        assert_eq!([&culprit["isUndone"], &studio.get(&change).await["isUndone"]], [false, true], "{name}");
        let mended = studio.start_suite(&suite, json!({})).await;
        assert_eq!(studio.suite_results(&mended).await["run"]["tally"]["passed"], 1, "{name}");
        studio.post(&format!("{mended}/bisect"), json!({})).await.refused(409, "nothing regressed");
    }
}

#[tokio::test]
async fn the_agents_own_changes_wait_for_review_with_the_suites_result_beside_their_diff() {
    let rig = Rig::own(&[]).await;
    let (studio, home) = (Setup::new(Engine::Sqlite, &rig).await.start_as_owner().await, rig.home());
    let suite = watching_suite(&studio, json!({ "message": FRAGILE })).await;
    studio.patch(&suite.route(""), json!({ "runsOnChange": true })).await.ok();
    studio.request("PUT", "/api/learning/review").json(&json!({ "enabled": true })).await.ok();
    assert_eq!(studio.get("/api/learning/review").await["enabled"], true);
    let remember = |content: &str| tool("memory", json!({ "action": "add", "target": "memory", "content": content }));
    let skill = json!({ "action": "create", "name": "tides", "content": "---\nname: tides\ndescription: About tides\n---\nAsk the Moon.\n" });
    studio.completed(&steps(&[&remember("POISON"), &tool("skill_manage", skill), "[[say Noted]]"])).await;
    let member = studio.add_person("member", "member").await;
    member.completed(&remember("My own note")).await;
    assert_eq!(home.read(&format!("people/{}/memories/MEMORY.md", member.id)), "My own note");

    let pending = async || studio.get("/api/learning/proposals").await["proposals"].take();
    let are_tried =
        |all: &Value| items(all).iter().filter(|it| it["trials"][0]["run"]["status"] == "completed").count() == 2;
    let proposals = eventually("both have been tried", async || Some(pending().await).filter(are_tried)).await;
    let [of_memory, of_skills] =
        ["memory", "skills"].map(|store| items(&proposals).iter().find(|it| it["store"] == store).unwrap());
    assert!(
        text(&of_memory["files"][0]["diff"]).contains("+POISON")
            && of_skills["files"][0]["path"] == "skills/tides/SKILL.md"
    );
    assert_eq!([of_memory, of_skills].map(|it| items(&it["trials"][0]["run"]["regressions"]).len()), [1, 0]);
    assert_eq!(each(&studio.inbox().await, "kind"), json!(["review", "review"]));
    assert!(!home.has("memories/MEMORY.md") && !home.has("skills/tides"));

    let settle = |proposal: &Value, how: &str| {
        studio.post(&format!("/api/learning/proposals/{}/{how}", text(&proposal["id"])), json!({}))
    };
    settle(of_memory, "reject").await.ok();
    settle(of_memory, "accept").await.refused(409, "already");
    settle(of_skills, "accept").await.ok();
    assert!(!home.has("memories/MEMORY.md") && home.read("skills/tides/SKILL.md").contains("Ask the Moon."));
    assert_eq!((pending().await, std::fs::read_dir(home.0.join("pending/skills")).unwrap().count()), (json!([]), 0));

    studio.completed(&remember("Settled in Hermes")).await;
    until("it is listed", async || pending().await != json!([])).await;
    std::fs::remove_dir_all(home.0.join("pending")).unwrap();
    until("it has gone", async || pending().await == json!([])).await;
}
