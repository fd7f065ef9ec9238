//! Hermes's own settings, providers and model aliases. Secrets can be written here, and are read only as masks.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use studio_domain::Position;
use studio_runtime::disk::providers::{Access, PROVIDERS, Poll, is_signed_in};
use studio_runtime::disk::{HermesHome, config, secrets};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Command, Done};
use crate::error::{ApiError, Result};
use crate::home::{InHome, InProfile};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_config, change_config))
        .routes(routes!(add_model))
        .routes(routes!(begin_sign_in))
        .routes(routes!(finish_sign_in))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ModelProvider {
    id: &'static str,
    name: &'static str,
    /// `oauth`, `api_key` or `none`.
    auth_type: &'static str,
    env_keys: Vec<&'static str>,
    configured: bool,
    /// `env`, `hermes-auth-store` or `none`.
    auth_source: &'static str,
    masked_keys: BTreeMap<&'static str, String>,
}

pub fn providers(home: &std::path::Path, masks: &BTreeMap<String, String>) -> Vec<ModelProvider> {
    let describe = |(id, name, access): &(&'static str, &'static str, Access)| {
        let (auth_type, variable, source) = match access {
            Access::Key(variable) => ("api_key", Some(*variable), masks.contains_key(*variable).then_some("env")),
            Access::SignIn => ("oauth", None, is_signed_in(home, id).then_some("hermes-auth-store")),
            Access::Open => ("none", None, Some("none")),
        };
        let masked_keys =
            variable.and_then(|variable| Some((variable, masks.get(variable)?.clone()))).into_iter().collect();
        ModelProvider {
            id,
            name,
            auth_type,
            env_keys: Vec::from_iter(variable),
            configured: source.is_some(),
            auth_source: source.unwrap_or("none"),
            masked_keys,
        }
    };
    PROVIDERS.iter().map(describe).collect()
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct HermesConfig {
    /// `config.yaml`. A mask that is sent back leaves its secret as it is.
    #[schema(value_type = HashMap<String, Value>)]
    config: Value,
    /// A mask for each variable in `.env`.
    env: BTreeMap<String, String>,
    providers: Vec<ModelProvider>,
    active_provider: String,
    active_model: String,
    hermes_home: String,
}

/// Get Hermes's config
#[utoipa::path(get, path = "/api/hermes-config", tag = "Hermes", params(InProfile), responses((status = OK, body = HermesConfig)))]
async fn get_config(InHome(home): InHome) -> Result<Json<HermesConfig>> {
    let read = home.look(|home| {
        let (config, model) =
            (secrets::masked(config::read(&home.folder)?), HermesHome::read(&home.folder).model(None));
        let env = config::masks(&home.folder)?;
        Ok(HermesConfig {
            providers: providers(&home.folder, &env),
            active_provider: model
                .provider
                .or_else(|| Some(config["provider"].as_str()?.to_owned()))
                .unwrap_or_default(),
            active_model: model.name.unwrap_or_default(),
            hermes_home: home.folder.display().to_string(),
            config,
            env,
        })
    });
    Ok(Json(read.await?))
}

/// With neither field, the body itself is taken for `config`.
#[derive(Deserialize, ToSchema)]
struct ConfigPatch {
    /// Mappings are merged, lists are replaced, and null removes a key.
    #[schema(value_type = Option<HashMap<String, Value>>)]
    config: Option<Map<String, Value>>,
    /// An empty or null value removes its variable.
    env: Option<BTreeMap<String, Option<String>>>,
}

#[derive(Serialize, ToSchema)]
struct ConfigSaved {
    ok: bool,
    message: &'static str,
}

fn saved(position: Position, message: &'static str) -> Result<Done<ConfigSaved>> {
    Ok(Done(position, ConfigSaved { ok: true, message }))
}

/// Change Hermes's config and `.env`
///
/// Only the bytes of the values that differ are changed.
#[utoipa::path(patch, path = "/api/hermes-config", tag = "Hermes", params(InProfile), request_body = ConfigPatch, responses((status = OK, body = ConfigSaved)))]
async fn change_config(
    State(app): State<App>,
    InHome(home): InHome,
    command: Command<ConfigPatch>,
) -> Result<Done<ConfigSaved>> {
    let patch = match &command.body {
        ConfigPatch { config: None, env: None } => command.also()?,
        ConfigPatch { config, .. } => config.clone().unwrap_or_default(),
    };
    let (patch, variables) = (Value::Object(patch), command.body.env.unwrap_or_default().into_iter());
    let variables = variables.map(|(name, value)| (name, value.unwrap_or_default().trim().to_owned())).collect();
    let commit = app.studio.configure(&command.origin, &home, variables, move |config| config.merge(&patch)).await?;
    saved(commit.position, "Saved. Some settings take effect only when the gateway restarts.")
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewModel {
    /// As its provider names it.
    model: String,
    /// Its name in the picker. The same as `model` by default.
    alias: Option<String>,
    /// Those of the default model, if left out.
    provider: Option<String>,
    base_url: Option<String>,
}

/// Add a model to those that the gateway offers
///
/// It is written as an alias in Hermes's config, which the gateway reads when it starts.
#[utoipa::path(post, path = "/api/models", tag = "Hermes", request_body = NewModel, responses((status = OK, body = ConfigSaved)))]
async fn add_model(State(app): State<App>, command: Command<NewModel>) -> Result<Done<ConfigSaved>> {
    let NewModel { model, alias, provider, base_url } = command.body;
    let [model, alias, provider, base_url] = [Some(model), alias, provider, base_url]
        .map(|text| Some(text?.trim().to_owned()).filter(|text| !text.is_empty()));
    let limit = studio_domain::session::MAX_MODEL;
    let alias = alias.or(model.clone()).filter(|alias| model.is_some() && alias.len() <= limit);
    let alias = alias
        .ok_or_else(|| ApiError::invalid(format!("model is required, and its alias has {limit} characters at most")))?;
    let route = json!({ alias: { "model": model, "provider": provider, "base_url": base_url } });
    let patch = json!({ "platforms": { "api_server": { "extra": { "model_routes": route } } } });
    let commit = app
        .studio
        .configure(&command.origin, &app.studio.home(None).await?, BTreeMap::new(), move |config| config.merge(&patch))
        .await?;
    saved(commit.position, "Saved. The gateway offers it once it has been restarted.")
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
