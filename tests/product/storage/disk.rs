//! What takes room, and how little a small change takes.

use base64::prelude::{BASE64_STANDARD, Engine as _};

use crate::support::*;

on_both_engines! {
    each_part_of_the_disk_is_counted_where_it_belongs,
    a_revision_is_stored_as_its_change_and_outlives_the_one_before_it,
}

async fn bytes_of(studio: &Studio, part: &str) -> u64 {
    let disk = studio.get("/api/disk").await;
    items(&disk["parts"]).iter().find(|it| it["part"] == part).map_or(0, |it| it["bytes"].as_u64().unwrap())
}

async fn each_part_of_the_disk_is_counted_where_it_belongs(engine: Engine) {
    let studio = Studio::start(engine).await;
    let noise: Vec<u8> = std::iter::repeat_with(rand::random).take(300_000).collect();
    let file = json!({ "name": "noise.bin", "content": BASE64_STANDARD.encode(noise) });
    for _ in 0..2 {
        studio.ended(&studio.send_with(json!({ "message": "Look.", "attachments": [file] })).await, "completed").await;
    }
    let backup = studio.setup.run(&["backup"]).await.unwrap();

    assert_eq!(bytes_of(&studio, "attachments").await, 300_000);
    assert_eq!(bytes_of(&studio, "backups").await, std::fs::metadata(backup.lines().last().unwrap()).unwrap().len());
    for part in ["events", "views", "model_calls"] {
        assert!(bytes_of(&studio, part).await > 1000, "{part}");
    }
}

async fn a_revision_is_stored_as_its_change_and_outlives_the_one_before_it(engine: Engine) {
    let (home, setup) = Home::empty(engine).await;
    let lines: String = (0..5000).map(|number| format!("{number} {}\n", unique())).collect();
    home.write("MEMORY.md", &lines);
    let studio = setup.start().await;
    let versions = ["one", "hunter2", "three", "four"].map(|word| format!("{lines}{word}\n"));
    let mut sizes = Vec::new();
    for content in &versions {
        studio.post("/api/memory/write", json!({ "path": "MEMORY.md", "content": content })).await.ok();
        sizes.push(bytes_of(&studio, "revisions").await);
    }
    assert!(sizes[3] - sizes[0] < 200, "{sizes:?}");

    let revisions = studio.get("/api/revisions?path=MEMORY.md").await["revisions"].take();
    let restore = async |studio: &Studio, newest_first: usize| {
        let id = revisions[newest_first]["id"].to_string().replace('"', "");
        studio.post(&format!("/api/revisions/{id}/restore"), json!({})).await
    };
    studio.post("/api/log/redact", json!({ "text": "hunter2" })).await.ok();
    let hex = if engine == Engine::Sqlite { "lower(hex(bytes))" } else { "encode(bytes, 'hex')" };
    let blobs = setup.database.column(&format!("SELECT {hex} FROM blobs")).await;
    assert!(!blobs.concat().contains(&"hunter2".bytes().map(|byte| format!("{byte:02x}")).collect::<String>()));
    assert_ne!(restore(&studio, 2).await.status, 200);
    for (newest_first, version) in [(3, 0), (1, 2), (0, 3)] {
        restore(&studio, newest_first).await.ok();
        assert!(home.read("MEMORY.md") == versions[version]);
    }
    assert!(setup.run(&["export"]).await.unwrap().contains(&BASE64_STANDARD.encode(&versions[3])));
}
