//! Terminals, by 1.20's routes and by WebSocket.

use futures::{SinkExt, StreamExt};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Error, Message};

use crate::support::*;

#[tokio::test]
async fn a_terminal_outlives_its_stream_and_what_is_typed_is_never_recorded() {
    let (_home, setup) = Home::empty(Engine::Sqlite).await;
    let studio = setup.with("SKILLSMP_API_KEY", "studios-own").start().await;
    studio.post("/api/terminal-stream", json!({ "cwd": "/absent" })).await.refused(400, "not a folder");
    studio
        .post("/api/terminal-stream", json!({}))
        .header("x-forwarded-for", "203.0.113.9")
        .await
        .refused(401, "Unauthorized");
    let id = studio
        .post("/api/terminal-stream", json!({ "command": ["sh"], "cols": 9999 }))
        .stream()
        .await
        .next()
        .await
        .data["sessionId"]
        .take();
    let type_in = |data: &str| studio.post("/api/terminal-input", json!({ "sessionId": id, "data": data }));
    type_in("stty size; echo 你好-$TERM-$SKILLSMP_API_KEY-$((6*7))\n").await.ok();

    let (mut frames, mut shown) =
        (studio.request("GET", &format!("/api/terminal-stream?sessionId={}", text(&id))).stream().await, String::new());
    while !shown.contains("24 500\r\n你好-xterm-256color--42") {
        shown += frames.next().await.data["data"].as_str().unwrap_or_default();
    }
    studio.post("/api/terminal-resize", json!({ "sessionId": id, "cols": 100, "rows": 30 })).await.ok();
    type_in("stty size; exit 3\n").await.ok();
    let rest = frames.rest().await;
    assert!(rest.iter().filter_map(|frame| frame.data["data"].as_str()).collect::<String>().contains("30 100"));
    assert_eq!(
        (Frame::outline(&rest), &rest[rest.len() - 2].data["exitCode"]),
        (vec!["data", "exit", "close"], &json!(3))
    );
    until("it is gone", async || type_in("x").await.status == 404).await;
    studio.post("/api/terminal-close", json!({ "sessionId": id })).await.ok();
    let events = json!(studio.events("").await);
    assert!(
        each(&events, "type") == json!(["terminal.opened", "terminal.closed"]) && !events.to_string().contains("stty")
    );
}

#[tokio::test]
async fn a_flood_is_held_to_what_the_page_has_shown_and_closing_ends_a_stubborn_program() {
    let (home, studio) = Home::with_studio().await;
    let script = "trap '' HUP; echo $$ > home/pid; head -c 50000000 /dev/zero | tr '\\0' x; touch home/done; read line; echo got-$line; sleep 600";
    let id =
        studio.post("/api/terminals", json!({ "command": ["sh", "-c", script] })).await.body["terminal"]["id"].take();
    let address = format!("{}/api/terminals/{}/socket", studio.url.replace("http", "ws"), text(&id));
    let mut foreign = address.as_str().into_client_request().unwrap();
    foreign.headers_mut().insert("origin", "https://example.org".parse().unwrap());
    assert!(
        matches!(tokio_tungstenite::connect_async(foreign).await, Err(Error::Http(reply)) if reply.status() == 403)
    );

    let (mut socket, _) = tokio_tungstenite::connect_async(&address).await.unwrap();
    until("the flood is over", async || home.has("done")).await;
    socket.send(Message::binary("hello\n")).await.unwrap();
    let mut shown = Vec::new();
    while !shown.ends_with(b"got-hello\r\n") {
        if let Message::Binary(bytes) = socket.next().await.unwrap().unwrap() {
            socket.send(Message::text(json!({ "shown": bytes.len() }).to_string())).await.unwrap();
            shown.extend(bytes);
        }
    }
    assert!(shown.len() < 2 << 20, "{} bytes were kept", shown.len());

    studio.post("/api/terminal-close", json!({ "sessionId": id })).await.ok();
    assert!(!std::path::Path::new(&format!("/proc/{}", home.read("pid").trim())).exists());
    assert_eq!(
        (&studio.get("/api/terminals").await["terminals"], &studio.events("type=terminal.closed").await[0]["actor"]),
        (&json!([]), &json!("user"))
    );
}
