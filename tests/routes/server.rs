//! The router over a new SQLite database, with no workers.

use std::net::SocketAddr;

use axum::Router;
use axum::body::Body;
use axum::extract::ConnectInfo;
use axum::http::{Request, Response};
use hermes_studio::App;
use hermes_studio::cli::Cli;
use serde_json::Value;
use studio_runtime::Studio;
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

pub struct Server {
    router: Router,
    _folder: TempDir,
}

impl Server {
    /// `auth` is the value of `STUDIO_AUTH`.
    pub async fn new(auth: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name).display().to_string();
        let arguments = [
            "hermes-studio".to_owned(),
            format!("--auth={auth}"),
            format!("--data-dir={}", path("data")),
            format!("--hermes-home={}", path("no-hermes")),
        ];
        // The developer's own DATABASE_URL or HERMES_HOME must not reach a test.
        let cli = Cli::from_flags_alone(arguments).unwrap();
        let studio = Studio::open(cli.open_database().await.unwrap(), cli.config().unwrap()).await.unwrap();
        let app = App::new(studio, cli.site().unwrap(), CancellationToken::new()).await.unwrap();
        Self { router: app.router(), _folder: folder }
    }

    pub async fn send(&self, method: &str, path: &str, body: &str) -> Response<Body> {
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header("content-type", "application/json")
            .header("studio-language", "zh-CN")
            .extension(ConnectInfo(SocketAddr::from(([127, 0, 0, 1], 1))));
        self.router.clone().oneshot(request.body(Body::from(body.to_owned())).unwrap()).await.unwrap()
    }
}

pub async fn json_of(response: Response<Body>) -> Value {
    serde_json::from_slice(&axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap()).unwrap()
}
