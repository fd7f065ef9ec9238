//! The real binary on a log that was generated, and timed requests to it.

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::Value;
use studio_projections::Projections;
use studio_store::{Location, Store};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::schema;

const SAMPLES: i64 = 40;

pub struct Server {
    engine: String,
    url: String,
    head: i64,
    client: reqwest::Client,
    process: Child,
}

impl Server {
    pub async fn on(engine: &str, database: &str, generate: impl AsyncFnOnce(&Store) -> Result<()>) -> Result<Self> {
        Self::at_home(engine, database, Path::new("/nonexistent"), generate).await
    }

    pub async fn at_home(
        engine: &str,
        database: &str,
        home: &Path,
        generate: impl AsyncFnOnce(&Store) -> Result<()>,
    ) -> Result<Self> {
        let store = Store::open(&Location::parse(database)?).await?;
        generate(&store).await?;
        let (head, began) = (store.head().await?, Instant::now());
        Projections::start(&store, &[]).await?.reach(head).await?;
        println!("{engine}, projecting {head} events: {:.0} events/s", head.0 as f64 / began.elapsed().as_secs_f64());
        drop(store);
        if database.starts_with("postgres") && head.0 > 0 {
            // A log that grew over months would have been analysed long ago.
            schema::execute(database, &format!("VACUUM ANALYZE events, {}", Projections::names().join(", "))).await?;
            schema::execute(database, "CHECKPOINT").await?;
        }
        // The projector lets go of the database when its task is next run.
        tokio::time::sleep(Duration::from_secs(1)).await;

        let settings = [("DATABASE_URL", database), ("PORT", "0"), ("RUST_LOG", "error")];
        let mut command = Command::new(env!("CARGO_BIN_EXE_hermes-studio"));
        // With the model in place of the gateway, no session is mirrored meanwhile.
        command.env_clear().envs(settings).env("HERMES_HOME", home).env("HERMES_API_URL", model_url()?);
        let mut process = command.stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
        let greeting = BufReader::new(process.stdout.take().context("no output")?).lines().next_line().await?;
        let url = greeting.as_deref().and_then(|line| line.rsplit(' ').next()).context("the server did not start")?;
        let client = reqwest::Client::builder().no_proxy().build()?;
        Ok(Self { engine: engine.into(), url: url.into(), head: head.0, client, process })
    }

    /// `AT` in the read stands for positions that are spread over the log.
    pub async fn time(&self, what: &str, read: &str) -> Result<()> {
        let mut times = Vec::new();
        for sample in 1..=SAMPLES {
            times.push(self.fetch(&read.replace("AT", &(self.head * sample / SAMPLES).to_string())).await?);
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        times.sort_unstable();
        println!(
            "{}, {what}: median {:.1?}, slowest {:.1?}",
            self.engine,
            times[times.len() / 2],
            times[times.len() - 1]
        );
        Ok(())
    }

    /// The same, while another read is repeated without a pause.
    pub async fn time_beside(&self, what: &str, read: &str, other: &str) -> Result<()> {
        let repeated = async {
            loop {
                self.fetch(other).await?;
            }
        };
        tokio::select! { failed = repeated => failed, timed = self.time(what, read) => timed }
    }

    pub async fn call(&self, method: Method, path: &str, body: Value) -> Result<Value> {
        let request = self.client.request(method, format!("{}/api/{path}", self.url)).json(&body);
        Ok(request.send().await?.error_for_status()?.json().await?)
    }

    async fn fetch(&self, read: &str) -> Result<Duration> {
        let began = Instant::now();
        self.client.get(format!("{}/api/{read}", self.url)).send().await?.error_for_status()?.bytes().await?;
        Ok(began.elapsed())
    }

    pub async fn browse(&self, script: &str) -> Result<()> {
        let script = format!("{}/../tests/browser/{script}", env!("CARGO_MANIFEST_DIR"));
        ensure!(
            Command::new("node").args([&script, &self.engine, &self.url]).status().await?.success(),
            "{script} failed"
        );
        Ok(())
    }

    /// On Linux, which counts it in hundredths of a second.
    pub fn processor_time(&self) -> Result<Duration> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.process.id().context("it has ended")?))?;
        let ticks = stat.split(' ').skip(13).take(2).map(str::parse::<u64>).sum::<Result<u64, _>>()?;
        Ok(Duration::from_millis(ticks * 10))
    }

    /// On Linux.
    pub fn print_memory(&self) {
        let status = self.process.id().and_then(|id| std::fs::read_to_string(format!("/proc/{id}/status")).ok());
        if let Some(peak) = status.iter().flat_map(|status| status.lines()).find_map(|line| line.strip_prefix("VmHWM:"))
        {
            println!("{}, the server's peak memory: {}", self.engine, peak.trim());
        }
    }
}

fn model_url() -> Result<String> {
    let env = std::fs::read_to_string(format!("{}/env", std::env::var("TEST_RIG_DIR")?))?;
    Ok(env.lines().find_map(|line| line.strip_prefix("MODEL_URL=")).context("the rig has no model")?.to_owned())
}
