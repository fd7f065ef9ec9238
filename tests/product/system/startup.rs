//! Starting, and refusing to.

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

on_both_engines! {
    a_database_from_a_newer_release_is_refused_untouched,
}

async fn a_database_from_a_newer_release_is_refused_untouched(engine: Engine) {
    let mut studio = Studio::start(engine).await;
    studio.create(json!({ "label": "Kept" })).await;
    studio.stop().await;
    let setup = studio.setup;
    let from_the_future = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) \
        SELECT 9999, description, success, checksum, execution_time FROM _sqlx_migrations WHERE version = 1";
    setup.database.tamper(from_the_future).await;

    let file = || std::fs::read(setup.database.folder.path().join("studio.db")).ok();
    let before = file();
    assert!(setup.run(&[]).await.unwrap_err().contains("newer Hermes Studio"));
    assert_eq!(file(), before);
    setup.database.tamper("DELETE FROM _sqlx_migrations WHERE version = 9999").await;
    assert_eq!(setup.start().await.get("/api/sessions").await["sessions"][0]["label"], "Kept");
}

#[tokio::test]
async fn with_no_settings_it_makes_a_private_database_in_the_data_folder() {
    let home = tempfile::tempdir().unwrap();
    let setup =
        Setup::sqlite().await.with("STUDIO_DATA_DIR", "").with("HOST", "").with("HOME", home.path().to_str().unwrap());
    let studio = setup.start().await;
    assert!(studio.url.starts_with("http://127.0.0.1:"));
    assert_eq!((&studio.get("/healthz").await["ok"], &studio.get("/readyz").await["ok"]), (&json!(true), &json!(true)));

    let data = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
    let database = home.path().join(data).join("hermes-studio/studio.db");
    assert_eq!(database.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(setup.run(&[]).await.unwrap_err().contains("in use by another Hermes Studio"));
}

#[tokio::test]
async fn a_setting_that_cannot_work_stops_it_with_the_cause() {
    let (setup, taken) = (Setup::sqlite().await, std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let nobody_home = format!("postgres://me:hunter2@127.0.0.1:{}/studio", free_port());
    for (flag, value, saying) in [
        ("--host", "0.0.0.0", "Set HERMES_PASSWORD"),
        ("--port", "eighty", "PORT must be a number"),
        ("--port", &taken.local_addr().unwrap().port().to_string(), "choose another PORT"),
        ("--database-url", "mysql://me:hunter2@localhost", "postgres:// or sqlite:"),
        ("--database-url", &nobody_home, "refused"),
        ("--hermes-api-url", "http://me:hunter2@localhost", "HERMES_API_URL"),
        ("--base-path", "/a\"b", "STUDIO_BASE_PATH"),
        ("--trusted-proxies", "nginx", "STUDIO_TRUSTED_PROXIES"),
        ("--max-runs", "0", "STUDIO_MAX_RUNS"),
    ] {
        let complaint = setup.run(&[flag, value]).await.unwrap_err();
        assert!(complaint.contains(saying) && !complaint.contains("hunter2"), "{flag}: {complaint}");
    }
}

#[tokio::test]
async fn under_a_base_path_everything_is_there_and_nothing_outside_it() {
    let studio = Setup::sqlite().await.with("STUDIO_BASE_PATH", "/tools/studio").start().await;
    for screen in ["", "/", "/chat/new"] {
        assert!(text(&studio.get(screen).await).contains("<base href=\"/tools/studio/\""));
    }
    assert_eq!(studio.get("/api/openapi.json").await["servers"][0]["url"], "/tools/studio");
    let outside = |path| Request::new("GET", &studio.url.replace("/tools/studio", path));
    assert_eq!((outside("/").await.header("location"), outside("/api/sessions").await.status), ("/tools/studio/", 404));
}

#[tokio::test]
async fn a_clean_stop_hands_its_runs_to_the_next_node() {
    let mut studio = Studio::start(Engine::Postgres).await;
    let sent = studio.send("new", "[[stream 20 100]]").await;
    studio.speaking(&sent).await;
    let stream = studio.request("GET", "/api/log/stream").stream().await;
    studio.stop().await;
    stream.rest().await;
    assert_eq!(studio.setup.start().await.ended(&sent, "completed").await["output"], tokens(20));
}
