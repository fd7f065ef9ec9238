//! Signing Hermes in to Nous Portal.

use axum::Json;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use studio_domain::hermes::host_events::HostEventType;
use studio_domain::problem;
use studio_runtime::Context;
use studio_runtime::hermes::nous_login;
use studio_runtime::host::hermes::nous_login::Poll;
use studio_runtime::host::hermes::secrets;
use utoipa::ToSchema;

use crate::http::error::{ApiError, Result};
use crate::http::extract::body::Command;
use crate::http::extract::profile::{ProfileHome, ProfileParam};
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(begin_sign_in => Admin)).routes(routes!(finish_sign_in => Admin))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SignIn {
    /// Only `nous`.
    provider: String,
    /// The code from the first reply. It is needed when polling.
    device_code: Option<String>,
}

impl SignIn {
    fn check(&self) -> Result<()> {
        if self.provider == "nous" { Ok(()) } else { Err(ApiError::invalid(problem::provider_not_nous())) }
    }
}

/// Begin to sign Hermes in to Nous Portal
///
/// The reply is the portal's, as in RFC 8628.
#[utoipa::path(
    post, path = "/api/oauth/device-code", tag = "Hermes",
    request_body = SignIn,
    responses((status = OK, body = HashMap<String, Value>)),
)]
async fn begin_sign_in(ctx: Context, command: Command<SignIn>) -> Result<Json<Value>> {
    command.body.check()?;
    Ok(Json(nous_login::begin(&ctx).await?))
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
enum SignInStatus {
    Pending,
    Success {
        /// A mask. The token itself is only in Hermes's `auth.json`.
        #[serde(rename = "accessToken")]
        access_token: String,
    },
    Error {
        message: String,
    },
}

/// Ask whether the user has signed in, and if so keep the tokens for Hermes
#[utoipa::path(
    post, path = "/api/oauth/poll-token", tag = "Hermes",
    params(ProfileParam),
    request_body = SignIn,
    responses((status = OK, body = SignInStatus)),
)]
async fn finish_sign_in(
    ctx: Context,
    ProfileHome(home): ProfileHome,
    command: Command<SignIn>,
) -> Result<Committed<SignInStatus>> {
    command.body.check()?;
    let code = command
        .body
        .device_code
        .filter(|code| !code.is_empty())
        .ok_or(ApiError::invalid(problem::is_required("deviceCode")))?;
    let polled = nous_login::finish(&ctx, &command.origin, &home, code).await?;
    let status = match polled.outcome {
        Some(Poll::Granted(grant)) => {
            SignInStatus::Success { access_token: secrets::mask(grant["access_token"].as_str().unwrap_or_default()) }
        }
        Some(Poll::Refused(message)) => SignInStatus::Error { message },
        None if polled.commit.find(HostEventType::ProviderLinked).is_some() => {
            SignInStatus::Success { access_token: secrets::mask("") }
        }
        Some(Poll::Pending) | None => SignInStatus::Pending,
    };
    Ok(Committed(polled.commit.position, status))
}
