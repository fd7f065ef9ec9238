//! Which model answers a turn, who serves it, and how large its window is.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

use studio_agents::{Endpoint, LocalModel, local_models};
use studio_domain::backends::backend;
use studio_domain::spending::pricing::{PriceList, PriceQuote, Pricing, ServedModel};
use studio_host::hermes::home::HermesHome;
use studio_host::hermes::providers;
use studio_host::hermes::routing::ModelServer;
use studio_store::now;
use tokio::time::Instant;

use super::program::Executor;
use super::{Connection, monitor};
use crate::{Context, Result};

/// How long to wait before asking again a server that runs no models of its own.
const RECHECK: Duration = Duration::from_secs(120);
const RECHECK_WHILE_UNREACHABLE: Duration = Duration::from_secs(10);

pub struct ResolvedModel {
    pub model: Option<String>,
    /// The model's name as it is known before it answers, or the backend's id if it has none.
    pub expected_model: String,
    /// The provider as the Hermes home names it, or else the backend's host.
    pub provider: Option<String>,
    pub served: ServedModel,
    /// The context window in tokens, if the user, the server or the price list gives it.
    pub window: Option<u64>,
}

/// By address, the models that each server runs itself, and when it is next to be asked.
#[derive(Default)]
pub(crate) struct LocalServers(parking_lot::Mutex<HashMap<String, (Instant, Vec<LocalModel>)>>);

impl LocalServers {
    /// A server that has models is asked every time, because it loads them with whatever window it is set to then.
    async fn models_at(&self, endpoint: &Endpoint) -> Vec<LocalModel> {
        let known = match self.0.lock().get(endpoint.address()).cloned() {
            Some((due, models)) if Instant::now() < due => return models,
            known => known.map(|(_, models)| models),
        };
        let (pause, models) = match local_models(endpoint).await {
            Some(models) if models.is_empty() => (RECHECK, models),
            Some(models) => (Duration::ZERO, models),
            None => (RECHECK_WHILE_UNREACHABLE, known.unwrap_or_default()),
        };
        self.0.lock().insert(endpoint.address().to_owned(), (Instant::now() + pause, models.clone()));
        models
    }
}

impl Connection {
    /// The provider of the model with this name in the picker, or of the default model.
    pub fn provider(&self, requested: Option<&str>) -> Option<String> {
        let host = || Some(url::Url::parse(&self.address).ok()?.authority().to_owned());
        self.home.as_ref().and_then(|home| home.model(requested).provider).or_else(host)
    }
}

/// Works out which model answers when `requested` is asked of a backend.
pub(crate) async fn resolve_model(ctx: &Context, backend: &str, requested: Option<&str>) -> ResolvedModel {
    resolve_model_on(ctx, backend, &*monitor::connection_to(ctx, backend).await, requested, None).await
}

/// Like [`resolve_model`], for a turn that ran on this connection. `reported` is the model that the backend named.
pub(crate) async fn resolve_model_on(
    ctx: &Context,
    backend: &str,
    connection: &Connection,
    requested: Option<&str>,
    reported: Option<String>,
) -> ResolvedModel {
    resolve(ctx, backend, connection, requested, reported, &mut HashMap::new()).await
}

/// A model in the picker.
pub struct OfferedModel {
    /// `None` for the backend's default.
    pub id: Option<String>,
    pub resolved: ResolvedModel,
    /// For a short prompt.
    pub quote: PriceQuote,
}

/// A backend's default model, and then those that can be picked.
pub async fn offered_models(ctx: &Context, backend: &str) -> Result<Vec<OfferedModel>> {
    monitor::require_backend(ctx, backend).await?;
    let connection = monitor::connection_to(ctx, backend).await;
    let pricing = ctx.store().load(Pricing::stream()).await?;
    let listed = connection.models().await.into_iter().flatten().map(|model| Some(model.id));
    let (mut offered, mut asked) = (Vec::new(), HashMap::new());
    for id in [None].into_iter().chain(listed) {
        let resolved = resolve(ctx, backend, &connection, id.as_deref(), None, &mut asked).await;
        offered.push(OfferedModel { id, quote: pricing.quote(&resolved.served, None, now(), 0), resolved });
    }
    Ok(offered)
}

/// `asked` has the models of the servers that have just been asked, by address.
async fn resolve(
    ctx: &Context,
    backend: &str,
    connection: &Connection,
    requested: Option<&str>,
    reported: Option<String>,
    asked: &mut HashMap<String, Vec<LocalModel>>,
) -> ResolvedModel {
    let mut configured = connection.home.as_ref().map(|home| home.model(requested)).unwrap_or_default();
    // An imported conversation names its own model, which may differ from the one that is configured now.
    // So does a turn that asks the provider for a model through the plugin.
    let is_named = |model: &str| reported.as_deref() == Some(model) || connection.is_provider_model(model);
    if requested.is_some_and(is_named) && configured.name.as_deref() != requested {
        configured.name = None;
        configured.window = None;
    }
    let expected = configured.name.or(requested.map(str::to_owned)).or_else(|| connection.default_model.clone());
    let model = reported.or(expected.clone());
    let expected_model = expected.unwrap_or_else(|| backend.to_owned());
    let names = model.iter().cloned().chain([expected_model.clone()]).chain(requested.map(str::to_owned)).collect();
    let provider = connection.provider(requested);
    let mut served = ServedModel { names, provider: configured.provider, ..ServedModel::default() };

    let server = match (&connection.home, &connection.executor) {
        (Some(home), _) => home.model_server(requested).and_then(endpoint),
        (None, Some(Executor::Acp(_))) if connection.capabilities().is_hermes => {
            // As an ACP agent, Hermes names its models `provider:model`.
            let named = model.as_deref().and_then(|model| model.split_once(':'));
            served.provider = named.map(|(provider, _)| provider.to_owned());
            served.names.extend(named.map(|(_, model)| model.to_owned()));
            let home = studio_hermes_home(ctx).await;
            home.model_server(None).filter(|_| home.model(None).provider == served.provider).and_then(endpoint)
        }
        (None, Some(_)) => None,
        // Another machine's gateway does not say where its model is.
        (None, None) => connection.endpoint.clone().ok().filter(|_| connection.probe.version.is_none()),
    };
    served.address = server.as_ref().map(|server| server.address().to_owned());
    let local = match server.filter(|server| may_be_local(server, served.provider.as_deref())) {
        Some(server) => match asked.entry(server.address().to_owned()) {
            Entry::Occupied(known) => known.into_mut().as_slice(),
            Entry::Vacant(unknown) => unknown.insert(ctx.state().local_servers.models_at(&server).await),
        },
        None => &[],
    };
    let local = served.names.iter().find_map(|name| local.iter().find(|model| model.is_called(name)));
    served.is_local = local.is_some();

    let mut offered = connection.probe.models.iter().flatten();
    let window = connection.window.or(configured.window).or_else(|| match local {
        Some(model) => model.window,
        None => (offered.find(|offered| served.names.contains(&offered.id)).and_then(|offered| offered.window()))
            .or_else(|| served.listed()?.window),
    });
    ResolvedModel { model, expected_model, provider, served, window }
}

async fn studio_hermes_home(ctx: &Context) -> Arc<HermesHome> {
    let folder = ctx.config().hermes_home.clone();
    match monitor::connection_to(ctx, backend::DEFAULT).await.home.clone() {
        Some(home) => home,
        None => tokio::task::spawn_blocking(move || Arc::new(HermesHome::read(&folder))).await.unwrap_or_default(),
    }
}

fn endpoint(ModelServer { address, key }: ModelServer) -> Option<Endpoint> {
    Endpoint::new(Endpoint::parse_url(&address).ok()?, key.as_deref()).ok()
}

/// Whether to ask a server for its local models. Known paid providers are not asked, because they may run vLLM or
/// Ollama too.
fn may_be_local(server: &Endpoint, provider: Option<&str>) -> bool {
    let known = provider.and_then(providers::Provider::named);
    known.is_none_or(|known| known.is_self_hosted() || known.id == "lmstudio")
        && !server.address().starts_with("https://ollama.com")
        && !PriceList::built_in().has_provider_at(server.address())
}
