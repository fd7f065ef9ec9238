//! What the gate and the sandbox add to a call, and how a turn's record grows.

use std::time::Duration;

use anyhow::{Result, ensure};
use reqwest::Method;
use serde_json::{Value, json};

use crate::server::{Server, program, rig_variable};

const WITH_PLUGIN: &str = "TEST_RIG_DIR";
const WITHOUT_PLUGIN: &str = "TEST_PLAIN_RIG_DIR";
const CALLS: usize = 50;
/// The turns that are compared take turns, so that a drift in the machine's speed reaches both.
const REPEATS: usize = 12;

pub async fn measure(engine: &str, database: &str) -> Result<()> {
    let server = Server::on(engine, database, async |_| Ok(())).await?;
    add_gateways(&server).await?;
    let turn = |backend, mode| json!({ "backendOverride": backend, "mode": mode });

    let todo =
        |number| format!(r#"todo {{"todos": [{{"id": "1", "content": "Step {number}", "status": "pending"}}]}}"#);
    let echo = |number| format!(r#"terminal {{"command": "echo {number}"}}"#);

    let [mut plain, mut gated, mut unconfined, mut confined] = [const { Vec::new() }; 4];
    for _ in 0..REPEATS {
        plain.extend(time_steps(&server, turn("plain", "full"), CALLS, todo).await?);
        gated.extend(time_steps(&server, turn("gated", "full"), CALLS, todo).await?);
        unconfined.extend(time_steps(&server, turn("gated", "full"), CALLS, echo).await?);
        confined.extend(time_steps(&server, turn("gated", "workspace"), CALLS, echo).await?);
    }
    let [plain, gated, unconfined, confined] = [plain, gated, unconfined, confined].map(median);
    let per_call = gated.saturating_sub(plain) / 2;
    println!(
        "{engine}, a model call and a tool call: median {plain:.1?} without the gate, {gated:.1?} with it; {per_call:.1?} more for each"
    );
    let per_command = confined.saturating_sub(unconfined);
    println!(
        "{engine}, a step with a command: median {unconfined:.1?} unconfined, {confined:.1?} in the sandbox; {per_command:.1?} more"
    );

    for calls in [10, 25, CALLS] {
        let before = export_size(database).await?;
        time_steps(&server, turn("gated", "workspace"), calls, |number| echo(calls * 1000 + number)).await?;
        println!(
            "{engine}, a turn of {calls} calls adds {} kB to an export",
            (export_size(database).await? - before) / 1000
        );
    }
    Ok(())
}

async fn add_gateways(server: &Server) -> Result<()> {
    for (id, rig) in [("gated", WITH_PLUGIN), ("plain", WITHOUT_PLUGIN)] {
        let backend = json!({ "id": id, "url": rig_variable(rig, "HERMES_API_URL")?, "token": rig_variable(rig, "HERMES_API_TOKEN")? });
        server.call(Method::POST, "backends", backend).await?;
    }
    Ok(())
}

/// Runs a turn with one tool call in each step. Returns the times between its requests, as the model saw them.
pub async fn time_steps(
    server: &Server,
    mut turn: Value,
    calls: usize,
    call: impl Fn(usize) -> String,
) -> Result<Vec<Duration>> {
    let log = rig_variable(if turn["backendOverride"] == "plain" { WITHOUT_PLUGIN } else { WITH_PLUGIN }, "MODEL_LOG")?;
    std::fs::write(&log, "")?;
    let message: String =
        (0..calls).map(|number| format!("[[tool {}]][[then]]", call(number))).chain(["[[say Done]]".into()]).collect();
    (turn["message"], turn["wait"]) = (json!(message), json!(true));
    let run = server.call(Method::POST, "sessions/send", turn).await?["run"].take();
    ensure!(run["output"] == "Done", "the turn did not finish: {run}");
    let requests =
        std::fs::read_to_string(log)?.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
    let times: Vec<_> = requests.iter().filter_map(|request| request["time"].as_f64()).collect();
    Ok(times.windows(2).map(|pair| Duration::from_secs_f64(pair[1] - pair[0])).collect())
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}

pub async fn export_size(database: &str) -> Result<usize> {
    let export = program(database).arg("export").output().await?;
    ensure!(export.status.success(), "{}", String::from_utf8_lossy(&export.stderr));
    Ok(export.stdout.len())
}
