//! 500 replies at once from a stand-in for a fast model, while commands are timed.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use async_stream::stream;
use axum::response::sse::{Event, Sse};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures::future::try_join_all;
use reqwest::Method;
use serde_json::json;
use tokio::net::TcpListener;

use crate::server::{Server, spread};
use crate::wire::Connection;

const RUNS: usize = 500;
const TOKENS: usize = 1000;
const PAUSE: Duration = Duration::from_millis(20);

pub async fn measure(engine: &str, database: &str) -> Result<()> {
    let (server, streaming) = (Server::on(engine, database, async |_| Ok(())).await?, Arc::new(AtomicUsize::new(0)));
    let backend = json!({ "id": "fast", "url": serve_model(streaming.clone()).await?, "maxRuns": RUNS });
    server.call(Method::POST, "backends", backend).await?;
    let chat = async |_| {
        let key =
            server.call(Method::POST, "sessions", json!({ "backendOverride": "fast" })).await?["sessionKey"].take();
        let message = json!({ "sessionKey": key, "message": "Count.", "wait": true });
        anyhow::Ok(server.call(Method::POST, "sessions/send", message).await?["runId"].take())
    };
    let (mut delays, mut most) = (Vec::new(), 0);
    let commands = async {
        let mut connection = Connection::open(&server.url).await?;
        loop {
            let began = Instant::now();
            connection.add_card().await?;
            delays.push(began.elapsed());
            most = most.max(streaming.load(Ordering::Relaxed));
            tokio::time::sleep(PAUSE).await;
        }
    };
    let began = Instant::now();
    let runs = tokio::select! { runs = try_join_all((0..RUNS).map(chat)) => runs, failed = commands => failed }?;
    let (time, whole) = (began.elapsed(), (0..TOKENS).map(token).collect::<String>());
    for id in runs {
        let run = server.call(Method::GET, &format!("runs/{}", id.as_str().unwrap_or_default()), json!({})).await?;
        ensure!(run["run"]["output"] == whole, "run {id} has lost a token");
    }
    println!("{engine}, {most} runs at once, whole in {time:.1?}; commands meanwhile: {}", spread(delays));
    server.print_memory("500 runs");
    Ok(())
}

fn token(number: usize) -> String {
    format!(" {number}")
}

async fn serve_model(streaming: Arc<AtomicUsize>) -> Result<String> {
    let complete = async move || {
        Sse::new(stream! {
            streaming.fetch_add(1, Ordering::Relaxed);
            let mut ticks = tokio::time::interval(PAUSE);
            for number in 0..TOKENS {
                ticks.tick().await;
                let chunk = format!(r#"{{"choices":[{{"index":0,"delta":{{"content":"{}"}}}}]}}"#, token(number));
                yield Ok::<_, Infallible>(Event::default().data(chunk));
            }
            streaming.fetch_sub(1, Ordering::Relaxed);
            yield Ok(Event::default().data(r#"{"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}"#));
            yield Ok(Event::default().data("[DONE]"));
        })
    };
    let routes = Router::new()
        .route("/v1/models", get(async || Json(json!({ "data": [{ "id": "fast" }] }))))
        .route("/v1/chat/completions", post(complete));
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(url)
}
