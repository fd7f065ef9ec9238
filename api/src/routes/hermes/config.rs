//! Hermes's own settings, providers and model aliases. Secrets can be written here, and are read only as masks.

use std::collections::{BTreeMap, BTreeSet};

use axum::Json;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use studio_domain::{Position, problem};
use studio_runtime::Context;
use studio_runtime::hermes::config::ModelRoute;
use studio_runtime::hermes::providers::ProviderStatus;
use studio_runtime::hermes::{self, keys};
use studio_runtime::host::hermes::providers::ProviderAuth;
use utoipa::ToSchema;

use crate::http::error::{ApiError, Result};
use crate::http::extract::body::Command;
use crate::http::extract::profile::{ProfileHome, ProfileParam};
use crate::http::format;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_config => Admin, change_config => Admin)).routes(routes!(add_model => Admin))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ModelProvider {
    id: &'static str,
    name: &'static str,
    /// `oauth`, `api_key` or `none`.
    auth_type: &'static str,
    /// The variable that its key is written to, and any other in which Hermes finds one for it.
    env_keys: Vec<&'static str>,
    configured: bool,
    /// `env`, `hermes-auth-store` or `none`.
    auth_source: &'static str,
    masked_keys: BTreeMap<&'static str, String>,
    /// Where its prompts go if no address is given. Null if it needs one.
    #[schema(required)]
    address: Option<String>,
}

impl From<ProviderStatus> for ModelProvider {
    fn from(status: ProviderStatus) -> Self {
        let (auth_type, auth_source) = match status.provider.auth {
            ProviderAuth::Key(_) => ("api_key", "env"),
            ProviderAuth::SignIn => ("oauth", "hermes-auth-store"),
            ProviderAuth::SelfHosted => ("none", "none"),
        };
        Self {
            id: status.provider.id,
            name: status.provider.name,
            auth_type,
            env_keys: status.key_variables,
            configured: status.is_configured,
            auth_source: if status.is_configured { auth_source } else { "none" },
            masked_keys: status.masked_keys,
            address: status.address,
        }
    }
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
    /// Variables that were removed from `.env`, and that the gateway has until it restarts.
    removed_keys: BTreeSet<String>,
}

/// Get Hermes's config
#[utoipa::path(
    get, path = "/api/hermes-config", tag = "Hermes",
    params(ProfileParam),
    responses((status = OK, body = HermesConfig)),
)]
async fn get_config(ctx: Context, ProfileHome(home): ProfileHome) -> Result<Json<HermesConfig>> {
    let removed_keys = keys::removed_keys(&ctx).await?;
    let masked = hermes::config::read_masked(&home).await?;
    Ok(Json(HermesConfig {
        config: masked.config,
        env: masked.variables,
        providers: masked.providers.into_iter().map(Into::into).collect(),
        active_provider: masked.provider.unwrap_or_default(),
        active_model: masked.model.unwrap_or_default(),
        hermes_home: home.folder.display().to_string(),
        removed_keys,
    }))
}

/// With neither field, the body itself is taken for `config`.
#[derive(Deserialize, ToSchema)]
struct ConfigPatch {
    /// Mappings are merged, lists are replaced, and null removes a key.
    #[schema(value_type = Option<HashMap<String, Value>>)]
    config: Option<Map<String, Value>>,
    /// An empty or null value removes its variable.
    env: Option<BTreeMap<String, Option<String>>>,
    /// Settings as they were read, by paths such as `agent.max_turns`. If one has changed since, the reply is 409.
    #[schema(value_type = Option<HashMap<String, Value>>)]
    expected: Option<BTreeMap<String, Value>>,
}

#[derive(Serialize, ToSchema)]
struct ConfigSaved {
    ok: bool,
    message: &'static str,
}

fn saved_reply(position: Position, message: &'static str) -> Result<Committed<ConfigSaved>> {
    Ok(Committed(position, ConfigSaved { ok: true, message }))
}

/// Change Hermes's config and `.env`
///
/// Only the bytes of the values that differ are changed. When a model's provider or server changes, the old one's
/// address, key, `api_mode` and `context_length` go, unless the patch gives them. A value that Hermes could not work
/// with is a 400.
#[utoipa::path(
    patch, path = "/api/hermes-config", tag = "Hermes",
    params(ProfileParam),
    request_body = ConfigPatch,
    responses((status = OK, body = ConfigSaved)),
)]
async fn change_config(
    ctx: Context,
    ProfileHome(home): ProfileHome,
    command: Command<ConfigPatch>,
) -> Result<Committed<ConfigSaved>> {
    let patch = match &command.body {
        ConfigPatch { config: None, env: None, expected: None } => command.also_parse()?,
        ConfigPatch { config, .. } => config.clone().unwrap_or_default(),
    };
    let patch = Value::Object(patch);
    let variables = command.body.env.unwrap_or_default().into_iter();
    let variables = variables.map(|(name, value)| (name, value.unwrap_or_default().trim().to_owned())).collect();
    let expected = command.body.expected.unwrap_or_default();
    let commit = hermes::config::patch(&ctx, &command.origin, &home, variables, patch, expected).await?;
    if !keys::removed_keys(&ctx).await?.is_empty() {
        return saved_reply(
            commit.position,
            "Saved. The gateway has a removed key until it restarts, and is given no turn for that provider.",
        );
    }
    saved_reply(commit.position, "Saved. Some settings take effect only when the gateway restarts.")
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewModel {
    /// As its provider names it.
    model: String,
    /// Its name in the picker. The same as `model` by default.
    alias: Option<String>,
    /// If `provider` and `baseUrl` are left out, the default model's are used.
    provider: Option<String>,
    base_url: Option<String>,
    /// The key for the model's own server, which is never sent the default model's key.
    api_key: Option<String>,
}

/// Add a model to those that the gateway offers
///
/// It is written as an alias in Hermes's config, which the gateway reads when it starts.
#[utoipa::path(
    post, path = "/api/models", tag = "Hermes",
    request_body = NewModel,
    responses((status = OK, body = ConfigSaved)),
)]
async fn add_model(ctx: Context, command: Command<NewModel>) -> Result<Committed<ConfigSaved>> {
    let NewModel { model, alias, provider, base_url, api_key } = command.body;
    let [model, alias, provider, base_url, api_key] =
        [Some(model), alias, provider, base_url, api_key].map(format::non_blank);
    let model = model.ok_or(ApiError::invalid(problem::is_required("model")))?;
    let commit =
        hermes::config::add_model(&ctx, &command.origin, ModelRoute { model, alias, provider, base_url, api_key })
            .await?;
    saved_reply(commit.position, "Saved. The gateway offers it once it has been restarted.")
}
