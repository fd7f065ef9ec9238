//! Any server with OpenAI's chat completions. It has no tools and keeps no state, so a turn lives only as long as its
//! connection.

use std::time::Duration;

use async_stream::stream;
use async_trait::async_trait;
use futures::StreamExt;
use reqwest::Method;
use reqwest::header::CONTENT_TYPE;
use serde_json::{Value, json};
use studio_domain::approvals::approval::{Approval, Verdict};
use studio_domain::chat::output::OutputCommand;
use studio_domain::chat::run::{Failure, FailureCause, RecoveryPoint, RunOutcome};
use studio_domain::{Problem, Usage, problem};
use tokio::time::Instant;

use crate::http::{self, EventTooLarge, HttpError, MAX_EVENT_BYTES};
use crate::thinking::Splitter;
use crate::{
    Backend, CancelOutcome, Delivery, Endpoint, RecordedProgress, Started, Turn, TurnHandle, TurnUsage, Update,
    Updates, lenient_json,
};

/// A local model can take minutes to load and to read a long prompt.
const TIMEOUT: Duration = Duration::from_secs(600);

pub struct Completions {
    pub endpoint: Endpoint,
    pub lacks_v1: bool,
    pub default_model: Option<String>,
}

#[async_trait]
impl Backend for Completions {
    async fn prepare(&self, _: &str) -> Result<RecoveryPoint, Failure> {
        Ok(RecoveryPoint::Completions)
    }

    async fn start(&self, _: &RecoveryPoint, turn: &Turn) -> Result<Started, Failure> {
        let system = turn.instructions.iter().map(|text| json!({ "role": "system", "content": text }));
        let messages: Value =
            system.chain(turn.history.iter().map(|message| json!(message))).chain([turn.message()]).collect();
        let mut body = json!({ "messages": messages, "stream": true, "stream_options": { "include_usage": true } });
        if let Some(model) = turn.model.as_ref().or(self.default_model.as_ref()) {
            body["model"] = json!(model);
        }
        if let Some(temperature) = turn.temperature {
            body["temperature"] = json!(temperature);
        }
        Ok(Started { backend_run: None, updates: complete(self.endpoint.clone(), self.lacks_v1, body) })
    }

    fn recover(&self, _: &TurnHandle, _: RecordedProgress) -> Updates {
        crate::unrecoverable()
    }

    async fn answer(&self, _: &TurnHandle, _: &Approval, _: Verdict) -> Result<Delivery, Failure> {
        Ok(Delivery::Settled(None))
    }

    async fn cancel(&self, _: &TurnHandle) -> Result<CancelOutcome, Failure> {
        Ok(CancelOutcome::DropUpdates)
    }
}

/// The request is part of the stream, so that a stop need not wait for the server's headers.
fn complete(endpoint: Endpoint, lacks_v1: bool, body: Value) -> Updates {
    Box::pin(stream! {
        let base = endpoint.openai_base(lacks_v1);
        let request = http::send(base.without_time_limit(Method::POST, &["chat", "completions"]).json(&body));
        drop(body);
        let response = match tokio::time::timeout(TIMEOUT, request).await.unwrap_or(Err(HttpError::TimedOut)) {
            Ok(response) => response,
            Err(error) => {
                yield Update::ended(RunOutcome::Failed(endpoint.explain(&error)));
                return;
            }
        };
        // Some servers ignore `stream` and answer in one piece.
        let is_single_reply = response
            .headers()
            .get(CONTENT_TYPE)
            .is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
        let mut chunks = if is_single_reply {
            let read = |body| match body {
                Err(HttpError::TooLarge(_)) => Err(EventTooLarge),
                body => Ok(body.unwrap_or_default()),
            };
            futures::stream::once(http::text(response, MAX_EVENT_BYTES)).map(read).boxed()
        } else {
            http::events(response, TIMEOUT).boxed()
        };
        let mut reply = Reply::default();
        // Chunks without any text must not keep a turn going for ever.
        let mut deadline = Instant::now() + TIMEOUT;
        let mut bytes_without_text = 0;
        while let Ok(Some(data)) = tokio::time::timeout_at(deadline, chunks.next()).await {
            let Some(data) = data.ok().filter(|_| bytes_without_text < MAX_EVENT_BYTES) else {
                yield Update::ended(RunOutcome::Failed(crate::reply_too_large()));
                return;
            };
            if data.trim() == "[DONE]" {
                reply.finished = true;
                break;
            }
            bytes_without_text += data.len() + "data:".len();
            let chunk = lenient_json::parse(&data).unwrap_or_default();
            drop(data);
            for output in reply.read(chunk) {
                yield Update::Output(output);
                deadline = Instant::now() + TIMEOUT;
                bytes_without_text = 0;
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
    is_truncated: bool,
    error: Option<String>,
    usage: Option<Usage>,
    cost_usd: Option<f64>,
    model: Option<String>,
}

impl Reply {
    fn read(&mut self, mut chunk: Value) -> Vec<OutputCommand> {
        let choice = &chunk["choices"][0];
        self.finished |= choice["finish_reason"].is_string();
        self.is_truncated |= choice["finish_reason"] == "length";
        self.model = chunk["model"].as_str().map(str::to_owned).or(self.model.take());
        self.usage = parse_usage(&chunk["usage"]).or(self.usage);
        self.cost_usd = parse_cost(&chunk["usage"]).or(self.cost_usd);
        let provider_error = (choice["finish_reason"] == "error").then(|| problem::provider_failed().to_string());
        self.error = http::error_in(&chunk).or(self.error.take()).or(provider_error);

        let field = if choice["delta"].is_object() { "/choices/0/delta" } else { "/choices/0/message" };
        let Some(Value::Object(delta)) = chunk.pointer_mut(field) else { return Vec::new() };
        let mut take = |name: &str| delta.remove(name).filter(|value| !value.is_null() && value != "");
        let mut outputs = Vec::new();
        if let Some(thought) = take("reasoning_content").or_else(|| take("reasoning")) {
            self.read_content(thought, true, &mut outputs);
        }
        for content in [take("content"), take("refusal")].into_iter().flatten() {
            self.read_content(content, false, &mut outputs);
        }
        outputs
    }

    /// Reads a text, or a list of parts. Mistral's part for thinking contains a further list.
    fn read_content(&mut self, content: Value, is_thought: bool, outputs: &mut Vec<OutputCommand>) {
        match content {
            Value::String(text) if is_thought => outputs.extend(self.splitter.push_reasoning(text)),
            Value::String(text) => outputs.extend(self.splitter.push_text(text)),
            Value::Array(parts) => {
                for part in parts {
                    self.read_content(part, is_thought, outputs);
                }
            }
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
            Some(error) => RunOutcome::Failed(Failure::new(FailureCause::Provider, Problem::from_text(error))),
            None if self.is_truncated => {
                RunOutcome::Interrupted(Failure::new(FailureCause::Unfinished, problem::reply_cut_off()))
            }
            None if self.finished => RunOutcome::Completed,
            None => RunOutcome::Interrupted(Failure::new(
                FailureCause::BackendLost,
                problem::connection_broke(endpoint.address()),
            )),
        };
        let metered = |usage| TurnUsage { usage, model: self.model, cost_usd: self.cost_usd, context: None };
        Update::Ended { outcome, metered: self.usage.map(metered) }
    }
}

/// The cost as OpenRouter reports it. If the user has their own key for a provider, that provider's charge is added.
fn parse_cost(usage: &Value) -> Option<f64> {
    let upstream = usage["cost_details"]["upstream_inference_cost"].as_f64().filter(|_| usage["is_byok"] == true);
    Some(usage["cost"].as_f64()? + upstream.unwrap_or(0.0))
}

fn parse_usage(usage: &Value) -> Option<Usage> {
    let [cached, written] =
        ["cached_tokens", "cache_write_tokens"].map(|kind| usage["prompt_tokens_details"][kind].as_u64().unwrap_or(0));
    // DeepSeek and Kimi have their own names for the tokens that came from the cache.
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
