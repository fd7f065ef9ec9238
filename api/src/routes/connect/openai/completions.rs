//! Running a turn, and giving its reply as a chat completion: whole, or as a stream of chunks.

use async_stream::stream;
use axum::Json;
use axum::extract::State;
use axum::response::sse::Event;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use studio_domain::chat::run::{FailureCause, RunOutcome};
use studio_domain::{CommandError, Problem, SessionKey, Usage, problem};
use studio_runtime::Context;
use studio_runtime::connect::asked_turn::{AskedTurn, TurnFollower, TurnUpdate};

use super::errors;
use super::request::CompletionRequest;
use crate::http::app::App;
use crate::http::error::{ApiError, Result};
use crate::http::extract::body::Command;
use crate::http::reply::POSITION_HEADER;
use crate::http::sse::{self, StreamSlot};

pub async fn complete_chat(
    State(app): State<App>,
    ctx: Context,
    slot: StreamSlot,
    command: Command<CompletionRequest, { 80 << 20 }>,
) -> Result<Response> {
    let (request, origin) = command.into_parts();
    let (model, streams) = (request.model.clone(), request.stream == Some(true));
    let includes_usage = request.stream_options.as_ref().is_some_and(|options| options.include_usage == Some(true));
    let turn = AskedTurn::send(&ctx, origin, request.into_message(&ctx).await?, app.stopping.clone()).await?;
    let headers = [
        ("x-hermes-session-key", turn.session.to_string()),
        ("x-hermes-run-id", turn.run.to_string()),
        (POSITION_HEADER, turn.position.to_string()),
        // OpenAI's clients repeat a request that has failed, which would run the agent's tools again.
        ("x-should-retry", "false".into()),
    ];
    let session = turn.session.clone();
    let mut completion = Completion { follower: turn.follow(), turn, model, has_text: false };
    let response = if streams {
        let frames = completion.into_frames(includes_usage);
        sse::reply_or_cut_off(slot, frames, move || Some(errors::frame(why_cut_off(&app, &session))))
    } else {
        tokio::select! {
            whole = completion.whole() => whole.map(Json).into_response(),
            () = slot.lost() => why_cut_off(&app, &session).into_response(),
        }
    };
    Ok((headers, response).into_response())
}

fn why_cut_off(app: &App, session: &SessionKey) -> ApiError {
    if app.stopping.is_cancelled() {
        ApiError::Unavailable(problem::turn_goes_on_in_chat(session))
    } else {
        ApiError::Unauthorized
    }
}

enum Piece {
    Text(String),
    Reasoning(String),
    /// `usage` is null if the backend reported none.
    End {
        finish_reason: &'static str,
        usage: Value,
    },
}

fn usage_of(usage: Usage) -> Value {
    json!({
        "prompt_tokens": usage.prompt_tokens(),
        "completion_tokens": usage.output_tokens,
        "total_tokens": usage.total(),
        "prompt_tokens_details": { "cached_tokens": usage.cache_read_tokens },
    })
}

struct Completion {
    turn: AskedTurn,
    follower: TurnFollower,
    model: String,
    has_text: bool,
}

impl Completion {
    async fn next(&mut self) -> Result<Piece> {
        let (outcome, spend) = loop {
            match self.follower.next().await? {
                TurnUpdate::Text(text) => {
                    self.has_text = true;
                    return Ok(Piece::Text(text));
                }
                TurnUpdate::Reasoning(text) => return Ok(Piece::Reasoning(text)),
                // It is in the Inbox, and the reply goes on once it has been answered there.
                TurnUpdate::NeedsPerson => {}
                // It could wait for days, and would then run with nobody to read it.
                TurnUpdate::HeldByBudget => {
                    self.turn.stop().await?;
                    return Err(ApiError::Overloaded(problem::turn_over_budget()));
                }
                TurnUpdate::Ended(outcome, spend) => break (outcome, spend),
            }
        };
        self.turn.let_run();
        let finish_reason = match outcome {
            RunOutcome::Completed => "stop",
            RunOutcome::Cancelled => return Err(CommandError::Conflict(problem::turn_stopped()).into()),
            RunOutcome::Failed(failure) | RunOutcome::Interrupted(failure) => match failure.cause {
                FailureCause::Unfinished if self.has_text => "length",
                _ => return Err(ApiError::TurnFailed(Problem::from_text(failure.message))),
            },
        };
        Ok(Piece::End { finish_reason, usage: spend.map(|spend| usage_of(spend.usage)).unwrap_or_default() })
    }

    fn envelope(&self, object: &str, choices: Value, usage: Value) -> Value {
        json!({
            "id": format!("chatcmpl-{}", self.turn.run),
            "object": object,
            "created": self.turn.requested_at.0 / 1000,
            "model": self.model,
            "choices": choices,
            "usage": usage,
        })
    }

    async fn whole(&mut self) -> Result<Value> {
        let (mut content, mut reasoning) = (String::new(), String::new());
        loop {
            match self.next().await? {
                Piece::Text(text) => content += &text,
                Piece::Reasoning(text) => reasoning += &text,
                Piece::End { finish_reason, usage } => {
                    let mut message = json!({ "role": "assistant", "content": content, "refusal": null });
                    if !reasoning.is_empty() {
                        message["reasoning_content"] = reasoning.into();
                    }
                    let choice =
                        json!({ "index": 0, "message": message, "finish_reason": finish_reason, "logprobs": null });
                    return Ok(self.envelope("chat.completion", json!([choice]), usage));
                }
            }
        }
    }

    fn chunk(&self, choices: Value, usage: Value) -> Event {
        Event::default().data(self.envelope("chat.completion.chunk", choices, usage).to_string())
    }

    fn delta(&self, delta: Value, finish_reason: Option<&str>) -> Event {
        self.chunk(json!([{ "index": 0, "delta": delta, "finish_reason": finish_reason }]), Value::Null)
    }

    fn into_frames(mut self, includes_usage: bool) -> impl futures::Stream<Item = Result<Event>> + Send {
        stream! {
            yield Ok(self.delta(json!({ "role": "assistant", "content": "" }), None));
            loop {
                match self.next().await {
                    Ok(Piece::Text(text)) => yield Ok(self.delta(json!({ "content": text }), None)),
                    Ok(Piece::Reasoning(text)) => yield Ok(self.delta(json!({ "reasoning_content": text }), None)),
                    Ok(Piece::End { finish_reason, usage }) => {
                        yield Ok(self.delta(json!({}), Some(finish_reason)));
                        if includes_usage {
                            yield Ok(self.chunk(json!([]), usage));
                        }
                        break;
                    }
                    Err(error) => {
                        yield Ok(errors::frame(error));
                        break;
                    }
                }
            }
            yield Ok(Event::default().data("[DONE]"));
        }
    }
}
