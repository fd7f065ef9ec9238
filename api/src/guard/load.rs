//! Keeps what is being served within bounds, so that overload is answered and not stored up.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::app::App;
use crate::error::{ApiError, Result};

const MAX_REQUESTS: usize = 4096;
/// These matter most under overload.
const PROBES: [&str; 3] = ["/healthz", "/readyz", "/metrics"];
const MAX_BODY_BYTES: usize = 512 << 20;

/// A number of places, which are taken without waiting.
pub struct Places {
    free: Arc<Semaphore>,
    count: usize,
    what: &'static str,
}

impl Places {
    pub fn new(count: usize, what: &'static str) -> Self {
        Self { free: Arc::new(Semaphore::new(count)), count, what }
    }

    pub fn take(&self, count: usize) -> Result<OwnedSemaphorePermit> {
        let taken = u32::try_from(count).ok().and_then(|count| self.free.clone().try_acquire_many_owned(count).ok());
        taken.ok_or_else(|| {
            ApiError::Unavailable(format!(
                "This server has its limit of {} {}. Try again shortly.",
                self.count, self.what
            ))
        })
    }

    pub fn taken(&self) -> usize {
        self.count - self.free.available_permits()
    }
}

pub struct Load {
    pub requests: Places,
    pub streams: Places,
    pub body_bytes: Places,
}

impl Load {
    pub fn new(max_streams: usize) -> Self {
        Self {
            requests: Places::new(MAX_REQUESTS, "requests under way"),
            streams: Places::new(max_streams, "open streams"),
            body_bytes: Places::new(MAX_BODY_BYTES, "bytes of requests under way"),
        }
    }
}

/// Whoever reads the body finds the load among the request's extensions, and counts its bytes.
pub async fn bound(State(app): State<App>, mut request: Request, next: Next) -> Result<Response> {
    let _place = (!PROBES.contains(&request.uri().path())).then(|| app.load.requests.take(1)).transpose()?;
    request.extensions_mut().insert(app.load.clone());
    Ok(next.run(request).await)
}
