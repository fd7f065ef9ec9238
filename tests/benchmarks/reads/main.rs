//! How quickly the real binary answers on a large log. Run it with `scripts/bench`.

mod generate;
#[path = "../schema.rs"]
mod schema;

use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use studio_projections::Projections;
use studio_store::{Location, Store};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use crate::generate::{LONG_SESSION, generate};

const SAMPLES: i64 = 40;

#[tokio::main]
async fn main() -> Result<()> {
    let events = std::env::var("EVENTS").map_or(Ok(1_000_000), |events| events.parse())?;
    let folder = tempfile::tempdir()?;
    let sqlite = format!("sqlite:{}/studio.db", folder.path().display());
    fill(&sqlite, events).await?;
    measure("SQLite", &sqlite, events).await?;

    schema::with_schema(async |url| {
        fill(url, events).await?;
        // A log that grew over months would have been analysed long ago.
        schema::execute(url, &format!("VACUUM ANALYZE events, {}", Projections::names().join(", "))).await?;
        measure("Postgres", url, events).await
    })
    .await
}

async fn fill(url: &str, events: i64) -> Result<()> {
    let store = Store::open(&Location::parse(url)?).await?;
    generate(&store, events).await?;
    Ok(Projections::start(&store, &[]).await?.reach(store.head().await?).await?)
}

async fn measure(engine: &str, database: &str, events: i64) -> Result<()> {
    let settings = [("DATABASE_URL", database), ("PORT", "0"), ("RUST_LOG", "error")];
    let mut server = Command::new(env!("CARGO_BIN_EXE_hermes-studio"));
    // With the model in place of the gateway, no session is mirrored meanwhile.
    server.env_clear().envs(settings).env("HERMES_API_URL", model_url()?).env("HERMES_HOME", "/nonexistent");
    let mut server = server.stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
    let greeting = BufReader::new(server.stdout.take().context("no output")?).lines().next_line().await?;
    let url = greeting.as_deref().and_then(|line| line.rsplit(' ').next()).context("the server did not start")?;

    let client = reqwest::Client::builder().no_proxy().build()?;
    for (what, read) in [
        ("an audit page", "audit/entries?before=AT".to_owned()),
        ("an audit page of one session", format!("audit/entries?sessionKey={LONG_SESSION}&before=AT")),
        ("an audit page in 1.20's shape", "audit".to_owned()),
        ("the same, of one session", format!("audit?sessionKey={LONG_SESSION}")),
        ("a point of the long session", format!("sessions/{LONG_SESSION}/turns?limit=30&at=AT")),
        ("the same, as history", format!("history?sessionKey={LONG_SESSION}&at=AT")),
        ("the analytics screen's data", "analytics?timezone=Asia/Kathmandu".to_owned()),
        ("the same, for 90 days", "analytics?timezone=Asia/Kathmandu&days=90".to_owned()),
        ("analytics in 1.20's shape", "state-analytics".to_owned()),
        ("the latest session", "sessions?limit=1".to_owned()),
        ("the board's cards", "tasks".to_owned()),
    ] {
        time(&client, &format!("{engine}, {what}"), &format!("{url}/api/{read}"), events).await?;
    }
    let (what, read) =
        (format!("{engine}, the latest session beside analytics"), format!("{url}/api/sessions?limit=1"));
    let analytics = async {
        loop {
            fetch(&client, &format!("{url}/api/analytics?days=90")).await?;
        }
    };
    tokio::select! {
        failed = analytics => return failed,
        timed = time(&client, &what, &read, events) => timed?,
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/browser/board.bench.js");
    let mut browser = Command::new("node");
    ensure!(browser.args([script, engine, url]).status().await?.success(), "the board did not load");
    Ok(())
}

async fn time(client: &reqwest::Client, what: &str, address: &str, events: i64) -> Result<()> {
    let mut times = Vec::new();
    for sample in 1..=SAMPLES {
        times.push(fetch(client, &address.replace("AT", &(events * sample / SAMPLES).to_string())).await?);
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    times.sort_unstable();
    println!("{what}: median {:.1?}, slowest {:.1?}", times[times.len() / 2], times[times.len() - 1]);
    Ok(())
}

async fn fetch(client: &reqwest::Client, address: &str) -> Result<Duration> {
    let began = Instant::now();
    client.get(address).send().await?.error_for_status()?.bytes().await?;
    Ok(began.elapsed())
}

fn model_url() -> Result<String> {
    let env = std::fs::read_to_string(format!("{}/env", std::env::var("TEST_RIG_DIR")?))?;
    Ok(env.lines().find_map(|line| line.strip_prefix("MODEL_URL=")).context("the rig has no model")?.to_owned())
}
