//! A turn's events from Studio's log, in order and once each, across lost connections and restarts.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use async_stream::try_stream;
use futures::{Stream, StreamExt};
use reqwest::Method;
use serde::Deserialize;
use serde_json::value::RawValue;
use sse_stream::SseStream;
use studio_domain::{DecodeError, Event};

use super::SentTurn;
use crate::cli::print;
use crate::cli::remote::{MAX_OUTAGE, segment};

const RETRY_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Deserialize)]
struct LogEvent {
    position: u64,
    r#type: String,
    version: u32,
    stream: String,
    payload: Box<RawValue>,
}

impl LogEvent {
    /// `None` if it is another run's.
    fn of_run(&self, run: &str) -> Result<Option<Event>> {
        let Some((kind @ ("run" | "output"), _)) = self.stream.split_once('/').filter(|(_, id)| *id == run) else {
            return Ok(None);
        };
        match Event::decode(kind, &self.r#type, &self.version.to_string(), self.payload.get()) {
            // A newer Studio may have more kinds of event. A new version of a known one could be the turn's end.
            Err(DecodeError::Unknown { .. }) if self.version == 1 => Ok(None),
            Err(error) => {
                Err(anyhow!(error).context("Studio is newer than this program, which cannot follow its turn"))
            }
            Ok(event) => Ok(Some(event)),
        }
    }
}

pub fn of(turn: &SentTurn) -> impl Stream<Item = Result<Event>> {
    try_stream! {
        let (remote, mut after, mut lost_at) = (&turn.remote, turn.position, None::<Instant>);
        loop {
            let path = format!("log/stream?after={after}&sessionKey={}", segment(&turn.session));
            match remote.open(remote.request(Method::GET, &path)).await {
                Ok(reply) => {
                    lost_at = None;
                    let mut frames = std::pin::pin!(SseStream::from_bytes_stream(reply.bytes_stream()));
                    while let Some(Ok(frame)) = frames.next().await {
                        if frame.event.as_deref() == Some("reset") {
                            Err(anyhow!("Studio's database has been replaced, and no longer has this turn"))?;
                        }
                        let Some(data) = frame.data else { continue };
                        let logged: LogEvent = serde_json::from_str(&data)?;
                        after = logged.position;
                        if let Some(event) = logged.of_run(&turn.run)? {
                            yield event;
                        }
                    }
                }
                Err(error) if error.is::<reqwest::Error>() && lost_at.is_none_or(|at| at.elapsed() < MAX_OUTAGE) => {
                    if lost_at.is_none() {
                        print::note("\nStudio does not answer. Waiting for it to come back.");
                        lost_at = Some(Instant::now());
                    }
                }
                Err(error) => Err(error.context(format!("the turn in the chat {} cannot be followed", turn.session)))?,
            }
            tokio::time::sleep(RETRY_INTERVAL).await;
        }
    }
}
