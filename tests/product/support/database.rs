//! A database of one test's own: a folder, or a schema.

use sqlx::{Connection, Executor, PgConnection, SqliteConnection};
use studio_store::{KeyFile, Location, SecretKey, Store};
use tempfile::TempDir;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    Sqlite,
    Postgres,
}

pub struct Database {
    pub url: String,
    pub folder: TempDir,
    schema: Option<String>,
}

impl Database {
    pub async fn new(engine: Engine) -> Self {
        if engine == Engine::Sqlite {
            let folder = tempfile::tempdir().unwrap();
            return Self { url: format!("sqlite:{}/studio.db", folder.path().display()), folder, schema: None };
        }
        Self::on(&crate::support::service("TEST_DATABASE_URL")).await
    }

    /// On this Postgres server.
    pub async fn on(server: &str) -> Self {
        let (folder, schema) = (tempfile::tempdir().unwrap(), format!("test_{}", crate::support::unique()));
        let url = format!("{server}{}options[search_path]={schema}", if server.contains('?') { '&' } else { '?' });
        run(&url, &format!("CREATE SCHEMA {schema}")).await;
        Self { url, folder, schema: Some(schema) }
    }

    pub async fn store(&self) -> Store {
        Store::open(
            &Location::parse(&self.url).unwrap(),
            SecretKey::InFile(KeyFile(self.folder.path().join("secret.key"))),
            None,
        )
        .await
        .unwrap()
    }

    /// Changes the log behind the product's back. On SQLite, stop the server first.
    pub async fn tamper(&self, sql: &str) {
        run(&self.url, sql).await;
    }

    /// Changes the projections' tables behind the product's back.
    pub async fn tamper_with_views(&self, sql: &str) {
        run(&self.url.replace("/studio.db", "/studio.views.db"), sql).await;
    }

    /// Every row of a projection, in order.
    pub async fn view(&self, table: &str) -> Vec<String> {
        let content = match table {
            "event_headers" => "position || type || occurred_at",
            "task_moves" => "position || to_column || occurred_at",
            "search" => "id || folded",
            "shares" => "resource || reason || holder || access",
            _ => "doc",
        };
        column(
            &self.url.replace("/studio.db", "/studio.views.db"),
            &format!("SELECT {content} FROM {table} ORDER BY 1"),
        )
        .await
    }

    /// The texts that a query on the log's tables gives.
    pub async fn column(&self, sql: &str) -> Vec<String> {
        column(&self.url, sql).await
    }
}

async fn column(url: &str, sql: &str) -> Vec<String> {
    match url.starts_with("sqlite:") {
        true => sqlx::query_scalar(sql).fetch_all(&mut SqliteConnection::connect(url).await.unwrap()).await,
        false => sqlx::query_scalar(sql).fetch_all(&mut PgConnection::connect(url).await.unwrap()).await,
    }
    .unwrap()
}

async fn run(url: &str, sql: &str) {
    if url.starts_with("sqlite:") {
        let mut connection = SqliteConnection::connect(url).await.unwrap();
        connection.execute(sql).await.unwrap();
        connection.close().await.unwrap();
    } else {
        PgConnection::connect(url).await.unwrap().execute(sql).await.unwrap();
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Some(schema) = &self.schema {
            let drop_schema = async {
                // A store that the test still holds may be in the way. The schema is only litter then.
                let mut connection = PgConnection::connect(&self.url).await?;
                connection.execute(&*format!("SET lock_timeout = '2s'; DROP SCHEMA {schema} CASCADE")).await
            };
            std::thread::scope(|threads| {
                threads.spawn(|| tokio::runtime::Runtime::new().unwrap().block_on(drop_schema).ok());
            });
        }
    }
}
