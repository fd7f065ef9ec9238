//! Recognising a server that runs its own models, and reading their context windows. The address alone does not show
//! this, because a server on this machine may be a proxy to a paid provider.

use std::time::Duration;

use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;

use crate::http::{self, HttpError};
use crate::{Endpoint, Model};

const TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, PartialEq)]
pub struct LocalModel {
    /// `None` if the server answers with this model whatever name it is asked for.
    name: Option<String>,
    /// In tokens. `None` while the model is not loaded.
    pub window: Option<u64>,
}

impl LocalModel {
    /// Whether the model answers to this name. For Ollama, a name without a tag means `:latest`.
    pub fn is_called(&self, requested: &str) -> bool {
        let normalize = |name: &str| name.strip_suffix(":latest").unwrap_or(name).to_lowercase();
        self.name.as_deref().is_none_or(|name| normalize(name) == normalize(requested))
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn named(name: &Value, window: &Value) -> Option<LocalModel> {
    Some(LocalModel { name: Some(name.as_str()?.to_owned()), window: window.as_u64().filter(|tokens| *tokens > 0) })
}

/// Returns null if there is no such route.
async fn get(endpoint: &Endpoint, path: &[&str]) -> Result<Value, HttpError> {
    match http::json(endpoint.request(Method::GET, path).timeout(TIMEOUT)).await {
        Err(error) if error.is_unanswered() => Err(error),
        answer => Ok(answer.unwrap_or_default()),
    }
}

/// The server's own models, or `None` if it does not answer. The list is empty for any server but Ollama, LM Studio,
/// llama.cpp and vLLM.
pub async fn local_models(endpoint: &Endpoint) -> Option<Vec<LocalModel>> {
    let (by_owner, ollama, lm_studio) =
        tokio::try_join!(by_owner(endpoint), ollama(endpoint), lm_studio(endpoint)).ok()?;
    [by_owner, ollama, lm_studio].into_iter().find(|models| !models.is_empty()).or(Some(Vec::new()))
}

/// llama.cpp and vLLM name themselves as the owner of each model.
async fn by_owner(endpoint: &Endpoint) -> Result<Vec<LocalModel>, HttpError> {
    let list = get(endpoint, &["v1", "models"]).await?;
    let models: Vec<_> = items(&list["data"]).filter_map(|model| Model::deserialize(model).ok()).collect();
    if let [only] = &models[..]
        && only.owned_by.as_deref() == Some("llamacpp")
    {
        let window = match only.window() {
            None => get(endpoint, &["props"]).await?["default_generation_settings"]["n_ctx"].as_u64(),
            listed => listed,
        };
        return Ok(vec![LocalModel { name: None, window: window.filter(|tokens| *tokens > 0) }]);
    }
    let local = models.into_iter().filter(|model| matches!(model.owned_by.as_deref(), Some("llamacpp" | "vllm")));
    Ok(local.map(|model| LocalModel { window: model.window(), name: Some(model.id) }).collect())
}

/// Ollama passes a model with a `remote_host` on to its paid cloud. That cloud lists models too, but reports none as
/// loaded.
async fn ollama(endpoint: &Endpoint) -> Result<Vec<LocalModel>, HttpError> {
    let (pulled, loaded) = tokio::try_join!(get(endpoint, &["api", "tags"]), get(endpoint, &["api", "ps"]))?;
    if loaded.get("models").is_none() {
        return Ok(Vec::new());
    }
    let is_local = |model: &&Value| model["digest"].is_string() && model["remote_host"].is_null();
    let describe = |model: &Value| {
        let running = items(&loaded["models"]).find(|running| running["name"] == model["name"]);
        named(&model["name"], running.map_or(&Value::Null, |running| &running["context_length"]))
    };
    Ok(items(&pulled["models"]).filter(is_local).filter_map(describe).collect())
}

/// In LM Studio a model answers to its key, and each loaded instance to its own id. Before 0.4 there is only the older
/// route.
async fn lm_studio(endpoint: &Endpoint) -> Result<Vec<LocalModel>, HttpError> {
    let list = get(endpoint, &["api", "v1", "models"]).await?;
    let mut models = Vec::new();
    for model in items(&list["models"]).filter(|model| model["loaded_instances"].is_array()) {
        let instances = &model["loaded_instances"];
        models.extend(
            items(instances).filter_map(|instance| named(&instance["id"], &instance["config"]["context_length"])),
        );
        models.extend(named(&model["key"], &instances[0]["config"]["context_length"]));
    }
    if models.is_empty() {
        let list = get(endpoint, &["api", "v0", "models"]).await?;
        let local = items(&list["data"]).filter(|model| model["compatibility_type"].is_string());
        models.extend(local.filter_map(|model| named(&model["id"], &model["loaded_context_length"])));
    }
    Ok(models)
}
