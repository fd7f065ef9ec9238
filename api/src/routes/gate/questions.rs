//! Listing and answering the questions that turns wait on.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::{Position, QuestionId, SessionKey};
use studio_projections::gate::questions::QuestionStatus;
use studio_runtime::Context;
use studio_runtime::gate::questions;
use utoipa::{IntoParams, ToSchema};

use super::dto::Question;
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::paging::{MAX_PAGE, page_size, paged};
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_questions => Read)).routes(routes!(answer_question => Chat))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct QuestionFilter {
    status: Option<QuestionStatus>,
    session_key: Option<SessionKey>,
    /// The `nextBefore` of the previous page.
    before: Option<u64>,
    /// 1000 by default and at most.
    limit: Option<u64>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct QuestionList {
    ok: bool,
    questions: Vec<Question>,
    next_before: Option<Position>,
}

/// List the latest questions, oldest first
#[utoipa::path(
    get, path = "/api/questions", tag = "The gate",
    params(QuestionFilter, AsOfQuery), responses((status = OK, body = QuestionList)),
)]
async fn list_questions(ctx: Context, as_of: AsOf, Query(filter): Query<QuestionFilter>) -> Result<Json<QuestionList>> {
    let reader = as_of.reader(&ctx).await?;
    let query = |page| reader.questions(filter.status, filter.session_key.as_ref(), page);
    let (rows, next_before) =
        paged(filter.before, page_size(filter.limit, MAX_PAGE), query, |row| row.position).await?;
    Ok(Json(QuestionList { ok: true, questions: rows.into_iter().rev().map(Question::from).collect(), next_before }))
}

#[derive(Deserialize, ToSchema)]
struct AnswerBody {
    answer: Option<String>,
}

/// Answer a question
///
/// 409 if it is settled.
#[utoipa::path(
    post, path = "/api/questions/{id}/answer", tag = "The gate",
    params(("id" = String, Path)), request_body = AnswerBody, responses((status = OK, body = Acknowledged)),
)]
async fn answer_question(
    ctx: Context,
    Path(id): Path<QuestionId>,
    command: Command<AnswerBody>,
) -> Result<Committed<Acknowledged>> {
    let answer = command.body.answer.unwrap_or_default();
    Ok(Committed(questions::answer(&ctx, &command.origin, &id, answer).await?.position, OK))
}
