//! Files on cards.

use studio_domain::chat::run::Attachment;
use studio_domain::teams::task::{DetailCommand, Task, TaskCommand, TaskEventType};
use studio_domain::{CommandError, TaskId, problem};
use studio_projections::Reader;
use studio_store::{Change, CommandOrigin, Commit};

use crate::chat::turns::Upload;
use crate::{Context, Error, Result};

pub async fn add(ctx: &Context, origin: &CommandOrigin, id: &TaskId, upload: &Upload) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let file = Attachment {
            name: upload.name.clone(),
            content_type: upload.content_type.clone(),
            size: upload.bytes.len(),
            blob: change.put_blob(upload.bytes.clone()),
        };
        change.execute(Task::stream(id), TaskCommand::Detail(DetailCommand::Attach(file))).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// The content is deleted too, unless a turn was sent it or something else has the same.
pub async fn remove(ctx: &Context, origin: &CommandOrigin, id: &TaskId, attachment: u32) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut task = change.load(Task::stream(id)).await?;
        task.column()?;
        change.release_blob(TaskEventType::Attached, id.as_str(), &task.details.attachment(attachment)?.blob);
        change.decide(&mut task, TaskCommand::Detail(DetailCommand::Detach(attachment))).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

pub async fn read(ctx: &Context, reader: &Reader<'_>, id: &TaskId, attachment: u32) -> Result<(Attachment, Vec<u8>)> {
    let row = reader.task(id).await?.ok_or_else(Task::not_found)?;
    let file = row.details.attachment(attachment)?;
    let bytes = ctx.store().blob(&file.blob).await?.ok_or(CommandError::NotFound(problem::no_such_attachment()))?;
    Ok((file.clone(), bytes))
}
