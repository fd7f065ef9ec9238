//! Trying an MCP server with Hermes's own client, so that what works here works in the gateway.

use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use studio_domain::problem;
use tokio::io::AsyncWriteExt;

use super::{config, secrets};
use crate::fs::root;
use crate::system::child;

const SCRIPT: &str = include_str!("../../../../plugin/src/hermes_studio_probe/list_mcp_tools.py");
/// `npx` and `uvx` download a server the first time that they run it.
const DEFAULT_SECONDS: u64 = 60;
const MAX_SECONDS: u64 = 90;
/// For Python to start, and for Hermes to disconnect.
const GRACE: Duration = Duration::from_secs(25);

#[derive(Debug, Deserialize)]
pub struct ProbedTool {
    pub name: String,
    pub description: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Probed {
    pub tools: Vec<ProbedTool>,
    pub error: Option<String>,
    /// The end of what a program that failed wrote to its standard error.
    pub log: Option<String>,
}

/// The Python that has Hermes in it: that of the program's virtualenv, the one that its first line names, or the one that
/// Hermes's installer makes in the home.
pub fn python_of(program: &Path, root_home: &Path) -> io::Result<PathBuf> {
    let program = program.canonicalize()?;
    let beside = Some(program.with_file_name("python"))
        .filter(|_| program.ancestors().nth(2).is_some_and(|venv| venv.join("pyvenv.cfg").is_file()));
    let first_line = io::BufReader::new(std::fs::File::open(&program)?.take(1024)).lines().next().and_then(Result::ok);
    let named = first_line.as_deref().and_then(|line| line.strip_prefix("#!")).filter(|path| path.contains("python"));
    [beside, named.map(|path| path.trim().into()), Some(root_home.join("hermes-agent/venv/bin/python"))]
        .into_iter()
        .flatten()
        .find(|python| python.is_file())
        .ok_or_else(|| io::Error::other(problem::hermes_python_not_found()))
}

/// A server's entry with the secrets for its masks, which are found as they would be if it were saved in this home.
pub fn unmasked_entry(home: &Path, saved_name: &str, entry: Value) -> io::Result<Value> {
    let written = json!({ "mcp_servers": { saved_name: entry } });
    Ok(secrets::unmasked(written, &config::read(home)?).map_err(root::invalid)?["mcp_servers"][saved_name].take())
}

/// A server that cannot be reached is an outcome, and not an error.
pub async fn probe(python: &Path, home: &Path, name: &str, entry: &Value) -> io::Result<Probed> {
    let seconds = entry["connect_timeout"].as_u64().unwrap_or(DEFAULT_SECONDS).clamp(1, MAX_SECONDS);
    let mut command = child::command(python);
    // `-P` keeps modules in the current folder from being imported.
    command.args(["-P", "-c", SCRIPT]).env("HERMES_HOME", home).current_dir(home).kill_on_drop(true);
    let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let run = async {
        // The entry has secrets, so it is not an argument.
        if let Some(mut input) = process.stdin.take() {
            input
                .write_all(json!({ "name": name, "config": entry, "seconds": seconds }).to_string().as_bytes())
                .await?;
        }
        process.wait_with_output().await
    };
    let failed = |why: String| Probed { error: Some(why), ..Probed::default() };
    let Ok(output) = tokio::time::timeout(Duration::from_secs(seconds) + GRACE, run).await else {
        return Ok(failed(problem::mcp_test_timed_out(seconds).to_string()));
    };
    let output = output?;
    Ok(serde_json::from_slice(&output.stdout).unwrap_or_else(|_| {
        let complaint = String::from_utf8_lossy(&output.stderr);
        let log = complaint.lines().next_back().map(|line| format!("{line:.500}"));
        Probed { log, ..failed(problem::mcp_not_connected().to_string()) }
    }))
}
