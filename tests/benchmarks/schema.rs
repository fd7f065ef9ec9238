//! A database of one benchmark's own.

use anyhow::{Context, Result};
use sqlx::{Connection, Executor, PgConnection};

pub async fn with_database(engine: &str, work: impl AsyncFnOnce(&str) -> Result<()>) -> Result<()> {
    if engine == "Postgres" {
        return with_schema(work).await;
    }
    let folder = tempfile::tempdir()?;
    work(&format!("sqlite:{}/studio.db", folder.path().display())).await
}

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

/// A log that grew over months would have been analysed long ago.
pub async fn settle(url: &str) -> Result<()> {
    if url.starts_with("postgres") {
        execute(url, "VACUUM ANALYZE").await?;
        execute(url, "CHECKPOINT").await?;
    }
    Ok(())
}

/// Of the log, and of the projections, with their indexes.
pub async fn bytes(url: &str) -> Result<(i64, i64)> {
    if let Some(path) = url.strip_prefix("sqlite:") {
        let size = |path: &str| std::fs::metadata(path).map(|file| file.len() as i64);
        return Ok((size(path)?, size(&path.replace(".db", ".views.db"))?));
    }
    let sizes = "SELECT pg_total_relation_size('events'), sum(pg_total_relation_size(oid))::bigint FROM pg_class \
        WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace AND relname <> 'events'";
    Ok(sqlx::query_as(sizes).fetch_one(&mut PgConnection::connect(url).await?).await?)
}
