//! The server's state, and how its routes and guards fit together.

use std::sync::Arc;

use axum::extract::State;
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::{IntoResponse, Redirect};
use axum::routing::{any, get};
use axum::{Json, Router};
use ipnet::IpNet;
use studio_runtime::access::rate_limit::RateLimiter;
use studio_runtime::{Context, Principal, Studio};
use tokio_util::sync::CancellationToken;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::CompressionLayer;
use utoipa::openapi::OpenApi;

use super::error::ApiError;
use super::{assets, language, middleware, openapi};
use crate::routes;

const LOGINS_A_MINUTE: usize = 5;
/// For the other ways of signing in, and for opening a link to a chat. None of these can be guessed.
const VISITS_A_MINUTE: usize = 120;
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
    /// A handler gets a [`Context`] from it by naming one as an argument, which requires a login.
    pub(super) studio: Studio,
    pub site: Arc<Site>,
    /// Cookies ignore ports, so two instances on one host would overwrite each other's without this.
    pub cookie_name: Arc<str>,
    pub password_attempts: Arc<RateLimiter>,
    pub visits: Arc<RateLimiter>,
    pub file_changes: Arc<RateLimiter>,
    pub file_saves: Arc<RateLimiter>,
    pub terminal_openings: Arc<RateLimiter>,
    pub load: Arc<middleware::Load>,
    pub stopping: CancellationToken,
}

pub fn document() -> OpenApi {
    openapi::describe(routes::public().into_openapi(), routes::authenticated().into_openapi())
}

impl App {
    pub async fn new(studio: Studio, site: Site, stopping: CancellationToken) -> studio_runtime::Result<Self> {
        let instance_id = studio.context(Principal::System).log().instance_id().await?;
        Ok(Self {
            cookie_name: format!("{}-{}", middleware::COOKIE, instance_id).into(),
            password_attempts: Arc::new(RateLimiter::per_minute(LOGINS_A_MINUTE)),
            visits: Arc::new(RateLimiter::per_minute(VISITS_A_MINUTE)),
            file_changes: Arc::new(RateLimiter::per_minute(FILE_CHANGES_A_MINUTE)),
            file_saves: Arc::new(RateLimiter::per_minute(SAVES_A_MINUTE)),
            terminal_openings: Arc::new(RateLimiter::per_minute(TERMINALS_A_MINUTE)),
            load: Arc::new(middleware::Load::new(site.max_streams)),
            site: Arc::new(site),
            studio,
            stopping,
        })
    }

    /// For the few routes that answer without a login.
    pub fn system_context(&self) -> Context {
        self.studio.context(Principal::System)
    }

    pub fn router(self) -> Router {
        let base = self.site.base_path.clone();
        // The document is large and seldom requested, so it is built each time.
        let serve_document = async |State(app): State<Self>| {
            let mut document = document();
            let base = &app.site.base_path;
            document.servers = (!base.is_empty()).then(|| vec![utoipa::openapi::Server::new(base)]);
            Json(document)
        };
        let authenticated = Router::from(routes::authenticated())
            .route("/api/openapi.json", get(serve_document))
            .route("/api/{*unknown}", any(async || ApiError::NoRoute))
            .layer(from_fn_with_state(self.clone(), middleware::require_login));
        let site = Router::from(routes::public())
            .merge(authenticated)
            .layer(from_fn_with_state(self.clone(), middleware::limit_load))
            .method_not_allowed_fallback(async || ApiError::WrongMethod)
            .fallback(assets::serve);
        let site = match base.as_str() {
            "" => site,
            _ => {
                Router::new().nest(&base, site).route("/", get(async move || Redirect::temporary(&format!("{base}/"))))
            }
        };
        // A router applies each layer to each of its routes separately. These layers therefore go around an outer
        // router that has only a fallback.
        Router::new()
            .fallback_service(site.with_state(self.clone()))
            .layer(from_fn_with_state(self.clone(), middleware::check_host_and_origin))
            .layer(CatchPanicLayer::custom(|_| ApiError::Internal("a handler panicked".into()).into_response()))
            .layer(from_fn_with_state(self, routes::connect::openai::reshape_errors))
            .layer(axum::middleware::from_fn(language::remember_language))
            .layer(map_response(middleware::add_security_headers))
            .layer(CompressionLayer::new().quality(tower_http::CompressionLevel::Fastest))
    }
}
