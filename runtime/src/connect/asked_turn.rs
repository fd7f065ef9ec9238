//! A turn whose caller waits for it. If the caller goes away, nobody would read the reply, so the turn is stopped.

use std::sync::Arc;

use studio_domain::chat::output::OutputEvent;
use studio_domain::chat::run::{Run, RunCost, RunEvent, RunEventType, RunOutcome};
use studio_domain::connect::reply_text::ReplyText;
use studio_domain::{Event, Millis, Position, RunId, SessionKey};
use studio_store::{CommandOrigin, Entry};
use tokio_util::sync::CancellationToken;

use crate::chat::turns::{self, Message};
use crate::log::VisibleTail;
use crate::{Context, Error, Result};

pub enum TurnUpdate {
    Text(String),
    Reasoning(String),
    /// It waits for an approval or an answer.
    NeedsPerson,
    HeldByBudget,
    Ended(RunOutcome, Option<Box<RunCost>>),
}

/// Reads one run's events as they are appended.
pub struct TurnFollower {
    run: RunId,
    tail: VisibleTail,
    reply: ReplyText,
}

impl TurnFollower {
    pub fn new(ctx: &Context, session: &SessionKey, run: &RunId, after: Position) -> Self {
        Self { run: run.clone(), tail: ctx.log().tail(after, Some(session.clone())), reply: ReplyText::default() }
    }

    /// Nothing follows [`TurnUpdate::Ended`].
    pub async fn next(&mut self) -> Result<TurnUpdate> {
        loop {
            let entry = self.tail.next().await?;
            if entry.stream_id == self.run.as_str()
                && let Some(update) = self.update_for(entry.event()?)
            {
                return Ok(update);
            }
        }
    }

    /// Waits until the run has ended, or cannot go on without someone.
    pub async fn until_it_rests(&mut self) -> Result<()> {
        while matches!(self.next().await?, TurnUpdate::Text(_) | TurnUpdate::Reasoning(_)) {}
        Ok(())
    }

    fn update_for(&mut self, event: Event) -> Option<TurnUpdate> {
        match event {
            Event::Output(OutputEvent::Reasoned { text, .. }) => Some(TurnUpdate::Reasoning(text)),
            Event::Output(event) => {
                Some(self.reply.advance(&event)).filter(|text| !text.is_empty()).map(TurnUpdate::Text)
            }
            Event::Run(RunEvent::Held { .. }) => Some(TurnUpdate::HeldByBudget),
            Event::Run(RunEvent::ApprovalRequested { answered: false, .. } | RunEvent::QuestionAsked { .. }) => {
                Some(TurnUpdate::NeedsPerson)
            }
            Event::Run(event) => {
                event.ending().map(|(outcome, spend)| TurnUpdate::Ended(outcome, spend.cloned().map(Box::new)))
            }
            _ => None,
        }
    }
}

/// Dropping it stops the run, unless [`Self::let_run`] was called or the node is stopping.
pub struct AskedTurn {
    pub run: RunId,
    pub session: SessionKey,
    pub position: Position,
    pub requested_at: Millis,
    ctx: Context,
    stopping: CancellationToken,
    stops_when_dropped: bool,
}

impl AskedTurn {
    /// A request with an idempotency key is left running, because its caller can come back for the same turn.
    pub async fn send(
        ctx: &Context,
        origin: CommandOrigin,
        message: Message,
        stopping: CancellationToken,
    ) -> Result<Self> {
        let ctx = ctx.clone();
        // In a task of its own, so that a caller who leaves during the commit still leaves a value to be dropped.
        let sending = tokio::spawn(async move {
            let commit = turns::send(&ctx, &origin, &message).await?;
            // A summary of the earlier turns may be requested before it.
            let is_request = |entry: &&Arc<Entry>| entry.event_type == RunEventType::Requested;
            let request = commit.entries.iter().rfind(is_request).ok_or_else(Run::not_found)?;
            Ok(Self {
                run: RunId::new(&request.stream_id),
                session: request.subject.clone().ok_or_else(Run::not_found)?,
                position: request.position,
                requested_at: request.recorded_at,
                stops_when_dropped: !origin.is_keyed(),
                ctx,
                stopping,
            })
        });
        sending.await.map_err(|error| Error::Internal(error.to_string()))?
    }

    pub fn follow(&self) -> TurnFollower {
        TurnFollower::new(&self.ctx, &self.session, &self.run, self.position)
    }

    pub fn let_run(&mut self) {
        self.stops_when_dropped = false;
    }

    pub async fn stop(&mut self) -> Result<()> {
        turns::stop_run(&self.ctx, &self.ctx.origin(), &self.run).await?;
        self.let_run();
        Ok(())
    }
}

impl Drop for AskedTurn {
    fn drop(&mut self) {
        if !self.stops_when_dropped || self.stopping.is_cancelled() {
            return;
        }
        let (ctx, run) = (self.ctx.clone(), self.run.clone());
        tokio::spawn(async move {
            if let Err(error) = turns::stop_run(&ctx, &ctx.origin(), &run).await {
                tracing::warn!("the caller of run {run} has left, and it could not be stopped: {error}");
            }
        });
    }
}
