//! The server's state, and how its routes and guards fit together.

use std::sync::Arc;

use axum::extract::State;
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::{IntoResponse, Redirect};
use axum::routing::{any, get};
use axum::{Json, Router};
use ipnet::IpNet;
use studio_runtime::Studio;
use tokio_util::sync::CancellationToken;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::CompressionLayer;
use utoipa::openapi::OpenApi;

use crate::error::ApiError;
use crate::guard::{self, Limiter};
use crate::{openapi, routes, web};

const LOGINS_A_MINUTE: usize = 5;
const FILE_CHANGES_A_MINUTE: usize = 30;
const SAVES_A_MINUTE: usize = 600;
const TERMINALS_A_MINUTE: usize = 10;

/// How the server is reached.
pub struct Site {
    /// Empty, or like `/studio`.
    pub base_path: String,
    pub allowed_hosts: Vec<String>,
    pub trusted_proxies: Vec<IpNet>,
    pub metrics_token: Option<String>,
    pub max_streams: usize,
}

#[derive(Clone)]
pub struct App {
    pub studio: Studio,
    pub site: Arc<Site>,
    /// Cookies ignore ports, so two instances on one host would overwrite each other's without this.
    pub cookie_name: Arc<str>,
    pub password_attempts: Arc<Limiter>,
    pub file_changes: Arc<Limiter>,
    pub file_saves: Arc<Limiter>,
    pub terminal_openings: Arc<Limiter>,
    pub load: Arc<guard::Load>,
    pub stopping: CancellationToken,
}

pub fn document() -> OpenApi {
    openapi::describe(routes::open().into_openapi(), routes::closed().into_openapi())
}

impl App {
    pub async fn new(studio: Studio, site: Site, stopping: CancellationToken) -> studio_store::Result<Self> {
        Ok(Self {
            cookie_name: format!("{}-{}", guard::COOKIE, studio.store.instance_id().await?).into(),
            password_attempts: Arc::new(Limiter::per_minute(LOGINS_A_MINUTE)),
            file_changes: Arc::new(Limiter::per_minute(FILE_CHANGES_A_MINUTE)),
            file_saves: Arc::new(Limiter::per_minute(SAVES_A_MINUTE)),
            terminal_openings: Arc::new(Limiter::per_minute(TERMINALS_A_MINUTE)),
            load: Arc::new(guard::Load::new(site.max_streams)),
            site: Arc::new(site),
            studio,
            stopping,
        })
    }

    pub fn router(self) -> Router {
        let base = self.site.base_path.clone();
        // It is large and seldom asked for, so it is not kept.
        let describe = async |State(app): State<Self>| {
            let (mut document, base) = (document(), &app.site.base_path);
            document.servers = (!base.is_empty()).then(|| vec![utoipa::openapi::Server::new(base)]);
            Json(document)
        };
        let closed = Router::from(routes::closed())
            .route("/api/openapi.json", get(describe))
            .route("/api/{*unknown}", any(async || ApiError::NoRoute))
            .layer(from_fn_with_state(self.clone(), guard::require_login));
        let site = Router::from(routes::open())
            .merge(closed)
            .layer(from_fn_with_state(self.clone(), guard::bound))
            .method_not_allowed_fallback(async || ApiError::WrongMethod)
            .fallback(web::serve);
        let site = match base.as_str() {
            "" => site,
            _ => {
                Router::new().nest(&base, site).route("/", get(async move || Redirect::temporary(&format!("{base}/"))))
            }
        };
        // A router wraps each of its routes in each layer, so these go around one that has only a fallback.
        Router::new()
            .fallback_service(site.with_state(self.clone()))
            .layer(from_fn_with_state(self, guard::refuse_strangers))
            .layer(CatchPanicLayer::custom(|_| ApiError::Internal("a handler panicked".into()).into_response()))
            .layer(axum::middleware::from_fn(crate::language::note))
            .layer(map_response(guard::add_security_headers))
            .layer(CompressionLayer::new().quality(tower_http::CompressionLevel::Fastest))
    }
}
