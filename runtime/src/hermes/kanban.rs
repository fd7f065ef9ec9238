//! Hermes's own kanban boards.

use studio_domain::hermes::host_events::{HostEvent, HostEventType};
use studio_domain::hermes::kanban::{KanbanAction, KanbanChange, NewKanbanCard};
use studio_domain::{CommandError, Event, problem};
use studio_host::hermes::kanban::{Kanban, KanbanCommand};
pub use studio_host::hermes::kanban::{KanbanBoard, KanbanCard, KanbanCardDetails, KanbanComment};
use studio_store::{CommandOrigin, Commit};
use tokio::sync::Mutex;

use super::{gateway, homes};
use crate::access::people;
use crate::effects::{EffectResult, run_and_record, run_to_end};
use crate::{Context, Error, Result};

/// Hermes takes an idempotency key only for a new card. For the other changes, a repeat must wait until the first is in the log.
static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());

pub async fn boards(ctx: &Context) -> Result<Vec<KanbanBoard>> {
    homes::find(ctx, None).await?.read(|home| Ok(Kanban::in_home(&home.folder)?.boards())).await
}

/// The cards to show, and how many there are.
pub async fn cards(ctx: &Context, board: String) -> Result<(Vec<KanbanCard>, u32)> {
    homes::find(ctx, None).await?.read(move |home| Kanban::in_home(&home.folder)?.board(&board)?.cards()).await
}

pub async fn card(ctx: &Context, board: String, id: String) -> Result<KanbanCardDetails> {
    homes::find(ctx, None).await?.read(move |home| Kanban::in_home(&home.folder)?.board(&board)?.card(&id)).await
}

/// Returns the new card's id too.
pub async fn create(
    ctx: &Context,
    origin: &CommandOrigin,
    board: String,
    card: NewKanbanCard,
) -> Result<(Commit, String)> {
    let (card, key) = (card.validated()?, format!("studio-{}", origin.key_to_pass_on()));
    let command = command_for(ctx, board.clone()).await?;
    let effect = async move {
        let card = command.create(&card, &key).await?;
        Ok(HostEvent::KanbanChanged { board, card, action: KanbanAction::Create })
    };
    let commit = record(ctx, origin, effect).await?;
    match commit.find(HostEventType::KanbanChanged).map(|entry| entry.event()).transpose()? {
        Some(Event::Host(HostEvent::KanbanChanged { card, .. })) => Ok((commit, card)),
        _ => Err(Error::Internal("a new card on Hermes's board was not recorded".into())),
    }
}

pub async fn change(
    ctx: &Context,
    origin: &CommandOrigin,
    board: String,
    id: String,
    change: KanbanChange,
) -> Result<Commit> {
    let change = change.validated()?;
    let card = card(ctx, board.clone(), id).await?.card.id;
    let command = command_for(ctx, board.clone()).await?;
    let effect = async move {
        command.change(&card, &change).await?;
        Ok(HostEvent::KanbanChanged { board, card, action: change.action() })
    };
    record(ctx, origin, effect).await
}

async fn command_for(ctx: &Context, board: String) -> Result<KanbanCommand> {
    let home = homes::find(ctx, None).await?;
    let board = home.read(move |home| Kanban::in_home(&home.folder)?.board(&board)).await?;
    let program = gateway::hermes_program(ctx).await?.ok_or(CommandError::Conflict(problem::hermes_not_installed()))?;
    let person = ctx.person();
    let author = if person.is_alone { "user".into() } else { people::account(ctx, &person.id).await?.name };
    Ok(KanbanCommand { program, home: home.folder, board, author })
}

async fn record(
    ctx: &Context,
    origin: &CommandOrigin,
    effect: impl Future<Output = Result<HostEvent>> + Send + 'static,
) -> Result<Commit> {
    let (ctx, origin) = (ctx.clone(), origin.clone());
    run_to_end(async move {
        let _turn = ONE_AT_A_TIME.lock().await;
        let effect = async move { Ok(EffectResult::new((), [effect.await?])) };
        Ok(run_and_record(&ctx, &origin, None, effect).await?.commit)
    })
    .await
}
