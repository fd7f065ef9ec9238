//! Limits the requests, streams and body bytes in progress, so that overload is refused instead of queued.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use studio_domain::problem;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::http::app::App;
use crate::http::error::{ApiError, Result};

const MAX_REQUESTS: usize = 4096;
/// The health probes are exempt, because they matter most under overload.
const PROBES: [&str; 3] = ["/healthz", "/readyz", "/metrics"];
const MAX_BODY_BYTES: usize = 512 << 20;

/// A limited number of permits. Taking one fails at once if none is free.
pub struct Capacity {
    free: Arc<Semaphore>,
    count: usize,
    what: &'static str,
}

impl Capacity {
    pub fn new(count: usize, what: &'static str) -> Self {
        Self { free: Arc::new(Semaphore::new(count)), count, what }
    }

    pub fn take(&self, count: usize) -> Result<OwnedSemaphorePermit> {
        let taken = u32::try_from(count).ok().and_then(|count| self.free.clone().try_acquire_many_owned(count).ok());
        taken.ok_or_else(|| ApiError::Unavailable(problem::overloaded(self.count, self.what)))
    }

    pub fn taken(&self) -> usize {
        self.count - self.free.available_permits()
    }
}

pub struct Load {
    pub requests: Capacity,
    pub streams: Capacity,
    pub body_bytes: Capacity,
}

impl Load {
    pub fn new(max_streams: usize) -> Self {
        Self {
            requests: Capacity::new(MAX_REQUESTS, "requests under way"),
            streams: Capacity::new(max_streams, "open streams"),
            body_bytes: Capacity::new(MAX_BODY_BYTES, "bytes of requests under way"),
        }
    }
}

/// Counts the request, and puts the limits in its extensions so that the body's extractor can count its bytes.
pub async fn limit_load(State(app): State<App>, mut request: Request, next: Next) -> Result<Response> {
    let is_probe = PROBES.contains(&request.uri().path());
    let _permit = if is_probe { None } else { Some(app.load.requests.take(1)?) };
    request.extensions_mut().insert(app.load.clone());
    Ok(next.run(request).await)
}
