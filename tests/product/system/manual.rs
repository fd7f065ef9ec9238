//! Forms of requests that only the manual of 1.20 describes.

use crate::support::*;

#[tokio::test]
async fn a_sessions_system_prompt_reaches_the_model_from_its_forks_too_until_it_is_erased() {
    let (studio, word, mark) = (Setup::sqlite().await.start().await, unique(), unique());
    let key =
        studio.post("/api/start-agent", json!({ "name": "Pilot", "systemPrompt": word })).await.ok()["sessionKey"]
            .take();
    studio.chat(text(&key), &format!("One {mark}")).await;
    let fork = studio.fork(text(&key), json!({ "at": studio.head().await })).await;
    studio.chat(&fork.session, &format!("Two {mark}")).await;
    let told =
        || Rig::shared().prompts_with(&mark).iter().filter(|request| request.to_string().contains(&word)).count();
    assert_eq!(told(), 2);
    studio.post(&format!("/api/sessions/{}/erase", text(&key)), json!({})).await.ok();
    studio.chat(&fork.session, &format!("Three {mark}")).await;
    assert_eq!(told(), 2);
}

#[tokio::test]
async fn replay_takes_a_time_and_the_status_routes_tell_of_more() {
    let studio = Setup::sqlite().await.portable().start().await;
    let (first, second) = (studio.chat("new", "One").await, studio.chat("new", "Two").await);
    let (first, second) = (text(&first["sessionKey"]), text(&second["sessionKey"]));
    let count = async |since: &str| {
        studio.get(&format!("/api/events/replay?sessionKey={first}&since={since}")).await["count"].take()
    };
    let all = count("0").await;
    assert_ne!(all, 0);
    assert_eq!(
        [count("1500000000000").await, count("2020-01-01T00:00:00Z").await, count("9000000000000").await],
        [all.clone(), all, json!(0)]
    );

    let both = studio.get(&format!("/api/session-status?sessionKey={first},{second}")).await;
    assert_eq!(each(&both["payload"]["sessions"], "key"), json!([first, second]));
    studio.patch("/api/sessions", json!({ "sessionKey": second, "archived": true })).await.ok();
    assert_eq!(each(&studio.get("/api/history").await["sessions"], "key"), json!([first, second]));
    let health = studio.get("/api/system-health").await;
    assert_eq!([&health["gateway"]["ok"], &health["store"]["ok"]], [true, true]);

    let _opened = studio.request("GET", "/api/terminal-stream").stream().await;
    let id = studio.get("/api/terminals").await["terminals"][0]["id"].take();
    let _again = studio.post(&format!("/api/terminal-stream?sessionId={}", text(&id)), json!({})).stream().await;
    assert_eq!(each(&studio.get("/api/terminals").await["terminals"], "id"), json!([id]));
}
