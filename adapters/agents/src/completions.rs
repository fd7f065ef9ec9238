//! Any server with OpenAI's chat completions. It has no tools and keeps nothing, so a turn lives
//! only as long as its connection.

use std::time::Duration;

use async_stream::stream;
use async_trait::async_trait;
use futures::StreamExt;
use reqwest::Method;
use reqwest::header::CONTENT_TYPE;
use serde_json::{Value, json};
use studio_domain::Usage;
use studio_domain::output::OutputCommand;
use studio_domain::run::{Approval, Bookmark, Cause, Failure, Outcome, Verdict};
use tokio::time::Instant;

use crate::http::{self, Endpoint, EventTooLarge, HttpError, MAX_EVENT_BYTES};
use crate::lenient;
use crate::thinking::Splitter;
use crate::{Backend, Cancelling, Delivery, Metered, Recorded, Started, Ticket, Turn, Update, Updates};

/// A local model can take minutes to load and to read a long prompt.
const PATIENCE: Duration = Duration::from_secs(600);

pub struct Completions {
    pub endpoint: Endpoint,
    pub lacks_v1: bool,
    pub default_model: Option<String>,
}

#[async_trait]
impl Backend for Completions {
    async fn prepare(&self, _: &str) -> Result<Bookmark, Failure> {
        Ok(Bookmark::Completions)
    }

    async fn start(&self, _: &Bookmark, turn: &Turn) -> Result<Started, Failure> {
        let system = turn.instructions.iter().map(|text| json!({ "role": "system", "content": text }));
        let messages: Value =
            system.chain(turn.history.iter().map(|said| json!(said))).chain([turn.message()]).collect();
        let mut body = json!({ "messages": messages, "stream": true, "stream_options": { "include_usage": true } });
        if let Some(model) = turn.model.as_ref().or(self.default_model.as_ref()) {
            body["model"] = json!(model);
        }
        if let Some(temperature) = turn.temperature {
            body["temperature"] = json!(temperature);
        }
        Ok(Started { backend_run: None, updates: complete(self.endpoint.clone(), self.lacks_v1, body) })
    }

    fn recover(&self, _: &Ticket, _: Recorded) -> Updates {
        crate::unrecoverable()
    }

    async fn answer(&self, _: &Ticket, _: &Approval, _: Verdict) -> Result<Delivery, Failure> {
        Ok(Delivery::Settled(None))
    }

    async fn cancel(&self, _: &Ticket) -> Result<Cancelling, Failure> {
        Ok(Cancelling::HangUp)
    }
}

/// The request is part of the stream, so that a stop need not wait for the server's headers.
fn complete(endpoint: Endpoint, lacks_v1: bool, body: Value) -> Updates {
    Box::pin(stream! {
        let request = http::send(endpoint.openai_base(lacks_v1).unhurried(Method::POST, &["chat", "completions"]).json(&body));
        drop(body);
        let response = match tokio::time::timeout(PATIENCE, request).await.unwrap_or(Err(HttpError::TimedOut)) {
            Ok(response) => response,
            Err(error) => {
                yield Update::ended(Outcome::Failed(endpoint.explain(&error)));
                return;
            }
        };
        // Some servers ignore `stream` and answer in one piece.
        let whole = response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
        let mut chunks = if whole {
            let read = |body| match body {
                Err(HttpError::TooLarge(_)) => Err(EventTooLarge),
                body => Ok(body.unwrap_or_default()),
            };
            futures::stream::once(http::text(response, MAX_EVENT_BYTES)).map(read).boxed()
        } else {
            http::events(response, PATIENCE).boxed()
        };
        let mut reply = Reply::default();
        // Chunks that say nothing must not keep a turn going for ever.
        let (mut deadline, mut wordless_bytes) = (Instant::now() + PATIENCE, 0);
        while let Ok(Some(data)) = tokio::time::timeout_at(deadline, chunks.next()).await {
            let Some(data) = data.ok().filter(|_| wordless_bytes < MAX_EVENT_BYTES) else {
                yield Update::ended(Outcome::Failed(crate::reply_too_large()));
                return;
            };
            if data.trim() == "[DONE]" {
                reply.finished = true;
                break;
            }
            wordless_bytes += data.len() + "data:".len();
            let chunk = lenient::parse(&data).unwrap_or_default();
            drop(data);
            for output in reply.read(chunk) {
                yield Update::Output(output);
                (deadline, wordless_bytes) = (Instant::now() + PATIENCE, 0);
            }
        }
        drop(chunks);
        for output in std::mem::take(&mut reply.splitter).finish() {
            yield Update::Output(output);
        }
        yield reply.end(&endpoint);
    })
}

#[derive(Default)]
struct Reply {
    splitter: Splitter,
    finished: bool,
    is_cut: bool,
    error: Option<String>,
    usage: Option<Usage>,
    cost_usd: Option<f64>,
    model: Option<String>,
}

impl Reply {
    fn read(&mut self, mut chunk: Value) -> Vec<OutputCommand> {
        let choice = &chunk["choices"][0];
        self.finished |= choice["finish_reason"].is_string();
        self.is_cut |= choice["finish_reason"] == "length";
        self.model = chunk["model"].as_str().map(str::to_owned).or(self.model.take());
        self.usage = usage(&chunk["usage"]).or(self.usage);
        self.cost_usd = cost_usd(&chunk["usage"]).or(self.cost_usd);
        let gave_up = (choice["finish_reason"] == "error").then(|| "The model's provider failed.".to_owned());
        self.error = http::error_in(&chunk).or(self.error.take()).or(gave_up);

        let field = if choice["delta"].is_object() { "/choices/0/delta" } else { "/choices/0/message" };
        let Some(Value::Object(said)) = chunk.pointer_mut(field) else { return Vec::new() };
        let mut take = |name: &str| said.remove(name).filter(|value| !value.is_null() && value != "");
        let mut outputs = Vec::new();
        if let Some(thought) = take("reasoning_content").or_else(|| take("reasoning")) {
            self.read_content(thought, true, &mut outputs);
        }
        for content in [take("content"), take("refusal")].into_iter().flatten() {
            self.read_content(content, false, &mut outputs);
        }
        outputs
    }

    /// A text, or a list of parts. Mistral's part for thinking has a list of its own.
    fn read_content(&mut self, content: Value, is_thought: bool, outputs: &mut Vec<OutputCommand>) {
        match content {
            Value::String(text) if is_thought => outputs.extend(self.splitter.thought(text)),
            Value::String(text) => outputs.extend(self.splitter.said(text)),
            Value::Array(parts) => parts.into_iter().for_each(|part| self.read_content(part, is_thought, outputs)),
            Value::Object(mut part) => {
                let is_thought =
                    is_thought || part.get("type").is_some_and(|kind| kind == "thinking" || kind == "reasoning");
                if let Some(inner) = ["text", "thinking", "refusal"].into_iter().find_map(|name| part.remove(name)) {
                    self.read_content(inner, is_thought, outputs);
                }
            }
            _ => {}
        }
    }

    fn end(self, endpoint: &Endpoint) -> Update {
        let outcome = match self.error {
            Some(error) => Outcome::Failed(Failure::new(Cause::Provider, error)),
            None if self.is_cut => Outcome::Interrupted(Failure::new(
                Cause::Unfinished,
                "The reply was cut off at the model's limit on length, or because its context window is full.",
            )),
            None if self.finished => Outcome::Completed,
            None => Outcome::Interrupted(Failure::new(
                Cause::BackendLost,
                format!("The connection to {} broke before the reply was complete.", endpoint.address()),
            )),
        };
        let metered = |usage| Metered { usage, model: self.model, cost_usd: self.cost_usd, context: None };
        Update::Ended { outcome, metered: self.usage.map(metered) }
    }
}

/// As OpenRouter reports it. With the user's own key for a provider, that provider's charge comes on top.
fn cost_usd(usage: &Value) -> Option<f64> {
    let upstream = usage["cost_details"]["upstream_inference_cost"].as_f64().filter(|_| usage["is_byok"] == true);
    Some(usage["cost"].as_f64()? + upstream.unwrap_or(0.0))
}

fn usage(usage: &Value) -> Option<Usage> {
    let [cached, written] =
        ["cached_tokens", "cache_write_tokens"].map(|kind| usage["prompt_tokens_details"][kind].as_u64().unwrap_or(0));
    // DeepSeek and Kimi have names of their own for what came from the cache.
    let cached = ["prompt_cache_hit_tokens", "cached_tokens"]
        .iter()
        .filter_map(|name| usage[name].as_u64())
        .fold(cached, u64::max);
    Some(Usage {
        input_tokens: usage["prompt_tokens"].as_u64()?.saturating_sub(cached).saturating_sub(written),
        output_tokens: usage["completion_tokens"].as_u64()?,
        cache_read_tokens: cached,
        cache_write_tokens: written,
    })
}
