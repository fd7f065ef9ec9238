//! Finding out what is at an address, without making it call a model.

use std::time::Duration;

use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;
use studio_domain::chat::run::Failure;
use studio_domain::problem;

use crate::Endpoint;
use crate::http::{self, HttpError};

const HEALTH_TIMEOUT: Duration = Duration::from_secs(3);
const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ProbeResult {
    /// Something answered at the address.
    pub is_reachable: bool,
    /// The server accepted the connection and then did not answer.
    pub timed_out: bool,
    /// Why the server cannot be used.
    pub problem: Option<Failure>,
    /// The version of Hermes, if the server is Hermes.
    pub version: Option<String>,
    /// `None` if it has no list of models.
    pub models: Option<Vec<Model>>,
    pub model_configured: bool,
    /// The server supports runs and sessions, which give tools, approvals, and turns that outlive a connection.
    pub runs: bool,
    /// The features that this Hermes lacks for `runs`.
    pub missing: Vec<&'static str>,
    pub skills: bool,
    pub jobs: bool,
    /// A turn that is sent again under its key is not run again.
    pub idempotent_runs: bool,
    /// The OpenAI routes are directly under the address, without `/v1`.
    pub lacks_v1: bool,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Model {
    pub id: String,
    pub owned_by: Option<String>,
    max_model_len: Option<Value>,
    context_length: Option<Value>,
    meta: Option<Value>,
}

impl ProbeResult {
    /// Whether the server is Hermes, of this release or a later one.
    pub fn is_at_least(&self, release: [u32; 2]) -> bool {
        let numbers = self.version.iter().flat_map(|version| version.trim_start_matches('v').split('.'));
        numbers.map_while(|number| number.parse::<u32>().ok()).ge(release)
    }
}

impl Model {
    pub fn named(id: String) -> Self {
        Self { id, owned_by: None, max_model_len: None, context_length: None, meta: None }
    }

    pub fn owned_by(self, owned_by: Option<String>) -> Self {
        Self { owned_by, ..self }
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

pub async fn probe(endpoint: &Endpoint) -> ProbeResult {
    match examine(endpoint).await {
        Ok(probe) => probe,
        Err(error) => ProbeResult {
            is_reachable: !error.is_unanswered(),
            timed_out: matches!(error, HttpError::TimedOut),
            problem: Some(endpoint.explain(&error)),
            ..ProbeResult::default()
        },
    }
}

/// How a gateway serves one of its profiles.
pub enum ProfileRoute {
    NotServed,
    /// The endpoint has the profile's own key if the gateway asks for that, and otherwise the default profile's.
    Served(Endpoint),
    KeyRefused,
}

/// `with_own_key` is the gateway with the profile's own key, if it has one.
pub async fn profile_route(gateway: &Endpoint, with_own_key: Option<Endpoint>, profile: &str) -> ProfileRoute {
    let error_from = async |endpoint: &Endpoint| endpoint.get::<Value>(&["v1", "models"]).await.err();
    // Without multiplexing, Hermes 0.19 serves its default profile under any name.
    if !error_from(&gateway.under_path(&["p", "no-such-profile-for-studio"])).await.is_some_and(|error| error.is(404)) {
        return ProfileRoute::NotServed;
    }
    let shared = gateway.under_path(&["p", profile]);
    match (error_from(&shared).await, with_own_key.map(|keyed| keyed.under_path(&["p", profile]))) {
        (Some(error), _) if error.is(404) => ProfileRoute::NotServed,
        (Some(error), Some(keyed)) if error.is(401) && error_from(&keyed).await.is_none() => {
            ProfileRoute::Served(keyed)
        }
        (Some(error), _) if error.is(401) => ProfileRoute::KeyRefused,
        _ => ProfileRoute::Served(shared),
    }
}

/// The models under a base URL, or `None` if it has chat completions but no list of models.
async fn list_models(base: &Endpoint) -> Result<Option<Vec<Model>>, HttpError> {
    let get = |path: &'static [&str]| http::json::<Value>(base.request(Method::GET, path).timeout(TIMEOUT));
    match get(&["models"]).await {
        Ok(mut list) if list.is_object() => Ok(Some(Vec::deserialize(list["data"].take()).unwrap_or_default())),
        // The provider Together returns a bare list.
        Ok(list) => {
            Vec::deserialize(list).map(Some).map_err(|_| HttpError::Malformed("its list of models is none".into()))
        }
        Err(error) if error.is(404) => match get(&["chat", "completions"]).await {
            Err(wrong_method) if wrong_method.is(405) => Ok(None),
            _ => Err(HttpError::Malformed(problem::no_model_routes().to_string())),
        },
        Err(error) => Err(error),
    }
}

async fn examine(endpoint: &Endpoint) -> Result<ProbeResult, HttpError> {
    let get = |path: &'static [&str]| http::json::<Value>(endpoint.request(Method::GET, path).timeout(TIMEOUT));

    // Plain OpenAI-compatible servers have no health route, so any answer will do.
    let health = match http::json::<Value>(endpoint.request(Method::GET, &["health"]).timeout(HEALTH_TIMEOUT)).await {
        Err(error) if error.is_unanswered() => return Err(error),
        answer => answer.unwrap_or_default(),
    };
    let is_hermes = health["platform"] == "hermes-agent";

    let mut lacks_v1 = !is_hermes && endpoint.has_version();
    let models = match list_models(&endpoint.openai_base(lacks_v1)).await {
        Err(error @ HttpError::Malformed(_)) if !is_hermes => {
            lacks_v1 = !lacks_v1;
            list_models(&endpoint.openai_base(lacks_v1)).await.map_err(|_| error)?
        }
        listed => listed?,
    };

    // A Hermes that fails here must not be taken for a plain server, or its turns would run unsupervised.
    let features = match get(&["v1", "capabilities"]).await {
        Err(error) if is_hermes && !error.is(404) => return Err(error),
        answer => answer.unwrap_or_default().get("features").cloned().unwrap_or_default(),
    };
    let has = |feature: &str| features[feature] == true;
    let missing: Vec<_> =
        ["run_submission", "run_events_sse", "session_resources"].into_iter().filter(|feature| !has(feature)).collect();
    let runs = missing.is_empty();

    // The capabilities report no jobs even when there are some, so the route itself is tried.
    let (jobs, detail) = if runs {
        let (jobs, detail) = tokio::join!(get(&["api", "jobs"]), get(&["health", "detailed"]));
        (jobs.is_ok(), detail.unwrap_or_default())
    } else {
        (false, Value::Null)
    };
    let model_ready = detail["readiness"]["checks"]["model"]["status"].as_str().map(|status| status == "ok");

    Ok(ProbeResult {
        is_reachable: true,
        timed_out: false,
        problem: None,
        version: health["version"].as_str().filter(|_| is_hermes).map(str::to_owned),
        model_configured: model_ready.unwrap_or(models.as_ref().is_some_and(|models| !models.is_empty())),
        models,
        runs,
        missing: if is_hermes { missing } else { Vec::new() },
        skills: has("skills_api"),
        jobs,
        idempotent_runs: features["runs_idempotency"]["supported"] == true,
        lacks_v1,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn releases_are_compared_by_their_numbers() {
        for (version, is_newer) in
            [("0.19.0", false), ("0.21.0", true), ("v0.100.1", true), ("1.0rc1", true), ("dev", false)]
        {
            let probe = ProbeResult { version: Some(version.into()), ..ProbeResult::default() };
            assert_eq!(probe.is_at_least([0, 21]), is_newer, "{version}");
        }
    }

    #[test]
    fn llama_cpps_window_is_what_it_serves_and_not_what_the_model_was_trained_for() {
        let listed = r#"{"id": "smollm2", "owned_by": "llamacpp", "meta": {"n_ctx": 4096, "n_ctx_train": 8192}}"#;
        assert_eq!(serde_json::from_str::<Model>(listed).unwrap().window(), Some(4096));
    }
}
