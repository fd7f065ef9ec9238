//! The figures in docs/performance.md. Run them with `scripts/bench`.

mod append;
mod chat;
mod checkpoints;
mod commands;
mod engine;
mod gate;
mod generate;
mod home;
mod jobs;
mod people;
mod reads;
mod replay;
mod revisions;
mod runs;
mod scale;
mod schema;
mod server;
mod sizes;
mod streams;
mod wire;

use anyhow::{Result, bail};

const PARTS: [&str; 16] = [
    "append",
    "commands",
    "streams",
    "runs",
    "sizes",
    "small",
    "large",
    "chat",
    "engine",
    "home",
    "jobs",
    "gate",
    "checkpoints",
    "people",
    "replay",
    "revisions",
];

#[tokio::main]
async fn main() -> Result<()> {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let (engines, parts): (Vec<_>, Vec<_>) =
        words.iter().map(String::as_str).partition(|word| ["SQLite", "Postgres"].contains(word));
    for part in if parts.is_empty() { PARTS.into() } else { parts } {
        for engine in if engines.is_empty() { &["SQLite", "Postgres"] } else { &engines[..] } {
            let measure = async |database: &str| match part {
                "append" => append::measure(engine, database).await,
                "commands" => commands::measure(engine, database).await,
                "streams" => streams::measure(engine, database).await,
                "runs" => runs::measure(engine, database).await,
                "sizes" => sizes::measure(engine, database).await,
                "small" => scale::measure(engine, database, 100_000).await,
                "large" => scale::measure(engine, database, 1_000_000).await,
                "chat" => chat::measure(engine, database).await,
                "engine" => engine::measure(engine, database).await,
                "home" => home::measure(engine, database).await,
                "gate" => gate::measure(engine, database).await,
                "checkpoints" => checkpoints::measure(engine, database).await,
                "jobs" => jobs::measure(engine, database).await,
                "people" => people::measure(engine, database).await,
                "replay" => replay::measure(engine, database).await,
                "revisions" => revisions::measure(engine, database).await,
                other => bail!("{other} is none of {}", PARTS.join(", ")),
            };
            schema::with_database(engine, measure).await?;
        }
    }
    Ok(())
}
