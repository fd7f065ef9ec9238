//! The texts of a model call that a replay can change.

use studio_agents::EditSetup;
use studio_domain::gate::record::CallPurpose;
use studio_domain::replay::purpose::{StoredEdit, TextEdit};
use studio_domain::replay::request_texts::{RequestText, later_with_same_role, texts_in};
use studio_domain::{CommandError, RunId, problem};
use studio_projections::Reader;
use studio_projections::gate::model_calls::ModelCallRow;
use studio_store::Change;

use crate::gate::model_record;
use crate::{Context, Result};

fn is_own_step(call: &ModelCallRow) -> bool {
    call.subagent.is_none() && call.purpose == CallPurpose::Step
}

/// In the order in which the model got them.
pub async fn texts_of(ctx: &Context, reader: &Reader<'_>, run: &RunId, model_call: u32) -> Result<Vec<RequestText>> {
    let sent = model_record::sent_call(ctx, reader, run, model_call).await?;
    if !is_own_step(&sent.call) {
        return Err(CommandError::Invalid(problem::not_an_own_step()).into());
    }
    let texts =
        sent.parts.iter().map(|part| Some(texts_in(part.kind, part.content.as_ref()?))).collect::<Option<Vec<_>>>();
    Ok(texts.ok_or(CommandError::Conflict(problem::edited_text_gone()))?.concat())
}

pub(super) async fn store(ctx: &Context, change: &mut Change, run: &RunId, edit: &TextEdit) -> Result<StoredEdit> {
    edit.check()?;
    locate(ctx, run, edit).await?;
    Ok(StoredEdit {
        model_call: edit.model_call,
        index: edit.index,
        blob: change.put_blob(edit.text.as_bytes().into()),
    })
}

/// `None` if a redaction has taken it.
pub(super) async fn text_of(ctx: &Context, edit: &StoredEdit) -> Result<Option<String>> {
    Ok(ctx.store().blob(&edit.blob).await?.and_then(|bytes| String::from_utf8(bytes).ok()))
}

/// The edit as the plugin needs it.
pub(crate) async fn setup(ctx: &Context, run: &RunId, edit: &StoredEdit) -> Result<EditSetup> {
    let text = text_of(ctx, edit).await?.ok_or(CommandError::Conflict(problem::edited_text_gone()))?;
    locate(ctx, run, &TextEdit { model_call: edit.model_call, index: edit.index, text }).await
}

async fn locate(ctx: &Context, run: &RunId, edit: &TextEdit) -> Result<EditSetup> {
    let reader = ctx.read().await?.without_timeout();
    let texts = texts_of(ctx, &reader, run, edit.model_call).await?;
    let (role, later) =
        later_with_same_role(&texts, edit.index).ok_or(CommandError::Invalid(problem::edited_text_gone()))?;
    let calls = reader.model_calls(run).await?;
    let earlier =
        calls.iter().filter(|call| call.number < edit.model_call && is_own_step(call) && call.reply.is_some());
    Ok(EditSetup { step: earlier.count() as u32 + 1, role, later, text: edit.text.clone() })
}
