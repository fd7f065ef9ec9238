//! Cards that wait for other cards.

use studio_domain::teams::task::{Column, DetailCommand, Task, TaskCommand, TaskEventType, closes_cycle};
use studio_domain::{CommandError, Position, TaskId, problem};
use studio_store::{Change, CommandOrigin, Commit};

use crate::{Context, Error, Result};

pub struct Dependency {
    pub card: TaskId,
    pub on: TaskId,
    /// `None` if the reader may not see that card.
    pub title: Option<String>,
    /// `None` if that card has been deleted.
    pub column: Option<Column>,
}

pub async fn add(ctx: &Context, origin: &CommandOrigin, id: &TaskId, on: &TaskId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut task = change.load(Task::stream(id)).await?;
        task.column()?;
        ctx.store().load(Task::stream(on)).await?.column()?;
        // A cycle can pass through cards that the caller cannot see.
        let everyone = ctx.unrestricted();
        let reader = everyone.read().await?;
        let rows = reader.tasks_with_dependencies().await?;
        if closes_cycle(&rows.into_iter().map(|row| (row.id, row.details.depends_on)).collect(), id, on) {
            return Err(Error::from(CommandError::Conflict(problem::dependency_cycle())));
        }
        change.expect_at_most(0, TaskEventType::DependencyAdded, reader.position);
        change.decide(&mut task, TaskCommand::Detail(DetailCommand::AddDependency(on.clone()))).await?;
        Ok(change)
    };
    ctx.store().commit(origin, decide).await
}

/// The dependencies of all the cards that the caller sees.
pub async fn list(ctx: &Context, at: Option<Position>) -> Result<Vec<Dependency>> {
    let reader = ctx.read_as_of(at).await?;
    let rows = reader.tasks_with_dependencies().await?;
    let visible = reader.dependencies_of(&rows).await?;
    let all = ctx.unrestricted().read_as_of(at).await?.dependencies_of(&rows).await?;
    let pairs = rows.iter().flat_map(|row| row.details.depends_on.iter().map(|on| (&row.id, on)));
    let describe = |(card, on): (&TaskId, &TaskId)| Dependency {
        card: card.clone(),
        on: on.clone(),
        title: visible.get(on.as_str()).map(|row| row.card.title.clone()),
        column: all.get(on.as_str()).filter(|row| !row.deleted).map(|row| row.column),
    };
    Ok(pairs.map(describe).collect())
}
