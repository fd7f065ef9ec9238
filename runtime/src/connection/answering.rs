//! Which model answers a turn, who serves it, and how large its window is.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use studio_agents::{Endpoint, LocalModel, local_models};
use studio_domain::backend;
use studio_domain::pricing::{PriceList, Served};
use studio_host::HermesHome;
use studio_host::routing::ModelServer;
use tokio::time::Instant;

use super::{Connection, Executor};
use crate::Studio;

/// How long it is taken for granted that a server runs no models of its own, or is away.
const RECHECK: Duration = Duration::from_secs(120);
const RECHECK_WHILE_AWAY: Duration = Duration::from_secs(10);

pub struct Answering {
    pub model: Option<String>,
    /// What the model is called until it has answered, or the backend's id if it has no name.
    pub expected_model: String,
    /// As the Hermes home names it, or else the backend's host.
    pub provider: Option<String>,
    pub served: Served,
    /// In tokens, if the user, the server or the price list says.
    pub window: Option<u64>,
}

/// By address, the models that each server runs itself, and when it is next to be asked.
#[derive(Default)]
pub(crate) struct LocalServers(parking_lot::Mutex<HashMap<String, (Instant, Vec<LocalModel>)>>);

impl LocalServers {
    /// One that has models is asked each time, as it loads them with whatever window it is then set to.
    async fn models_at(&self, endpoint: &Endpoint) -> Vec<LocalModel> {
        let known = match self.0.lock().get(endpoint.address()).cloned() {
            Some((due, models)) if Instant::now() < due => return models,
            known => known.map(|(_, models)| models),
        };
        let (pause, models) = match local_models(endpoint).await {
            Some(models) if models.is_empty() => (RECHECK, models),
            Some(models) => (Duration::ZERO, models),
            None => (RECHECK_WHILE_AWAY, known.unwrap_or_default()),
        };
        self.0.lock().insert(endpoint.address().to_owned(), (Instant::now() + pause, models.clone()));
        models
    }
}

impl Connection {
    /// Of the model with this name in the picker, or of the default.
    pub fn provider(&self, asked: Option<&str>) -> Option<String> {
        let host = || Some(url::Url::parse(&self.address).ok()?.authority().to_owned());
        self.home.as_ref().and_then(|home| home.model(asked).provider).or_else(host)
    }
}

impl Studio {
    /// What answers when this model is asked of a backend.
    pub(crate) async fn answering(&self, backend: &str, asked: Option<&str>) -> Answering {
        self.answering_on(backend, &*self.connection_to(backend).await, asked, None).await
    }

    /// The same, for a turn that was had on this connection. `reported` is what the backend said that it ran.
    pub(crate) async fn answering_on(
        &self,
        backend: &str,
        connection: &Connection,
        asked: Option<&str>,
        reported: Option<String>,
    ) -> Answering {
        let mut configured = connection.home.as_ref().map(|home| home.model(asked)).unwrap_or_default();
        // A conversation that was had elsewhere names its own model, which need not be one that is set up now.
        if asked.is_some() && asked == reported.as_deref() && configured.name != reported {
            (configured.name, configured.window) = (None, None);
        }
        let expected = configured.name.or(asked.map(str::to_owned)).or_else(|| connection.default_model.clone());
        let model = reported.or(expected.clone());
        let expected_model = expected.unwrap_or_else(|| backend.to_owned());
        let names = model.iter().cloned().chain([expected_model.clone()]).chain(asked.map(str::to_owned)).collect();
        let provider = connection.provider(asked);
        let mut served = Served { names, provider: configured.provider, ..Served::default() };

        let server = match (&connection.home, &connection.executor) {
            (Some(home), _) => home.model_server(asked).and_then(endpoint),
            (None, Some(Executor::Acp(_))) if connection.offer().is_hermes => {
                // Its models are named as `provider:model`.
                let named = model.as_deref().and_then(|model| model.split_once(':'));
                served.provider = named.map(|(provider, _)| provider.to_owned());
                served.names.extend(named.map(|(_, model)| model.to_owned()));
                let home = self.own_home().await;
                home.model_server(None).filter(|_| home.model(None).provider == served.provider).and_then(endpoint)
            }
            (None, Some(_)) => None,
            // Another machine's gateway does not say where its model is.
            (None, None) => connection.endpoint.clone().ok().filter(|_| connection.findings.version.is_none()),
        };
        served.address = server.as_ref().map(|server| server.address().to_owned());
        let local = match server.filter(|server| may_be_local(server, served.provider.as_deref())) {
            Some(server) => self.local_servers.models_at(&server).await,
            None => Vec::new(),
        };
        let local = served.names.iter().find_map(|name| local.iter().find(|model| model.is_called(name)));
        served.is_local = local.is_some();

        let mut offered = connection.findings.models.iter().flatten();
        let window = connection.window.or(configured.window).or_else(|| match local {
            Some(model) => model.window,
            None => (offered.find(|offered| served.names.contains(&offered.id)).and_then(|offered| offered.window()))
                .or_else(|| served.listed()?.window),
        });
        Answering { model, expected_model, provider, served, window }
    }

    async fn own_home(&self) -> Arc<HermesHome> {
        let folder = self.config.hermes_home.clone();
        match self.connection_to(backend::DEFAULT).await.home.clone() {
            Some(home) => home,
            None => tokio::task::spawn_blocking(move || Arc::new(HermesHome::read(&folder))).await.unwrap_or_default(),
        }
    }
}

fn endpoint(ModelServer { address, key }: ModelServer) -> Option<Endpoint> {
    Endpoint::new(Endpoint::parse_url(&address).ok()?, key.as_deref()).ok()
}

/// A provider that charges may run vLLM or Ollama too, so those that are known are not asked.
fn may_be_local(server: &Endpoint, provider: Option<&str>) -> bool {
    let known = provider.and_then(studio_host::providers::Provider::named);
    known.is_none_or(|known| known.is_open() || known.id == "lmstudio")
        && !server.address().starts_with("https://ollama.com")
        && !PriceList::built_in().has_seller_at(server.address())
}
