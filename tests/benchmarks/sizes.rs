//! What the largest replies, messages, attachments and erasures cost in memory, and how long other requests wait meanwhile.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};

use crate::server::Server;

pub async fn measure(engine: &str, database: &str) -> Result<()> {
    let server = Server::on(engine, database, async |_| Ok(())).await?;
    server.call(Method::POST, "backends", json!({ "id": "sized", "url": serve_model().await? })).await?;
    server.stop().await?;

    let attachment = |bytes: &[u8]| json!({ "name": "data.bin", "content": BASE64_STANDARD.encode(bytes) });
    let chinese: String = (0..1_000_000_u64).filter_map(|n| char::from_u32(0x4e00 + (n * n % 20_011) as u32)).collect();
    let noise: Vec<u8> = (0..50_000_000_u64).map(|n| (n.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8).collect();
    for (what, message, status) in [
        ("a 3.9 MB reply in one chunk", json!({ "message": "reply 3900000" }), "completed"),
        ("a 50 MB reply in one chunk", json!({ "message": "reply 50000000" }), "failed"),
        ("a message of 1,000,000 Chinese characters (3 MB)", json!({ "message": chinese }), "completed"),
        ("a 50 MB attachment", json!({ "message": "Here.", "attachments": [attachment(&noise)] }), "completed"),
    ] {
        let server = warmed_up(engine, database).await?;
        report(&server, what, async {
            ensure!(chat(&server, message).await?["run"]["status"] == status, "{what} has not {status}");
            Ok(())
        })
        .await?;
        server.stop().await?;
    }

    let server = warmed_up(engine, database).await?;
    let mut stalled = Vec::new();
    let stall = async {
        for _ in 0..50 {
            let mut reader = TcpStream::connect(&server.url["http://".len()..]).await?;
            reader.write_all(b"GET /api/log/stream?after=0 HTTP/1.1\r\nHost: localhost\r\n\r\n").await?;
            stalled.push(reader);
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Ok(())
    };
    report(&server, "50 stream readers that stall in that log", stall).await?;
    drop(stalled);

    let key = chat(&server, json!({ "message": "Files follow." })).await?["sessionKey"].take();
    for turn in 0..100 {
        let files: Vec<_> = (0..20).map(|file| attachment(format!("\0{turn} {file}").as_bytes())).collect();
        chat(&server, json!({ "sessionKey": key, "message": "More.", "attachments": files })).await?;
    }
    let erase = format!("sessions/{}/erase", key.as_str().unwrap_or_default());
    let erasing = async { server.call(Method::POST, &erase, json!({})).await.map(drop) };
    report(&server, "erasing a session with 2,000 attachments", erasing).await
}

/// A new process, whose allocator has nothing left over from the last case.
async fn warmed_up(engine: &str, database: &str) -> Result<Server> {
    let server = Server::start(engine, database, "/nonexistent".as_ref(), 0).await?;
    chat(&server, json!({ "message": "reply 1000" })).await?;
    tokio::time::timeout(Duration::from_secs(2), others(&server, &mut Duration::default())).await.ok();
    Ok(server)
}

async fn chat(server: &Server, mut message: Value) -> Result<Value> {
    (message["backendOverride"], message["wait"]) = (json!("sized"), json!(true));
    server.call(Method::POST, "sessions/send", message).await
}

/// Writes and reads without end, and notes the longest wait.
async fn others(server: &Server, slowest: &mut Duration) -> Result<()> {
    loop {
        let began = Instant::now();
        server.call(Method::POST, "tasks", json!({ "title": "Meanwhile" })).await?;
        *slowest = began.elapsed().max(server.fetch("api/sessions?limit=1").await?).max(*slowest);
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

async fn report(server: &Server, what: &str, work: impl Future<Output = Result<()>>) -> Result<()> {
    let mut slowest = Duration::ZERO;
    let beside_others = async {
        tokio::select! { done = work => done, failed = others(server, &mut slowest) => failed }
    };
    let rise = server.rise_in_memory(beside_others).await?;
    println!("{}, {what}: {rise} MB more memory; the slowest other request took {slowest:.0?}", server.engine);
    Ok(())
}

/// It answers `reply N` with N bytes.
async fn serve_model() -> Result<String> {
    let complete = async |Json(request): Json<Value>| {
        let asked =
            request["messages"].as_array().and_then(|all| all.last()?["content"].as_str()?.strip_prefix("reply "));
        let words = (0..).flat_map(|n: u64| format!("word{} ", n * n % 100_003).into_bytes()).map(char::from);
        let text: String = words.take(asked.and_then(|bytes| bytes.parse().ok()).unwrap_or(5)).collect();
        let chunk = json!({ "choices": [{ "delta": { "content": text }, "finish_reason": "stop" }] });
        ([("content-type", "text/event-stream")], format!("data: {chunk}\n\ndata: [DONE]\n\n"))
    };
    let routes = Router::new()
        .route("/v1/models", get(async || Json(json!({ "data": [{ "id": "sized" }] }))))
        .route("/v1/chat/completions", post(complete).layer(axum::extract::DefaultBodyLimit::disable()));
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    // On a thread of its own, so that making a long text does not delay the requests that are timed.
    let (listener, runtime) = (listener.into_std()?, tokio::runtime::Runtime::new()?);
    std::thread::spawn(move || runtime.block_on(async { axum::serve(TcpListener::from_std(listener)?, routes).await }));
    Ok(url)
}
