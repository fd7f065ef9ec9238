//! Setting the rules of a board's columns, and holding cards to their limits.

use studio_domain::teams::board::{Board, ColumnEdit};
use studio_domain::teams::task::{Column, Task, TaskEventType};
use studio_domain::{EventType, ProjectId};
use studio_store::{Change, CommandOrigin, Commit};

use crate::projects::placement;
use crate::{Context, Result};

/// Each of these can bring a card into a column.
const ARRIVALS: [EventType<'static>; 3] = [TaskEventType::Created, TaskEventType::Moved, TaskEventType::Edited];

pub async fn set_rule(ctx: &Context, origin: &CommandOrigin, column: Column, edit: &ColumnEdit) -> Result<Commit> {
    let decide = |mut change: Change| async {
        placement::check_new_choice(ctx, edit.project_id.as_ref(), None).await?;
        change.execute(Board::stream(edit.project_id.as_ref()), (column, edit.clone())).await?;
        Ok(change)
    };
    ctx.store().commit(origin, decide).await
}

/// Refuses a change that brings one more card into a full column, and makes it conflict if others fill the column first.
pub(crate) async fn require_room(
    ctx: &Context,
    change: &mut Change,
    project: Option<&ProjectId>,
    column: Column,
) -> Result<()> {
    let ctx = ctx.unrestricted();
    let Some(limit) = ctx.store().load(Board::stream(project)).await?.rule(column).limit else { return Ok(()) };
    let reader = ctx.read().await?;
    let spare = i64::from(limit) - reader.tasks_in(project, column).await?.len() as i64 - 1;
    if spare < 0 {
        return Err(Board::column_full(column, limit).into());
    }
    for arrival in ARRIVALS {
        change.expect_at_most(spare / ARRIVALS.len() as i64, arrival, reader.position);
    }
    Ok(())
}

/// Like [`require_room`], for a card that is about to be moved on its own board.
pub(crate) async fn require_room_for(ctx: &Context, change: &mut Change, task: &Task, column: Column) -> Result<()> {
    if task.column()? == column {
        Ok(())
    } else {
        require_room(ctx, change, task.card.project_id.as_ref(), column).await
    }
}
