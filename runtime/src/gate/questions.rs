//! Answering a turn's question.

use studio_domain::QuestionId;
use studio_domain::chat::run::{Run, RunCommand};
use studio_domain::gate::question::Question;
use studio_projections::gate::questions::QuestionRow;
use studio_store::{CommandOrigin, Commit, now};

use crate::approvals::answerers;
use crate::{Context, Result};

/// The turn reads the answer from the log, so it does not have to be running.
pub async fn answer(ctx: &Context, origin: &CommandOrigin, id: &QuestionId, answer: String) -> Result<Commit> {
    let question = ctx.read().await?.get::<QuestionRow>(id.as_str()).await?.ok_or_else(Question::not_found)?;
    answerers::require_confined(ctx, &question.run_id, false).await?;
    let answer = RunCommand::Answer { question_id: id.clone(), answer, now: now() };
    Ok(ctx.store().execute(origin, Run::stream(&question.run_id, &question.session_key), answer).await?)
}
