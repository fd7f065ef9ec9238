//! What the engine adds to a workflow whose steps form a chain, with a model that answers at once.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::{Value, json};

use crate::server::Server;

pub async fn measure(engine: &str, database: &str) -> Result<()> {
    let server = Server::on(engine, database, async |_| Ok(())).await?;
    for size in [25, 50, 100, 200] {
        let steps = run_chain(&server, size).await?;
        let time = |step: usize, field: &str| steps[step][field].as_i64().context("a step has no time");
        let gap = |step| Ok(time(step, "startedAt")? - time(step - 1, "endedAt")?);
        let mut gaps = (1..size).map(gap).collect::<Result<Vec<_>>>()?;
        gaps.sort_unstable();
        println!(
            "{engine}, {size} steps: from one's end to the next one's start median {} ms, slowest {} ms, {} ms in all; \
             the whole workflow {} ms",
            gaps[gaps.len() / 2],
            gaps[gaps.len() - 1],
            gaps.iter().sum::<i64>(),
            time(size - 1, "endedAt")? - time(0, "startedAt")?,
        );
    }
    Ok(())
}

/// Eight members take the steps in turn.
async fn run_chain(server: &Server, size: usize) -> Result<Value> {
    let crew = server.call(Method::POST, "crews", json!({ "name": "Chain", "members": vec![json!({}); 8] })).await?;
    let path = format!("crews/{}", crew["crew"]["id"].as_str().context("no crew")?);
    let task = |number: usize| json!({ "id": number.to_string(), "prompt": "[[say Done.]]", "assigneeId": crew["crew"]["members"][number % 8]["id"] });
    let edge = |to: usize| json!({ "from": (to - 1).to_string(), "to": to.to_string() });
    let graph =
        json!({ "tasks": (0..size).map(task).collect::<Value>(), "edges": (1..size).map(edge).collect::<Value>() });
    server.call(Method::PUT, &format!("{path}/workflow"), graph).await?;
    server.call(Method::POST, &format!("{path}/dispatch"), json!({ "task": "Go", "strategy": "dag" })).await?;
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        let latest = server.call(Method::GET, "dispatches?limit=1", json!({})).await?["dispatches"][0].take();
        if latest["status"] != "running" {
            ensure!(latest["status"] == "completed", "the workflow did not complete");
            let whole = format!("dispatches/{}", latest["id"].as_str().context("no dispatch")?);
            return Ok(server.call(Method::GET, &whole, json!({})).await?["dispatch"]["steps"].take());
        }
    }
}
