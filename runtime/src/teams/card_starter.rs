//! Starts the cards of the columns that do so. A card's start and its link to the dispatch are one change to its stream,
//! and only a card that has no link is started, so it starts once however many nodes try.

use std::collections::HashMap;
use std::time::Duration;

use studio_domain::access::person::Person;
use studio_domain::access::role::Role;
use studio_domain::backends::backend;
use studio_domain::gate::mode::Mode;
use studio_domain::history::redaction::REDACTION_MARKER;
use studio_domain::teams::board::Board;
use studio_domain::teams::dispatch::DEFAULT_STEP_SECONDS;
use studio_domain::teams::task::{Column, Task, TaskCommand, TaskEventType};
use studio_domain::{Actor, Aggregate, CommandError, ProjectId, UserId, problem};
use studio_projections::teams::tasks::TaskRow;
use studio_store::{Change, CommandOrigin, Entry};

use super::card_runs::{self, RunOptions};
use super::columns;
use crate::access::people;
use crate::backends::connection::{self, monitor};
use crate::{Context, Error, Principal, Result};

const RETRY: Duration = Duration::from_secs(2);

/// What a look at the boards has left to wait for.
#[derive(PartialEq)]
enum Awaited {
    /// No column starts its cards.
    Rule,
    Card,
    Backend,
}

pub(crate) async fn run_card_starter(ctx: Context) {
    loop {
        let mut tail = ctx.store().tail_from_now();
        match start_due_cards(&ctx).await {
            Ok(Awaited::Backend) => tokio::time::sleep(RETRY).await,
            Ok(awaited) => {
                let is_awaited = |entry: &Entry| {
                    entry.stream_type == Board::TYPE || (awaited == Awaited::Card && entry.stream_type == Task::TYPE)
                };
                tail.wait_for(is_awaited).await;
            }
            Err(error) => {
                tracing::warn!("columns are not starting their cards: {error}");
                tokio::time::sleep(RETRY).await;
            }
        }
    }
}

async fn start_due_cards(ctx: &Context) -> Result<Awaited> {
    let mut awaited = Awaited::Rule;
    for row in ctx.read().await?.boards().await? {
        // What is furthest along takes a free place first.
        for column in Column::ALL.into_iter().rev().filter(|column| row.board.rule(*column).starts_cards) {
            awaited = start_column(ctx, row.project.as_ref(), column).await?;
            if awaited == Awaited::Backend {
                return Ok(awaited);
            }
        }
    }
    Ok(awaited)
}

async fn start_column(ctx: &Context, project: Option<&ProjectId>, column: Column) -> Result<Awaited> {
    let reader = ctx.read().await?;
    let mut cards = reader.tasks_in(project, column).await?;
    cards.retain(|card| card.dispatch.is_none() && card.start.refusal.is_none());
    let dependencies = reader.dependencies_of(&cards).await?;
    for card in &cards {
        let Some(done) = done_dependencies(card, &dependencies) else { continue };
        // The turn would fail at once, and the card would have used up its one start.
        if monitor::connection_to(ctx, backend::DEFAULT).await.mode() == connection::Mode::Disconnected {
            return Ok(Awaited::Backend);
        }
        let origin = origin_of_start(ctx, card, &done).await?;
        match start(ctx, &origin, card, &done).await {
            Ok(true) => {}
            Ok(false) => break,
            Err(error @ (Error::Store(_) | Error::Projection(_))) => return Err(error),
            // What is wrong with one card must not hold up the others.
            Err(why) => refuse(ctx, &origin, card, &why).await?,
        }
    }
    Ok(Awaited::Card)
}

/// `None` unless they are all done. A deleted card never is.
fn done_dependencies<'a>(card: &TaskRow, rows: &'a HashMap<String, TaskRow>) -> Option<Vec<&'a TaskRow>> {
    let is_done = |row: &&TaskRow| !row.deleted && row.column == Column::Done;
    card.details.depends_on.iter().map(|id| rows.get(id.as_str()).filter(is_done)).collect()
}

/// The cause is the card's arrival in its column, or the end of its last dependency if that came later.
async fn origin_of_start(ctx: &Context, card: &TaskRow, done: &[&TaskRow]) -> Result<CommandOrigin> {
    let cause = done.iter().map(|row| row.entered.0).fold(card.entered.0, Ord::max);
    let entry = ctx.store().entry(cause).await?.ok_or_else(Task::not_found)?;
    Ok(CommandOrigin::caused_by(Actor::system(), &entry.metadata.correlation_id, cause))
}

/// Returns false if the rest of the column has to wait: In Progress is full, or the board has changed since it was read.
async fn start(ctx: &Context, origin: &CommandOrigin, card: &TaskRow, done: &[&TaskRow]) -> Result<bool> {
    let person = starter(ctx, card).await?;
    let origin = origin.clone().on_behalf_of(&person.id);
    let theirs = ctx.acting_as(Principal::Person(person.into()));
    // An agent that finishes a dependency starts this card too.
    let marks = done.iter().copied().chain([card]).map(|row| row.start.mark.as_ref().map(|mark| mark.mode));
    let loosest_mode = Mode::strictest(marks);
    let decide = |mut change: Change| async {
        if !is_still_due(ctx, &mut change, card, done).await? {
            return Ok(change);
        }
        let task = change.load(Task::stream(&card.id)).await?;
        if !task.has_begun() {
            return Err(Error::from(CommandError::Forbidden(problem::card_starter_gone())));
        } else if task.card.title == REDACTION_MARKER {
            return Err(CommandError::Conflict(problem::card_text_erased()).into());
        }
        match columns::require_room_for(ctx, &mut change, &task, Column::InProgress).await {
            Err(Error::Refused(_)) => return Ok(change),
            room => room?,
        }
        if let Some(mark) = &card.start.mark {
            let reader = ctx.read().await?;
            mark.check_start(reader.starts_in_chain(&mark.chain).await?)?;
            change.expect_at_most(0, TaskEventType::Linked, reader.position);
        }
        let options = RunOptions { step_seconds: DEFAULT_STEP_SECONDS, candidates: None, loosest_mode };
        card_runs::start(&theirs, change, &card.id, task, options).await?.finish().await
    };
    Ok(!theirs.store().commit(&origin, decide).await?.entries.is_empty())
}

/// Whether the card, its dependencies and its column's rule are as they were read. The change conflicts if they stop being so.
async fn is_still_due(ctx: &Context, change: &mut Change, card: &TaskRow, done: &[&TaskRow]) -> Result<bool> {
    for row in done.iter().copied().chain([card]) {
        let task = ctx.store().load(Task::stream(&row.id)).await?;
        change.expect(&task);
        if task.version() != row.start.version {
            return Ok(false);
        }
    }
    let board = ctx.store().load(Board::stream(card.card.project_id.as_ref())).await?;
    change.expect(&board);
    Ok(board.rule(card.column).starts_cards)
}

/// The person who put the card in its column. If a member has changed it since, it is that member, so that nobody's words
/// run with more rights than their own.
async fn starter(ctx: &Context, card: &TaskRow) -> Result<Person> {
    for user in card.start.changed_by.iter().rev() {
        let person = able_person(ctx, user).await?;
        if !person.role.is_admin() {
            return Ok(person);
        }
    }
    able_person(ctx, &card.start.placed_by).await
}

async fn able_person(ctx: &Context, user: &UserId) -> Result<Person> {
    let person = people::find(ctx, user).await?.filter(|person| person.role >= Role::Member);
    Ok(person.ok_or(CommandError::Forbidden(problem::card_starter_gone()))?)
}

async fn refuse(ctx: &Context, origin: &CommandOrigin, card: &TaskRow, why: &Error) -> Result<()> {
    let decide = |mut change: Change| async {
        let mut task = change.load(Task::stream(&card.id)).await?;
        if task.version() == card.start.version {
            change.decide(&mut task, TaskCommand::RefuseStart(why.to_string())).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(&origin.clone().on_behalf_of(&card.start.placed_by), decide).await.map(drop)
}
