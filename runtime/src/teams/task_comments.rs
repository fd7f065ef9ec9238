//! Comments on cards.

use studio_domain::teams::dispatch::{DEFAULT_STEP_SECONDS, Dispatch, DispatchPurpose, WorkOutcome};
use studio_domain::teams::task::{DetailCommand, Task, TaskCommand, TaskEvent, TaskEventType};
use studio_domain::{Actor, Aggregate, Event, Language, Millis, Position, SessionKey, TaskId};
use studio_projections::history::audit::AuditLine;
use studio_projections::{Page, Reader};
use studio_store::{Change, CommandOrigin, Commit, Filter};

use super::card_runs::{self, RunOptions};
use super::tasks;
use crate::{Context, Result};

pub struct Comment {
    /// The position of its event.
    pub id: Position,
    pub text: String,
    pub actor: Actor,
    /// The writer's name, if it is a person who is not alone.
    pub actor_name: Option<String>,
    /// The chat in which an agent wrote it.
    pub session_key: Option<SessionKey>,
    pub sent_back: bool,
    pub created_at: Millis,
}

pub async fn add(ctx: &Context, origin: &CommandOrigin, id: &TaskId, text: &str) -> Result<Commit> {
    let comment = DetailCommand::Comment { text: text.to_owned(), turn: None, sends_back: false };
    tasks::change_details(ctx, origin, id, comment).await
}

/// Adds a comment and gives it to the card's agent, both or neither. An agent that has a result goes on in its session.
/// Otherwise the card is run afresh.
pub async fn add_and_send_back(ctx: &Context, origin: &CommandOrigin, id: &TaskId, text: &str) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut task = change.load(Task::stream(id)).await?;
        let comment = DetailCommand::Comment { text: text.to_owned(), turn: None, sends_back: true };
        change.decide(&mut task, TaskCommand::Detail(comment)).await?;
        if has_result(ctx, &task).await? {
            card_runs::add_change_request(ctx, change, id, None, text).await
        } else {
            let options = RunOptions { step_seconds: DEFAULT_STEP_SECONDS, candidates: None, loosest_mode: None };
            card_runs::start(ctx, change, id, task, options).await?.finish().await
        }
    };
    ctx.store().commit(origin, decide).await
}

async fn has_result(ctx: &Context, task: &Task) -> Result<bool> {
    let Some(id) = &task.dispatch else { return Ok(false) };
    let dispatch = ctx.store().load(Dispatch::stream(id)).await?;
    Ok(dispatch.ending == Some(WorkOutcome::Completed)
        || !matches!(dispatch.spec()?.purpose, DispatchPurpose::Card { .. }))
}

/// Newest first.
pub async fn list(reader: &Reader<'_>, id: &TaskId, page: Page) -> Result<Vec<Comment>> {
    reader.task(id).await?.ok_or_else(Task::not_found)?;
    let filter = Filter {
        until: Some(page.before.map_or(reader.position, |before| before.previous().min(reader.position))),
        stream_type: Some(Task::TYPE.into()),
        stream_id: Some(id.to_string()),
        event_types: vec![TaskEventType::Commented.into()],
        newest_first: true,
        ..Filter::default()
    };
    let entries = reader.read_log(&filter, usize::try_from(page.limit).unwrap_or(usize::MAX)).await?;
    let mut comments = Vec::new();
    for AuditLine { entry, actor_name, .. } in reader.describe(entries, Language::English).await? {
        if let Event::Task(TaskEvent::Commented { text, turn, sends_back }) = entry.event()? {
            comments.push(Comment {
                id: entry.position,
                text,
                actor: entry.metadata.actor.clone(),
                actor_name,
                session_key: turn.map(|turn| turn.session_key),
                sent_back: sends_back,
                created_at: entry.occurred_at(),
            });
        }
    }
    Ok(comments)
}
