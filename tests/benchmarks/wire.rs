//! Just enough HTTP for load. The client shares two cores with the server, so it must cost little.

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

const CARD: &str =
    r#"{"title":"Write the release notes","description":"Cover the new board and the import.","tags":["docs"]}"#;

pub struct Connection {
    socket: BufReader<TcpStream>,
    line: String,
}

impl Connection {
    pub async fn open(url: &str) -> Result<Self> {
        let socket = TcpStream::connect(url.trim_start_matches("http://")).await?;
        socket.set_nodelay(true)?;
        Ok(Self { socket: BufReader::with_capacity(2048, socket), line: String::new() })
    }

    /// Adds a card, and gives its event's position.
    pub async fn add_card(&mut self) -> Result<u64> {
        self.send("POST /api/tasks", CARD, "201").await?;
        let (mut position, mut length) = (None, 0);
        while let Some((name, value)) = self.read_line().await?.split_once(": ") {
            match name {
                "x-position" => position = Some(value.parse()?),
                "content-length" => length = value.parse()?,
                _ => {}
            }
        }
        self.socket.read_exact(&mut vec![0; length]).await?;
        position.context("the reply has no position")
    }

    pub async fn subscribe(&mut self) -> Result<()> {
        self.send("GET /api/log/stream", "", "200").await
    }

    /// The position of a subscriber's next event.
    pub async fn next_event(&mut self) -> Result<u64> {
        loop {
            if let Some(id) = self.read_line().await?.strip_prefix("id: ") {
                return Ok(id.parse()?);
            }
        }
    }

    async fn send(&mut self, request: &str, body: &str, status: &str) -> Result<()> {
        let headers = format!("host: localhost\r\ncontent-type: application/json\r\ncontent-length: {}", body.len());
        self.socket.write_all(format!("{request} HTTP/1.1\r\n{headers}\r\n\r\n{body}").as_bytes()).await?;
        let line = self.read_line().await?;
        ensure!(line.contains(status), "{request}: {line}");
        Ok(())
    }

    async fn read_line(&mut self) -> Result<&str> {
        self.line.clear();
        ensure!(self.socket.read_line(&mut self.line).await? > 0, "the server has hung up");
        Ok(self.line.trim_end())
    }
}
