//! A Postgres schema of one benchmark's own.

use anyhow::{Context, Result};
use sqlx::{Connection, Executor, PgConnection};

pub async fn with_schema(work: impl AsyncFnOnce(&str) -> Result<()>) -> Result<()> {
    let server = std::env::var("TEST_DATABASE_URL").context("run it through scripts/bench")?;
    let schema = format!("bench_{}", studio_store::new_id().replace('-', ""));
    execute(&server, &format!("CREATE SCHEMA {schema}")).await?;
    let outcome =
        work(&format!("{server}{}options[search_path]={schema}", if server.contains('?') { '&' } else { '?' })).await;
    execute(&server, &format!("DROP SCHEMA {schema} CASCADE")).await.and(outcome)
}

pub async fn execute(url: &str, sql: &str) -> Result<()> {
    PgConnection::connect(url).await?.execute(sql).await?;
    Ok(())
}
