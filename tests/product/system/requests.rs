//! Bad requests get an error that names the cause, and change nothing.

use crate::support::*;

on_both_engines! {
    a_bad_request_names_its_cause_and_changes_nothing,
}

async fn a_bad_request_names_its_cause_and_changes_nothing(engine: Engine) {
    let studio = Studio::start(engine).await;
    for (path, body, status, saying) in [
        ("/api/sessions", json!({ "label": 5 }), 400, "label: invalid type"),
        ("/api/sessions", json!({ "label": "x".repeat(501) }), 400, "label has 501 characters"),
        ("/api/sessions", json!({ "friendlyId": "../up" }), 400, "a session key is"),
        ("/api/sessions", json!({ "label": "x".repeat(2 << 20) }), 413, "limit of 1 MB"),
        ("/api/sessions", json!([]), 400, "JSON object"),
        ("/api/sessions/send", json!({ "message": " \n" }), 400, "message required"),
        ("/api/sessions/send", json!({ "message": "x".repeat(1_000_001) }), 400, "the limit is 1000000"),
        ("/api/sessions/send", json!({ "message": "hi", "wait": "yes" }), 400, "wait: invalid type"),
        ("/api/sessions/send", json!({ "message": "hi", "sessionKey": "no\0ne" }), 404, "no such session"),
        ("/api/send-stream", json!({ "message": "hi", "sessionKey": "a\r\nb: c" }), 400, "a session key is"),
        ("/api/send-stream", json!({ "attachments": [{ "content": "!" }] }), 400, "attachments[0].content"),
        (
            "/api/send-stream",
            json!({ "message": "hi", "history": [{ "role": "cat", "content": "" }] }),
            400,
            "history[0].role",
        ),
        ("/api/send-stream", json!({ "message": "hi", "temperature": 9 }), 400, "temperature"),
        ("/api/approvals/x/approve", json!({ "scope": "forever" }), 400, "scope: unknown variant"),
        ("/api/approvals/x/approve", json!({ "scope": 3 }), 400, "scope"),
        ("/api/auth", json!({}), 400, "password"),
    ] {
        studio.post(path, body).await.refused(status, saying);
    }
    for (method, path, status, saying) in [
        ("PATCH", "/api/sessions", 400, "sessionKey required"),
        ("DELETE", "/api/sessions", 400, "sessionKey required"),
        ("DELETE", "/api/sessions?sessionKey=none", 404, "no such session"),
        ("PUT", "/api/sessions", 405, "method"),
        ("GET", "/api/log?after=-1", 400, "after"),
        ("GET", "/api/approvals?status=maybe", 400, "status: unknown variant"),
        ("GET", "/api/events/replay", 400, "sessionKey required"),
        ("GET", "/api/runs/%00'", 404, "no such run"),
        ("GET", "/api/runs/%FF", 400, "UTF-8"),
        ("GET", "/api/nothing", 404, "no such route"),
    ] {
        studio.request(method, path).await.refused(status, saying);
    }
    let raw =
        |body: String| studio.request("POST", "/api/sessions").header("content-type", "application/json").body(body);
    for broken in ["{\"label\":".into(), "{} {}".into(), format!("{{\"x\":{}", "[".repeat(500_000))] {
        raw(broken).await.refused(400, "not valid JSON");
    }
    assert_eq!(studio.head().await, 0);

    let forgiven = raw("\u{feff}{\"label\": \"A\", \"model\": null, \"unknown\": [1]}\r\n".into()).await.ok();
    assert_eq!(forgiven["entry"]["label"], "A");
    assert_eq!(items(&studio.get("/api/log?limit=99999&type=&sessionKey=").await["events"]).len(), 1);
}

#[tokio::test]
async fn an_error_has_a_code_and_plain_words_in_the_callers_language() {
    let studio = Studio::start(Engine::Sqlite).await;
    let in_chinese = |request: Request| request.header("Studio-Language", "zh-CN");
    let reply = in_chinese(studio.post("/api/tasks", json!({ "title": "Due", "dueDate": "0027-01-02" }))).await;
    reply.refused(400, "dueDate: 0027-01-02 is not a date");
    assert_eq!([&reply.body["code"], &reply.body["params"]["field"]], ["bad_date", "dueDate"]);
    assert_eq!(reply.body["message"], "截止日期：0027-01-02 不是形如 2027-01-31 的日期。");

    let job = studio.add_job(json!({ "prompt": "Go", "pre_run_script": "exit 3" })).await;
    assert!(text(&studio.run_job(&job, "failure").await["error"]).starts_with("The job's script failed."));
    let runs = in_chinese(studio.request("GET", "/api/hermes-runs")).await.ok();
    assert!(text(&runs["runs"][0]["error"]).starts_with("任务脚本运行失败。"), "{runs}");
}
