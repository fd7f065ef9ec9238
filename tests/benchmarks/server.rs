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

pub const SAMPLES: i64 = 40;
pub const PASSWORD: &str = "the benchmark's password";

pub struct Server {
    pub engine: String,
    pub url: String,
    pub head: i64,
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
        Self::start(engine, database, home, Self::fill(engine, database, generate).await?).await
    }

    /// Adds to the log, projects it, and gives its head.
    async fn fill(engine: &str, database: &str, generate: impl AsyncFnOnce(&Store) -> Result<()>) -> Result<i64> {
        let store =
            Store::open(&Location::parse(database)?, studio_store::SecretKey::Given(String::new()), None).await?;
        generate(&store).await?;
        let (head, began) = (store.head().await?, Instant::now());
        Projections::start(&store, &[]).await?.wait_until_reached(head).await?;
        if head.0 > 10_000 {
            println!("{engine}, projecting {head} events: {:.0}/s", head.0 as f64 / began.elapsed().as_secs_f64());
        }
        drop(store);
        if head.0 > 10_000 {
            schema::settle(database).await?;
        }
        // The projector lets go of the database when its task is next run.
        tokio::time::sleep(Duration::from_secs(1)).await;
        Ok(head.0)
    }

    pub async fn start(engine: &str, database: &str, home: &Path, head: i64) -> Result<Self> {
        let mut command = program(database);
        // With the model in place of the gateway, no session is mirrored meanwhile.
        command.env("HERMES_HOME", home).env("HERMES_API_URL", rig_variable("TEST_RIG_DIR", "MODEL_URL")?);
        Self::spawn(engine, command, head).await
    }

    /// In the rig's Hermes home, so that its gateway can work in a project.
    pub async fn beside_gateway(engine: &str, database: &str) -> Result<Self> {
        let mut command = program(database);
        command
            .env("HERMES_HOME", rig_variable("TEST_RIG_DIR", "HERMES_HOME")?)
            .env("STUDIO_IMPORT_CONVERSATIONS", "off");
        Self::spawn(engine, command, 0).await
    }

    async fn spawn(engine: &str, mut command: Command, head: i64) -> Result<Self> {
        let mut process = command.stdout(Stdio::piped()).spawn()?;
        let greeting = BufReader::new(process.stdout.take().context("no output")?).lines().next_line().await?;
        let url = greeting.as_deref().and_then(|line| line.rsplit(' ').next()).context("the server did not start")?;
        let client = reqwest::Client::builder().no_proxy().build()?;
        Ok(Self { engine: engine.into(), url: url.into(), head, client, process })
    }

    pub async fn with_password(
        engine: &str,
        database: &str,
        generate: impl AsyncFnOnce(&Store) -> Result<()>,
    ) -> Result<Self> {
        let head = Self::fill(engine, database, generate).await?;
        let mut command = program(database);
        command.env("HERMES_HOME", "/nonexistent").env("HERMES_API_URL", rig_variable("TEST_RIG_DIR", "MODEL_URL")?);
        command.env("HERMES_PASSWORD", PASSWORD);
        Self::spawn(engine, command, head).await
    }

    /// Prints `heading` above the figures that follow.
    pub async fn sign_in(&mut self, name: &str, heading: &str) -> Result<()> {
        let login = self.call(Method::POST, "auth", serde_json::json!({ "name": name, "password": PASSWORD })).await?;
        let bearer = format!("Bearer {}", login["token"].as_str().context("no token")?);
        let headers = [(reqwest::header::AUTHORIZATION, bearer.parse()?)].into_iter().collect();
        self.client = reqwest::Client::builder().no_proxy().default_headers(headers).build()?;
        println!("{}, {heading}:", self.engine);
        Ok(())
    }

    pub async fn stop(mut self) -> Result<()> {
        Ok(self.process.kill().await?)
    }

    pub async fn time(&self, what: &str, read: &str) -> Result<()> {
        self.time_samples(what, read, SAMPLES).await
    }

    /// `AT` in the read stands for positions that are spread over the log.
    pub async fn time_samples(&self, what: &str, read: &str, samples: i64) -> Result<()> {
        let mut times = Vec::new();
        for sample in 1..=samples {
            times.push(
                self.fetch(&format!("api/{}", read.replace("AT", &(self.head * sample / samples).to_string()))).await?,
            );
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        println!("{}, {what}: {}", self.engine, spread(times));
        Ok(())
    }

    /// The same, while another read is repeated without a pause.
    pub async fn time_beside(&self, what: &str, read: &str, other: &str) -> Result<()> {
        let repeated = async {
            loop {
                self.fetch(&format!("api/{other}")).await?;
            }
        };
        tokio::select! { failed = repeated => failed, timed = self.time(what, read) => timed }
    }

    pub async fn call(&self, method: Method, path: &str, body: Value) -> Result<Value> {
        let request = self.client.request(method, format!("{}/api/{path}", self.url)).json(&body);
        Ok(request.send().await?.error_for_status()?.json().await?)
    }

    pub async fn fetch(&self, path: &str) -> Result<Duration> {
        let began = Instant::now();
        self.client.get(format!("{}/{path}", self.url)).send().await?.error_for_status()?.bytes().await?;
        Ok(began.elapsed())
    }

    pub async fn browse(&self, script: &str) -> Result<()> {
        let script = format!("{}/../tests/browser/benchmarks/{script}", env!("CARGO_MANIFEST_DIR"));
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

    /// How far the resident memory rises while `work` runs, in MB.
    pub async fn rise_in_memory(&self, work: impl Future<Output = Result<()>>) -> Result<u64> {
        // This resets the peak.
        std::fs::write(format!("/proc/{}/clear_refs", self.process.id().context("it has ended")?), "5")?;
        let before = memory(&self.process, "VmRSS").unwrap_or_default();
        work.await?;
        Ok(memory(&self.process, "VmHWM").unwrap_or_default().saturating_sub(before))
    }

    pub fn print_memory(&self, when: &str) {
        let [now, peak] = ["VmRSS", "VmHWM"].map(|field| memory(&self.process, field).unwrap_or_default());
        println!("{}, memory, {when}: {now} MB, and {peak} MB at its peak", self.engine);
    }
}

pub fn program(database: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hermes-studio"));
    command.env_clear().envs([("DATABASE_URL", database), ("PORT", "0"), ("RUST_LOG", "error")]).kill_on_drop(true);
    command
        .envs([("STUDIO_AUTH", "none"), ("STUDIO_DATA_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/benchmark-data"))]);
    command
}

/// In MB, on Linux.
pub fn memory(process: &Child, field: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", process.id()?)).ok()?;
    let line = status.lines().find(|line| line.starts_with(field))?;
    Some(line.split_whitespace().nth(1)?.parse::<u64>().ok()? / 1024)
}

pub fn spread(mut times: Vec<Duration>) -> String {
    times.sort_unstable();
    let [median, p99, slowest] = [50, 99, 100].map(|share| times[((times.len() - 1) * share).div_ceil(100)]);
    format!("median {median:.1?}, p99 {p99:.1?}, slowest {slowest:.1?}")
}

/// One of the variables that a rig prints. `rig` is the variable that has the rig's folder.
pub fn rig_variable(rig: &str, name: &str) -> Result<String> {
    let env = std::fs::read_to_string(format!("{}/env", std::env::var(rig)?))?;
    let value = env.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='));
    Ok(value.with_context(|| format!("the rig has no {name}"))?.to_owned())
}
