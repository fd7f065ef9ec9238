//! The settings for reaching the gateway. Secrets can be written here, and never read.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::backends::settings::Secret;
use studio_runtime::Context;
use studio_runtime::backends::settings::{self, SettingsChanges};
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_settings => Admin, change_settings => Admin))
}

/// Where a setting's value comes from. The environment wins.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Source {
    Environment,
    Saved,
    Unset,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Settings {
    ok: bool,
    /// The address that was saved here, if any.
    #[schema(required)]
    hermes_url: Option<String>,
    sources: Sources,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Sources {
    hermes_url: Source,
    hermes_token: Source,
    hermes_api_key: Source,
    password: Source,
}

/// Get the settings
#[utoipa::path(get, path = "/api/settings", tag = "System", responses((status = OK, body = Settings)))]
async fn get_settings(ctx: Context) -> Result<Json<Settings>> {
    let saved = settings::load(&ctx).await?;
    let config = ctx.config();
    let source = |in_environment, is_saved| match (in_environment, is_saved) {
        (true, _) => Source::Environment,
        (false, true) => Source::Saved,
        (false, false) => Source::Unset,
    };
    // The stored secrets are checked and not the log, because after an import the log can name a secret that was not
    // imported.
    let has_secret = async |secret: Secret| settings::has_secret(&ctx, secret).await;
    let sources = Sources {
        hermes_url: source(config.gateway_url.is_some(), saved.gateway_url().is_some()),
        hermes_token: source(config.gateway_token.is_some(), has_secret(Secret::HermesToken).await?),
        hermes_api_key: source(false, has_secret(Secret::HermesApiKey).await?),
        password: source(config.password.is_some(), has_secret(Secret::Password).await?),
    };
    Ok(Json(Settings { ok: true, hermes_url: saved.gateway_url().map(str::to_owned), sources }))
}

/// A field that is left out stays as it is, and an empty one is cleared.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SettingsFields {
    hermes_url: Option<String>,
    hermes_token: Option<String>,
    /// Used as the token if there is no `hermesToken`.
    hermes_api_key: Option<String>,
}

/// Change the settings, and probe the gateway with them
#[utoipa::path(
    patch, path = "/api/settings", tag = "System",
    request_body = SettingsFields, responses((status = OK, body = Acknowledged)),
)]
async fn change_settings(ctx: Context, command: Command<SettingsFields>) -> Result<Committed<Acknowledged>> {
    let SettingsFields { hermes_url: gateway_url, hermes_token, hermes_api_key } = command.body;
    let changes = SettingsChanges { gateway_url, hermes_token, hermes_api_key };
    Ok(Committed(settings::change(&ctx, &command.origin, &changes).await?.position, OK))
}
