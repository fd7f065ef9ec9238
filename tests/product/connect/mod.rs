//! Other programs as Studio's clients: the command line, OpenAI's package and the MCP SDK.

mod ask;
mod lists;
mod mcp;
mod openai;

use crate::support::*;

/// Runs a script of `clients/`, which has the official packages, and gives the JSON that it prints.
async fn python(script: &str, input: Value) -> Value {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
    let mut command = tokio::process::Command::new(format!("{root}/target/python/bin/python"));
    command.arg(format!("{root}/tests/product/connect/clients/{script}.py")).arg(input.to_string());
    let output = tokio::time::timeout(PATIENCE, command.env_clear().kill_on_drop(true).output()).await.unwrap();
    let output = output.expect("target/python is missing; scripts/test makes it");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The turn of the request with this number, from 0, once it has been made.
async fn requested(studio: &Studio, number: usize) -> Sent {
    let event =
        eventually("a turn is requested", async || studio.events("type=run.requested").await.get(number).cloned())
            .await;
    Sent { session: text(&event["sessionKey"]).into(), run: text(&event["stream"]).replace("run/", "") }
}
