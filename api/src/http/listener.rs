//! Accepting connections. axum's own loop would take any number, and wait for ever for a request's headers.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tower_http::normalize_path::NormalizePath;

/// The time allowed for a request's headers. It also closes an idle connection, so it is longer than the minute for
/// which proxies keep one.
const HEADER_TIMEOUT: Duration = Duration::from_secs(75);
const MAX_BUFFER: usize = 128 << 10;

/// Beyond `limit`, new connections wait. It returns when `stopping` is cancelled and the last has closed.
pub async fn accept(mut listener: TcpListener, router: Router, limit: u32, stopping: CancellationToken) {
    let slots = Arc::new(Semaphore::new(limit as usize));
    let site = NormalizePath::trim_trailing_slash(router);
    while let Some((Ok(slot), (socket, client))) = stopping
        .run_until_cancelled(async { (slots.clone().acquire_owned().await, Listener::accept(&mut listener).await) })
        .await
    {
        // A reply's tokens are small writes, which must be sent at once.
        drop(socket.set_nodelay(true));
        let site = TowerToHyperService::new(site.clone());
        let stopping = stopping.child_token();
        let serve = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
            request.extensions_mut().insert(ConnectInfo(client));
            site.call(request)
        });
        tokio::spawn(async move {
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT).max_buf_size(MAX_BUFFER);
            let mut connection = pin!(http.serve_connection(TokioIo::new(socket), serve).with_upgrades());
            // A connection's errors are ignored, because its client sees them.
            if stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
                connection.as_mut().graceful_shutdown();
                drop(connection.await);
            }
            drop(slot);
        });
    }
    drop(listener);
    drop(slots.acquire_many(limit).await);
}
