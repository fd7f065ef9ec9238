//! What the routes for people share.

use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use studio_domain::access::role::Role;
use studio_domain::{Millis, ProjectId, UserId, problem};
use studio_projections::access::users::UserRow;
use studio_runtime::Context;
use studio_runtime::access::login::SignedIn;
use utoipa::ToSchema;

use crate::http::app::App;
use crate::http::error::{ApiError, Result};
use crate::http::extract::as_of::parse_time;
use crate::http::extract::visit::Visit;
use crate::http::middleware::cookies;
use crate::http::reply::Committed;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct User {
    id: UserId,
    name: String,
    role: Role,
    disabled: bool,
    /// They have a link with which to choose a password, and have not used it.
    invited: bool,
    /// Those of their projects that the caller belongs to. An admin belongs to all without being listed in any.
    project_ids: Vec<ProjectId>,
    #[schema(required)]
    created_at: Option<Millis>,
}

impl User {
    pub fn seen_by(ctx: &Context, UserRow { id, user, created_at, .. }: UserRow) -> Self {
        let project_ids = user.projects.into_iter().filter(|project| ctx.person().belongs_to(project)).collect();
        Self {
            id,
            name: user.name,
            role: user.role,
            disabled: user.disabled,
            invited: user.is_invited,
            project_ids,
            created_at,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Token {
    ok: bool,
    /// Good for 30 days, as a bearer token or as the cookie `hermes-auth`.
    token: String,
}

pub fn signed_in(app: &App, visit: &Visit, SignedIn { token, position }: SignedIn) -> Response {
    (cookies(app, &visit.client, Some(&token)), Committed(position, Token { ok: true, token })).into_response()
}

/// An ISO time with its zone, or milliseconds.
#[derive(Deserialize, ToSchema)]
#[serde(untagged)]
pub enum Expiry {
    Millis(i64),
    Text(String),
}

impl Expiry {
    pub fn time(expiry: Option<Self>) -> Result<Option<Millis>> {
        match expiry {
            None => Ok(None),
            Some(Self::Millis(millis)) => Ok(Some(Millis(millis))),
            Some(Self::Text(text)) => parse_time(text.trim()).map(Some).ok_or(ApiError::invalid(problem::bad_expiry())),
        }
    }
}
