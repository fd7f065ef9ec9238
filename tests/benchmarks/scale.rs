//! What grows with the log: rebuilding, verifying, moving, starting, and the disk.

use std::fs::File;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::json;
use studio_store::{Location, Store};

use crate::generate::generate;
use crate::server::{Server, memory, program, spread};
use crate::{commands, reads, schema};

pub async fn measure(engine: &str, database: &str, events: i64) -> Result<()> {
    let store = Store::open(&Location::parse(database)?, studio_store::SecretKey::Given(String::new()), None).await?;
    generate(&store, events).await?;
    let head = store.head().await?.0;
    drop(store);
    schema::settle(database).await?;

    let run = async |task: &str, paths: &[&Path], database: &str, input: Stdio, output: Stdio| {
        let began = Instant::now();
        let mut child = program(database).arg(task).args(paths).stdin(input).stdout(output).spawn()?;
        let mut peak = 0;
        while child.try_wait()?.is_none() {
            peak = memory(&child, "VmHWM").unwrap_or(peak);
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        ensure!(child.wait().await?.success(), "{task} has failed");
        let time = began.elapsed();
        println!("{engine}, {task} of {head} events: {time:.1?}, {:.0}/s, {peak} MB", head as f64 / time.as_secs_f64());
        Ok(())
    };
    let export = tempfile::NamedTempFile::new()?;
    run("rebuild", &[], database, Stdio::null(), Stdio::null()).await?;
    schema::settle(database).await?;
    run("verify", &[], database, Stdio::null(), Stdio::null()).await?;
    run("export", &[], database, Stdio::null(), export.reopen()?.into()).await?;
    let import = async |empty: &str| {
        run("import", &["-".as_ref()], empty, File::open(export.path())?.into(), Stdio::null()).await
    };
    schema::with_database(engine, import).await?;

    let folder = tempfile::tempdir()?;
    let backup = folder.path().join("log.backup");
    run("backup", &[&backup], database, Stdio::null(), Stdio::null()).await?;
    println!("{engine}, the backup takes {} MB", backup.metadata()?.len() / 1_000_000);
    let restore = async |empty: &str| run("restore", &[&backup], empty, Stdio::null(), Stdio::null()).await;
    schema::with_database(engine, restore).await?;

    let mut starts = Vec::new();
    for _ in 0..9 {
        let began = Instant::now();
        let server = Server::start(engine, database, "/nonexistent".as_ref(), head).await?;
        server.fetch("").await?;
        server.fetch("api/sessions").await?;
        starts.push(began.elapsed());
        server.stop().await?;
    }
    println!("{engine}, from the start until the page and its sessions are served: {}", spread(starts));

    let server = Server::start(engine, database, "/nonexistent".as_ref(), head).await?;
    let count = json!({ "sql": "SELECT count(*) FROM analytics_runs" });
    let replies =
        server.call(Method::POST, "analytics/sql", count).await?["rows"][0][0].as_i64().context("no count")?;
    let (log, views) = schema::bytes(database).await?;
    println!(
        "{engine}, disk: {} bytes of log for an event; for a reply, {} events, {} bytes of log and {} of projections",
        log / head,
        head / replies,
        log / replies,
        views / replies
    );
    tokio::time::sleep(Duration::from_secs(3)).await;
    server.print_memory("idle");
    reads::measure(&server).await?;
    server.print_memory("reads");
    if events >= 1_000_000 {
        commands::add_cards(&server, "cards up to 100,000", 90_000).await?;
        commands::add_cards(&server, "cards beyond 100,000", 64_000).await?;
    }
    Ok(())
}
