//! The figures in the docs. Run them with `scripts/bench`.

mod chat;
mod engine;
mod generate;
mod home;
mod jobs;
mod log;
mod reads;
mod schema;
mod server;

use anyhow::{Result, bail};

#[tokio::main]
async fn main() -> Result<()> {
    let mut parts: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if parts.is_empty() {
        parts = ["log", "reads", "chat", "engine", "home", "jobs"].map(String::from).into();
    }
    for part in parts {
        let measure = async |engine: &str, database: &str| match part.as_str() {
            "log" => log::measure(engine, database).await,
            "reads" => reads::measure(engine, database).await,
            "chat" => chat::measure(engine, database).await,
            "engine" => engine::measure(engine, database).await,
            "home" => home::measure(engine, database).await,
            "jobs" => jobs::measure(engine, database).await,
            other => bail!("{other} is none of log, reads, chat, engine, home and jobs"),
        };
        let folder = tempfile::tempdir()?;
        measure("SQLite", &format!("sqlite:{}/studio.db", folder.path().display())).await?;
        schema::with_schema(async |url| measure("Postgres", url).await).await?;
    }
    Ok(())
}
