//! Hermes's own settings, providers and model aliases. Secrets can be written here, and are read only as masks.

use std::collections::{BTreeMap, BTreeSet};

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use studio_domain::Position;
use studio_runtime::disk::providers::{Access, PROVIDERS, Provider};
use studio_runtime::disk::sign_in::is_signed_in;
use studio_runtime::disk::{HermesHome, config, secrets};
use studio_runtime::host::ModelRoute;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Command, Done};
use crate::error::{ApiError, Result};
use crate::home::{InHome, InProfile};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_config, change_config)).routes(routes!(add_model))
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

pub fn providers(home: &std::path::Path, masks: &BTreeMap<String, String>) -> Vec<ModelProvider> {
    let variables = config::variables(home).unwrap_or_default();
    let describe = |provider: &'static Provider| {
        let masked_keys: BTreeMap<_, _> =
            provider.keys().iter().filter_map(|variable| Some((*variable, masks.get(*variable)?.clone()))).collect();
        let (auth_type, source) = match provider.access {
            Access::Key(_) => ("api_key", (!masked_keys.is_empty()).then_some("env")),
            Access::SignIn => ("oauth", is_signed_in(home, provider.id).then_some("hermes-auth-store")),
            Access::Open => ("none", Some("none")),
        };
        let is_shown = |(place, variable): &(usize, &&str)| *place == 0 || masked_keys.contains_key(*variable);
        ModelProvider {
            id: provider.id,
            name: provider.name,
            auth_type,
            env_keys: provider.keys().iter().enumerate().filter(is_shown).map(|(_, variable)| *variable).collect(),
            configured: source.is_some(),
            auth_source: source.unwrap_or("none"),
            masked_keys,
            address: provider.address(&variables),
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
    /// Variables that were removed from `.env`, and that the gateway has until it restarts.
    removed_keys: BTreeSet<String>,
}

/// Get Hermes's config
#[utoipa::path(get, path = "/api/hermes-config", tag = "Hermes", params(InProfile), responses((status = OK, body = HermesConfig)))]
async fn get_config(State(app): State<App>, InHome(home): InHome) -> Result<Json<HermesConfig>> {
    let removed_keys = app.studio.removed_keys().await?;
    let read = home.look(|home| {
        let (config, model) =
            (secrets::masked(config::read(&home.folder)?), HermesHome::read(&home.folder).model(None));
        let env = config::masks(&home.folder)?;
        Ok(HermesConfig {
            providers: providers(&home.folder, &env),
            active_provider: model.provider.unwrap_or_default(),
            active_model: model.name.unwrap_or_default(),
            hermes_home: home.folder.display().to_string(),
            config,
            env,
            removed_keys,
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
    /// Settings as they were read, by paths such as `agent.max_turns`. If one has changed since, the reply is 409.
    #[schema(value_type = Option<HashMap<String, Value>>)]
    expected: Option<BTreeMap<String, Value>>,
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
/// Only the bytes of the values that differ are changed. When a model's provider or server changes, the old one's
/// address, key, `api_mode` and `context_length` go, unless the patch gives them. A value that Hermes could not work
/// with is a 400.
#[utoipa::path(patch, path = "/api/hermes-config", tag = "Hermes", params(InProfile), request_body = ConfigPatch, responses((status = OK, body = ConfigSaved)))]
async fn change_config(
    State(app): State<App>,
    InHome(home): InHome,
    command: Command<ConfigPatch>,
) -> Result<Done<ConfigSaved>> {
    let patch = match &command.body {
        ConfigPatch { config: None, env: None, expected: None } => command.also()?,
        ConfigPatch { config, .. } => config.clone().unwrap_or_default(),
    };
    let (patch, variables) = (Value::Object(patch), command.body.env.unwrap_or_default().into_iter());
    let variables = variables.map(|(name, value)| (name, value.unwrap_or_default().trim().to_owned())).collect();
    let expected = command.body.expected.unwrap_or_default();
    let commit = app.studio.patch_config(&command.origin, &home, variables, patch, expected).await?;
    if !app.studio.removed_keys().await?.is_empty() {
        return saved(
            commit.position,
            "Saved. The gateway has a removed key until it restarts, and is given no turn for that provider.",
        );
    }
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
    /// For a server of its own. That is never sent the default model's.
    api_key: Option<String>,
}

/// Add a model to those that the gateway offers
///
/// It is written as an alias in Hermes's config, which the gateway reads when it starts.
#[utoipa::path(post, path = "/api/models", tag = "Hermes", request_body = NewModel, responses((status = OK, body = ConfigSaved)))]
async fn add_model(State(app): State<App>, command: Command<NewModel>) -> Result<Done<ConfigSaved>> {
    let NewModel { model, alias, provider, base_url, api_key } = command.body;
    let [model, alias, provider, base_url, api_key] =
        [Some(model), alias, provider, base_url, api_key].map(crate::wire::filled);
    let model = model.ok_or(ApiError::invalid("model is required"))?;
    let commit =
        app.studio.add_model(&command.origin, ModelRoute { model, alias, provider, base_url, api_key }).await?;
    saved(commit.position, "Saved. The gateway offers it once it has been restarted.")
}
