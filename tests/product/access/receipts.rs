//! Signed receipts, checked with nothing but the public key.

use crate::support::*;

on_both_engines!(a_receipt_holds_on_another_machine_until_anything_in_it_is_changed);

async fn a_receipt_holds_on_another_machine_until_anything_in_it_is_changed(engine: Engine) {
    let mut owner = Setup::new(engine, &Rig::shared()).await.start_as_owner().await;
    let key = text(&owner.get("/api/log/key").await["publicKey"]).to_owned();
    owner.crash_and_restart().await;
    let member = owner.add_person("the member", "member").await;
    let sent = member.send_in("ask", &shell("echo hunter2")).await;
    let approval = member.pending(&sent).await;
    member.approve(&approval, "once").await.ok();
    member.ended(&sent, "completed").await;

    let (elsewhere, setup) = Home::empty(Engine::Sqlite).await;
    let file = elsewhere.0.join("receipt.json").display().to_string();
    let verify = async |receipt: &str, key: &str| {
        elsewhere.write("receipt.json", receipt);
        setup.run(&["verify", &file, "--key", key]).await
    };
    let of_turn = format!("/api/receipt?runId={}", sent.run);
    let of_period = format!("/api/receipt?since=0&until={}", chrono::Utc::now().timestamp_millis());
    for path in [&format!("/api/receipt?approvalId={}", text(&approval["id"])), &of_turn, &of_period] {
        let receipt = serde_json::to_string_pretty(&member.get(path).await).unwrap();
        assert!(verify(&receipt, &key).await.unwrap().contains("is the member"), "{path}");
        verify(&format!("\u{feff}{}", receipt.replace('\n', "\r\n")), &key.to_uppercase()).await.unwrap();
        assert!(verify(&receipt.replace("hunter2", "hunter3"), &key).await.unwrap_err().contains("has been altered"));
        assert!(
            verify(&receipt.replace("\"the member\"", "\"the owner\""), &key)
                .await
                .unwrap_err()
                .contains("altered since")
        );
        assert!(verify(&receipt, &"0".repeat(64)).await.unwrap_err().contains("another key"));
    }
    let mut shortened = member.get(&of_turn).await;
    shortened["statement"]["events"].as_array_mut().unwrap().pop();
    assert!(verify(&shortened.to_string(), &key).await.unwrap_err().contains("altered since"));
    assert!(!setup.database.folder.path().join("studio.db").exists());

    let head = verify(&owner.get("/api/log/head").await.to_string(), &key).await.unwrap();
    owner.setup.run(&["verify", "--anchor", head.trim().rsplit(' ').next().unwrap()]).await.unwrap();
    owner.post("/api/log/redact", json!({ "text": "hunter2" })).await.ok();
    let redacted = member.get(&of_turn).await.to_string();
    assert!(!redacted.contains("hunter2") && !verify(&redacted, &key).await.unwrap().contains("erased: 0"));
}
