//! Personal tokens for scripts.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::access::role::TokenScope;
use studio_domain::{ApiTokenId, Millis};
use studio_runtime::Context;
use studio_runtime::access::api_tokens;
use utoipa::ToSchema;

use super::dto::Expiry;
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_tokens => Account, create_token => Account))
        .routes(routes!(revoke_token => Account))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ApiToken {
    id: ApiTokenId,
    name: String,
    scopes: Vec<TokenScope>,
    created_at: Millis,
    #[schema(required)]
    expires_at: Option<Millis>,
    /// To within a minute. Null if it has not been used, or no longer works.
    #[schema(required)]
    last_used_at: Option<Millis>,
    /// False once it has expired, and in a database that was made from an export.
    works: bool,
}

#[derive(Serialize, ToSchema)]
struct ApiTokenList {
    ok: bool,
    tokens: Vec<ApiToken>,
}

/// List your API tokens, newest first
#[utoipa::path(get, path = "/api/tokens", tag = "People", params(AsOfQuery), responses((status = OK, body = ApiTokenList)))]
async fn list_tokens(ctx: Context, as_of: AsOf) -> Result<Json<ApiTokenList>> {
    let tokens = api_tokens::list(&ctx, &as_of.reader(&ctx).await?).await?.into_iter().map(|(row, stored)| ApiToken {
        id: row.id,
        name: row.name,
        scopes: row.scopes,
        created_at: row.created_at,
        expires_at: row.expires_at,
        works: stored.is_some(),
        last_used_at: stored.and_then(|stored| stored.last_used_at),
    });
    Ok(Json(ApiTokenList { ok: true, tokens: tokens.collect() }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewApiToken {
    name: String,
    scopes: Vec<TokenScope>,
    expires_at: Option<Expiry>,
}

#[derive(Serialize, ToSchema)]
struct CreatedApiToken {
    ok: bool,
    /// It is shown this once. A repeat with the same idempotency key is a 409.
    token: String,
    id: ApiTokenId,
}

/// Make an API token
///
/// It acts as you, within its scopes and your role.
#[utoipa::path(post, path = "/api/tokens", tag = "People", request_body = NewApiToken, responses((status = CREATED, body = CreatedApiToken)))]
async fn create_token(ctx: Context, command: Command<NewApiToken>) -> Result<(StatusCode, Committed<CreatedApiToken>)> {
    let NewApiToken { name, scopes, expires_at } = command.body;
    let api_tokens::NewToken { id, token, commit } =
        api_tokens::create(&ctx, &command.origin, &name, &scopes, Expiry::time(expires_at)?).await?;
    Ok((StatusCode::CREATED, Committed(commit.position, CreatedApiToken { ok: true, token, id })))
}

/// Revoke an API token
#[utoipa::path(delete, path = "/api/tokens/{id}", tag = "People", params(("id" = String, Path)), responses((status = OK, body = Acknowledged)))]
async fn revoke_token(ctx: Context, Path(id): Path<ApiTokenId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(api_tokens::revoke(&ctx, &command.origin, &id).await?.position, OK))
}
