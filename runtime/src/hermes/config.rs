//! Reading and changing Hermes's `config.yaml` and `.env`.

use std::collections::BTreeMap;
use std::io;

use serde_json::{Value, json};
use studio_domain::backends::backend;
use studio_domain::chat::session::MAX_MODEL;
use studio_domain::hermes::host_events::HostEvent;
use studio_domain::{CommandError, problem};
use studio_host::hermes::config::{self, Config};
use studio_host::hermes::home::HermesHome;
use studio_host::hermes::{hook, key_names, routing, secrets};
use studio_store::{CommandOrigin, Commit};

use super::homes::{self, Home};
use super::keys;
use super::providers::{self, ProviderStatus};
use crate::backends::connection::monitor;
use crate::backends::settings::check_token;
use crate::effects::{self, EffectResult};
use crate::version::{require_version, version_of};
use crate::{Context, Result};

/// A model for the gateway to offer. Fields that are left out are taken from its default model.
pub struct ModelRoute {
    pub model: String,
    pub alias: Option<String>,
    pub provider: Option<String>,
    pub base_url: Option<String>,
    pub api_key: Option<String>,
}

/// A home's settings, with every secret replaced by a mask.
pub struct MaskedConfig {
    pub config: Value,
    /// A mask for each variable in `.env`.
    pub variables: BTreeMap<String, String>,
    pub providers: Vec<ProviderStatus>,
    pub provider: Option<String>,
    pub model: Option<String>,
}

pub async fn read_masked(home: &Home) -> Result<MaskedConfig> {
    home.read(|home| {
        let config = secrets::masked(config::read(&home.folder)?);
        let model = HermesHome::read(&home.folder).model(None);
        let variables = config::masked_variables(&home.folder)?;
        let providers = providers::statuses(&home.folder, &variables);
        Ok(MaskedConfig { config, variables, providers, provider: model.provider, model: model.name })
    })
    .await
}

/// Refuses a patch if a setting has changed since it was read. `expected` has the old values by dotted path. A setting
/// that already has the value in `patch` passes too.
fn require_unchanged(config: &Config, expected: &BTreeMap<String, Value>, patch: &Value) -> Result<(), CommandError> {
    let now = secrets::masked(config.get(&[]).cloned().unwrap_or_default());
    for (path, old) in expected {
        let [current, wanted] = [&now, patch].map(|config| path.split('.').fold(config, |value, key| &value[key]));
        // A browser sends 180.0 back as 180.
        let is_same_number = current.is_number() && current.as_f64() == old.as_f64();
        if current != wanted && !is_same_number {
            require_version(Some(&version_of(old)), &version_of(current), "setting")?;
        }
    }
    Ok(())
}

/// Edits the config and sets variables in `.env`. An empty value removes its variable. `change` runs again if Hermes
/// writes the file meanwhile.
pub async fn edit(
    ctx: &Context,
    origin: &CommandOrigin,
    home: &Home,
    variables: BTreeMap<String, String>,
    change: impl Fn(&mut Config) -> io::Result<()> + Send + 'static,
) -> Result<Commit> {
    let wanted = variables.clone();
    home.read(move |home| config::check_variables(&home.folder, &wanted)).await?;
    keys::record_removed_keys(ctx).await?;
    let root = ctx.config().hermes_home.clone();
    let write = move |home: &Home| {
        let keys = config::edit(&home.folder, change)?;
        let variables = config::set_variables(&home.folder, &variables)?;
        // The settings are already saved and must be recorded, so a failure with Studio's own files is only logged.
        if let Ok(Some(difference)) = key_names::difference(&root)
            && let Err(error) = difference.accept(&root)
        {
            tracing::warn!("the names of the keys in .env could not be noted: {error}");
        }
        if let Err(error) = hook::install_if_needed(&root) {
            tracing::warn!("Studio's hook could not be installed: {error}");
        }
        let has_changed = !keys.is_empty() || !variables.is_empty();
        Ok(EffectResult::new(
            (),
            has_changed.then(|| HostEvent::ConfigChanged { profile: home.profile.clone(), keys, variables }),
        ))
    };
    let commit = effects::change_home(ctx, origin, home, write).await?.commit;
    monitor::reconnect_to(ctx, backend::DEFAULT).await;
    Ok(commit)
}

/// Like [`edit`], with a patch to merge into the config. `expected` has the values that the caller last read.
pub async fn patch(
    ctx: &Context,
    origin: &CommandOrigin,
    home: &Home,
    variables: BTreeMap<String, String>,
    patch: Value,
    expected: BTreeMap<String, Value>,
) -> Result<Commit> {
    let folder = home.folder.clone();
    let wanted = variables.clone();
    let merge = move |config: &mut Config| {
        require_unchanged(config, &expected, &patch).map_err(|refusal| io::Error::other(refusal.into_problem()))?;
        let mut variables = config::variables(&folder)?;
        variables.extend(wanted.clone());
        routing::merge(config, &patch, &variables)
    };
    edit(ctx, origin, home, variables, merge).await
}

pub async fn add_model(ctx: &Context, origin: &CommandOrigin, route: ModelRoute) -> Result<Commit> {
    let ModelRoute { model, alias, provider, base_url, api_key } = route;
    let alias = alias.unwrap_or_else(|| model.clone());
    if alias.chars().count() > MAX_MODEL {
        return Err(CommandError::Invalid(problem::alias_too_long(MAX_MODEL)).into());
    }
    if api_key.is_some() && base_url.is_none() && provider.is_none() {
        return Err(CommandError::Invalid(problem::key_without_provider()).into());
    }
    let mut route = json!({ "model": model, "provider": provider, "base_url": base_url });
    if let Some(key) = api_key {
        route["api_key"] = check_token("apiKey", &key)?.into();
    }
    let route = json!({ alias: route });
    let routes = json!({ "platforms": { "api_server": { "extra": { "model_routes": route } } } });
    patch(ctx, origin, &homes::find(ctx, None).await?, BTreeMap::new(), routes, BTreeMap::new()).await
}
