//! The settings for reaching the gateway. Secrets can be written here, and never read.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::settings::Secret;
use studio_runtime::SettingsChanges;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK};
use crate::error::Result;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_settings, change_settings))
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
async fn get_settings(State(app): State<App>) -> Result<Json<Settings>> {
    let (saved, config) = (app.studio.settings().await?, &app.studio.config);
    let source = |in_environment, is_saved| match (in_environment, is_saved) {
        (true, _) => Source::Environment,
        (false, true) => Source::Saved,
        (false, false) => Source::Unset,
    };
    // After an import, the log can tell of a secret that did not come with it.
    let has = async |secret: Secret| app.studio.store.has_secret(secret.id()).await;
    let sources = Sources {
        hermes_url: source(config.gateway_url.is_some(), saved.gateway_url().is_some()),
        hermes_token: source(config.gateway_token.is_some(), has(Secret::HermesToken).await?),
        hermes_api_key: source(false, has(Secret::HermesApiKey).await?),
        password: source(config.password.is_some(), has(Secret::Password).await?),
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
async fn change_settings(State(app): State<App>, command: Command<SettingsFields>) -> Result<Done<Acknowledged>> {
    let SettingsFields { hermes_url: gateway_url, hermes_token, hermes_api_key } = command.body;
    let changes = SettingsChanges { gateway_url, hermes_token, hermes_api_key };
    Ok(Done(app.studio.change_settings(&command.origin, &changes).await?.position, OK))
}
