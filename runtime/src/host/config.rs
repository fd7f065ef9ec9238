//! Commands on Hermes's settings and keys.

use std::collections::BTreeMap;
use std::io;

use serde_json::{Value, json};
use studio_domain::host::HostEvent;
use studio_domain::session::MAX_MODEL;
use studio_domain::{Refusal, backend};
use studio_host::config::{self, Config};
use studio_host::sign_in::{self, Poll};
use studio_host::{hook, key_names, routing};
use studio_store::{Commit, Origin};

use super::{Deed, Enacted, Home};
use crate::settings::check_token;
use crate::{Result, Studio, require_version, version_of};

/// A model for the gateway to offer. What is left out is as for its default model.
pub struct ModelRoute {
    pub model: String,
    pub alias: Option<String>,
    pub provider: Option<String>,
    pub base_url: Option<String>,
    pub api_key: Option<String>,
}

/// `expected` has settings by their dotted paths, each as the edit began from it. One that is as `patch` wants it passes too.
fn require_unchanged(config: &Config, expected: &BTreeMap<String, Value>, patch: &Value) -> Result<(), Refusal> {
    let now = studio_host::secrets::masked(config.get(&[]).cloned().unwrap_or_default());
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

impl Studio {
    /// An empty value removes its variable. `edit` runs again if Hermes writes the file meanwhile.
    pub async fn configure(
        &self,
        origin: &Origin,
        home: &Home,
        variables: BTreeMap<String, String>,
        edit: impl Fn(&mut Config) -> io::Result<()> + Send + 'static,
    ) -> Result<Commit> {
        let wanted = variables.clone();
        home.look(move |home| config::check_variables(&home.folder, &wanted)).await?;
        self.note_removed_keys().await?;
        let root = self.config.hermes_home.clone();
        let write = move |home: &Home| {
            let (keys, variables) =
                (config::edit(&home.folder, edit)?, config::set_variables(&home.folder, &variables)?);
            // The settings are saved by now, and must be recorded whatever becomes of Studio's own files.
            if let Ok(Some(difference)) = key_names::difference(&root)
                && let Err(error) = difference.accept(&root)
            {
                tracing::warn!("the names of the keys in .env could not be noted: {error}");
            }
            if let Err(error) = hook::install_if_needed(&root) {
                tracing::warn!("Studio's hook could not be installed: {error}");
            }
            let has_changed = !keys.is_empty() || !variables.is_empty();
            Ok(Deed::new(
                (),
                has_changed.then(|| HostEvent::ConfigChanged { profile: home.profile.clone(), keys, variables }),
            ))
        };
        let commit = self.change_home(origin, home, write).await?.commit;
        self.reconnect_to(backend::DEFAULT).await;
        Ok(commit)
    }

    /// The same, with a patch to merge into the config. See [`require_unchanged`] for `expected`.
    pub async fn patch_config(
        &self,
        origin: &Origin,
        home: &Home,
        variables: BTreeMap<String, String>,
        patch: Value,
        expected: BTreeMap<String, Value>,
    ) -> Result<Commit> {
        let (folder, wanted) = (home.folder.clone(), variables.clone());
        let edit = move |config: &mut Config| {
            require_unchanged(config, &expected, &patch).map_err(io::Error::other)?;
            let mut variables = config::variables(&folder)?;
            variables.extend(wanted.clone());
            routing::merge(config, &patch, &variables)
        };
        self.configure(origin, home, variables, edit).await
    }

    pub async fn add_model(&self, origin: &Origin, route: ModelRoute) -> Result<Commit> {
        let ModelRoute { model, alias, provider, base_url, api_key } = route;
        let alias = alias.unwrap_or_else(|| model.clone());
        if alias.chars().count() > MAX_MODEL {
            return Err(Refusal::Invalid(format!("a model's alias has {MAX_MODEL} characters at most")).into());
        }
        if api_key.is_some() && base_url.is_none() && provider.is_none() {
            return Err(Refusal::Invalid("apiKey needs the provider or the baseUrl that it is for".into()).into());
        }
        let mut route = json!({ "model": model, "provider": provider, "base_url": base_url });
        if let Some(key) = api_key {
            route["api_key"] = check_token("apiKey", &key)?.into();
        }
        let route = json!({ alias: route });
        let patch = json!({ "platforms": { "api_server": { "extra": { "model_routes": route } } } });
        self.patch_config(origin, &self.home(None).await?, BTreeMap::new(), patch, BTreeMap::new()).await
    }

    /// The reply of Nous Portal.
    pub async fn begin_sign_in(&self) -> Result<Value> {
        Ok(sign_in::device_code(&self.config.nous_portal).await?)
    }

    pub async fn finish_sign_in(&self, origin: &Origin, home: &Home, device_code: String) -> Result<Enacted<Poll>> {
        let (portal, home) = (self.config.nous_portal.clone(), home.clone());
        let poll = async move {
            let grant = match sign_in::poll(&portal, &device_code).await? {
                Poll::Granted(grant) => grant,
                other => return Ok(Deed::new(other, None)),
            };
            let keep =
                move |home: &Home| sign_in::keep_grant(&home.folder, &portal, &grant).map(|()| Poll::Granted(grant));
            Ok(Deed::new(home.look(keep).await?, [HostEvent::ProviderLinked { provider: "nous".into() }]))
        };
        self.enact(origin, None, poll).await
    }
}
