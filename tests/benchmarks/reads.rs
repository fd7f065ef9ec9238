//! How quickly the audit trail, the past, analytics and the board are read from a large log.

use anyhow::Result;

use crate::generate::LONG_SESSION;
use crate::server::{SAMPLES, Server};

pub async fn time_requests(server: &Server, samples: i64) -> Result<()> {
    for (what, read) in [
        ("an audit page", "audit/entries?before=AT".to_owned()),
        ("an audit page of one session", format!("audit/entries?sessionKey={LONG_SESSION}&before=AT")),
        ("an audit page in 1.20's shape", "audit".to_owned()),
        ("the same, of one session", format!("audit?sessionKey={LONG_SESSION}")),
        ("a point of the long session", format!("sessions/{LONG_SESSION}/turns?limit=30&at=AT")),
        ("the same, as history", format!("history?sessionKey={LONG_SESSION}&at=AT")),
        ("the analytics screen's data", "analytics?timezone=Asia/Kathmandu".to_owned()),
        ("the same, for 90 days", "analytics?timezone=Asia/Kathmandu&days=90".to_owned()),
        ("analytics in 1.20's shape", "state-analytics".to_owned()),
        ("the latest session", "sessions?limit=1".to_owned()),
        ("the board's cards", "tasks".to_owned()),
    ] {
        server.time_samples(what, &read, samples).await?;
    }
    Ok(())
}

pub async fn measure(server: &Server) -> Result<()> {
    time_requests(server, SAMPLES).await?;
    server.time_beside("the latest session beside analytics", "sessions?limit=1", "analytics?days=90").await?;
    server.browse("board.bench.js").await
}
