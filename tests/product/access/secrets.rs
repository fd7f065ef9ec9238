//! Keys and addresses are encrypted in the database, and its tables are its owner's alone.

use sqlx::{Connection, PgConnection};

use crate::storage::unpacked;
use crate::support::hooks::Hooks;
use crate::support::postgres::Postgres;
use crate::support::*;

on_both_engines! {
    a_format_1_database_gets_its_secrets_encrypted_and_its_blobs_counted,
}

const KEY: &str = "a key that all the nodes have been given";

fn files_of(setup: &Setup) -> String {
    let files = std::fs::read_dir(setup.database.folder.path()).unwrap().map(|file| file.unwrap().path());
    files.filter_map(|file| Some(String::from_utf8_lossy(&std::fs::read(file).ok()?).into_owned())).collect()
}

async fn test_error(studio: &Studio, channel: &str) -> String {
    studio.request("POST", &format!("/api/channels/{channel}/test")).await;
    studio.events("type=channel.tested").await.pop().unwrap()["payload"]["error"].to_string()
}

async fn a_format_1_database_gets_its_secrets_encrypted_and_its_blobs_counted(engine: Engine) {
    let (hooks, setup) = (Hooks::start().await, Setup::new(engine, &Rig::shared()).await.portable());
    let (mut studio, file) = (setup.start().await, json!([{ "name": "a.txt", "content": "SGlnaCB3YXRlcg==" }]));
    let channel = studio.add_channel(json!({ "kind": "webhook", "url": "http://127.0.0.1:9/" })).await;
    let mut sent = Vec::new();
    for _ in 0..2 {
        sent.push(studio.send_with(json!({ "message": "Read this.", "attachments": file })).await);
        studio.ended(&sent[sent.len() - 1], "completed").await;
    }
    studio.stop().await;
    let address = format!("{}?very-secret", text(&hooks.channel("webhook")["url"]));
    let to_format_1 = format!(
        "DROP TABLE blob_patches; DROP TABLE blob_references; \
         ALTER TABLE secrets DROP COLUMN is_encrypted; UPDATE secrets SET value = '{address}'; \
         DROP INDEX login_tokens_by_user; DROP INDEX login_tokens_by_id; ALTER TABLE login_tokens DROP COLUMN user_id; \
         ALTER TABLE login_tokens DROP COLUMN purpose; ALTER TABLE login_tokens DROP COLUMN last_used_at; \
         DELETE FROM _sqlx_migrations WHERE version > 1"
    );
    setup.database.tamper(&to_format_1).await;
    std::fs::remove_file(setup.database.folder.path().join("secret.key")).unwrap();
    assert!(setup.run(&["export", "--with-secrets"]).await.unwrap().contains(&address), "it is read as it is");

    let studio = setup.start().await;
    assert_eq!(test_error(&studio, &channel).await, "null");
    assert!(!files_of(&setup).contains("very-secret"));
    let backups = studio.get("/api/backups").await;
    assert_eq!(each(&backups["backups"], "reason"), json!(["upgrade"]));
    let backup = format!("{}/{}", text(&backups["folder"]), text(&backups["backups"][0]["name"]));
    assert!(!unpacked(&backup).contains("very-secret"));
    let restored = Setup::sqlite().await.portable();
    restored.run(&["restore", &backup]).await.unwrap();
    assert_eq!(test_error(&restored.start().await, &channel).await, "null");
    assert!(!setup.database.column("SELECT value FROM secrets").await[0].contains("very-secret"));
    for (sent, blobs_left) in sent.iter().zip([1, 0]) {
        studio.request("POST", &format!("/api/sessions/{}/erase", sent.session)).await.ok();
        let left = setup.database.column("SELECT hash FROM blobs WHERE length(bytes) = 10").await;
        assert_eq!(left.len(), blobs_left);
    }
}

#[tokio::test]
async fn without_its_key_a_database_opens_and_says_which_secret_to_enter_again() {
    let (hooks, setup) = (Hooks::start().await, Setup::sqlite().await);
    let mut studio = setup.start().await;
    let channel = studio.add_channel(hooks.channel("webhook")).await;
    studio.patch("/api/settings", json!({ "hermesToken": Rig::shared().get("HERMES_API_TOKEN") })).await.ok();
    studio.stop().await;
    assert!(!files_of(&setup).contains(&Rig::shared().get("HERMES_API_TOKEN")));

    std::fs::remove_file(setup.database.folder.path().join("secret.key")).unwrap();
    assert!(setup.run(&["doctor"]).await.unwrap_err().contains("encrypted under another key"));
    let studio = setup.start().await;
    assert!(test_error(&studio, &channel).await.contains("encrypted under another key"));
    let failed = studio.ended(&studio.send("new", "hello").await, "failed").await;
    assert!(text(&failed["error"]).contains("encrypted under another key"), "{failed}");
    studio.patch("/api/settings", json!({ "hermesToken": Rig::shared().get("HERMES_API_TOKEN") })).await.ok();
    studio.chat("new", "hello").await;
}

#[tokio::test]
async fn nodes_share_a_given_key_and_one_with_another_does_not_join() {
    let (hooks, setup) = (Hooks::start().await, Setup::new(Engine::Postgres, &Rig::shared()).await);
    let keyed = setup.clone().with("STUDIO_SECRET_KEY", KEY);
    let (first, second) = (keyed.start().await, keyed.start().await);
    let channel = first.add_channel(hooks.channel("webhook")).await;
    assert_eq!(test_error(&second, &channel).await, "null");
    assert!(setup.run(&[]).await.unwrap_err().contains("this node lacks the key of the others"));
    assert!(setup.with("STUDIO_SECRET_KEY", "short").run(&[]).await.unwrap_err().contains("at least 32 characters"));
}

#[tokio::test]
async fn the_roles_of_supabases_public_key_get_no_table_or_view() {
    let postgres = Postgres::start().await;
    let setup = Setup::on(Database::on(&postgres.url).await, &Rig::shared()).portable();
    // As a Supabase project is set up, and with a reader of the user's own.
    let roles = "CREATE ROLE anon; CREATE ROLE authenticated; CREATE ROLE grafana; \
        ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO anon, authenticated, grafana";
    setup.database.tamper(roles).await;
    setup.start().await.stop().await;
    setup.run(&["rebuild"]).await.unwrap();
    let mut connection = PgConnection::connect(&setup.database.url).await.unwrap();
    let mut open_to = async |role| {
        let open = "SELECT relname::text FROM pg_class WHERE relnamespace = current_schema()::regnamespace \
            AND relkind IN ('r', 'v') AND has_table_privilege($1, oid, 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE')";
        sqlx::query_scalar::<_, String>(open).bind(role).fetch_all(&mut connection).await.unwrap()
    };
    assert_eq!((open_to("anon").await, open_to("authenticated").await), (vec![], vec![]));
    assert!(open_to("grafana").await.contains(&"analytics_runs".to_owned()));
}
