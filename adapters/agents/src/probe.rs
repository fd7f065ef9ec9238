//! Finding out what is at an address, without making it call a model.

use std::time::Duration;

use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;
use studio_domain::run::Failure;

use crate::http::{self, Endpoint, HttpError};

const HEALTH_TIMEOUT: Duration = Duration::from_secs(3);
const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Findings {
    /// Something answered at the address.
    pub answers: bool,
    /// It took the connection and then said nothing.
    pub timed_out: bool,
    /// Why it cannot be used.
    pub problem: Option<Failure>,
    /// The version of Hermes, if that is what it is.
    pub version: Option<String>,
    /// `None` if it has no list of models.
    pub models: Option<Vec<Model>>,
    pub model_configured: bool,
    /// Runs and sessions: tools, approvals, and turns that outlive a connection.
    pub runs: bool,
    /// What this Hermes lacks of what those need.
    pub missing: Vec<&'static str>,
    pub skills: bool,
    pub jobs: bool,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Model {
    pub id: String,
    pub owned_by: Option<String>,
    max_model_len: Option<Value>,
    context_length: Option<Value>,
    meta: Option<Value>,
}

impl Model {
    pub fn named(id: String) -> Self {
        Self { id, owned_by: None, max_model_len: None, context_length: None, meta: None }
    }

    /// In tokens, as vLLM, OpenRouter and llama.cpp list it.
    pub fn window(&self) -> Option<u64> {
        let per_slot = self.meta.as_ref().map(|meta| &meta["n_ctx"]);
        [self.max_model_len.as_ref(), self.context_length.as_ref(), per_slot]
            .into_iter()
            .flatten()
            .find_map(Value::as_u64)
    }
}

pub async fn probe(endpoint: &Endpoint) -> Findings {
    match examine(endpoint).await {
        Ok(findings) => findings,
        Err(error) => Findings {
            answers: !error.is_silence(),
            timed_out: matches!(error, HttpError::TimedOut),
            problem: Some(endpoint.explain(&error)),
            ..Findings::default()
        },
    }
}

/// A gateway that does not serves its default profile under any name, and does not say so.
pub async fn serves_profiles(endpoint: &Endpoint) -> bool {
    endpoint.get::<Value>(&["p", "no-such-profile-for-studio", "v1", "models"]).await.is_err_and(|error| error.is(404))
}

async fn examine(endpoint: &Endpoint) -> Result<Findings, HttpError> {
    let get = |path: &'static [&str]| http::json::<Value>(endpoint.request(Method::GET, path).timeout(TIMEOUT));

    // Plain OpenAI-compatible servers have no health route, so any answer will do.
    let health = match http::json::<Value>(endpoint.request(Method::GET, &["health"]).timeout(HEALTH_TIMEOUT)).await {
        Err(error) if error.is_silence() => return Err(error),
        answer => answer.unwrap_or_default(),
    };
    let is_hermes = health["platform"] == "hermes-agent";

    let models = match get(&["v1", "models"]).await {
        Ok(mut list) if list.is_object() => Some(Vec::deserialize(list["data"].take()).unwrap_or_default()),
        Ok(_) => return Err(HttpError::Garbled("its list of models is not an object".into())),
        Err(error) if error.is(404) => match get(&["v1", "chat", "completions"]).await {
            Err(wrong_method) if wrong_method.is(405) => None,
            _ => {
                return Err(HttpError::Garbled("it has neither /v1/models nor /v1/chat/completions".into()));
            }
        },
        Err(error) => return Err(error),
    };

    // A Hermes that stumbles here must not pass for a plain server, or its turns would run unsupervised.
    let features = match get(&["v1", "capabilities"]).await {
        Err(error) if is_hermes && !error.is(404) => return Err(error),
        answer => answer.unwrap_or_default().get("features").cloned().unwrap_or_default(),
    };
    let has = |feature: &str| features[feature] == true;
    let missing: Vec<_> =
        ["run_submission", "run_events_sse", "session_resources"].into_iter().filter(|feature| !has(feature)).collect();
    let runs = missing.is_empty();

    // The capabilities deny that there are jobs even when there are.
    let (jobs, detail) = if runs {
        let (jobs, detail) = tokio::join!(get(&["api", "jobs"]), get(&["health", "detailed"]));
        (jobs.is_ok(), detail.unwrap_or_default())
    } else {
        (false, Value::Null)
    };
    let model_ready = detail["readiness"]["checks"]["model"]["status"].as_str().map(|status| status == "ok");

    Ok(Findings {
        answers: true,
        timed_out: false,
        problem: None,
        version: health["version"].as_str().filter(|_| is_hermes).map(str::to_owned),
        model_configured: model_ready.unwrap_or(models.as_ref().is_some_and(|models| !models.is_empty())),
        models,
        runs,
        missing: if is_hermes { missing } else { Vec::new() },
        skills: has("skills_api"),
        jobs,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn llama_cpps_window_is_what_it_serves_and_not_what_the_model_was_trained_for() {
        let listed = r#"{"id": "smollm2", "owned_by": "llamacpp", "meta": {"n_ctx": 4096, "n_ctx_train": 8192}}"#;
        assert_eq!(serde_json::from_str::<Model>(listed).unwrap().window(), Some(4096));
    }
}
