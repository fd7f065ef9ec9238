//! Damaged files, a database that is stuck, and a second process.

use std::os::unix::fs::FileExt;

use sqlx::{Connection, Executor, PgConnection};

use crate::support::*;

/// Overwrites the first page of a table in the file of projections.
async fn damage(setup: &Setup, table: &str) {
    setup.database.tamper_with_views("PRAGMA wal_checkpoint(TRUNCATE)").await;
    let path = setup.database.folder.path().join("studio.views.db");
    let find = "SELECT (rootpage - 1) * page_size FROM sqlite_master, pragma_page_size WHERE name = ?";
    let offset: u64 = rusqlite::Connection::open(&path).unwrap().query_row(find, [table], |row| row.get(0)).unwrap();
    std::fs::File::options().write(true).open(path).unwrap().write_all_at(&[0xAB; 4096], offset).unwrap();
}

#[tokio::test]
async fn a_damaged_page_of_the_views_is_found_by_doctor_and_mended_by_a_read_a_write_a_start_or_rebuild() {
    let setup = Setup::sqlite().await;
    let mut studio = setup.start().await;
    studio.add_card(json!({ "title": "Kept" })).await;
    for way in ["read", "write", "console", "start", "rebuild"] {
        studio.get("/api/tasks").await;
        studio.stop().await;
        damage(&setup, if way == "start" { "checkpoints" } else { "tasks" }).await;
        assert!(setup.run(&["doctor"]).await.unwrap_err().contains("studio.views.db is damaged"));
        if way == "rebuild" {
            setup.run(&["rebuild", "sessions"]).await.unwrap();
        }
        studio = setup.start().await;
        match way {
            "write" => drop(studio.add_card(json!({ "title": "Kept" })).await),
            "console" => assert_eq!(studio.rows("SELECT max(title) FROM analytics_tasks").await, json!([["Kept"]])),
            _ => {}
        }
        assert_eq!(studio.get("/api/tasks").await["tasks"][0]["title"], "Kept", "{way}");
        setup.run(&["doctor"]).await.unwrap();
    }
}

#[tokio::test]
async fn a_second_process_does_not_get_in_through_a_link() {
    let studio = Studio::start(Engine::Sqlite).await;
    let (database, elsewhere) = (studio.setup.database.folder.path().join("studio.db"), tempfile::tempdir().unwrap());
    std::os::unix::fs::symlink(&database, elsewhere.path().join("soft.db")).unwrap();
    std::fs::hard_link(&database, elsewhere.path().join("hard.db")).unwrap();
    for link in ["soft.db", "hard.db"] {
        let second =
            studio.setup.clone().with("DATABASE_URL", &format!("sqlite:{}/{link}", elsewhere.path().display()));
        assert!(second.run(&[]).await.unwrap_err().contains("in use by another Hermes Studio"));
    }
}

#[tokio::test]
async fn a_node_is_not_ready_while_a_projection_fails_or_no_connection_comes_free() {
    let studio = Studio::start(Engine::Postgres).await;
    let is_ready = async || studio.request("GET", "/readyz").await.status == 200;
    studio.setup.database.tamper_with_views("ALTER TABLE tasks RENAME TO away").await;
    studio.add_card(json!({ "title": "Waits" })).await;
    until("it is not ready", async || !is_ready().await).await;
    studio.setup.database.tamper_with_views("ALTER TABLE away RENAME TO tasks").await;
    until("it is ready", async || is_ready().await).await;

    // Each request looks for a password, and so each takes a connection and keeps it.
    let mut holder = PgConnection::connect(&studio.setup.database.url).await.unwrap();
    holder.execute("BEGIN; LOCK TABLE secrets").await.unwrap();
    let crowd = futures::future::join_all((0..20).map(|_| studio.request("GET", "/api/tasks").into_future()));
    let watch = async {
        until("it is not ready", async || !is_ready().await).await;
        holder.execute("COMMIT").await.unwrap();
    };
    tokio::join!(crowd, watch);
    until("it is ready", async || is_ready().await).await;
}
