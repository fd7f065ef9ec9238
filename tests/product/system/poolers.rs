//! Postgres behind the real PgBouncer.

use std::os::unix::fs::{MetadataExt, PermissionsExt};

use tempfile::TempDir;
use tokio::process::{Child, Command};

use crate::support::*;

/// With the address of the database behind it.
async fn pgbouncer(database: &Database, settings: &str) -> (Child, TempDir, String) {
    let (folder, port, mut url) = (tempfile::tempdir().unwrap(), free_port(), url::Url::parse(&database.url).unwrap());
    let schema = url.query_pairs().find(|(name, _)| name == "options[search_path]").unwrap().1.into_owned();
    let password = url.password().map(|password| format!("password={password}")).unwrap_or_default();
    let (host, real_port, name, user) =
        (url.host_str().unwrap(), url.port().unwrap_or(5432), &url.path()[1..], url.username());
    let config = format!(
        "[databases]\n{name} = host={host} port={real_port} user={user} {password} connect_query='SET search_path = {schema}'\n\
         [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n\
         server_reset_query = DEALLOCATE ALL; UNLISTEN *; RESET ALL; SET search_path = {schema}\n{settings}\n"
    );
    std::fs::set_permissions(&folder, std::fs::Permissions::from_mode(0o755)).unwrap();
    std::fs::write(folder.path().join("pgbouncer.ini"), config).unwrap();
    let mut command = Command::new("pgbouncer");
    // It refuses to run as root.
    if folder.path().metadata().unwrap().uid() == 0 {
        command.args(["--user", "nobody"]);
    }
    let process = command.arg("--quiet").arg(folder.path().join("pgbouncer.ini")).kill_on_drop(true).spawn().unwrap();
    until("PgBouncer is up", async || tokio::net::TcpStream::connect(("127.0.0.1", port)).await.is_ok()).await;
    url.set_host(Some("127.0.0.1")).unwrap();
    url.set_port(Some(port)).unwrap();
    url.set_query(None);
    (process, folder, url.into())
}

#[tokio::test(flavor = "multi_thread")]
async fn every_command_works_in_session_mode() {
    let (home, setup) = Home::empty(Engine::Postgres).await;
    let (_pooler, _folder, url) = pgbouncer(&setup.database, "pool_mode = session").await;
    let setup = setup.with("DATABASE_URL", &url);
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/format-1/export.jsonl");
    setup.run(&["import", fixture]).await.unwrap();
    home.write("old/tasks.json", r#"{"tasks": {"t1": {"title": "Dredge"}}}"#);
    setup.run(&["import", home.0.join("old").to_str().unwrap()]).await.unwrap();
    setup.run(&["rebuild"]).await.unwrap();

    let studio = setup.start().await;
    assert_eq!(studio.chat("new", "[[say Pooled.]]").await["output"], "Pooled.");
    assert_eq!(studio.rows("SELECT 0.1::float8 + 0.2::float8").await, json!([[0.1 + 0.2]]));
    for (command, said) in [
        (&["verify"][..], "events"),
        (&["export"], "Pooled."),
        (&["sql", "SELECT title FROM analytics_tasks"], "Dredge"),
        (&["doctor"], "Postgres"),
    ] {
        let (Ok(output) | Err(output)) = setup.run(command).await;
        assert!(output.contains(said) && !output.contains("startup parameter"), "{command:?}: {output}");
    }
    let (_tail, mut lines) = setup.follow(&["tail", "--after", &studio.head().await.to_string()]);
    studio.add_card(json!({ "title": "Sound" })).await;
    while !lines.next_line().await.unwrap().unwrap().contains("Sound") {}
}

#[tokio::test(flavor = "multi_thread")]
async fn transaction_mode_is_refused_by_name_before_anything_is_written() {
    let (_home, setup) = Home::empty(Engine::Postgres).await;
    for settings in ["pool_mode = transaction", "pool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 4"] {
        let (_pooler, _folder, url) = pgbouncer(&setup.database, settings).await;
        for command in [&[][..], &["verify"], &["rebuild"], &["export"], &["sql", "SELECT 1"]] {
            let refusal = setup.clone().with("DATABASE_URL", &url).run(command).await.unwrap_err();
            assert!(refusal.contains("pooler in transaction mode"), "{command:?}: {refusal}");
        }
    }
    let tables = "SELECT CAST(table_name AS TEXT) FROM information_schema.tables WHERE table_schema = current_schema()";
    assert_eq!(setup.database.column(tables).await, Vec::<String>::new());
}
