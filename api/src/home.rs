//! `?profile=`: the Hermes home that a request is about.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde::Deserialize;
use studio_runtime::host::Home;
use utoipa::IntoParams;

use crate::app::App;
use crate::command::Query;
use crate::error::{ApiError, Result};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct InProfile {
    /// One of `GET /api/profiles/list`. Without it, `default`.
    pub profile: Option<String>,
}

pub struct InHome(pub Home);

impl FromRequestParts<App> for InHome {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let Query(InProfile { profile }) = Query::from_request_parts(parts, app).await?;
        let is_under = |name: &&str| parts.uri.path().starts_with(&format!("/api/{name}"));
        match app.studio.home(profile.as_deref()).await {
            Err(studio_runtime::Error::NoHome) => {
                Err(ApiError::NoHome(["skills", "memory"].into_iter().find(is_under).unwrap_or("config")))
            }
            found => Ok(Self(found?)),
        }
    }
}
