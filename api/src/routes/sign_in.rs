//! Signing Hermes in to Nous Portal.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use studio_runtime::disk::secrets;
use studio_runtime::disk::sign_in::Poll;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Command, Done};
use crate::error::{ApiError, Result};
use crate::home::{InHome, InProfile};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(begin_sign_in)).routes(routes!(finish_sign_in))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SignIn {
    /// Only `nous`.
    provider: String,
    /// For polling.
    device_code: Option<String>,
}

impl SignIn {
    fn check(&self) -> Result<()> {
        if self.provider == "nous" { Ok(()) } else { Err(ApiError::invalid("provider must be nous")) }
    }
}

/// Begin to sign Hermes in to Nous Portal
///
/// The reply is the portal's, as in RFC 8628.
#[utoipa::path(post, path = "/api/oauth/device-code", tag = "Hermes", request_body = SignIn, responses((status = OK, body = HashMap<String, Value>)))]
async fn begin_sign_in(State(app): State<App>, command: Command<SignIn>) -> Result<Json<Value>> {
    command.body.check()?;
    Ok(Json(app.studio.begin_sign_in().await?))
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
#[utoipa::path(post, path = "/api/oauth/poll-token", tag = "Hermes", params(InProfile), request_body = SignIn, responses((status = OK, body = SignInStatus)))]
async fn finish_sign_in(
    State(app): State<App>,
    InHome(home): InHome,
    command: Command<SignIn>,
) -> Result<Done<SignInStatus>> {
    command.body.check()?;
    let code =
        command.body.device_code.filter(|code| !code.is_empty()).ok_or(ApiError::invalid("deviceCode is required"))?;
    let polled = app.studio.finish_sign_in(&command.origin, &home, code).await?;
    let status = match polled.outcome {
        Some(Poll::Granted(grant)) => {
            SignInStatus::Success { access_token: secrets::mask(grant["access_token"].as_str().unwrap_or_default()) }
        }
        Some(Poll::Refused(message)) => SignInStatus::Error { message },
        None if polled.commit.find("provider.linked").is_some() => {
            SignInStatus::Success { access_token: secrets::mask("") }
        }
        Some(Poll::Pending) | None => SignInStatus::Pending,
    };
    Ok(Done(polled.commit.position, status))
}
