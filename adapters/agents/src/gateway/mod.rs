//! The Hermes gateway, through `/v1/runs`. Its two chat routes look simpler, but neither can ask for
//! an approval, and one reports a provider's failure as a reply.

mod api;
mod compaction;
mod elsewhere;
mod follow;
mod jobs;
mod plugin;
mod progress;
mod state_file;
mod transcript;

use std::sync::OnceLock;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;
use studio_domain::run::{Approval, Bookmark, Cause, Failure, Verdict};

use self::api::{Api, RunStatus, request_id};
pub use self::elsewhere::{Conversation, Listed, PastTurn};
use self::follow::Follower;
pub use self::jobs::GatewayJob;
pub use self::plugin::{InGateway, find_plugin};
pub use self::state_file::{StateFile, open_read_only};
use crate::http::{Endpoint, HttpError};
use crate::{Backend, Cancelling, Delivery, Findings, Listing, Recorded, Started, Ticket, Turn, Updates, WantsOlder};

/// A full gateway has no queue of its own, and asks for another try after a second.
const TRIES_TO_SUBMIT: usize = 4;
const MAX_TITLE: usize = 100;

pub struct Gateway {
    api: Api,
    /// It runs a turn once, however often that is sent under one key.
    is_idempotent: bool,
    /// What the session had cost when its turn was prepared.
    cost_before: OnceLock<Option<f64>>,
}

impl Gateway {
    pub const MAX_REQUEST_BYTES: usize = 10_000_000;

    pub fn new(endpoint: Endpoint, findings: &Findings) -> Self {
        Self { api: Api(endpoint), is_idempotent: findings.idempotent_runs, cost_before: OnceLock::new() }
    }

    fn explain(&self, error: HttpError) -> Failure {
        self.api.0.explain(&error)
    }

    /// Without a request's id, an answer goes to the run. Sent late or twice, it would approve the next command.
    async fn deliver(&self, ticket: &Ticket, approval: &Approval, verdict: Verdict) -> Result<Delivery, HttpError> {
        let (Some(run), question) = (&ticket.backend_run, &approval.question) else {
            return Ok(Delivery::Settled(None));
        };
        let turn = Follower::new(&self.api, ticket, Recorded::default());
        let mut status = self.api.status(run).await?;
        let is_current = match status.as_ref().map(RunStatus::waiting_mark) {
            Some(_) if request_id(question).is_some() => true,
            Some(Some(mark)) => question.mark == Some(mark),
            // Some other event may have hidden the request from the status.
            Some(None) => turn.settlement(question).await?.is_none(),
            None => false,
        };
        if is_current {
            match self.api.answer(run, request_id(question), verdict).await {
                Ok(()) => return Ok(Delivery::Settled(Some(verdict))),
                Err(error) if error.is(404) || error.is(409) => status = self.api.status(run).await?,
                Err(error) => return Err(error),
            }
        }
        // It is over. The call's result says how, or else the run has moved on because of an earlier try.
        let last_event = status.and_then(|status| status.last_event);
        Ok(match (turn.settlement(question).await?, last_event.as_deref()) {
            (Some(shown), _) => Delivery::Settled(shown),
            (None, Some("approval.responded")) if approval.in_doubt.is_none() => Delivery::Overtaken,
            (None, Some("approval.responded" | "approval.request")) => Delivery::Settled(approval.in_doubt),
            (None, _) => Delivery::Settled(None),
        })
    }

    /// Titles are short and unique on the gateway, so a second "Notes" gets the end of its key.
    async fn list(&self, session: &str, title: Option<&str>) -> Result<(), HttpError> {
        let listed = self.api.ensure_session(session).await?;
        let cut = |length| title.unwrap_or_default().chars().take(length).collect::<String>();
        if listed.title.unwrap_or_default() == cut(MAX_TITLE) {
            return Ok(());
        }
        match self.api.rename(session, &cut(MAX_TITLE)).await {
            Err(error) if error.is(400) => {
                let suffix = format!(" ({})", session.get(session.len().saturating_sub(8)..).unwrap_or(session));
                self.api.rename(session, &(cut(MAX_TITLE - suffix.len()) + &suffix)).await
            }
            renamed => renamed,
        }
    }
}

#[async_trait]
impl Backend for Gateway {
    async fn prepare(&self, session: &str) -> Result<Bookmark, Failure> {
        let session = session.to_string();
        let stored = self.api.ensure_session(&session).await.map_err(|error| self.explain(error))?;
        self.cost_before.get_or_init(|| stored.cost_usd());
        let messages = self.api.messages(&session, i64::MAX).await.map_err(|error| self.explain(error))?;
        let after_message = messages.list.last().map_or(0, |message| message.id);
        Ok(Bookmark::Gateway { backend_session: session, after_message, counters: stored.usage() })
    }

    async fn start(&self, bookmark: &Bookmark, turn: &Turn) -> Result<Started, Failure> {
        let Bookmark::Gateway { backend_session: session, .. } = bookmark else {
            return Err(Failure::new(Cause::Internal, "This turn was prepared for another kind of backend."));
        };
        let body = json!({
            "session_id": session,
            "input": if turn.images.is_empty() { json!(turn.text) } else { json!([turn.message()]) },
            "conversation_history": turn.history,
            "instructions": turn.instructions,
            "model": turn.model,
        });
        let (mut tries, mut may_have_begun) = (1, false);
        let backend_run = loop {
            let error = match self.api.submit(&body, turn.id.as_str()).await {
                Ok(run) => break Some(run),
                Err(error) => error,
            };
            may_have_begun |= error.leaves_doubt();
            let can_repeat = if may_have_begun { self.is_idempotent } else { error.is(429) };
            match (can_repeat && tries < TRIES_TO_SUBMIT, may_have_begun) {
                (true, _) => tries += 1,
                (false, true) => break None,
                (false, false) => return Err(self.explain(error)),
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        };
        let ticket = Ticket { bookmark: bookmark.clone(), backend_run: backend_run.clone() };
        let mut follower = Follower::new(&self.api, &ticket, Recorded::default());
        follower.cost_before = self.cost_before.get().copied().flatten();
        Ok(Started { backend_run, updates: follower.listen() })
    }

    fn recover(&self, ticket: &Ticket, recorded: Recorded) -> Updates {
        Follower::new(&self.api, ticket, recorded).poll()
    }

    async fn answer(&self, ticket: &Ticket, approval: &Approval, verdict: Verdict) -> Result<Delivery, Failure> {
        self.deliver(ticket, approval, verdict).await.map_err(|error| self.explain(error))
    }

    fn keeps_sessions(&self) -> bool {
        true
    }

    async fn has(&self, session: &str) -> Result<bool, Failure> {
        Ok(self.api.session(session).await.map_err(|error| self.explain(error))?.is_some())
    }

    async fn conversations(&self, wants_older: &WantsOlder<'_>) -> Result<Vec<Listed>, Failure> {
        self.api.sessions(&[], wants_older).await.map_err(|error| self.explain(error))
    }

    async fn conversation(&self, session: &str, after: i64) -> Result<Conversation, Failure> {
        let mut messages = self.api.messages(session, after).await.map_err(|error| self.explain(error))?;
        if messages.is_of_another {
            messages.list.retain(|message| message.session_id.as_ref().is_none_or(|owner| owner == session));
        }
        let stored = self.api.session(session).await.map_err(|error| self.explain(error))?;
        let conversation =
            Conversation::of(messages.list, after, stored.map(|stored| stored.usage()).unwrap_or_default());
        Ok(Conversation { is_partial: conversation.is_partial || messages.is_of_another, ..conversation })
    }

    async fn cancel(&self, ticket: &Ticket) -> Result<Cancelling, Failure> {
        let Some(run) = &ticket.backend_run else { return Ok(Cancelling::Impossible) };
        self.api.stop(run).await.map(|()| Cancelling::Underway).map_err(|error| self.explain(error))
    }

    async fn mirror(&self, session: &str, listing: Listing<'_>) -> Result<(), Failure> {
        let mirrored = match listing {
            Listing::Present { title } => self.list(session, title).await,
            Listing::Removed => self.api.delete_session(session).await,
        };
        mirrored.map_err(|error| self.explain(error))
    }
}
