//! The scheduler with 10,000 jobs.

use std::time::Duration;

use anyhow::{Context, Result};
use futures::{StreamExt, TryStreamExt};
use reqwest::Method;
use serde_json::{Value, json};

use crate::server::Server;

const JOBS: usize = 10_000;
const IDLE: Duration = Duration::from_secs(30);

pub async fn measure(engine: &str, database: &str) -> Result<()> {
    let server = Server::on(engine, database, async |_| Ok(())).await?;
    let add = async |schedule: String| {
        server.call(Method::POST, "hermes-jobs", json!({ "schedule": schedule, "prompt": "[[say Done.]]" })).await
    };
    let adding = futures::stream::iter(0..JOBS).map(|number| add(format!("every {}h", 24 + number)));
    adding.buffer_unordered(32).try_collect::<Vec<_>>().await?;
    tokio::time::sleep(Duration::from_secs(5)).await;
    let before = server.processor_time()?;
    tokio::time::sleep(IDLE).await;
    let share = (server.processor_time()? - before).as_secs_f64() / IDLE.as_secs_f64();
    println!("{engine}, idle with {JOBS} jobs: {:.2}% of a core", share * 100.0);

    for (count, spacing) in [(20, 500), (100, 0)] {
        let after = server.call(Method::GET, "log?limit=1", json!({})).await?["head"].take();
        let first = chrono::Utc::now() + chrono::TimeDelta::seconds(5);
        for number in 0..count {
            add((first + chrono::TimeDelta::milliseconds(number * spacing)).to_rfc3339()).await?;
        }
        tokio::time::sleep(Duration::from_secs(20)).await;
        let events = async |kind| server.call(Method::GET, &format!("log?after={after}&type={kind}"), json!({})).await;
        let (fired, requested) = (events("job.fired").await?, events("run.requested").await?);
        let delay = |fired: &Value| {
            let mut requests = requested["events"].as_array()?.iter();
            let request = requests.find(|request| request["correlationId"] == fired["correlationId"])?;
            let queued = chrono::DateTime::parse_from_rfc3339(request["at"].as_str()?).ok()?;
            Some(queued.timestamp_millis() - fired["payload"]["due"].as_i64()?)
        };
        let delays = (0..count as usize).map(|number| delay(&fired["events"][number]));
        let mut delays = delays.collect::<Option<Vec<_>>>().context("a job was not queued")?;
        delays.sort_unstable();
        let (median, slowest) = (delays[delays.len() / 2], delays[delays.len() - 1]);
        println!(
            "{engine}, {count} jobs due {spacing} ms apart: queued after a median of {median} ms, slowest {slowest} ms"
        );
    }
    server.time("the list of jobs", "hermes-jobs").await
}
