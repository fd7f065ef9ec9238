//! A bad network between Studio and a real server.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

#[derive(Debug, Clone, Copy)]
pub enum Fault {
    /// The request never arrives.
    LoseRequest,
    /// The request arrives, and the connection breaks before its reply.
    LoseReply,
    /// The request arrives, and its reply never comes.
    HoldReply,
    /// The connection breaks once the reply has carried this text.
    CutAfter(&'static str),
    /// One text in the reply becomes another of the same length.
    Replace(&'static str, &'static str),
    /// The reply comes a byte at a time.
    Dribble,
}

/// The pattern, its fault, and how many requests it has hit.
type Rule = Arc<Mutex<Option<(&'static str, Fault, usize)>>>;

pub struct Proxy {
    pub url: String,
    rule: Rule,
    _task: JoinSet<()>,
}

impl Proxy {
    pub async fn before(server_url: &str) -> Self {
        let server = url::Url::parse(server_url).unwrap().authority().to_owned();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (url, rule, mut task) =
            (format!("http://{}", listener.local_addr().unwrap()), Rule::default(), JoinSet::new());
        let rules = rule.clone();
        task.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, server.clone(), rules.clone()));
            }
        });
        Self { url, rule, _task: task }
    }

    /// From now on, for each request whose first line has `pattern` in it.
    pub fn inject(&self, pattern: &'static str, fault: Fault) {
        *self.rule.lock() = Some((pattern, fault, 0));
    }

    pub fn faults(&self) -> usize {
        self.rule.lock().map_or(0, |(.., hits)| hits)
    }

    pub fn heal(&self) {
        *self.rule.lock() = None;
    }
}

/// Only the first request of a connection is examined, so the server is told to close it after that one.
async fn relay(mut client: TcpStream, server: String, rule: Rule) -> std::io::Result<()> {
    let mut buffer = vec![0; 8192];
    let length = client.read(&mut buffer).await?;
    let line = String::from_utf8_lossy(&buffer[..length]).lines().next().unwrap_or_default().to_owned();
    let fault = rule.lock().as_mut().filter(|(pattern, ..)| line.contains(pattern)).map(|(_, fault, hits)| {
        *hits += 1;
        *fault
    });
    if matches!(fault, Some(Fault::LoseRequest)) {
        return Ok(());
    }
    client.set_nodelay(true)?;
    let mut server = TcpStream::connect(server).await?;
    let (first_line, rest) = buffer[..length].split_at(line.len());
    server.write_all(&[first_line, b"\r\nConnection: close", rest].concat()).await?;

    let ((mut requests, mut to_client), (mut replies, mut to_server)) = (client.split(), server.split());
    let reply = async {
        loop {
            let length = replies.read(&mut buffer).await?;
            let chunk = &buffer[..length];
            match fault {
                Some(Fault::HoldReply) => std::future::pending().await,
                Some(Fault::LoseReply) => return Ok(()),
                _ if chunk.is_empty() => return Ok(()),
                Some(Fault::Dribble) => {
                    for byte in chunk {
                        to_client.write_u8(*byte).await?;
                        tokio::time::sleep(std::time::Duration::from_micros(1)).await;
                    }
                }
                Some(Fault::CutAfter(marker)) => {
                    match chunk.windows(marker.len()).position(|at| at == marker.as_bytes()) {
                        Some(at) => return to_client.write_all(&chunk[..at + marker.len()]).await,
                        None => to_client.write_all(chunk).await?,
                    }
                }
                Some(Fault::Replace(old, new)) => {
                    to_client.write_all(String::from_utf8_lossy(chunk).replace(old, new).as_bytes()).await?
                }
                _ => to_client.write_all(chunk).await?,
            }
        }
    };
    tokio::select! {
        replied = reply => replied,
        closed = tokio::io::copy(&mut requests, &mut to_server) => closed.map(drop),
    }
}
