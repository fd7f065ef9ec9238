//! `?profile=`: the Hermes home that a request is about.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde::Deserialize;
use studio_runtime::Context;
use studio_runtime::hermes::homes::{self, Home};
use utoipa::IntoParams;

use super::query::Query;
use crate::http::app::App;
use crate::http::error::{ApiError, Result};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ProfileParam {
    /// One of `GET /api/profiles/list`. Without it, `default`.
    pub profile: Option<String>,
}

pub struct ProfileHome(pub Home);

impl FromRequestParts<App> for ProfileHome {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let ctx = &Context::from_request_parts(parts, app).await?;
        let Query(ProfileParam { profile }) = Query::from_request_parts(parts, app).await?;
        let is_under = |name: &&str| parts.uri.path().starts_with(&format!("/api/{name}"));
        match homes::find(ctx, profile.as_deref()).await {
            Err(studio_runtime::Error::NoHome) => {
                Err(ApiError::NoHome(["skills", "memory"].into_iter().find(is_under).unwrap_or("config")))
            }
            home => Ok(Self(home?)),
        }
    }
}
