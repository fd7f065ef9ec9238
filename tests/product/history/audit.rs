//! The audit trail, and the command line's view of the log.

use crate::support::*;

on_both_engines! {
    the_trail_reads_as_sentences_and_can_be_filtered_and_exported,
    verify_names_an_edited_a_deleted_and_a_swapped_event,
}

async fn the_trail_reads_as_sentences_and_can_be_filtered_and_exported(engine: Engine) {
    let (studio, folder) = (Studio::start(engine).await, Rig::shared().victim());
    let session = studio.create(json!({ "label": "=SUM(A1)" })).await;
    let sent = studio.send(&session, &remove(&folder)).await;
    studio.deny(&studio.pending(&sent).await).await.ok();
    let ended = studio.ended(&sent, "completed").await["endedAt"].as_i64().unwrap();
    let card = studio.add_card(json!({ "title": "100% \"Done\"" })).await;
    studio.post(&format!("/api/tasks/{card}/move"), json!({ "column": "done" })).await.ok();

    let told =
        async |query: &str| each(&studio.get(&format!("/api/audit/entries?{query}")).await["entries"], "sentence");
    let (moved, added) = ("You moved “100% \"Done\"” from Backlog to Done", "You added “100% \"Done\"” to Backlog");
    assert_eq!(told(&format!("stream=task/{card}")).await, json!([moved, added]));
    assert_eq!(told("q=0%25%20%22dONE").await, json!([moved, added]));
    assert_eq!(items(&told("types=approval.*&q=rm -rf").await).len(), 3);
    assert_eq!(told("types=tool.failed,run.failed").await, json!(["Hermes got an error from terminal"]));
    assert_eq!(told(&format!("since={}", ended + 1)).await, told("types=task.*").await);
    assert_eq!(told("types=approval.decided").await, json!([format!("You denied “rm -rf {}”", folder.display())]));
    assert_eq!(told("after=0&limit=1&lang=zh-CN").await, json!(["你创建了对话“=SUM(A1)”"]));
    studio.request("GET", "/api/audit/entries?types=nope").await.refused(400, "types");

    let old = studio.get("/api/audit/").await;
    assert_eq!(each(&old["events"], "eventType"), json!(["tool", "approval", "tool", "user_message"]));
    assert_eq!((&old["total"], &old["sessions"]), (&json!(4), &json!([session])));
    let page = studio.get(&format!("/api/audit?session={session}&types=tool&offset=1&until={ended}")).await;
    assert_eq!((&page["total"], &page["events"][0]["payload"]["phase"]), (&json!(2), &json!("start")));

    let csv = studio.get("/api/audit/export?format=csv&types=session.created").await;
    assert!(text(&csv).contains(",\"'=SUM(A1)\",") && !text(&csv).contains(",\"="), "{csv}");
    let lines = studio.get("/api/audit/export?types=*").await;
    let exported: Value = text(&lines).lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect();
    assert_eq!(each(&exported, "hash"), each(&json!(studio.events("").await), "hash"));
}

async fn verify_names_an_edited_a_deleted_and_a_swapped_event(engine: Engine) {
    let mut studio = Studio::start(engine).await;
    for number in 1..=9 {
        studio.add_card(json!({ "title": number.to_string() })).await;
    }
    let setup = studio.setup.clone();
    let anchor = setup.run(&["verify"]).await.unwrap().trim().rsplit(' ').next().unwrap().to_owned();
    setup.run(&["verify", "--anchor", &anchor]).await.unwrap();
    assert!(
        setup.run(&["verify", "--anchor", &anchor.replacen('9', "8", 1)]).await.unwrap_err().contains("event 8 is not")
    );
    let mut tail = setup.follow(&["tail", "--after", "8"]);
    studio.add_card(json!({ "title": "10" })).await;
    for position in [9, 10] {
        assert_eq!(
            serde_json::from_str::<Value>(&tail.1.next_line().await.unwrap().unwrap()).unwrap()["position"],
            position
        );
    }
    drop(tail);
    studio.stop().await;

    let swap = "UPDATE events SET position = 99 WHERE position = 3; UPDATE events SET position = 3 WHERE position = 4; \
        UPDATE events SET position = 4 WHERE position = 99";
    for (tampering, saying) in [
        ("DELETE FROM events WHERE position >= 9", "event 9 is missing"),
        ("UPDATE events SET payload = '{}' WHERE position = 7", "event 7 is altered"),
        ("DELETE FROM events WHERE position = 6", "event 6 is"),
        (swap, "event 3 is"),
    ] {
        setup.database.tamper(tampering).await;
        let complaint = setup.run(&["verify", "--anchor", &anchor]).await.unwrap_err();
        assert!(complaint.contains(saying), "{complaint}");
    }
}
