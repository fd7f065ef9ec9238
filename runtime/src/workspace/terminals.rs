//! This node's terminals. Opening and closing one is recorded, but nothing that is typed or printed in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use studio_domain::hermes::host_events::{HostEvent, HostEventType};
use studio_domain::{Actor, CommandError, Event, Position, TerminalId, UserId, problem};
use studio_host::workspace::terminal::Terminal;
use studio_store::{CommandOrigin, new_id};
use tokio::sync::watch;

use crate::access::people;
use crate::effects::{self, EffectResult, run_blocking};
use crate::projects::checkpoints::activities;
use crate::{Context, Error, Result};

const MAX_TERMINALS: usize = 32;
const INPUT_TIMEOUT: Duration = Duration::from_secs(8);

pub struct OpenTerminal {
    pub id: TerminalId,
    pub terminal: Terminal,
    pub command: Vec<String>,
    pub folder: PathBuf,
    opened_by: UserId,
    /// Who has asked to close it.
    closed_by: OnceLock<Actor>,
}

/// The open terminals. Ids increase with time, so they are in the order of opening.
#[derive(Default)]
pub(crate) struct Terminals(watch::Sender<BTreeMap<TerminalId, Arc<OpenTerminal>>>);

pub fn list(ctx: &Context) -> Vec<Arc<OpenTerminal>> {
    ctx.state().terminals.0.borrow().values().cloned().collect()
}

pub fn find(ctx: &Context, id: &TerminalId) -> Result<Arc<OpenTerminal>, CommandError> {
    let known = ctx.state().terminals.0.borrow().get(id).cloned();
    known.ok_or_else(|| CommandError::NotFound(problem::terminal_ended()))
}

/// `folder` may begin with `~`. With no command, it runs the user's shell.
pub async fn open(
    ctx: &Context,
    origin: &CommandOrigin,
    command: Vec<String>,
    folder: &str,
    size: (u16, u16),
) -> Result<(Position, Arc<OpenTerminal>)> {
    // Terminals open one at a time, so that concurrent requests cannot exceed the limit.
    let _opening = ctx.state().opening_terminal.lock().await;
    if list(ctx).len() >= MAX_TERMINALS {
        return Err(Error::Overloaded(problem::too_many_terminals(MAX_TERMINALS)));
    }
    let home = &ctx.config().user_home;
    let folder: PathBuf = Path::new(folder)
        .strip_prefix("~")
        .map_or_else(|_| home.join(folder), |rest| home.join(rest))
        .components()
        .collect();
    let opened_by = ctx.person().id.clone();
    let spawn = run_blocking(move || {
        let id = TerminalId::new(new_id());
        let terminal = Terminal::open(&command, &folder, size)?;
        let opened = HostEvent::TerminalOpened {
            terminal: id.clone(),
            command: command.clone(),
            folder: folder.display().to_string(),
        };
        Ok(EffectResult::new(
            Arc::new(OpenTerminal { id, terminal, command, folder, opened_by, closed_by: OnceLock::new() }),
            [opened],
        ))
    });
    let recorded = effects::run_and_record(ctx, origin, None, spawn).await?;
    let position = recorded.commit.position;
    let Some(open) = recorded.outcome else {
        return match recorded.commit.find(HostEventType::TerminalOpened).map(|entry| entry.event()).transpose()? {
            Some(Event::Host(HostEvent::TerminalOpened { terminal, .. })) => Ok((position, find(ctx, &terminal)?)),
            _ => Err(Error::Internal("opening a terminal left no event".into())),
        };
    };
    ctx.state().terminals.0.send_modify(|all| drop(all.insert(open.id.clone(), open.clone())));
    tokio::spawn(record_exit(ctx.clone(), open.clone()));
    Ok((position, open))
}

/// A line that is entered may change files, which must not be taken for the work of a turn.
pub fn note_input(ctx: &Context, open: &OpenTerminal, input: &[u8]) {
    if input.iter().any(|byte| b"\r\n".contains(byte)) {
        activities::note_terminal_input(ctx, &open.folder);
    }
}

/// Fails if the terminal's program does not read the input in time.
pub async fn write_input(ctx: &Context, id: &TerminalId, input: Vec<u8>) -> Result<()> {
    let open = find(ctx, id)?;
    note_input(ctx, &open, &input);
    match tokio::time::timeout(INPUT_TIMEOUT, open.terminal.send_input(input)).await {
        Ok(true) => Ok(()),
        _ => Err(CommandError::Conflict(problem::terminal_not_reading()).into()),
    }
}

pub fn resize(ctx: &Context, id: &TerminalId, (cols, rows): (u16, u16)) -> Result<()> {
    Ok(find(ctx, id)?.terminal.resize(cols, rows)?)
}

async fn record_exit(ctx: Context, open: Arc<OpenTerminal>) {
    let exit_code = open.terminal.exit().await.code;
    let actor = open.closed_by.get().cloned().unwrap_or_else(Actor::system);
    let closed = HostEvent::TerminalClosed { terminal: open.id.clone(), exit_code };
    if let Err(error) =
        effects::record_host_event(&ctx, &CommandOrigin::new(actor).on_behalf_of(&open.opened_by), closed).await
    {
        tracing::warn!("the end of terminal {} was not recorded: {error}", open.id);
    }
    ctx.state().terminals.0.send_modify(|all| drop(all.remove(&open.id)));
}

async fn end_terminal(ctx: &Context, open: Arc<OpenTerminal>) {
    open.terminal.close().await;
    let mut all = ctx.state().terminals.0.subscribe();
    tokio::time::timeout(Duration::from_secs(2), all.wait_for(|all| !all.contains_key(&open.id))).await.ok();
}

/// Closes a terminal. It is not an error if the terminal has already ended.
pub async fn close(ctx: &Context, id: &TerminalId) -> Result<Position> {
    if let Ok(open) = find(ctx, id) {
        open.closed_by.get_or_init(|| ctx.person().actor());
        end_terminal(ctx, open).await;
    }
    Ok(ctx.store().head().await?)
}

pub(crate) async fn close_all(ctx: &Context) {
    futures::future::join_all(list(ctx).into_iter().map(|open| end_terminal(ctx, open))).await;
}

/// Closes a terminal as soon as the person who opened it is disabled, or is no admin any more.
pub(crate) async fn close_those_of_former_admins(ctx: Context) {
    let mut rights = ctx.store().watch_rights();
    let mut opened = ctx.state().terminals.0.subscribe();
    loop {
        for open in list(&ctx) {
            // If the check itself fails, the terminal stays. Its connections end, because their check fails too.
            if people::find(&ctx, &open.opened_by).await.is_ok_and(|person| person.is_none_or(|it| !it.role.is_admin()))
            {
                end_terminal(&ctx, open).await;
            }
        }
        tokio::select! {
            Ok(()) = rights.changed() => {}
            Ok(()) = opened.changed() => {}
            else => std::future::pending().await,
        }
    }
}
