//! Stand-ins for servers of models, in the shapes of Ollama's `api/types.go`, LM Studio's REST reference, llama.cpp's
//! `server-context.cpp`, vLLM's `ModelCard` and OpenRouter's usage accounting. Each reply uses 1,000 + 100 tokens.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::home;

/// The list has a price for it, which must not apply where the server runs it itself.
pub const MODEL: &str = "deepseek-r1";
pub const WINDOW: u64 = 65_536;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Ollama,
    LmStudio,
    /// Before 0.4.
    OlderLmStudio,
    LlamaCpp,
    Vllm,
    /// It passes requests on to paid providers, and says nothing of their cost.
    Proxy,
    OpenRouter,
}

pub struct Seen {
    kind: Kind,
    pub is_loaded: bool,
    /// The key and the body of each request for a completion.
    pub prompts: Vec<(String, Value)>,
}

pub struct ModelServer {
    /// With `/v1`.
    pub url: String,
    pub seen: Arc<Mutex<Seen>>,
}

impl ModelServer {
    pub async fn start(kind: Kind) -> Self {
        let seen = Arc::new(Mutex::new(Seen { kind, is_loaded: false, prompts: Vec::new() }));
        Self { url: home::serve(axum::Router::new().fallback(answer).with_state(seen.clone())).await + "/v1", seen }
    }

    /// Those that came with a prompt.
    pub fn keys(&self) -> Vec<String> {
        self.seen.lock().prompts.iter().map(|(key, _)| key.clone()).collect()
    }
}

fn completion(kind: Kind, asked: &Value) -> Response {
    let mut usage = json!({ "prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100 });
    if kind == Kind::OpenRouter {
        let is_byok = asked["model"] == "own-key";
        (usage["cost"], usage["is_byok"]) = (json!(0.25), json!(is_byok));
        usage["cost_details"] = json!({ "upstream_inference_cost": if is_byok { 5.0 } else { 0.25 } });
    }
    let chunk = |choices: Value, usage: Value| {
        let fields = json!({ "id": "c", "object": "chat.completion.chunk", "created": 1, "model": asked["model"], "choices": choices, "usage": usage });
        format!("data: {fields}\n\n")
    };
    let said = json!([{ "index": 0, "delta": { "role": "assistant", "content": "Hello." }, "finish_reason": "stop" }]);
    let usage = if asked["model"] == "unmetered" { Value::Null } else { usage };
    let body = chunk(said, Value::Null) + &chunk(json!([]), usage) + "data: [DONE]\n\n";
    ([("content-type", "text/event-stream")], body).into_response()
}

async fn answer(State(seen): State<Arc<Mutex<Seen>>>, uri: Uri, headers: HeaderMap, body: String) -> Response {
    let mut seen = seen.lock();
    let listed = |model: Value| json!({ "object": "list", "data": [model] });
    let tagged =
        json!({ "name": format!("{MODEL}:latest"), "model": format!("{MODEL}:latest"), "digest": "0a8c26", "size": 1 });
    let reply = match (seen.kind, uri.path()) {
        (kind, "/v1/chat/completions") => {
            let asked: Value = serde_json::from_str(&body).unwrap();
            let key = headers.get("authorization").map_or("", |key| key.to_str().unwrap());
            seen.prompts.push((key.trim_start_matches("Bearer ").to_owned(), asked.clone()));
            seen.is_loaded = true;
            return completion(kind, &asked);
        }
        (Kind::Ollama, "/v1/models") => {
            listed(json!({ "id": tagged["name"], "object": "model", "owned_by": "library" }))
        }
        (Kind::Ollama, "/api/tags") => {
            let cloud = json!({ "name": "big:cloud", "model": "big:cloud", "remote_model": "big", "remote_host": "https://ollama.com:443", "digest": "569662" });
            json!({ "models": [tagged, cloud] })
        }
        (Kind::Ollama, "/api/ps") => {
            let running =
                json!({ "name": tagged["name"], "model": tagged["name"], "size_vram": 1, "context_length": WINDOW });
            json!({ "models": Vec::from_iter(seen.is_loaded.then_some(running)) })
        }
        (Kind::LmStudio | Kind::OlderLmStudio, "/v1/models") => {
            listed(json!({ "id": MODEL, "object": "model", "owned_by": "organization_owner" }))
        }
        (Kind::LmStudio, "/api/v1/models") => {
            let instances =
                Vec::from_iter(seen.is_loaded.then(|| json!({ "id": MODEL, "config": { "context_length": WINDOW } })));
            json!({ "models": [{ "type": "llm", "key": MODEL, "loaded_instances": instances, "max_context_length": 131_072 }] })
        }
        (Kind::OlderLmStudio, "/api/v0/models") => listed(json!({
            "id": MODEL, "compatibility_type": "gguf", "max_context_length": 131_072,
            "loaded_context_length": seen.is_loaded.then_some(WINDOW),
        })),
        (Kind::LmStudio | Kind::OlderLmStudio, path) => {
            json!({ "error": format!("Unexpected endpoint or method. (GET {path})") })
        }
        (Kind::LlamaCpp, "/v1/models") => {
            listed(json!({ "id": "weights.gguf", "owned_by": "llamacpp", "meta": { "n_ctx_train": 131_072 } }))
        }
        (Kind::LlamaCpp, "/props") => json!({ "default_generation_settings": { "n_ctx": WINDOW }, "total_slots": 1 }),
        (Kind::Vllm, "/v1/models") => listed(json!({ "id": MODEL, "owned_by": "vllm", "max_model_len": WINDOW })),
        (Kind::Proxy | Kind::OpenRouter, "/v1/models") => listed(json!({ "id": "gpt-4o", "owned_by": "openai" })),
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    axum::Json(reply).into_response()
}
