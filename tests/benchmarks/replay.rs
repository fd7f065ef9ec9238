//! Studio's own share of a suite's time, and a rule's preview over many calls.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::json;
use studio_domain::chat::output::{Output, OutputCommand};
use studio_domain::chat::run::{Prompt, Run, RunCommand, RunOutcome, RunReport};
use studio_domain::chat::session::{Session, SessionCommand};
use studio_domain::{Actor, CallId, RunId, SessionKey};
use studio_store::{Change, CommandOrigin, Error, Store, new_id};

use crate::server::{Server, spread};

const CASES: usize = 100;
const TURNS: usize = 5000;
const CALLS_EACH: usize = 20;

pub async fn measure(engine: &str, database: &str) -> Result<()> {
    let server = Server::beside_gateway(engine, database).await?;
    time_suite(&server).await?;
    server.stop().await?;

    let server = Server::on(engine, database, add_calls).await?;
    for (effect, pattern) in [("deny", "git push --force"), ("deny", "test"), ("allow", "cargo test *")] {
        let (mut times, mut preview) = (Vec::new(), json!({}));
        for _ in 0..7 {
            let began = Instant::now();
            preview =
                server.call(Method::POST, "rules/preview", json!({ "effect": effect, "pattern": pattern })).await?;
            times.push(began.elapsed());
        }
        println!(
            "{engine}, {effect} `{pattern}` matches {} of {} calls: {}",
            preview["matched"],
            preview["tried"],
            spread(times)
        );
    }
    Ok(())
}

/// Each case has two model calls and a tool call.
async fn time_suite(server: &Server) -> Result<()> {
    let suite = server.call(Method::POST, "suites", json!({ "name": "Benchmark", "repeats": 1 })).await?;
    let suite = format!("suites/{}", suite["suite"]["id"].as_str().context("no suite")?);
    let message = r#"[[tool terminal {"command": "echo one"}]][[then]][[say Done]]"#;
    let turn = server.call(Method::POST, "sessions/send", json!({ "message": message, "wait": true })).await?;
    for _ in 0..CASES {
        let checks = json!([{ "kind": "contains", "text": "Done" }, { "kind": "calls", "tool": "terminal" }]);
        server
            .call(Method::POST, &format!("{suite}/cases"), json!({ "runId": turn["run"]["id"], "checks": checks }))
            .await?;
    }
    let before = server.processor_time()?;
    let started = server.call(Method::POST, &format!("{suite}/runs"), json!({})).await?;
    while server.call(Method::GET, "log?type=suite_run.completed", json!({})).await?["events"] == json!([]) {
        tokio::time::sleep(Duration::from_millis(250)).await;
    }
    let own = server.processor_time()? - before;
    let id = started["suiteRunId"].as_str().context("no run")?;
    let run = server.call(Method::GET, &format!("suite-runs/{id}"), json!({})).await?["run"].take();
    ensure!(run["tally"]["passed"] == CASES, "not every case passed: {run}");
    let whole = Duration::from_millis(
        run["endedAt"].as_u64().zip(run["startedAt"].as_u64()).map_or(0, |(end, start)| end - start),
    );
    let share = own.as_secs_f64() / whole.as_secs_f64() * 100.0;
    println!(
        "{}, a suite of {CASES} cases: {whole:.1?}, in which Studio used a core for {own:.1?}, or {share:.1}%",
        server.engine
    );
    Ok(())
}

/// No two commands are the same.
async fn add_calls(store: &Store) -> Result<()> {
    for turn in 0..TURNS {
        let add_turn = |mut change: Change| async move {
            let (key, id) = (SessionKey::new(new_id()), RunId::new(new_id()));
            let mut session = change.create(Session::stream(&key));
            change
                .decide(&mut session, SessionCommand::Create { title: None, model: None, alias: None, backend: None })
                .await?;
            let (mut run, mut output) =
                (change.create(Run::stream(&id, &key)), change.create(Output::stream(&id, &key)));
            let report = |report| RunCommand::Report { claim_number: 0, report };
            change
                .decide(
                    &mut run,
                    RunCommand::Import {
                        prompt: Prompt { text: "Go".into(), ..Prompt::default() },
                        backend: "gateway".into(),
                    },
                )
                .await?;
            change.decide(&mut run, report(RunReport::Gated { folder: "/srv/projects/garden".into() })).await?;
            for call in 0..CALLS_EACH {
                let (name, arguments) = match call % 4 {
                    0 => ("read_file", json!({ "path": format!("src/module_{turn}/part_{call}.rs") })),
                    1 => ("terminal", json!({ "command": format!("cargo test --package part_{turn} case_{call}") })),
                    2 => (
                        "terminal",
                        json!({ "command": format!("grep -rn \"name_{turn}\" src | head -{call} && git status --short") }),
                    ),
                    _ => (
                        "patch",
                        json!({ "path": format!("src/part_{turn}.rs"), "old_string": "let old = 1;\n".repeat(8), "new_string": format!("let new = {call};\n").repeat(8) }),
                    ),
                };
                let call_id = CallId::new(call.to_string());
                change
                    .decide(&mut output, OutputCommand::StartTool { message: 1, call_id, name: name.into(), arguments })
                    .await?;
            }
            change.decide(&mut run, report(RunReport::Ended { outcome: RunOutcome::Completed, spend: None })).await?;
            Ok::<_, Error>(change)
        };
        store.commit(&CommandOrigin::new(Actor::user()), add_turn).await?;
    }
    Ok(())
}
