//! Durable commands over HTTP, beside a bare loop that commits one row at a time.

use std::time::{Duration, Instant};

use anyhow::Result;
use futures::future::try_join_all;
use reqwest::Method;
use serde_json::json;

use crate::server::Server;
use crate::wire::Connection;

const CONNECTIONS: usize = 64;
const CARDS: usize = 64_000;

pub async fn measure(engine: &str, database: &str) -> Result<()> {
    let server = Server::on(engine, database, async |_| Ok(())).await?;
    server.print_memory("idle");
    if database.starts_with("sqlite") {
        println!("{engine}, the bare loop: {:.0}/s", bare_loop()?);
    }
    add_cards(&server, "cards on an empty log", CARDS).await
}

/// The time runs until the projections have the last card.
pub async fn add_cards(server: &Server, what: &str, count: usize) -> Result<()> {
    let writer = async |_| {
        let mut connection = Connection::open(&server.url).await?;
        for _ in 0..count / CONNECTIONS {
            connection.add_card().await?;
        }
        anyhow::Ok(())
    };
    let began = Instant::now();
    try_join_all((0..CONNECTIONS).map(writer)).await?;
    let acknowledged = began.elapsed();
    server.call(Method::GET, "sessions?limit=1", json!({})).await?;
    let (rate, lag) = (count as f64 / began.elapsed().as_secs_f64(), began.elapsed() - acknowledged);
    println!("{}, {what}: {rate:.0}/s, with the projections {lag:.0?} behind", server.engine);
    server.print_memory(what);
    Ok(())
}

fn bare_loop() -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let database = rusqlite::Connection::open(folder.path().join("bare.db"))?;
    database.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE rows (text TEXT)")?;
    let (mut insert, began, mut count) = (database.prepare("INSERT INTO rows VALUES (?)")?, Instant::now(), 0.0);
    while began.elapsed() < Duration::from_secs(5) {
        insert.execute(["x".repeat(400)])?;
        count += 1.0;
    }
    Ok(count / began.elapsed().as_secs_f64())
}
