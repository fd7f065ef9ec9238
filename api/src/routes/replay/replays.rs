//! Replaying a turn, and comparing the two.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::chat::run::{self, RunEventType};
use studio_domain::projects::check::Check;
use studio_domain::replay::matching::{ComparedFile, ReplayAnswer};
use studio_domain::replay::purpose::{TextEdit, UnrecordedCalls};
use studio_domain::replay::request_texts::RequestText;
use studio_domain::{RunId, SessionKey};
use studio_runtime::Context;
use studio_runtime::chat::sessions::TargetRequest;
use studio_runtime::replay::replays::{self, ReplayRequest};
use studio_runtime::replay::{comparison, edits};
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;
use crate::routes::chat::dto::turn::{Run, Tool};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(replay_run => Chat))
        .routes(routes!(list_replays => Read))
        .routes(routes!(get_comparison => Read))
        .routes(routes!(list_request_texts => Read))
}

/// What is left out is as in the original turn, and an empty name is the default.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewReplay {
    model: Option<String>,
    agent_id: Option<String>,
    backend_override: Option<String>,
    /// `stop` by default.
    unrecorded_calls: Option<UnrecordedCalls>,
    edit: Option<TextEdit>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ReplayStarted {
    ok: bool,
    run_id: RunId,
    session_key: SessionKey,
}

/// Replay a turn
///
/// The model is live, each tool call is answered from the record, and nothing is changed. At a call that the record
/// lacks, the run ends with the status `diverged`.
#[utoipa::path(
    post, path = "/api/runs/{id}/replay", tag = "Replay",
    params(("id" = String, Path)), request_body = Option<NewReplay>, responses((status = CREATED, body = ReplayStarted)),
)]
async fn replay_run(
    ctx: Context,
    Path(id): Path<RunId>,
    command: Command<NewReplay, { 8 << 20 }>,
) -> Result<(StatusCode, Committed<ReplayStarted>)> {
    let NewReplay { model, agent_id: agent, backend_override: backend, unrecorded_calls, edit } = command.body;
    let request = ReplayRequest {
        target: TargetRequest { backend, model, agent, ..TargetRequest::default() },
        unrecorded_calls: unrecorded_calls.unwrap_or_default(),
        edit,
        ..ReplayRequest::default()
    };
    let commit = replays::start(&ctx, &command.origin, &id, &request).await?;
    let requested = commit
        .find(RunEventType::Requested)
        .and_then(|entry| Some((RunId::new(&entry.stream_id), entry.subject.clone()?)));
    let (run_id, session_key) = requested.ok_or_else(run::Run::not_found)?;
    Ok((StatusCode::CREATED, Committed(commit.position, ReplayStarted { ok: true, run_id, session_key })))
}

#[derive(Serialize, ToSchema)]
struct ReplayList {
    ok: bool,
    replays: Vec<Run>,
}

/// List a turn's latest 50 replays, newest first
#[utoipa::path(
    get, path = "/api/runs/{id}/replays", tag = "Replay",
    params(("id" = String, Path), AsOfQuery), responses((status = OK, body = ReplayList)),
)]
async fn list_replays(ctx: Context, as_of: AsOf, Path(id): Path<RunId>) -> Result<Json<ReplayList>> {
    let turns = replays::of_turn(&as_of.reader(&ctx).await?, &id).await?;
    Ok(Json(ReplayList { ok: true, replays: turns.iter().map(Run::from).collect() }))
}

#[derive(Serialize, ToSchema)]
struct ComparedTurn {
    run: Run,
    /// The user's message.
    message: String,
    /// The agent's last message. It is empty if the turn ended at a tool call.
    reply: String,
    /// The first 200. For a replay they are what it would have changed.
    files: Vec<ComparedFile>,
}

impl From<comparison::ComparedTurn> for ComparedTurn {
    fn from(comparison::ComparedTurn { turn, reply, files }: comparison::ComparedTurn) -> Self {
        Self {
            run: Run::from(&turn),
            message: turn.prompt().map(|prompt| prompt.text.clone()).unwrap_or_default(),
            reply,
            files,
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ComparedCalls {
    #[schema(required)]
    original: Option<Tool>,
    #[schema(required)]
    replay: Option<Tool>,
    /// The two have the same tool and arguments.
    is_same: bool,
    /// Where the replay's call got its result. Null if there is no such call, or if Hermes turned it down by itself.
    #[schema(required)]
    answer: Option<ReplayAnswer>,
    /// With today's rules, the replay's call would have waited for a person or been refused.
    needs_approval: bool,
}

impl From<comparison::ComparedCalls> for ComparedCalls {
    fn from(comparison::ComparedCalls { original, replay, is_same }: comparison::ComparedCalls) -> Self {
        let (replay, answered) = replay.unzip();
        let (answer, needs_approval) = answered.flatten().map(|it| (it.answer, it.needs_approval)).unzip();
        Self {
            original: original.map(Tool::from),
            replay: replay.map(Tool::from),
            is_same,
            answer,
            needs_approval: needs_approval == Some(true),
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Comparison {
    ok: bool,
    original: ComparedTurn,
    replay: ComparedTurn,
    /// Every call of both turns, in order.
    calls: Vec<ComparedCalls>,
    /// The place in `calls` of the first that differ. While the replay runs, calls that it has yet to make do not count.
    #[schema(required)]
    first_difference: Option<usize>,
    /// From the original's reply to the replay's, in the unified format. Empty if they are the same.
    reply_diff: String,
    unrecorded_calls: UnrecordedCalls,
    #[schema(required)]
    edit: Option<ComparedEdit>,
    /// The original is a case from a suite's file, and has no chat.
    is_from_file: bool,
    /// The project's check, if it ran on the replay's files.
    #[schema(required)]
    check: Option<Check>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ComparedEdit {
    model_call: u32,
    index: usize,
    /// It may hold a person's memory, so it is null for all but its author and admins. It is null after a redaction too.
    #[schema(required)]
    text: Option<String>,
}

/// Compare a replay with the turn that it replays
#[utoipa::path(
    get, path = "/api/runs/{id}/comparison", tag = "Replay",
    params(("id" = String, Path, description = "The replay's run"), AsOfQuery), responses((status = OK, body = Comparison)),
)]
async fn get_comparison(ctx: Context, as_of: AsOf, Path(id): Path<RunId>) -> Result<Json<Comparison>> {
    let compared = comparison::of_replay(&ctx, &as_of.reader(&ctx).await?, &id).await?;
    Ok(Json(Comparison {
        ok: true,
        first_difference: compared.first_difference(),
        original: compared.original.into(),
        replay: compared.replay.into(),
        calls: compared.calls.into_iter().map(Into::into).collect(),
        reply_diff: compared.reply_diff,
        unrecorded_calls: compared.spec.unrecorded_calls,
        edit: compared.spec.edit.map(|edit| ComparedEdit {
            model_call: edit.model_call,
            index: edit.index,
            text: compared.edited_text,
        }),
        is_from_file: compared.is_from_file,
        check: compared.check,
    }))
}

#[derive(Serialize, ToSchema)]
struct RequestTexts {
    ok: bool,
    texts: Vec<RequestText>,
}

/// List the texts of a model call that a replay's `edit` can change
#[utoipa::path(
    get, path = "/api/runs/{id}/calls/{number}/texts", tag = "Replay",
    params(("id" = String, Path), ("number" = u32, Path)), responses((status = OK, body = RequestTexts)),
)]
async fn list_request_texts(ctx: Context, Path((id, number)): Path<(RunId, u32)>) -> Result<Json<RequestTexts>> {
    Ok(Json(RequestTexts { ok: true, texts: edits::texts_of(&ctx, &ctx.read().await?, &id, number).await? }))
}
