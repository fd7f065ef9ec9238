//! The real binary, started and killed.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::sync::Arc;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

use super::database::{Database, Engine};
use super::http::Request;
use super::rig::Rig;
use super::terminal::Terminal;
use super::{PATIENCE, items};

#[derive(Clone)]
pub struct Setup {
    pub database: Arc<Database>,
    variables: BTreeMap<String, String>,
    launcher: Vec<String>,
}

impl Setup {
    /// Knows nothing but the Hermes home, and must find the gateway from there. Other tests' sessions are not imported.
    pub async fn new(engine: Engine, rig: &Rig) -> Self {
        Self::on(Database::new(engine).await, rig)
    }

    pub fn on(database: Database, rig: &Rig) -> Self {
        let (folder, server) = (database.folder.path().display().to_string(), database.url.clone());
        let setup = Self { database: Arc::new(database), variables: BTreeMap::new(), launcher: Vec::new() };
        setup
            .with("STUDIO_DATA_DIR", &folder)
            .with("DATABASE_URL", if server.starts_with("sqlite:") { "" } else { &server })
            .with("STUDIO_AUTH", "none")
            .with("PORT", "0")
            .with("STUDIO_LOCAL_SERVERS", &rig.get("MODEL_URL"))
            .with("STUDIO_IMPORT_CONVERSATIONS", "off")
            .with("HERMES_HOME", &rig.get("HERMES_HOME"))
    }

    pub async fn sqlite() -> Self {
        Self::new(Engine::Sqlite, &Rig::shared()).await
    }

    pub async fn without_plugin() -> Self {
        Self::new(Engine::Sqlite, &Rig::without_plugin()).await
    }

    pub fn with(mut self, variable: &str, value: &str) -> Self {
        self.variables.insert(variable.to_owned(), value.to_owned());
        self
    }

    /// As a first run has it: closed by the token.
    pub fn closed(mut self) -> Self {
        self.variables.remove("STUDIO_AUTH");
        self
    }

    /// Talks straight to the scripted model, as to any OpenAI-compatible server.
    pub fn portable(self) -> Self {
        self.with("HERMES_API_URL", &Rig::shared().get("MODEL_URL"))
    }

    /// libfaketime shifts its clock by what this file says, such as `+3d`.
    pub fn with_clock_in(self, file: &std::path::Path) -> Self {
        let folders = std::fs::read_dir("/usr/lib").unwrap().map(|folder| folder.unwrap().path());
        let library = folders.map(|folder| folder.join("faketime/libfaketimeMT.so.1")).find(|path| path.exists());
        (self.with("LD_PRELOAD", library.expect("run scripts/install-test-tools").to_str().unwrap()))
            .with("FAKETIME_TIMESTAMP_FILE", file.to_str().unwrap())
            .with("FAKETIME_CACHE_DURATION", "1")
            .with("FAKETIME_DONT_FAKE_MONOTONIC", "1")
    }

    /// Runs a command at a terminal.
    pub fn at_terminal(&self, arguments: &[&str]) -> Terminal {
        Terminal::run(env!("CARGO_BIN_EXE_hermes-studio"), arguments, &self.variables)
    }

    /// Has another command start it.
    pub fn through(self, launcher: &[&str]) -> Self {
        Self { launcher: launcher.iter().map(ToString::to_string).collect(), ..self }
    }

    pub fn command(&self) -> Command {
        let mut words = self.launcher.iter().map(String::as_str).chain([env!("CARGO_BIN_EXE_hermes-studio")]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words).env_clear().envs(&self.variables).kill_on_drop(true);
        command
    }

    /// Runs a command to its end. Gives its output, or its complaint if it failed.
    pub async fn run(&self, arguments: &[&str]) -> Result<String, String> {
        self.answering(arguments, "").await
    }

    /// The same, with this as its input.
    pub async fn answering(&self, arguments: &[&str], input: &str) -> Result<String, String> {
        let typed = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&typed, input).unwrap();
        let output = self.command().args(arguments).stdin(typed.reopen().unwrap()).output();
        let output = tokio::time::timeout(PATIENCE, output).await.unwrap().unwrap();
        let said = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(said(output.stdout)) } else { Err(said(output.stderr)) }
    }

    /// Starts a command that does not end, and gives its lines.
    pub fn follow(&self, arguments: &[&str]) -> (Child, Lines<BufReader<ChildStdout>>) {
        let mut process = self.command().args(arguments).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        (process, lines)
    }

    pub async fn start(&self) -> Studio {
        let mut process = self.command().stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // Through `eprintln`, the server's log is shown with a failing test and not otherwise.
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines();
        tokio::spawn(async move {
            while let Ok(Some(line)) = log.next_line().await {
                eprintln!("{line}");
            }
        });
        let greeting = BufReader::new(process.stdout.take().unwrap()).lines().next_line().await.unwrap();
        let url =
            greeting.expect("the server did not start").rsplit(' ').next().unwrap().replace("0.0.0.0", "127.0.0.1");
        Studio { process: Some(process), url, setup: self.clone(), token: None }
    }
}

pub struct Studio {
    /// `None` in someone's view of a server that another value has started.
    process: Option<Child>,
    pub url: String,
    pub setup: Setup,
    /// Every request carries it.
    pub token: Option<String>,
}

impl Studio {
    pub async fn start(engine: Engine) -> Self {
        Setup::new(engine, &Rig::shared()).await.start().await
    }

    /// SIGKILL.
    pub async fn kill(&mut self) {
        self.process.as_mut().unwrap().kill().await.unwrap();
    }

    pub async fn crash_and_restart(&mut self) {
        self.kill().await;
        *self = Self { token: self.token.take(), ..self.setup.start().await };
    }

    pub fn signal(&self, name: &str) {
        crate::support::signal(name, &self.pid().to_string());
    }

    /// SIGTERM, after which it must end cleanly.
    pub async fn stop(&mut self) {
        self.signal("TERM");
        self.end().await;
    }

    pub async fn end(&mut self) {
        assert!(self.process.as_mut().unwrap().wait().await.unwrap().success());
    }

    pub fn request(&self, method: &str, path: &str) -> Request {
        let request = Request::new(method, &format!("{}{path}", self.url));
        match &self.token {
            Some(token) => request.header("authorization", &format!("Bearer {token}")),
            None => request,
        }
    }

    /// The same server, as someone with this token or with none reaches it.
    pub fn with_token(&self, token: Option<&str>) -> Self {
        Self { process: None, url: self.url.clone(), setup: self.setup.clone(), token: token.map(str::to_owned) }
    }

    pub fn patch(&self, path: &str, body: Value) -> Request {
        self.request("PATCH", path).json(&body)
    }

    pub fn put(&self, path: &str, body: Value) -> Request {
        self.request("PUT", path).json(&body)
    }

    pub fn pid(&self) -> u32 {
        self.process.as_ref().unwrap().id().unwrap()
    }

    pub fn post(&self, path: &str, body: Value) -> Request {
        self.request("POST", path).json(&body)
    }

    /// The body of a GET that must succeed.
    pub async fn get(&self, path: &str) -> Value {
        self.request("GET", path).await.ok()
    }

    pub async fn head(&self) -> u64 {
        self.get("/api/log?limit=1").await["head"].as_u64().unwrap()
    }

    /// All events that match a query such as `type=run.started`.
    pub async fn events(&self, filter: &str) -> Vec<Value> {
        let mut events: Vec<Value> = Vec::new();
        loop {
            let after = events.last().map_or(0, |event| event["position"].as_u64().unwrap());
            match items(&self.get(&format!("/api/log?limit=1000&after={after}&{filter}")).await["events"]) {
                [] => return events,
                page => events.extend_from_slice(page),
            }
        }
    }
}
