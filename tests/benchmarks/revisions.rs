//! The disk that a one-line change to a large memory file takes.

use anyhow::Result;
use reqwest::Method;
use serde_json::json;

use crate::server::Server;

/// Enough for the file to be stored whole a few times on the way.
const CHANGES: usize = 600;

pub async fn measure(engine: &str, database: &str) -> Result<()> {
    let home = tempfile::tempdir()?;
    let server = Server::start(engine, database, home.path(), 0).await?;
    let line = || format!("- {:032x} {:032x}\n", rand::random::<u128>(), rand::random::<u128>());
    let mut lines: Vec<_> = std::iter::repeat_with(line).take(200_000 / line().len()).collect();
    let write = async |lines: &[String]| {
        server.call(Method::POST, "memory/write", json!({ "path": "MEMORY.md", "content": lines.concat() })).await
    };
    let bytes = async || {
        server.fetch("api/revisions").await?;
        let disk = server.call(Method::GET, "disk", json!({})).await?;
        let in_use = disk["parts"].as_array().into_iter().flatten().filter(|part| part["part"] != "spare");
        anyhow::Ok(in_use.filter_map(|part| part["bytes"].as_i64()).sum::<i64>())
    };
    write(&lines).await?;
    let before = bytes().await?;
    for change in 0..CHANGES {
        let at = change * 37 % lines.len();
        lines[at] = line();
        write(&lines).await?;
    }
    let each = (bytes().await? - before) / CHANGES as i64;
    println!("{engine}, a one-line change to a memory file of 200 kB: {each} bytes of log and projections");
    server.stop().await
}
