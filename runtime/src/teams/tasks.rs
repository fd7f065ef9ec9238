//! The cards on the task board.

use std::time::{SystemTime, UNIX_EPOCH};

use studio_domain::teams::task::{
    CardEdit, CardSource, Column, DetailCommand, Priority, SortKey, SourceType, Task, TaskCommand, TaskEventType,
};
use studio_domain::{CommandError, ProjectId, TaskId, problem};
use studio_projections::teams::progress::CardProgress;
use studio_projections::teams::tasks::TaskRow;
use studio_projections::{Page, Reader};
use studio_store::{Change, CommandOrigin, Commit, Loaded, new_id, now};

use super::columns;
use super::dispatches::request_stop;
use crate::projects::placement;
use crate::version::{require_version, version_of};
use crate::{Context, Result};

const MAX_DONE_WITH_PROGRESS: i64 = 200;

/// Where in its column a card goes.
pub enum CardPlacement {
    /// The card keeps its sort key.
    Unchanged,
    Position(f64),
    /// Just below this card, or with none at the top.
    Below(Option<TaskId>),
}

/// The sort key for a position. The clock's nanoseconds break ties between cards that get the same position.
fn sort_key_at(position: f64) -> SortKey {
    SortKey(vec![position, SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().subsec_nanos().into()])
}

pub(crate) fn create_command(card: CardEdit, column: Column, source: CardSource) -> TaskCommand {
    TaskCommand::Create { card, column, order: sort_key_at(now().0 as f64), source }
}

/// A card must match every field that is set.
#[derive(Default)]
pub struct CardFilter {
    pub column: Option<Column>,
    pub assignee: Option<String>,
    pub priority: Option<Priority>,
    pub tag: Option<String>,
    pub source_type: Option<SourceType>,
    pub source_id: Option<String>,
    pub project: Option<ProjectId>,
}

impl CardFilter {
    fn matches(&self, TaskRow { card, source, .. }: &TaskRow) -> bool {
        (self.assignee.is_none() || self.assignee == card.assignee)
            && (self.source_id.is_none() || self.source_id == source.source_id)
            && (self.project.is_none() || self.project == card.project_id)
            && self.priority.is_none_or(|priority| priority == card.priority)
            && self.source_type.is_none_or(|source_type| source_type == source.source_type)
            && self.tag.as_ref().is_none_or(|tag| card.tags.contains(tag))
    }
}

/// The matching cards, newest first.
pub async fn list(reader: &Reader<'_>, filter: &CardFilter) -> Result<Vec<TaskRow>> {
    let mut rows = reader.tasks(filter.column).await?;
    rows.retain(|row| filter.matches(row));
    Ok(rows)
}

/// A card, and the result of its dispatch if it has one.
pub async fn find_with_result(reader: &Reader<'_>, id: &TaskId) -> Result<(TaskRow, Option<String>)> {
    let row = reader.task(id).await?.ok_or_else(Task::not_found)?;
    let result = match &row.dispatch {
        Some(dispatch) => reader.dispatch(dispatch).await?.and_then(|view| view.result()),
        None => None,
    };
    Ok((row, result))
}

pub async fn create(
    ctx: &Context,
    origin: &CommandOrigin,
    card: CardEdit,
    column: Column,
    source: CardSource,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        add_card(ctx, &mut change, card.clone(), column, source.clone()).await?;
        Ok(change)
    };
    ctx.store().commit(origin, decide).await
}

/// Adds the creation of a card to a change.
pub(crate) async fn add_card(
    ctx: &Context,
    change: &mut Change,
    card: CardEdit,
    column: Column,
    source: CardSource,
) -> Result<Loaded<Task>> {
    let project = card.project_id.clone().flatten();
    placement::check_new_choice(ctx, project.as_ref(), None).await?;
    let mut task = change.create(Task::stream(&TaskId::new(new_id())));
    change.decide(&mut task, create_command(card, column, source)).await?;
    columns::require_room(ctx, change, project.as_ref(), column).await?;
    Ok(task)
}

/// For a change that needs no other data, such as one to the checklist.
pub async fn change_details(
    ctx: &Context,
    origin: &CommandOrigin,
    id: &TaskId,
    command: DetailCommand,
) -> Result<Commit> {
    Ok(ctx.store().execute(origin, Task::stream(id), TaskCommand::Detail(command)).await?)
}

pub async fn change(
    ctx: &Context,
    origin: &CommandOrigin,
    id: &TaskId,
    edit: CardEdit,
    to: Option<(Column, CardPlacement)>,
    version: Option<&str>,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut task = change.load(Task::stream(id)).await?;
        let old_place = (task.card.project_id.clone(), task.column()?);
        require_version(version, &version_of(&(&task.card, task.column()?)), "card")?;
        placement::check_new_choice(
            ctx,
            edit.project_id.as_ref().and_then(Option::as_ref),
            task.card.project_id.as_ref(),
        )
        .await?;
        change.decide(&mut task, TaskCommand::Edit(edit.clone())).await?;
        if let Some((column, placement)) = &to {
            let order = match placement {
                CardPlacement::Unchanged => None,
                CardPlacement::Position(position) => Some(sort_key_at(*position)),
                CardPlacement::Below(above) => sort_key_below(ctx, id, *column, above.as_ref()).await?,
            };
            change.decide(&mut task, TaskCommand::Move { column: *column, order }).await?;
        }
        let column = task.column()?;
        if (task.card.project_id.clone(), column) != old_place {
            columns::require_room(ctx, &mut change, task.card.project_id.as_ref(), column).await?;
        }
        Ok(change)
    };
    ctx.store().commit(origin, decide).await
}

/// Deletes a card with its files, and stops its dispatch if one is running.
pub async fn delete(ctx: &Context, origin: &CommandOrigin, id: &TaskId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut task = change.load(Task::stream(id)).await?;
        change.decide(&mut task, TaskCommand::Delete).await?;
        for attachment in &task.details.attachments {
            change.release_blob(TaskEventType::Attached, id.as_str(), &attachment.file.blob);
        }
        for running in ctx.read().await?.open_dispatches(Some(id.as_str())).await? {
            request_stop(&mut change, &running.id).await?;
        }
        Ok(change)
    };
    ctx.store().commit(origin, decide).await
}

/// The progress of the cards that have been run. Of those in Done, it is only that of the newest.
pub async fn progress(reader: &Reader<'_>) -> Result<Vec<CardProgress>> {
    let mut cards = reader.tasks_with_dispatch(Column::Done, Page::last(MAX_DONE_WITH_PROGRESS)).await?;
    for column in [Column::Backlog, Column::Todo, Column::InProgress, Column::Review] {
        cards.extend(reader.tasks_with_dispatch(column, Page::ALL).await?);
    }
    Ok(reader.card_progress(&cards).await?)
}

/// The sort key that puts a card just below `above`. `None` if the card is already there.
async fn sort_key_below(ctx: &Context, id: &TaskId, column: Column, above: Option<&TaskId>) -> Result<Option<SortKey>> {
    let mut cards = ctx.read().await?.tasks(Some(column)).await?;
    cards.sort_by(|a, b| a.order.compare(&b.order));
    let missing_card = || CommandError::Conflict(problem::card_place_gone());
    let index =
        above.map(|above| cards.iter().position(|card| card.id == *above).ok_or_else(missing_card)).transpose()?;
    let above = index.map(|index| &cards[index]);
    let below = cards.get(index.map_or(0, |index| index + 1));
    let is_in_place = [above, below].into_iter().flatten().any(|card| card.id == *id);
    Ok((!is_in_place).then(|| SortKey::between(above.map(|card| &card.order), below.map(|card| &card.order))))
}
