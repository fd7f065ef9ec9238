//! The model calls of a turn, and each one as it was sent.

use axum::Json;
use serde::Serialize;
use serde_json::Value;
use studio_domain::chat::run::RunCost;
use studio_domain::gate::record::{CallKey, CallPurpose, PartKind};
use studio_domain::{Millis, Position, RunId, Usage};
use studio_projections::gate::model_calls::ModelCallRow;
use studio_runtime::Context;
use studio_runtime::gate::model_record::{self, SentCall, SentPart};
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::path::Path;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_model_calls => Read)).routes(routes!(get_model_call => Read))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ModelCall {
    /// From 1, in the order in which the calls began.
    number: u32,
    /// The subagent that made it. Null for the turn's own agent.
    #[schema(required)]
    subagent: Option<CallKey>,
    purpose: CallPurpose,
    model: String,
    /// Null until the reply has come, or if the provider did not report it.
    #[schema(required)]
    usage: Option<Usage>,
    #[schema(required)]
    cost_usd: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    position: Position,
    started_at: Millis,
    #[schema(required)]
    ended_at: Option<Millis>,
}

impl From<ModelCallRow> for ModelCall {
    fn from(
        ModelCallRow { number, subagent, purpose, model, spend, error, position, started_at, ended_at, .. }: ModelCallRow,
    ) -> Self {
        let usage = spend.as_ref().map(|spend| spend.usage);
        let cost_usd = spend.as_ref().and_then(RunCost::cost_usd);
        Self { number, subagent, purpose, model, usage, cost_usd, error, position, started_at, ended_at }
    }
}

#[derive(Serialize, ToSchema)]
struct ModelCallList {
    ok: bool,
    calls: Vec<ModelCall>,
}

/// List a run's model calls
///
/// Only a turn that went through the gate has any.
#[utoipa::path(
    get, path = "/api/runs/{id}/calls", tag = "The gate",
    params(("id" = String, Path), AsOfQuery), responses((status = OK, body = ModelCallList)),
)]
async fn list_model_calls(ctx: Context, as_of: AsOf, Path(id): Path<RunId>) -> Result<Json<ModelCallList>> {
    let calls = model_record::list(&as_of.reader(&ctx).await?, &id).await?;
    Ok(Json(ModelCallList { ok: true, calls: calls.into_iter().map(ModelCall::from).collect() }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RequestPart {
    kind: PartKind,
    /// The part in the provider's own format. Null if it has been erased.
    #[schema(required)]
    content: Option<Value>,
    /// Its share of the prompt's tokens, by size. A provider counts only the whole prompt.
    tokens: u64,
    /// The previous call did not have it.
    is_new: bool,
}

#[derive(Serialize, ToSchema)]
struct SentModelCall {
    ok: bool,
    call: ModelCall,
    /// The number of the call that this one is compared with: the same agent's last one for the same purpose.
    #[schema(required)]
    previous: Option<u32>,
    parts: Vec<RequestPart>,
    /// The parts of the previous call that this one lacks, as after a compaction.
    dropped: Vec<RequestPart>,
}

/// Get a model call as it was sent
#[utoipa::path(
    get, path = "/api/runs/{id}/calls/{number}", tag = "The gate",
    params(("id" = String, Path), ("number" = u32, Path), AsOfQuery), responses((status = OK, body = SentModelCall)),
)]
async fn get_model_call(
    ctx: Context,
    as_of: AsOf,
    Path((id, number)): Path<(RunId, u32)>,
) -> Result<Json<SentModelCall>> {
    let SentCall { call, previous, parts, dropped } =
        model_record::sent_call(&ctx, &as_of.reader(&ctx).await?, &id, number).await?;
    let shape = |parts: Vec<SentPart>| {
        parts
            .into_iter()
            .map(|SentPart { kind, content, tokens, is_new }| RequestPart { kind, content, tokens, is_new })
            .collect()
    };
    Ok(Json(SentModelCall { ok: true, call: call.into(), previous, parts: shape(parts), dropped: shape(dropped) }))
}
