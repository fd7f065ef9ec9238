//! Signed heads of the chain, and receipts.

use axum::Json;
use axum::http::header::CONTENT_DISPOSITION;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};

use studio_domain::{ApprovalId, Millis, RunId, problem};
use studio_runtime::Context;
use studio_runtime::history::receipts::{self, ReceiptSubject};
use utoipa::{IntoParams, ToSchema};

use crate::http::error::{ApiError, Result};
use crate::http::extract::as_of::parse_time;
use crate::http::extract::query::Query;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_public_key => Read))
        .routes(routes!(get_signed_head => Read))
        .routes(routes!(get_receipt => Read))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PublicKey {
    ok: bool,
    /// An Ed25519 key, in hex.
    public_key: String,
}

/// The public key that this instance's receipts are checked with
#[utoipa::path(get, path = "/api/log/key", tag = "Log", responses((status = OK, body = PublicKey)))]
async fn get_public_key(ctx: Context) -> Result<Json<PublicKey>> {
    Ok(Json(PublicKey { ok: true, public_key: receipts::public_key(&ctx).await? }))
}

async fn download(ctx: &Context, subject: ReceiptSubject) -> Result<Response> {
    let receipt = receipts::issue(ctx, subject).await?;
    let disposition = format!("attachment; filename=\"receipt-{}.json\"", receipt.statement.head);
    Ok(([(CONTENT_DISPOSITION, disposition)], Json(receipt)).into_response())
}

/// The head of the chain, signed
///
/// It is a receipt without events.
#[utoipa::path(get, path = "/api/log/head", tag = "Log", responses((status = OK, body = Object)))]
async fn get_signed_head(ctx: Context) -> Result<Response> {
    download(&ctx, ReceiptSubject::Head).await
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct ReceiptQuery {
    approval_id: Option<ApprovalId>,
    run_id: Option<RunId>,
    /// With `until`: the period's first moment and its last, as ISO times or in milliseconds.
    since: Option<String>,
    until: Option<String>,
}

/// Download the signed receipt of an approval, a turn or a period
///
/// `hermes-studio verify RECEIPT --key KEY` checks it on any machine. A period has the events that you may see.
#[utoipa::path(get, path = "/api/receipt", tag = "Log", params(ReceiptQuery), responses((status = OK, body = Object)))]
async fn get_receipt(ctx: Context, Query(request): Query<ReceiptQuery>) -> Result<Response> {
    let time = |text: Option<String>| text.map(|text| text.parse().ok().map(Millis).or_else(|| parse_time(&text)));
    let subject = match (request.approval_id, request.run_id, time(request.since), time(request.until)) {
        (Some(approval), None, None, None) => ReceiptSubject::Approval(approval),
        (None, Some(run), None, None) => ReceiptSubject::Turn(run),
        (None, None, Some(Some(since)), Some(Some(until))) if since <= until => ReceiptSubject::Period(since, until),
        _ => return Err(ApiError::invalid(problem::receipt_needs_one_subject())),
    };
    download(&ctx, subject).await
}
