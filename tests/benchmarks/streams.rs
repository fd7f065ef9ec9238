//! From sending a command until each subscriber has its event.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::task::JoinSet;

use crate::server::{Server, spread};
use crate::wire::Connection;

pub async fn measure(engine: &str, database: &str) -> Result<()> {
    let maximum = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum })?;
    for (count, commands, pause) in [(1000, 200, 50), (10_000, 20, 500)] {
        let server = Server::on(engine, database, async |_| Ok(())).await?;
        let mut writer = Connection::open(&server.url).await?;
        let (head, mut subscribers) = (writer.add_card().await?, JoinSet::new());
        for _ in 0..count {
            let mut connection = Connection::open(&server.url).await?;
            connection.subscribe().await?;
            subscribers.spawn(follow(connection, head, commands));
        }
        let mut sent = Vec::new();
        for _ in 0..commands {
            tokio::time::sleep(Duration::from_millis(pause)).await;
            sent.push(Instant::now());
            writer.add_card().await?;
        }
        let mut delays = Vec::new();
        for seen in subscribers.join_all().await {
            delays.extend(seen?.iter().zip(&sent).map(|(seen, sent)| *seen - *sent));
        }
        println!("{engine}, {count} subscribers, each with every event: {}", spread(delays));
        server.print_memory(&format!("{count} subscribers"));
        server.stop().await?;
    }
    Ok(())
}

async fn follow(mut connection: Connection, head: u64, count: u64) -> Result<Vec<Instant>> {
    let mut seen = Vec::new();
    for position in head + 1..=head + count {
        ensure!(connection.next_event().await? == position, "a subscriber has missed event {position}");
        seen.push(Instant::now());
    }
    Ok(seen)
}
