//! The composer's snippets.

use crate::support::*;

on_both_engines!(a_snippet_is_saved_changed_and_redacted_and_no_edit_overwrites_another);

async fn a_snippet_is_saved_changed_and_redacted_and_no_edit_overwrites_another(engine: Engine) {
    let (studio, secret) = (Setup::new(engine, &Rig::shared()).await.portable().start().await, unique());
    let fields = json!({ "name": "Review", "text": format!("Review {{{{file}}}} with {secret}") });
    let saved = studio.post("/api/snippets", fields.clone()).await.body["snippet"].take();
    let (path, then) = (format!("/api/snippets/{}", text(&saved["id"])), studio.head().await);
    studio.post("/api/snippets", json!({ "name": "review", "text": "x" })).await.refused(409, "already");
    studio.post("/api/snippets", json!({ "name": "Empty" })).await.refused(400, "text is required");

    let renamed = studio.patch(&path, json!({ "name": "Check", "version": saved["version"] })).await.ok();
    assert_eq!(renamed["snippet"]["text"], fields["text"]);
    studio.patch(&path, json!({ "text": "Lost", "version": saved["version"] })).await.refused(409, "has changed");
    assert_eq!(studio.get(&format!("/api/snippets?at={then}")).await["snippets"], json!([saved]));
    studio.post("/api/log/redact", json!({ "text": secret })).await.ok();
    assert!(!studio.get("/api/snippets").await.to_string().contains(&secret));
    studio.request("DELETE", &path).await.ok();
    studio.patch(&path, json!({ "text": "Back" })).await.refused(404, "no such snippet");
    assert!(studio.get("/api/audit/entries").await.to_string().contains("You deleted the snippet “Check”"));
}
